"""Between FEEL's values and Python's, JSON and FEEL text."""

import datetime as std
import re
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from dmn.errors import Error
from dmn.feel.functions import Function
from dmn.feel.numbers import number, number_text, plain
from dmn.feel.temporal import Date, DateTime, DaysDuration, Temporal, Time, from_datetime, from_time
from dmn.feel.text import normal
from dmn.feel.values import Range, Value
from dmn.limits import MAX_NESTING, NUMBER_DIGITS

_EXACT = 10**NUMBER_DIGITS
_ESCAPES = {'"': '\\"', "\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t"}
_NEEDS_ESCAPE = re.compile(r'["\\\x00-\x1f\x7f\ud800-\udfff\ufffe\uffff]')
_PLAIN_KEY = re.compile(r"[A-Za-z_]\w*", re.ASCII)


def to_feel(value: Any, _depth: int = 0) -> Value:
    """The FEEL value for a Python one. A float counts as it prints, so 0.1 is exactly 0.1."""
    kind = type(value)
    if kind is str:
        return normal(value)
    if kind is bool or value is None:
        return value
    if kind is int and -_EXACT < value < _EXACT:
        return Decimal(value)
    if isinstance(value, float):
        return number(float.__repr__(value))
    if isinstance(value, (Decimal, int)):
        return number(value)
    if isinstance(value, (dict, list, tuple, Mapping)):
        return _container(value, _depth + 1)
    if isinstance(value, Temporal | Range | Function):
        return value
    if isinstance(value, str):
        return normal(str.__str__(value))
    if isinstance(value, std.datetime):
        return from_datetime(value)
    if isinstance(value, std.date):
        return Date(value.toordinal())
    if isinstance(value, std.time):
        return from_time(value)
    if isinstance(value, std.timedelta):
        return DaysDuration(value // std.timedelta(microseconds=1) * 1000)
    raise Error("invalid_value", f"FEEL has no value for a Python {kind.__name__}.")


def _container(value: list[Any] | tuple[Any, ...] | Mapping[Any, Any], depth: int) -> Value:
    if depth > MAX_NESTING:
        raise Error("limit", f"The value is nested more than {MAX_NESTING} levels deep.")
    if not isinstance(value, Mapping):
        return [to_feel(item, depth) for item in value]
    if not all(isinstance(key, str) for key in value):
        raise Error("invalid_value", "The keys of a context must be strings.")
    context = {normal(key): to_feel(item, depth) for key, item in value.items()}
    if len(context) < len(value):
        raise Error("invalid_value", "Two keys differ only in how their accents are encoded.")
    return context


def to_python(value: Value) -> Any:
    """The same value with the standard library's dates, times and durations, wherever those can hold it."""
    if type(value) is list:
        return [to_python(item) for item in value]
    if type(value) is dict:
        return {key: to_python(item) for key, item in value.items()}
    return value.to_python() if isinstance(value, Temporal) else value


def to_json(value: Value) -> Any:
    """Plain data for a JSON encoder. Numbers stay Decimal; temporal values, ranges and functions become text."""
    kind = type(value)
    if kind is str or kind is bool or value is None:
        return value
    if kind is Decimal:
        return plain(value)
    if kind is list:
        return [to_json(item) for item in value]
    if kind is dict:
        return {key: to_json(item) for key, item in value.items()}
    if isinstance(value, Temporal):
        return str(value)
    return to_text(value) if isinstance(value, Range | Function) else to_json(to_feel(value))


def to_text(value: Value) -> str:
    """FEEL text that reads back as an equal value. A function, which has no such text, gives its signature."""
    match value:
        case None:
            return "null"
        case bool():
            return "true" if value else "false"
        case Decimal():
            return number_text(value)
        case str():
            return '"' + _NEEDS_ESCAPE.sub(lambda m: _ESCAPES.get(m[0]) or f"\\u{ord(m[0]):04x}", value) + '"'
        case list():
            return f"[{', '.join([to_text(item) for item in value])}]"
        case dict():
            return "{" + ", ".join([f"{_key_text(key)}: {to_text(item)}" for key, item in value.items()]) + "}"
        case Date() | Time() | DateTime():
            return f'{value.kind}("{value}")'
        case Temporal():
            return f'duration("{value}")'
        case Range():
            return _range_text(value)
        case Function():
            return f"function({', '.join(parameter.name for parameter in value.parameters)})"
    return to_text(to_feel(value))


def _key_text(key: str) -> str:
    return key if _PLAIN_KEY.fullmatch(key) else to_text(key)


def _range_text(value: Range) -> str:
    if value.operator:
        return f"({value.operator} {to_text(value.operand)})"
    opening, closing = "[" if value.low_closed else "(", "]" if value.high_closed else ")"
    return f"{opening}{to_text(value.low)}..{to_text(value.high)}{closing}"
