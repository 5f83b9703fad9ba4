"""How two definitions of a tool differ."""

from collections.abc import Iterator
from typing import Annotated, Any

from msgspec import UNSET, Meta, Struct

from access.text import leaves
from dmn import jsontext

_Side = Annotated[Any, Meta(description="Left out where there is nothing.")]


class Difference(Struct):
    pointer: Annotated[str, Meta(description="A place in the tool. It is empty for the whole of a new or removed one.")]
    before: _Side = UNSET
    after: _Side = UNSET

    @property
    def place(self) -> str:
        """For people: `amount.maximum`."""
        steps = jsontext.steps(self.pointer)
        kept: list[str] = []
        naming = False
        for step in steps[1:] if steps[1:] else steps:
            if not (naming := step == "properties" and not naming):
                kept.append(step)
        return ".".join(kept) or ("arguments" if steps else "the whole tool")

    @property
    def texts(self) -> list[str]:
        """Before and after, for people."""
        sides = ("" if each is UNSET else each for each in (self.before, self.after))
        return [each if isinstance(each, str) else jsontext.write(each).decode() for each in sides]


def equal(one: Any, other: Any) -> bool:
    """Either may be `UNSET`, which is no JSON."""
    return one is other or (UNSET not in (one, other) and jsontext.is_same(one, other))


def identical(one: Any, other: Any) -> bool:
    """Equal, and with the members in the same order."""
    return equal(one, other) and [path for path, _ in leaves(one)] == [path for path, _ in leaves(other)]


def between(before: Any, after: Any, pointer: str = "") -> Iterator[Difference]:
    if equal(before, after):
        return
    if isinstance(before, dict) and isinstance(after, dict):
        for key in before | after:
            yield from between(before.get(key, UNSET), after.get(key, UNSET), pointer + jsontext.pointer(key))
    elif are_parts(before, after):
        for index, pair in enumerate(zip(before, after, strict=True)):
            yield from between(*pair, f"{pointer}/{index}")
    else:
        yield Difference(pointer, before, after)


def are_parts(*values: Any) -> bool:
    """Whether these are equally long lists of objects, such as those of an `allOf`, which pair up by position."""
    lists = all(isinstance(each, list) and all(isinstance(item, dict) for item in each) for each in values)
    return lists and len(set(map(len, values))) == 1
