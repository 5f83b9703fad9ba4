"""Faults that lie between fields: repeated and unknown names, lengths that differ, numbers too far apart."""

from collections.abc import Collection, Iterable, Iterator, Sequence, Sized

from optimizer.kinds.common.limits import MAX_DIGITS, MAX_NUMBER
from optimizer.kinds.common.numbers import Number, Scale, largest
from optimizer.kinds.common.validation import Fault, suggestion
from optimizer.kinds.common.wording import counted


def repeated(names: Iterable[str], at: str) -> Iterator[Fault]:
    """`at` has {} for the position."""
    seen = set()
    for index, name in enumerate(names):
        if name in seen:
            yield Fault(at.format(index), f"`{name}` is given twice. Each may appear once.")
        seen.add(name)


def unknown(name: str | None, known: Collection[str], noun: str, at: str) -> Iterator[Fault]:
    if name is not None and name not in known:
        yield Fault(at, f"There is no {noun} named `{name}`.{suggestion(name, known)}")


def references(names: Sequence[str], known: Collection[str], noun: str, at: str) -> Iterator[Fault]:
    """A list of names, each known and given once."""
    yield from repeated(names, at + "/{}")
    for index, name in enumerate(names):
        yield from unknown(name, known, noun, f"{at}/{index}")


def length(items: Sized | None, count: int, noun: str, at: str, item: str = "value") -> Iterator[Fault]:
    if items is not None and len(items) != count:
        yield Fault(at, f"Expected {counted(count, item)}, one for each {noun}, but found {len(items):,}.")


def ragged(matrix: Sequence[Sized] | None, rows: tuple[int, str], columns: tuple[int, str], at: str) -> Iterator[Fault]:
    yield from length(matrix, *rows, at, "row")
    for index, row in enumerate(matrix or []):
        yield from length(row, *columns, f"{at}/{index}")


def too_many(count: int, limit: int, what: str, at: str = "") -> Iterator[Fault]:
    if count > limit:
        yield Fault(at, f"This problem has {count:,} {what}. The limit is {limit:,}.")


def too_fine(rows: Sequence[Sequence[Number | None]], what: str, at: str) -> Iterator[Fault]:
    """Numbers that are added or compared share one scale, on which the largest must still fit."""
    scale = Scale(*rows)
    if scale.places and (most := largest(rows)) * scale.factor > MAX_NUMBER:
        yield Fault(
            at,
            f"The {what} reach {most:,} and have up to {counted(scale.places, 'decimal place')}. Exact answers are "
            f"limited to {MAX_DIGITS} digits in all, so round them or use another unit.",
        )
