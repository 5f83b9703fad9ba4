"""Whether a tool's arguments reach the facts of its rule set. Rules that go without a fact may allow anything."""

import unicodedata
from collections.abc import Collection, Iterable, Iterator
from difflib import get_close_matches
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

import dmn
from access.api.openapi import Schema
from access.db.batch_cache import once_per_batch
from access.refusals import Invalid
from access.text import Path
from dmn import jsontext, types
from dmn.feel import Type
from toolbox.guard import json_schema, members
from toolbox.guard.arguments import label
from toolbox.models import Tool

MAX_NAMED = 20


class _Fact(NamedTuple):
    """A fact, or a field of one. `path` holds the names that lead to it."""

    path: tuple[str, ...]
    key: str
    type: Type
    required: bool

    @property
    def spellings(self) -> tuple[str, str]:
        return self.key, self.path[-1]

    @property
    def fields(self) -> list["_Fact"]:
        """Its own, or those of a list's items."""
        return [
            _Fact((*self.path, field.name), field.key, field.type, field.required and not field.unless)
            for field in types.members(self.type)
        ]


class UnmappedFact(NamedTuple):
    """A fact or a field that no argument feeds. Both names are written like `order.amount`."""

    fact: str
    nearest: str
    # Whether the tool may say that it goes without: the fact is optional, and no argument looks like it.
    dispensable: bool
    # The name of the whole fact in the rule set.
    name: str

    def message_for(self, tool: str) -> str:
        nearest = f"Its nearest argument is `{self.nearest}`." if self.nearest else "It lists no such arguments."
        return f"No argument of the tool `{tool}` feeds the fact `{self.fact}`. {nearest}"

    @property
    def hint(self) -> str:
        way_out = " If the tool never has this fact, list it among the tool's absent facts." * self.dispensable
        return f"Give the fact and the argument exactly the same name.{way_out}"


def folded(name: str) -> str:
    """The same for names that differ only in letter case, accents or separators."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name).casefold())) or name


def alike(args: Iterable[str], facts: Iterable[str]) -> list[str]:
    """The arguments that bear the name of one of these facts, in any spelling."""
    wanted = set(map(folded, facts))
    return [name for name in args if folded(name) in wanted] if wanted else []


class FactMapping:
    """The members that some prepared schemas list, against the facts that they feed. Threads share one.

    At the top those are a tool's arguments and a model's facts. Further in, they are the fields of one of each.
    """

    def __init__(self, root: Schema, schemas: list[Any], facts: list[_Fact]) -> None:
        self._root, self._facts, self._listed = root, facts, members.listed(root, schemas)
        self._by_spelling = {spelling: each for each in facts for spelling in each.spellings}
        self._by_folded_key = {folded(each.key): each for each in facts}
        # By each listed name, the fact that it feeds, if any.
        self.fed = {name: self._by_spelling.get(dmn.normal_name(name)) for name in self._listed}
        # The listed names whose values need no closer look. Most calls have only such names.
        self._plain = {
            name
            for name, fact in self.fed.items()
            if not (fact.fields if fact else folded(name) in self._by_folded_key)
        }
        self._to_fill = {
            name: fact for name, fact in self.fed.items() if fact and (fact.fields or self._stated_defaults(name))
        }

    def _fact(self, name: str) -> _Fact | None:
        return self.fed[name] if name in self.fed else self._by_spelling.get(dmn.normal_name(name))

    @once_per_batch
    def _within(self, name: str) -> "FactMapping | None":
        fields = fact.fields if (fact := self._fact(name)) else []
        return FactMapping(self._root, self._listed.get(name, []), fields) if fields else None

    def facts(self, args: dict[str, Any]) -> dict[str, Any]:
        """What the rules get. For an argument that is left out, the tool will use its default, and so do they."""
        return {name: value for name, value in self._filled(args).items() if self._fact(name)}

    def _filled(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self._filled(item) for item in value]
        if not isinstance(value, dict):
            return value
        filled = dict(value)
        for name, fact in self._to_fill.items():
            if name in value:
                if inner := self._within(name):
                    filled[name] = inner._filled(value[name])
            elif fact not in map(self._fact, value) and (default := self._default(name)) is not None:
                filled[name] = default
        return filled

    def _stated_defaults(self, name: str) -> list[Any]:
        return [part["default"] for part in members.parts(self._root, self._listed[name]) if "default" in part]

    @once_per_batch
    def _default(self, name: str) -> Any:
        stated = self._stated_defaults(name)
        if len(set(map(jsontext.canonical, stated))) > 1:
            raise Invalid("bad_facts", f"`{name}` is left out, and the tool's schema gives it more than one default.")
        return stated[0] if stated else None

    def near_misses(self, value: Any, path: Path = ()) -> Iterator[str]:
        """Values of one call under a name that is almost a fact's. The tool may well act on them."""
        if isinstance(value, list):
            for index, item in enumerate(value):
                yield from self.near_misses(item, (*path, index))
        if not isinstance(value, dict) or value.keys() <= self._plain:
            return
        for name, item in value.items():
            if self._fact(name):
                if inner := self._within(name):
                    yield from inner.near_misses(item, (*path, name))
            elif fact := self._by_folded_key.get(folded(name)):
                yield f"The rules do not see {label((*path, name))}, since they call it `{fact.key}`."

    def unmapped(self, absent: Collection[str], keys: tuple[str, ...], seen: set[object]) -> Iterator[UnmappedFact]:
        """An open schema feeds only what it lists: what a model calls the rest is anybody's guess."""
        listed: dict[str, list[Any]] = {}
        for name, inner in self._listed.items():
            listed.setdefault(dmn.normal_name(name), []).extend(inner)
        spare = [name for name in listed if name not in self._by_spelling]
        alike = {folded(name): name for name in spare}
        for each in self._facts:
            if given := [name for name in each.spellings if name in listed]:
                inner = [schema for name in given for schema in listed[name]]
                # A type and a schema may both contain themselves.
                visit = (each.type, *map(id, inner))
                if (fields := each.fields) and visit not in seen:
                    seen.add(visit)
                    yield from FactMapping(self._root, inner, fields).unmapped(absent, (*keys, each.key), seen)
                continue
            fact, twin = ".".join((*keys, each.key)), alike.get(folded(each.key))
            dispensable = not each.required and not twin
            if not dispensable or {fact, ".".join(each.path)}.isdisjoint(map(dmn.normal_name, absent)):
                nearest = twin or _nearest(each.key, spare or listed)
                yield UnmappedFact(fact, nearest and ".".join((*keys, nearest)), dispensable, each.path[0])


def mapping(tool: Tool, model: dmn.Model) -> tuple[FactMapping, list[UnmappedFact]]:
    """With the facts that no argument feeds."""
    return _mapping(jsontext.write(tool.parameters), tuple(tool.absent_facts), model.signature())


@lru_cache(maxsize=256)
def _mapping(
    parameters: bytes, absent: tuple[str, ...], signature: dmn.Signature
) -> tuple[FactMapping, list[UnmappedFact]]:
    root = json_schema.prepare(jsontext.restore(parameters))
    facts = [_Fact((fact.name,), fact.key, fact.feel_type, fact.required) for fact in signature.facts]
    made = FactMapping(root, [root], facts)
    return made, list(islice(made.unmapped(absent, (), set()), MAX_NAMED))


def unmapped_facts(tool: Tool, model: dmn.Model) -> list[UnmappedFact]:
    return mapping(tool, model)[1]


def _nearest(name: str, names: Collection[str]) -> str:
    by_fold = {folded(each)[:100]: each for each in names}
    return next((by_fold[each] for each in get_close_matches(folded(name)[:100], by_fold, 1, 0)), "")
