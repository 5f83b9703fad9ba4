"""Signavio's own functions. Many are named like facts (`year`, `text`), so they can be called, and nothing else."""

import re
from collections.abc import Callable, Hashable
from decimal import ROUND_DOWN, ROUND_HALF_EVEN, ROUND_UP, Decimal
from functools import partial

from dmn.errors import Error
from dmn.feel import operators
from dmn.feel.builtins import dates, lists, logic, numbers, strings
from dmn.feel.builtins.registry import BUILTINS, Builtin, builtin
from dmn.feel.numbers import CONTEXT, integer, plain
from dmn.feel.scope import Scope
from dmn.feel.temporal import DAY, HOUR, MINUTE, SECOND, Date, DaysDuration, YearsDuration
from dmn.feel.values import Value

SIGNAVIO: dict[str, Builtin] = {}
signavio = partial(builtin, into=SIGNAVIO, steps=30)

_DAY = "date|date and time"
_CLOCK = "time|date and time"
_FORMAT = re.compile(r"#{0,40}(0{0,40})(?:\.(0{0,40})(#{0,40}))?")

_SAME_AS_FEEL: dict[str, Callable[..., Value]] = {
    "isDefined(value: Any)": logic.is_defined,
    "integer(number: number)": partial(numbers.rounded, ROUND_DOWN),
    "roundDown(number: number, digits?: number)": partial(numbers.rounded, ROUND_DOWN),
    "roundUp(number: number, digits?: number)": partial(numbers.rounded, ROUND_UP),
    "avg(list: list*)": BUILTINS["mean"].forms[0].code,
    "appendAll(list1: list, list2: list)": lists.concatenate,
    "concat(list: list*)": strings.string_join,
    "len(text: string)": strings.string_length,
    "lower(text: string)": strings.lower_case,
    "upper(text: string)": strings.upper_case,
    "startsWith(text: string, prefix: string)": strings.starts_with,
    "endsWith(text: string, suffix: string)": strings.ends_with,
}
for _signature, _code in _SAME_AS_FEEL.items():
    signavio(_signature)(_code)


@signavio("isUndefined(value: Any)")
def is_undefined(value: Value) -> bool:
    return value is None


@signavio("percent(number: number)")
def percent(number: Decimal) -> Decimal:
    return CONTEXT.divide(number, 100)


signavio("power(base: number, exponent: number)", steps=400)(operators.power)


def _plus(duration: Callable[[int], Value], unit: int, value: Value, count: Decimal) -> Value:
    return operators.add(value, duration(integer(count) * unit))


def _whole_units(total: int, unit: int) -> Decimal:
    return plain(CONTEXT.divide_int(total, unit))


def _time_between(unit: int, first: Value, second: Value, *, scope: Scope) -> Decimal:
    return _whole_units(operators.subtract(*operators.on_one_clock(second, first, scope)).key, unit)


def _months_between(months: int, first: Date, second: Date) -> Decimal:
    return _whole_units(dates.months_between(first, second).key, months)


for _name in ("year", "month", "day"):
    signavio(f"{_name}(datetime: {_DAY})")(partial(operators.field, name=_name))
for _name in ("hour", "minute", "second"):
    signavio(f"{_name}(datetime: {_CLOCK})")(partial(operators.field, name=_name))
for _name, _unit in {"dayDiff": DAY, "hourDiff": HOUR, "minutesDiff": MINUTE, "secondsDiff": SECOND}.items():
    signavio(f"{_name}(datetime1: time|{_DAY}, datetime2: time|{_DAY})")(partial(_time_between, _unit))
for _name, _unit in {"month": 1, "year": 12}.items():
    signavio(f"{_name}Diff(datetime1: {_DAY}, datetime2: {_DAY})")(partial(_months_between, _unit))
    signavio(f"{_name}Add(datetime: {_DAY}, count: number)")(partial(_plus, YearsDuration, _unit))
signavio(f"dayAdd(datetime: {_DAY}, count: number)")(partial(_plus, DaysDuration, DAY))


def _set(items: list[Value], scope: Scope) -> set[Hashable]:
    return set(lists.identities(items, scope))


@signavio("notContainsAny(list1: list, list2: list)")
def contains_none(items: list[Value], others: list[Value], *, scope: Scope) -> bool:
    return _set(items, scope).isdisjoint(_set(others, scope))


@signavio(*(f"{name}(list1: list, list2: list)" for name in ("containsOnly", "areElementsOf", "elementOf")))
def contains_only(items: list[Value], others: list[Value], *, scope: Scope) -> bool:
    return _set(items, scope) <= _set(others, scope)


@signavio("removeAll(list1: list, list2: list)")
def remove_all(items: list[Value], others: list[Value], *, scope: Scope) -> list[Value]:
    unwanted = _set(others, scope)
    return [item for item, key in zip(items, lists.identities(items, scope), strict=True) if key not in unwanted]


@signavio("zip(attributes: list, values: list...)")
def zip_(keys: list[Value], *columns: list[Value], scope: Scope) -> list[Value]:
    """The columns come as one list of lists, or as arguments."""
    if len(columns) == 1 and all(type(column) is list for column in columns[0]) and columns[0]:
        columns = tuple(columns[0])
    if len(columns) != len(keys) or len(set(map(len, columns))) > 1 or any(type(key) is not str for key in keys):
        raise Error("invalid_value", "`zip` needs a list of names and, for each, a list of values of the same length.")
    scope.spend(sum(map(len, columns)))
    return [dict(zip(keys, row, strict=True)) for row in zip(*columns, strict=True)]


@signavio("left(text: string, num_chars: number)")
def left(text: str, count: Decimal) -> str:
    return strings.substring(text, Decimal(1), count)


@signavio("right(text: string, num_chars: number)")
def right(text: str, count: Decimal) -> str:
    return left(text[::-1], count)[::-1]


@signavio("textOccurrences(find_text: string, within_text: string)")
def occurrences(wanted: str, text: str) -> Decimal:
    return Decimal(text.count(wanted) if wanted else 0)


@signavio("isAlpha(text: string)")
def is_alpha(text: str) -> bool:
    return text.isascii() and text.isalpha()


@signavio("isAlphanumeric(text: string)")
def is_alphanumeric(text: str) -> bool:
    return text.isascii() and text.isalnum()


@signavio("isSpaces(text: string)")
def is_spaces(text: str) -> bool:
    return set(text) == {" "}


@signavio("text(num: number, format_text: string)")
def formatted(number: Decimal, pattern: str) -> str:
    """In the format, `0` is a digit, and `#` one that is left out if it is a needless zero."""
    match = _FORMAT.fullmatch(pattern)
    if not match:
        raise Error("invalid_value", "A number's format is made of `#`, `0` and a point.", hint='Write it like "0.00".')
    before, after, optional = map(len, match.groups(""))
    value = numbers.rounded(ROUND_HALF_EVEN, number, Decimal(after + optional))
    whole, _, fraction = format(value.copy_abs(), "f").partition(".")
    whole, fraction = whole.lstrip("0").zfill(before), fraction.rstrip("0").ljust(after, "0")
    return "-" * (value < 0) + (f"{whole}.{fraction}" if fraction else whole or "0")
