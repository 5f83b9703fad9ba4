"""Sets and boxes as FEEL, and in plain words."""

from collections.abc import Sequence
from datetime import datetime
from itertools import islice

from dmn import feel
from dmn.analysis.symbolic.axes import Axis, Box, bits
from dmn.analysis.symbolic.terms import FAILED, Term, is_constant, operand
from dmn.compiler.types import measure_of
from dmn.feel import Value
from dmn.plain import say_test, say_value
from dmn.plain.sentences import joined
from dmn.tables.sets import Interval, ValueSet, complement

_NAMED = 8
_SPELLED_OUT = 30


def as_cell(values: ValueSet, *, nullable: bool = True) -> str:
    """A cell that matches the set. Unless the value is `nullable`, it may match null too."""
    others = complement(values.intervals)
    if values.intervals and _are_points(others):
        excluded = [_item(one) for one in others] + ["null"] * (nullable and not values.null)
        return f"not({', '.join(excluded)})" if excluded else "-"
    return ", ".join([_item(one) for one in values.intervals] + ["null"] * values.null)


def cell_of(axis: Axis, mask: int, *, nullable: bool = True) -> str:
    if mask & axis.values == axis.values:
        return "-" if mask == axis.full else "not(null)"
    values = axis.value_set(mask)
    others = axis.value_set(axis.values & ~mask).intervals
    if axis.family == "string" and _are_points(others) and not _are_points(values.intervals):
        values = ValueSet(axis.family, complement(others), values.null)
    return as_cell(values, nullable=nullable and axis.full != axis.values)


def _are_points(intervals: Sequence[Interval]) -> bool:
    return all(one.is_point for one in intervals)


def _item(interval: Interval) -> str:
    low, high = feel.to_text(interval.low), feel.to_text(interval.high)
    if interval.is_point:
        return low
    if interval.low is None:
        return f"{'<=' if interval.high_closed else '<'} {high}"
    if interval.high is None:
        return f"{'>=' if interval.low_closed else '>'} {low}"
    return f"{'[' if interval.low_closed else '('}{low}..{high}{']' if interval.high_closed else ')'}"


def as_condition(box: Box) -> str:
    """FEEL over the facts that is true in the box. Terms that FEEL cannot state are left free."""
    parts = []
    for axis, mask in box.items():
        if mask != axis.full and axis.term.closed:
            subject = operand(axis.term)
            options = [_within(subject, one) for one in axis.intervals(mask)]
            parts.append(" or ".join(options + [f"{subject} = null"] * bool(mask & axis.null)))
    return " and ".join(f"({part})" for part in parts) or "true"


def _within(subject: str, interval: Interval) -> str:
    if interval.is_point:
        return f"{subject} = {operand(interval.low)}"
    ends = [(">", interval.low, interval.low_closed), ("<", interval.high, interval.high_closed)]
    tests = [f"{subject} {sign}{'=' * closed} {operand(end)}" for sign, end, closed in ends if end is not None]
    return f"({' and '.join(tests)})" if tests else f"{subject} != null"


def say_box(box: Box, within: Box | None = None) -> str:
    """Such as "hours is at most 4, and role is “student”". It leaves out what goes without saying `within` a box."""
    known = within or {}
    relevant = [axis for axis, mask in box.items() if known.get(axis, axis.full) & ~mask]
    unsaid = set([axis for axis in relevant if axis.is_condition][_NAMED:])
    parts = [_say_set(axis, box[axis]) for axis in relevant if axis not in unsaid]
    return ", and ".join(parts + [f"so on for {len(unsaid):,} more conditions"] * bool(unsaid))


def _say_set(axis: Axis, mask: int) -> str:
    subject = axis.term.title or axis.term.text
    if axis.is_condition and mask & axis.values != axis.values:
        truth = "true" if mask & axis.locate(True) else "not true" if mask & axis.values else "undecided"
        return f"`{subject}` is {truth}"
    if mask == axis.values:
        return f"{subject} is given"
    if mask == axis.null:
        return f"{subject} is missing"
    values = _say_many(axis, mask, subject) or say_test(
        cell_of(axis, mask & axis.values, nullable=False), subject, measure=measure_of(axis.term.kind)
    )
    return values + (", or missing" if mask & axis.null else "")


def _say_many(axis: Axis, mask: int, subject: str) -> str:
    """A set of too many single values to spell out, or all but those. Empty for any other set."""
    for side, word in ((mask & axis.values, "one"), (axis.values & ~mask, "none")):
        if axis.ordered or side & ~axis.points:
            continue
        if side.bit_count() <= _SPELLED_OUT:
            break
        some = ", ".join(say_value(axis.samples[atom]) for atom in islice(bits(side), 3))
        return f"{subject} is {word} of {side.bit_count():,} values ({some} and so on)"
    return ""


def say_result(value: Value) -> str:
    if value is FAILED:
        return "an error"
    if value is None:
        return "no result"
    if type(value) is Term:
        return value.text
    if type(value) is dict:
        return "(" + ", ".join(f"{name}: {_say_part(item)}" for name, item in value.items()) + ")"
    return say_value(value) if is_constant(value) else "; ".join(map(_say_part, value))


def _say_part(value: Value) -> str:
    return say_value(value) if is_constant(value) else say_result(value)


def say_clock(now: datetime) -> str:
    return f"The example is for {now:%Y-%m-%d %H:%M} UTC."


def say_rules(rows: Sequence[int]) -> str:
    """Such as "rules 2 and 5", from positions."""
    return f"rule{'s' * (len(rows) > 1)} {listed([str(row + 1) for row in rows])}"


def listed(items: Sequence[str]) -> str:
    shown = [*items[:_NAMED], f"{len(items) - _NAMED:,} more"] if len(items) > _NAMED + 1 else items
    return joined(shown, "and")
