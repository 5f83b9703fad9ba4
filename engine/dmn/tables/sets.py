"""A cell of constant tests as a set of values. The index is built from these, and the analysis reads the same."""

from collections.abc import Iterable, Iterator

import msgspec

from dmn.feel import Time, Value, family, syntax


class Interval(msgspec.Struct, frozen=True, gc=False):
    """None for an end means that there is no bound. A single value is an interval with equal, closed ends."""

    low: Value
    high: Value
    low_closed: bool = False
    high_closed: bool = False

    @property
    def is_point(self) -> bool:
        return self.low_closed and self.high_closed and bool(self.low == self.high)

    @property
    def is_empty(self) -> bool:
        if self.low is None or self.high is None:
            return False
        return bool(self.high < self.low or (self.low == self.high and not self.is_point))

    def __contains__(self, value: Value) -> bool:
        above = self.low is None or (self.low <= value if self.low_closed else self.low < value)
        return bool(above and (self.high is None or (value <= self.high if self.high_closed else value < self.high)))


class ValueSet(msgspec.Struct, frozen=True, gc=False):
    """The values that a cell matches: `intervals`, which are in order and apart, and perhaps null.

    `family` is the `feel.family` of the bounds. The set says nothing about a value of another family, for which the
    cell is mostly an error. With no family there are no bounds: the set holds all values but null, or none.
    Booleans and strings are ordered as in Python. Intervals know nothing of gaps: `(1..2)` is not empty, even for
    whole numbers, and neither is what lies above `true`.
    """

    family: str | None
    intervals: tuple[Interval, ...]
    null: bool

    def __contains__(self, value: Value) -> bool:
        return self.null if value is None else any(value in interval for interval in self.intervals)


_ALL = Interval(None, None)
_ZONED_TIME = Time(0, 0).family
EVERYTHING = ValueSet(None, (_ALL,), True)


def value_set(tests: syntax.Tests) -> ValueSet | None:
    """None if the cell has to be run to know: it reads a name, calls a function, or mixes types.

    Also if it has a time in a named zone, whose place among other times depends on the season.
    """
    if not tests.items:
        return EVERYTHING
    intervals: list[Interval] = []
    on_null: list[bool | None] = []
    for item in tests.items:
        found = _item(item)
        if found is None:
            return None
        intervals += found[0]
        on_null.append(found[1])
    families = {family(literal.value) for literal in literals(tests)}
    if len(families) > 1 or (_ZONED_TIME in families and any(one.value.zone for one in literals(tests))):
        return None
    kind, merged = families.pop() if families else None, union(intervals)
    if tests.negated:
        return ValueSet(kind, complement(merged), all(answer is False for answer in on_null))
    return ValueSet(kind, merged, True in on_null)


def _item(item: syntax.Node) -> tuple[Iterable[Interval], bool | None] | None:
    """What one test matches, and its answer for null: yes, no or unknown."""
    match item:
        case syntax.Literal(value) | syntax.UnaryComparison("=", syntax.Literal(value)):
            return ((), True) if value is None else ((Interval(value, value, True, True),), False)
        case syntax.UnaryComparison("!=", syntax.Literal(value)):
            return ((_ALL,), False) if value is None else ((Interval(None, value), Interval(value, None)), True)
        case syntax.UnaryComparison(operator, syntax.Literal(value)) if _ordered(value):
            closed = operator.endswith("=")
            below = operator.startswith("<")
            return (Interval(None, value, False, closed) if below else Interval(value, None, closed, False),), None
        case syntax.Interval(syntax.Literal(low), syntax.Literal(high)) if _ordered(low) and _ordered(high):
            return (Interval(low, high, item.low_closed, item.high_closed),), None
    return None


def _ordered(value: Value) -> bool:
    return value is not None and type(value) is not bool


def literals(tests: syntax.Tests) -> Iterator[syntax.Literal]:
    """The literals, null aside, that the tested value is compared with."""
    for item in tests.items:
        if isinstance(item, syntax.Interval):
            operands: tuple[syntax.Node, ...] = (item.low, item.high)
        else:
            operands = (item.operand if isinstance(item, syntax.UnaryComparison) else item,)
        for operand in operands:
            if isinstance(operand, syntax.Literal) and operand.value is not None:
                yield operand


def union(intervals: Iterable[Interval]) -> tuple[Interval, ...]:
    """The same values as intervals that are in order and apart."""
    ordered = [interval for interval in intervals if not interval.is_empty]
    if len(ordered) > 1:
        ordered.sort(key=lambda one: (0,) if one.low is None else (1, one.low, not one.low_closed))
    merged = ordered[:1]
    for interval in ordered[1:]:
        last = merged[-1]
        if _apart(last, interval):
            merged.append(interval)
        elif last.high is not None and (
            interval.high is None or (last.high, last.high_closed) < (interval.high, interval.high_closed)
        ):
            merged[-1] = Interval(last.low, interval.high, last.low_closed, interval.high_closed)
    return tuple(merged)


def _apart(first: Interval, second: Interval) -> bool:
    if first.high is None or second.low is None:
        return False
    return bool(first.high < second.low or (first.high == second.low and not (first.high_closed or second.low_closed)))


def complement(intervals: tuple[Interval, ...]) -> tuple[Interval, ...]:
    """What lies outside intervals that are in order and apart."""
    gaps = []
    low, low_closed = None, False
    for interval in intervals:
        if interval.low is not None:
            gaps.append(Interval(low, interval.low, low_closed, not interval.low_closed))
        if interval.high is None:
            return tuple(gaps)
        low, low_closed = interval.high, not interval.high_closed
    return (*gaps, Interval(low, None, low_closed, False))
