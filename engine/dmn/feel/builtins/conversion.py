"""Numbers, text and JSON from each other."""

import re
from decimal import Decimal

import msgspec

from dmn.errors import Error
from dmn.feel.builtins.registry import builtin
from dmn.feel.convert import to_feel, to_json, to_text
from dmn.feel.messages import quoted
from dmn.feel.numbers import number
from dmn.feel.scope import Scope
from dmn.feel.temporal import Temporal
from dmn.feel.values import Value

_NUMBER = re.compile(r"[+-]?(?:[0-9]++(?:\.[0-9]++)?|\.[0-9]++)(?:[eE][+-]?[0-9]++)?")
_JSON_DECODER = msgspec.json.Decoder(float_hook=number)
_JSON_ENCODER = msgspec.json.Encoder(decimal_format="number")


@builtin("number(from: string, grouping separator?: string?, decimal separator?: string?)")
def number_from(text: str, grouping: str | None = None, point: str | None = None) -> Decimal:
    if grouping not in (None, " ", ",", ".") or point not in (None, ",", ".") or (point and point == grouping):
        message = "The grouping separator is a space, a comma or a period; the decimal one another comma or period."
        raise Error("invalid_value", message)
    digits = text.replace(grouping, "") if grouping else text
    # Where the comma is the decimal separator, a period is not one too.
    if not _NUMBER.fullmatch(plain := digits.replace(point or ".", ".")) or (point == "," and "." in digits):
        raise Error("invalid_value", f"{quoted(text)} is not a number.")
    return number(plain)


@builtin("number(from: number)")
def number_itself(value: Decimal) -> Decimal:
    return value


def _spend_on_writing(value: Value, scope: Scope) -> None:
    for _ in range(4):
        scope.spend_on(value)


@builtin("string(from: Any)", steps=15)
def string_from(value: Value, *, scope: Scope) -> str | None:
    if value is None or type(value) is str:
        return value
    _spend_on_writing(value, scope)
    return str(value) if isinstance(value, Temporal) else to_text(value)


@builtin("to json(value: Any)", steps=15)
def json_text(value: Value, *, scope: Scope) -> str:
    _spend_on_writing(value, scope)
    try:
        return _JSON_ENCODER.encode(to_json(value)).decode()
    except UnicodeError:
        raise Error("invalid_value", "The text holds half of a surrogate pair.") from None


@builtin("from json(value: string)", steps=15)
def json_value(text: str, *, scope: Scope) -> Value:
    scope.spend(len(text) * 2)
    try:
        return to_feel(_JSON_DECODER.decode(text))
    except (ValueError, RecursionError, msgspec.DecodeError):
        raise Error("invalid_value", f"{quoted(text)} is not JSON.") from None
