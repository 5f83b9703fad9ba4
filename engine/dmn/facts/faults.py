"""What is wrong with a call's facts."""

from collections.abc import Sequence

import msgspec

from dmn import jsontext
from dmn.errors import Error
from dmn.limits import MAX_FAULTS

# The path to a part of a value, and a sentence that lacks only that part's name.
type Flaw = tuple[tuple[str | int, ...], str]


class Fault(msgspec.Struct, frozen=True):
    """`pointer` is an RFC 6901 pointer into the facts, such as `/amount`."""

    pointer: str
    detail: str


class InvalidFacts(Error):
    def __init__(self, faults: Sequence[Fault]) -> None:
        self.faults = list(faults[:MAX_FAULTS])
        super().__init__("invalid_facts", " ".join(fault.detail for fault in self.faults))


class InvalidValue(Exception):
    """All that is wrong with one value."""

    def __init__(self, *faults: Flaw) -> None:
        self.faults = faults

    @classmethod
    def of(cls, predicate: str) -> "InvalidValue":
        return cls(((), predicate))

    def under(self, key: str | int) -> list[Flaw]:
        return [((key, *path), predicate) for path, predicate in self.faults]


def fault(path: Sequence[str | int], predicate: str) -> Fault:
    steps = [str(step)[:200].encode(errors="replace").decode() for step in path]
    pointer = "".join(map(jsontext.pointer, steps))
    name = "".join(f"[{step}]" if type(raw) is int else f".{step}" for step, raw in zip(steps, path, strict=True))
    return Fault(pointer, f"`{name.removeprefix('.')}` {predicate}" if path else f"The facts {predicate}")
