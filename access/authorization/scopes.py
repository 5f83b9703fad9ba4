"""The scopes of a limited token: the resources that it may know of. Everything else is absent for it."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from access.authorization.resources import RESOURCE_TYPES, ResourceType
from access.refusals import Invalid

MAX_NAMES = 200

_sources: dict[ResourceType, Callable[[], Iterable[str]]] = {}


def register(type: ResourceType, names: Callable[[], Iterable[str]]) -> None:
    """The app that owns a type of resource says how to list its names."""
    _sources[type] = names


def known() -> dict[ResourceType, list[str]]:
    return {type: sorted(_sources[type]()) for type in RESOURCE_TYPES if type in _sources}


@dataclass(frozen=True, slots=True)
class Scopes:
    """`only` holds subjects such as `ruleset:refund`. With none, there is no limit."""

    only: Collection[str] = ()

    def allow(self, type: ResourceType, name: str) -> bool:
        return not self.only or f"{type}:{name}" in self.only

    def names(self, type: ResourceType) -> list[str]:
        return sorted(each.removeprefix(f"{type}:") for each in self.only if each.startswith(f"{type}:"))

    def __str__(self) -> str:
        return ", ".join(f"{noun} {name}" for type, noun in RESOURCE_TYPES.items() for name in self.names(type))


def subjects(chosen: Mapping[str, Any]) -> list[str]:
    """From the names chosen for each type. A name need not exist yet: a token may be made before its rule set is."""
    found = []
    for type, noun in RESOURCE_TYPES.items():
        if len(names := sorted(set(chosen.get(type, ())))) > MAX_NAMES:
            raise Invalid("bad_limit", f"A token can be limited to {MAX_NAMES} names of each sort.")
        for name in names:
            if not re.fullmatch(r"[a-z0-9_-]{1,64}", name):
                raise Invalid("bad_limit", f"`{name}` cannot name a {noun}. Write it as in its address, like a-b.")
            found.append(f"{type}:{name}")
    return found
