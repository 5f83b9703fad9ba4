"""What FEEL's values are called, and how they compare."""

from __future__ import annotations

import operator
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from dmn.errors import Error
from dmn.feel.messages import with_article
from dmn.feel.temporal import Date, DateTime, DaysDuration, Temporal, Time, YearsDuration

# None, bool, Decimal, str, list, dict, a Temporal, Range or Function. Code tells them apart by `type(value) is ...`.
type Value = Any

ORDERINGS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


@dataclass(frozen=True, slots=True)
class Range:
    """An interval. One that was written like `< 5` keeps its `operator`, and has null for the end that it lacks."""

    low: Value
    high: Value
    low_closed: bool = True
    high_closed: bool = True
    operator: str = ""

    @classmethod
    def between(cls, low: Value, high: Value, low_closed: bool, high_closed: bool) -> Range:
        for end in (low, high):
            if end is not None:
                check_ordered(end, high if low is None else low)
        return cls(low, high, low_closed, high_closed)

    @classmethod
    def of_comparison(cls, operator: str, operand: Value) -> Range:
        if operator in ("=", "!="):
            return cls(operand, operand, operator == "=", operator == "=", operator)
        if operand is not None:
            check_ordered(operand, operand)
        if operator[0] == "<":
            return cls(None, operand, False, operator == "<=", operator)
        return cls(operand, None, operator == ">=", False, operator)

    @property
    def operand(self) -> Value:
        return self.high if self.low is None else self.low

    @property
    def parts(self) -> list[Value]:
        if self.operator:
            return [self.operator, self.operand]
        return [self.low, self.high, self.low_closed, self.high_closed]

    def includes(self, value: Value) -> bool | None:
        if self.operator:
            return apply_comparison(self.operator, value, self.operand)
        if value is None or self.low is None or self.high is None:
            return None
        check_ordered(value, self.low)
        above = self.low <= value if self.low_closed else self.low < value
        return bool(above and (value <= self.high if self.high_closed else value < self.high))


_TYPE_NAMES: dict[type, str] = {
    type(None): "null",
    bool: "boolean",
    Decimal: "number",
    str: "string",
    list: "list",
    dict: "context",
    Range: "range",
    **{kind: kind.kind for kind in (Date, Time, DateTime, DaysDuration, YearsDuration)},
}


def type_name(value: Value) -> str:
    """FEEL's name for the value's type, such as `number` or `date and time`."""
    return _TYPE_NAMES.get(type(value), "function")


def family(value: Value) -> str:
    """Values compare only within a family: their type, where a time with a zone differs from one without."""
    return value.family if isinstance(value, Temporal) else type_name(value)


def described(value: Value) -> str:
    """The value's kind for a message, such as "a number"."""
    return with_article(family(value))


def _incomparable(left: Value, right: Value) -> Error:
    kinds = {type(left), type(right)}
    hint = ""
    if kinds == {Date, DateTime}:
        hint = "`date(x)` gives the date of a date and time."
    elif len(kinds) == 1:
        hint = "Give both a time zone, or neither."
    elif kinds == {str, Date}:
        hint = 'A date is written `date("2024-12-31")`.'
    elif kinds in ({str, Decimal}, {str, bool}):
        hint = "Only text is written in quotes."
    elif list in kinds:
        hint = "`list contains(list, item)` looks for an item in a list."
    return Error("type_mismatch", f"Cannot compare {described(left)} with {described(right)}.", hint=hint)


def check_ordered(left: Value, right: Value) -> None:
    """Raises unless Python's `<` is FEEL's for these two."""
    kind = type(left)
    if kind is type(right) and (kind is Decimal or kind is str):
        return
    if family(left) != family(right):
        raise _incomparable(left, right)
    if not isinstance(left, Temporal):
        raise Error("type_mismatch", f"There is no smaller or larger for {described(left)}.")


def compare(left: Value, right: Value) -> int:
    """-1, 0 or 1. Raises for null, for unlike values, and for those that have no order."""
    check_ordered(left, right)
    return -1 if left < right else int(right < left)


def equal(left: Value, right: Value) -> bool:
    """FEEL's `=`. Null equals only null; other unlike values raise."""
    if left is None or right is None:
        return left is right
    kind = type(left)
    if (kind is not type(right) or isinstance(left, Temporal)) and family(left) != family(right):
        raise _incomparable(left, right)
    if kind is list:
        return len(left) == len(right) and all(map(equal, left, right))
    if kind is dict:
        return left.keys() == right.keys() and all(equal(item, right[key]) for key, item in left.items())
    return same(left, right) if kind is Range else bool(left == right)


def same(left: Value, right: Value) -> bool:
    """As `equal`, but unlike values simply differ."""
    kind = type(left)
    if kind is not type(right):
        return False
    if kind is list:
        return len(left) == len(right) and all(map(same, left, right))
    if kind is dict:
        return left.keys() == right.keys() and all(same(item, right[key]) for key, item in left.items())
    return same(left.parts, right.parts) if kind is Range else bool(left == right)


def strings_of(items: list[Value]) -> list[str]:
    """For a quick `in`: Python is slow to find that a string is no Decimal or date."""
    return [item for item in items if type(item) is str]


def identity(value: Value) -> Hashable:
    """A key for sets and dicts, which is equal for values that are the `same`."""
    kind = type(value)
    if kind is list:
        return ("list", *map(identity, value))
    if kind is dict:
        return frozenset((key, identity(item)) for key, item in value.items())
    if kind is Range:
        return ("range", identity(value.parts))
    return (kind is bool, value)  # Python takes True for 1.


def apply_comparison(operator: str, left: Value, right: Value) -> bool | None:
    """Any of the six comparisons. Whether null is smaller or larger is unknown."""
    if operator == "=":
        return equal(left, right)
    if operator == "!=":
        return not equal(left, right)
    if left is None or right is None:
        return None
    check_ordered(left, right)
    return ORDERINGS[operator](left, right)
