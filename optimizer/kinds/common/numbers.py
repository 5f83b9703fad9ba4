"""Exact decimals to the integers that solvers count in, and back."""

from collections.abc import Iterable, Sequence
from decimal import Context, Decimal
from typing import Any

Number = int | Decimal
EXACT = Context(prec=80)


class Scale:
    """The least power of ten that makes all the given numbers whole. None among them is skipped."""

    def __init__(self, *rows: Sequence[Number | None]) -> None:
        self.places = 0
        for row in rows:
            # A sum has as many places as its longest term, and costs far less than looking at each.
            total = _sum(row)
            written = written_places(total) if isinstance(total, Decimal) else 0
            while self.places < written and any(number * 10**self.places % 1 for number in filter(None, row)):
                self.places += 1
        self.factor: int = 10**self.places

    def to_int(self, number: Number) -> int:
        return int(number * self.factor)

    def from_int(self, whole: int) -> Number:
        return normalize(Decimal(whole).scaleb(-self.places, EXACT))


def _sum(row: Sequence[Any]) -> Any:
    try:
        return sum(row)
    except TypeError:
        return sum(filter(None, row))


def written_places(number: Decimal) -> int:
    return max(0, -int(number.as_tuple().exponent))


def normalize(number: Number) -> Number:
    """Without trailing zeros, and an int if it is whole."""
    return int(number) if number == int(number) else Decimal(number).normalize(EXACT)


def largest(rows: Iterable[Sequence[Number | None]]) -> Number:
    given = (list(filter(None, row)) for row in rows)
    return max((max(max(row), -min(row)) for row in given if row), default=0)
