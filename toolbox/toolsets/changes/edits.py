"""A toolset's tools before and after a change."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from dmn import jsontext
from toolbox.models import ASK_HUMAN, Tool
from toolbox.toolsets.changes.differences import identical

type Tools = Mapping[str, Tool]


def by_name(tools: Iterable[Tool]) -> dict[str, Tool]:
    return {tool.name: tool for tool in tools if tool.name != ASK_HUMAN}


@dataclass
class Edit:
    before: Tools
    after: Tools
    # The earlier name of each renamed tool, by its new one.
    renamed: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def touched(self) -> list[str]:
        """The names of the tools that are added, changed or removed."""
        return [
            name
            for name in {**self.before, **self.after}
            if (old := self.before.get(name)) is not (new := self.after.get(name))
            and not (old and new and identical(old.definition, new.definition))
        ]

    @property
    def sides(self) -> list[dict[str, Any]]:
        """The definitions of the touched tools, before and after."""
        sides = self.before, self.after
        return [{name: side[name].definition for name in self.touched if name in side} for side in sides]

    @property
    def digest(self) -> str:
        return jsontext.digest(self.sides)


def renames(before: Tools, after: Tools) -> dict[str, str]:
    """A whole new list does not say what it renames. A tool is taken for renamed if nothing else could be meant."""

    def sole(side: Tools, other: Tools) -> dict[bytes, str]:
        only = [tool for tool in side.values() if tool.name not in other]
        meanings = [jsontext.canonical([tool.description, tool.parameters]) for tool in only]
        counts = Counter(meanings)
        return {meaning: tool.name for meaning, tool in zip(meanings, only, strict=True) if counts[meaning] == 1}

    gone = sole(before, after)
    return {name: gone[meaning] for meaning, name in sole(after, before).items() if meaning in gone} if gone else {}
