"""Single values of each family: one that lies between two bounds, and values as counts of a step."""

from collections.abc import Iterable, Iterator
from decimal import ROUND_FLOOR, Decimal

from dmn import feel
from dmn.compiler.types import undeclared
from dmn.errors import Error
from dmn.feel import Type, Value
from dmn.feel.iso import MAX_OFFSET
from dmn.feel.numbers import CONTEXT
from dmn.feel.temporal import DAY, HOUR, MILLISECOND, MINUTE, SECOND, Clocked, Temporal, day_number
from dmn.limits import NUMBER_DIGITS
from dmn.measures import has_at_most
from dmn.tables.sets import Interval

_SOME_DAY = day_number(2026, 1, 15)
_ZONE = " with a time zone"
_WIDEST_OFFSET = MAX_OFFSET * SECOND
_CLOCK_STEPS = (HOUR // MILLISECOND, MINUTE // MILLISECOND, 1000, 1)
# For each temporal family: the key of an ordinary value, and the steps that read well, coarsest first.
_KEYS: dict[str, tuple[int, tuple[int, ...]]] = {
    "date": (_SOME_DAY, (1,)),
    "time": (12 * HOUR // MILLISECOND, _CLOCK_STEPS),
    "date and time": ((_SOME_DAY * DAY + 12 * HOUR) // MILLISECOND, _CLOCK_STEPS),
    "days and time duration": (DAY, (DAY, HOUR, MINUTE, SECOND, MILLISECOND, 1)),
    "years and months duration": (12, (1,)),
}
TEMPORAL_TYPES = {*_KEYS}
FAMILIES = {"number", "string", "boolean", *_KEYS, "time" + _ZONE, "date and time" + _ZONE}
FAMILIES_OF_CLASS: dict[type, list[str]] = {
    Decimal: ["number"],
    str: ["string"],
    bool: ["boolean"],
    feel.Time: ["time", "time" + _ZONE],
    feel.DateTime: ["date and time" + _ZONE, "date and time"],
    **{kind: [kind.kind] for kind in (feel.Date, feel.DaysDuration, feel.YearsDuration)},
}


def families_of(kind: Type) -> list[str]:
    """Those that a caller's single value of this type can be of, the usual one first."""
    needs = undeclared(kind)
    if kind.structure is feel.ANY and not (needs and needs.leaf):
        return ["number", "string", "boolean"]
    classes = (needs.leaf if needs and needs.leaf and kind.structure is feel.ANY else kind).structure.classes
    return [family for one in classes for family in FAMILIES_OF_CLASS.get(one, ())]


def inside(interval: Interval, family: str | None, *, decimals: int | None = None) -> Value:
    """A value of an interval that is open or a point, as round as can be. None if the family has none there.

    A number has at most that many `decimals`.
    """
    low, high = interval.low, interval.high
    if interval.is_point:
        return low if decimals is None or has_at_most(low, decimals) else None
    if family == "boolean":
        return None
    tried: Iterable[Value]
    if family is None or family == "string":
        tried = _strings(low)
    else:
        tried = _numbers(low, high, decimals) if family == "number" else _moments(low, high, family)
    value: Value
    for value in tried:
        if value in interval and (decimals is None or has_at_most(value, decimals)):
            return value
    return None


def _numbers(low: Decimal | None, high: Decimal | None, decimals: int | None) -> Iterator[Decimal]:
    if low is None:
        yield Decimal(1) if high is None else CONTEXT.subtract(high.to_integral_value("ROUND_CEILING"), 1)
        yield CONTEXT.next_minus(high or 0)
        return
    yield CONTEXT.add(low.to_integral_value(ROUND_FLOOR), 1)
    if high is not None:
        yield CONTEXT.divide(CONTEXT.add(low, high), 2)
    if decimals and low.adjusted() < NUMBER_DIGITS:
        steps = CONTEXT.scaleb(low, decimals).to_integral_value(ROUND_FLOOR)
        yield CONTEXT.scaleb(CONTEXT.add(steps, 1), -decimals)
    yield CONTEXT.next_plus(low)


def _strings(low: str | None) -> list[str]:
    # The last comes right after `low`, since a fact's text cannot hold NUL.
    return ["other", "A", "0", ""] if low is None else ["other", low + "x", low + " ", low + "\x01"]


def _moments(low: Temporal | None, high: Temporal | None, family: str) -> Iterator[Value]:
    ordinary, steps = _KEYS[family.removesuffix(_ZONE)]
    for step in steps:
        if low is not None:
            key = (low.key // step + 1) * step
        else:
            key = ordinary if high is None else (high.key - 1) // step * step
        if (value := _moment(key, family)) is not None:
            yield value


def _moment(key: int, family: str) -> Value:
    offset, nanos = 0 if family.endswith(_ZONE) else None, key * MILLISECOND
    try:
        match family.removesuffix(_ZONE):
            case "date":
                return feel.Date(key)
            case "date and time":
                return feel.DateTime(nanos, offset)
            case "time":
                time = zoned_time(nanos) if offset is not None else feel.Time(nanos)
                return time if time.key == key else None
            case "days and time duration":
                return feel.DaysDuration(key)
        return feel.YearsDuration(key)
    except Error:
        return None


def zoned_time(instant: int) -> feel.Time:
    """In a zone, a time of day may lie before or after the day of UTC. This is in the nearest such zone."""
    hours = -(instant // HOUR) if instant < 0 else min(23 - instant // HOUR, 0)
    shift = max(-_WIDEST_OFFSET, min(hours * HOUR, _WIDEST_OFFSET))
    return feel.Time(instant + shift, shift // SECOND)


def position(value: Value) -> Decimal | None:
    """Where a number or a temporal value lies, in steps that matter to people: cents, days, seconds or months."""
    if isinstance(value, Temporal):
        return CONTEXT.divide(value.key, _step(value))
    return CONTEXT.multiply(value, 100) if type(value) is Decimal else None


def at_position(steps: int, like: Value) -> Value:
    """The value of the same family at that position, or None if there is none."""
    if isinstance(like, Temporal):
        return _moment(steps * _step(like), like.family)
    return CONTEXT.divide(steps, 100)


def _step(value: Temporal) -> int:
    return 1000 if isinstance(value, Clocked) else SECOND if isinstance(value, feel.DaysDuration) else 1
