"""What a limited token reaches. Everything else is absent for it."""

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import Literal

from django.db.models import Q

from access.refusals import Invalid, NotFound

type Sort = Literal["ruleset", "toolset", "kind"]

SORTS: dict[Sort, str] = {"ruleset": "rule set", "toolset": "toolset", "kind": "kind of problem"}
MAX_NAMES = 200

_sources: dict[Sort, Callable[[], Iterable[str]]] = {}


def register(sort: Sort, names: Callable[[], Iterable[str]]) -> None:
    """The app that owns a sort says how to list its names."""
    _sources[sort] = names


def known() -> dict[Sort, list[str]]:
    return {sort: sorted(_sources[sort]()) for sort in SORTS if sort in _sources}


@dataclass(frozen=True, slots=True)
class Limits:
    """`only` holds subjects such as `ruleset:refund`. With none, there is no limit."""

    only: Collection[str] = ()

    def allow(self, sort: Sort, name: str) -> bool:
        return not self.only or f"{sort}:{name}" in self.only

    def check(self, sort: Sort, name: str) -> None:
        """Call it before looking the name up, so that the reply cannot tell whether it exists."""
        if not self.allow(sort, name):
            raise NotFound(f"no_{sort}", f"There is no {SORTS[sort]} `{name}`.")

    def names(self, sort: Sort) -> list[str]:
        return sorted(each.removeprefix(f"{sort}:") for each in self.only if each.startswith(f"{sort}:"))

    def __str__(self) -> str:
        return ", ".join(f"{noun} {name}" for sort, noun in SORTS.items() for name in self.names(sort))

    def rows(self, sort: Sort, field: str) -> Q:
        """The rows whose field names something within the limits."""
        return Q(**{f"{field}__in": self.names(sort)}) if self.only else Q()


def subjects(sort: Sort, names: Iterable[str]) -> list[str]:
    """A name need not exist yet: a token may be made before its rule set is."""
    found = sorted(set(names))
    if len(found) > MAX_NAMES:
        raise Invalid("bad_limit", f"A token can be limited to {MAX_NAMES} names of each sort.")
    for name in found:
        if not re.fullmatch(r"[a-z0-9_-]{1,64}", name):
            raise Invalid("bad_limit", f"`{name}` cannot name a {SORTS[sort]}. Write it as in its address, like a-b.")
    return [f"{sort}:{name}" for name in found]
