"""Something that both sides have changed, in words."""

import hashlib
from collections.abc import Callable
from typing import Literal, NamedTuple

from msgspec import Struct

from dmn.compare.settings import differences, settings

type Side = Literal["mine", "theirs"]

REMOVED = "removed"
_LONGEST = 300


class MergeConflict(NamedTuple):
    """`key` changes with either side's value, so that an answer never settles a later conflict in the same place."""

    place: str
    base: str
    mine: str
    theirs: str
    key: str

    @classmethod
    def of(cls, place: str, base: object, mine: object, theirs: object) -> "MergeConflict":
        key = hashlib.sha256(repr((place, mine, theirs)).encode(errors="replace")).hexdigest()[:12]
        was = "" if isinstance(base, Struct | list) or base is None else _say(base, None)
        return cls(place, was, _say(mine, base), _say(theirs, base), key)


type Resolver = Callable[[MergeConflict], Side]


def _say(value: object, base: object) -> str:
    match value:
        case None:
            return REMOVED
        case bool():
            return "yes" if value else "no"
        case Struct():
            found = differences(settings(base if isinstance(base, Struct) else None, {}), settings(value, {}))
            text = ", ".join(f"{each.label}: {each.after or REMOVED}" for each in found[:10]) or "changed"
        case list():
            text = "; ".join(_say(item, None) for item in value[:10])
        case _:
            text = str(value)
    return (text if len(text) <= _LONGEST else f"{text[:_LONGEST]}…") or "empty"
