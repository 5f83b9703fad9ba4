"""What a limited token reaches. Everything else is absent for it."""

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass

from django.db.models import Q

from access.authorization.resources import RESOURCE_TYPES as RESOURCE_TYPES
from access.authorization.resources import ResourceType as ResourceType
from access.refusals import Invalid, NotFound

MAX_NAMES = 200

_sources: dict[ResourceType, Callable[[], Iterable[str]]] = {}


def register(sort: ResourceType, names: Callable[[], Iterable[str]]) -> None:
    """The app that owns a sort says how to list its names."""
    _sources[sort] = names


def known() -> dict[ResourceType, list[str]]:
    return {sort: sorted(_sources[sort]()) for sort in RESOURCE_TYPES if sort in _sources}


@dataclass(frozen=True, slots=True)
class Scopes:
    """`only` holds subjects such as `ruleset:refund`. With none, there is no limit."""

    only: Collection[str] = ()

    def allow(self, sort: ResourceType, name: str) -> bool:
        return not self.only or f"{sort}:{name}" in self.only

    def check(self, sort: ResourceType, name: str) -> None:
        """Call it before looking the name up, so that the reply cannot tell whether it exists."""
        if not self.allow(sort, name):
            raise NotFound(f"no_{sort}", f"There is no {RESOURCE_TYPES[sort]} `{name}`.")

    def names(self, sort: ResourceType) -> list[str]:
        return sorted(each.removeprefix(f"{sort}:") for each in self.only if each.startswith(f"{sort}:"))

    def __str__(self) -> str:
        return ", ".join(f"{noun} {name}" for sort, noun in RESOURCE_TYPES.items() for name in self.names(sort))

    def rows(self, sort: ResourceType, field: str) -> Q:
        """The rows whose field names something within the limits."""
        return Q(**{f"{field}__in": self.names(sort)}) if self.only else Q()


def subjects(sort: ResourceType, names: Iterable[str]) -> list[str]:
    """A name need not exist yet: a token may be made before its rule set is."""
    found = sorted(set(names))
    if len(found) > MAX_NAMES:
        raise Invalid("bad_limit", f"A token can be limited to {MAX_NAMES} names of each sort.")
    for name in found:
        if not re.fullmatch(r"[a-z0-9_-]{1,64}", name):
            raise Invalid(
                "bad_limit", f"`{name}` cannot name a {RESOURCE_TYPES[sort]}. Write it as in its address, like a-b."
            )
    return [f"{sort}:{name}" for name in found]
