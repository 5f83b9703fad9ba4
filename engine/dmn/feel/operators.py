"""Arithmetic and properties. A null operand gives null; operands that do not fit are an error."""

from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction

from dmn.errors import Error
from dmn.feel import temporal
from dmn.feel.messages import near_name_hint, shortened
from dmn.feel.numbers import CONTEXT, failure
from dmn.feel.scope import Scope, check_length
from dmn.feel.temporal import DAY, HOUR, MINUTE, SECOND, Clocked, Date, DateTime, DaysDuration, Time, YearsDuration
from dmn.feel.text import normal
from dmn.feel.values import Range, Value, described
from dmn.limits import MAX_POWER_DIGITS

DURATIONS = (DaysDuration, YearsDuration)
_PROPERTY_STEPS = 6


def truth(value: Value, what: str = "A condition") -> bool | None:
    """A condition's value: true, false or null. Anything else is an error."""
    if value is None or type(value) is bool:
        return value
    raise Error("type_mismatch", f"{what} must be true or false, but it is {described(value)}.")


def _calculate(operation: Callable[[Decimal, Decimal], Decimal], left: Decimal, right: Decimal) -> Decimal:
    try:
        return operation(left, right)
    except ArithmeticError as cause:
        raise failure(cause) from None


def _mismatch(template: str, left: Value, right: Value) -> None:
    """Raises, unless an operand is null."""
    if left is None or right is None:
        return
    kinds = {type(left), type(right)}
    hint = ""
    if str in kinds and Decimal in kinds:
        hint = "`string(x)` makes text of a number, and `number(x)` a number of text."
    elif Decimal in kinds and kinds & {Date, DateTime, Time}:
        hint = 'Use a duration, such as `duration("P30D")` for 30 days.'
    elif kinds == {Date, DateTime}:
        hint = "`date(x)` gives the date of a date and time."
    raise Error("type_mismatch", f"Cannot {template.format(described(left), described(right))}.", hint=hint)


def _shifted(value: Value, duration: Value, sign: int) -> Value:
    """The sum with a duration, or None if there is no such sum."""
    kind, amount = type(value), sign * duration.key
    if kind is type(duration):
        return kind(value.key + amount)
    if type(duration) is YearsDuration:
        return value.plus_months(amount) if kind is Date or kind is DateTime else None
    if kind is Date:
        return Date(value.key + amount // DAY)
    if kind is Time:
        return Time(value.nanos + amount, value.offset, value.zone, value.day)
    return value.plus_nanos(amount) if kind is DateTime else None


def add(left: Value, right: Value) -> Value:
    if type(left) is Decimal and type(right) is Decimal:
        return _calculate(CONTEXT.add, left, right)
    if type(left) is str and type(right) is str:
        check_length(len(left) + len(right))
        return normal(left + right)
    for value, duration in ((left, right), (right, left)):
        if type(duration) in DURATIONS and (result := _shifted(value, duration, 1)):
            return result
    return _mismatch("add {} and {}", left, right)


def subtract(left: Value, right: Value) -> Value:
    if type(left) is Decimal and type(right) is Decimal:
        return _calculate(CONTEXT.subtract, left, right)
    if type(right) in DURATIONS and (result := _shifted(left, right, -1)):
        return result
    later, earlier = (value.at_midnight() if type(value) is Date else value for value in (left, right))
    if type(later) is Time and type(earlier) is Time:
        later, earlier = later.beside(earlier), earlier.beside(later)
    if isinstance(later, Clocked) and isinstance(earlier, Clocked) and later.family == earlier.family:
        return DaysDuration(later.instant - earlier.instant)
    return _mismatch("subtract {1} from {0}", left, right)


def on_one_clock(left: Value, right: Value, scope: Scope) -> tuple[Value, Value]:
    """For `subtract`: beside a moment with a time zone, a date is the start of that day in the zone of the call."""
    if type(left) is Date and type(right) is DateTime and right.offset is not None:
        return temporal.start_of(left, scope.now), right
    if type(right) is Date and type(left) is DateTime and left.offset is not None:
        return left, temporal.start_of(right, scope.now)
    return left, right


def _scaled(duration: Value, factor: Fraction) -> Value:
    # Months are cut off, as in other engines. Nanoseconds are rounded, so that a third of a day, thrice, is a day.
    exact = duration.key * factor
    return YearsDuration(int(exact)) if type(duration) is YearsDuration else DaysDuration(round(exact))


def _fraction(value: Decimal) -> Fraction:
    # Beyond these bounds every duration overflows or vanishes alike, and the exact fraction would be slow.
    if value and abs(value.adjusted()) > 40:
        return Fraction(-1 if value < 0 else 1) * Fraction(10) ** (40 if value.adjusted() > 0 else -40)
    return Fraction(value)


def multiply(left: Value, right: Value) -> Value:
    if type(left) is Decimal and type(right) is Decimal:
        return _calculate(CONTEXT.multiply, left, right)
    for duration, factor in ((left, right), (right, left)):
        if type(duration) in DURATIONS and type(factor) is Decimal:
            return _scaled(duration, _fraction(factor))
    return _mismatch("multiply {} by {}", left, right)


def divide(left: Value, right: Value) -> Value:
    if type(left) in DURATIONS and type(left) is type(right):
        left, right = Decimal(left.key), Decimal(right.key)
    if type(right) is Decimal and (type(left) is Decimal or type(left) in DURATIONS):
        if not right:
            raise failure(ZeroDivisionError())
        return _calculate(CONTEXT.divide, left, right) if type(left) is Decimal else _scaled(left, 1 / _fraction(right))
    return _mismatch("divide {} by {}", left, right)


def power(left: Value, right: Value) -> Value:
    if type(left) is not Decimal or type(right) is not Decimal:
        return _mismatch("raise {} to the power of {}", left, right)
    if not left and right < 0:
        raise failure(ZeroDivisionError())
    result = _calculate(CONTEXT.power, left, right) if right else Decimal(1)
    if result and result.adjusted() >= MAX_POWER_DIGITS:
        raise Error("limit", f"The power is too large: the limit is {MAX_POWER_DIGITS} digits.")
    return result


def negate(value: Value) -> Value:
    if type(value) is Decimal:
        return CONTEXT.minus(value)
    if type(value) in DURATIONS:
        return type(value)(-value.key)
    if value is not None:
        raise Error("type_mismatch", f"Cannot put a minus before {described(value)}.")
    return None


def _part(total: int, unit: int, wrap: int = 0) -> Decimal:
    """One component of a duration, with the duration's sign."""
    count = abs(total) // unit % wrap if wrap else abs(total) // unit
    return Decimal(-count if total < 0 else count)


def _seconds(nanos: int) -> Decimal:
    within_minute = abs(nanos) % MINUTE
    return CONTEXT.divide(-within_minute if nanos < 0 else within_minute, SECOND)


def _date_of(value: Date | DateTime) -> Date:
    return value.date if isinstance(value, DateTime) else value


type Properties = dict[str, Callable[[Value], Value]]

_CALENDAR: Properties = {
    "year": lambda value: Decimal(_date_of(value).year),
    "month": lambda value: Decimal(_date_of(value).month),
    "day": lambda value: Decimal(_date_of(value).day),
    "weekday": lambda value: Decimal(_date_of(value).in_first_cycle.isoweekday()),
}
_CLOCK: Properties = {
    "hour": lambda value: Decimal(value.nanos % DAY // HOUR),
    "minute": lambda value: Decimal(value.nanos % HOUR // MINUTE),
    "second": lambda value: _seconds(value.nanos % MINUTE),
    "time offset": lambda value: None if value.offset is None else DaysDuration(value.offset * SECOND),
    "timezone": lambda value: value.zone and str.__str__(value.zone),
}
PROPERTIES: dict[type, Properties] = {
    Date: _CALENDAR,
    Time: _CLOCK,
    DateTime: _CALENDAR | _CLOCK,
    YearsDuration: {"years": lambda value: _part(value.key, 12), "months": lambda value: _part(value.key, 1, 12)},
    DaysDuration: {
        "days": lambda value: _part(value.key, DAY),
        "hours": lambda value: _part(value.key, HOUR, 24),
        "minutes": lambda value: _part(value.key, MINUTE, 60),
        "seconds": lambda value: _seconds(value.key),
    },
    Range: {
        "start": lambda value: value.low,
        "end": lambda value: value.high,
        "start included": lambda value: value.low_closed,
        "end included": lambda value: value.high_closed,
    },
}


def field(value: Value, name: str, scope: Scope) -> Value:
    """`value.name`. A list gives that of each item."""
    if type(value) is dict:
        return value.get(name)
    if value is None:
        return None
    if type(value) is list:
        scope.spend(len(value) // 2 + 2)
        return [item.get(name) if type(item) is dict else field(item, name, scope) for item in value]
    scope.spend(_PROPERTY_STEPS)
    properties = PROPERTIES.get(type(value), {})
    if name in properties:
        return properties[name](value)
    hint = near_name_hint(name, properties) or (f"It has: {', '.join(properties)}." if properties else "")
    raise Error("type_mismatch", f"There is no `{shortened(name)}` in {described(value)}.", hint=hint)
