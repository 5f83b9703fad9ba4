"""Readers of single values. Each turns what a caller sent, never null, into a FEEL value, or raises `InvalidValue`."""

import math
import re
from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import Any

from dmn import feel
from dmn.compiler.types import base_name, constraints, decimals_allowed, enumeration, measure_of, undeclared
from dmn.errors import Error
from dmn.facts.faults import InvalidValue
from dmn.facts.sizes import check_size
from dmn.feel import ANY, Scope, Type, Value
from dmn.feel.messages import shortened
from dmn.feel.numbers import CONTEXT
from dmn.feel.temporal import Temporal
from dmn.limits import MAX_FACT_LENGTH, MAX_STRING_LENGTH, NUMBER_DIGITS
from dmn.measures import has_at_most, say_limit

type Reader = Callable[[Any], Value]

TEMPORAL: dict[str, tuple[Callable[[str], Value], str]] = {
    "date": (feel.read_date, '"2024-12-31"'),
    "time": (feel.read_time, '"09:30:00"'),
    "date and time": (feel.read_date_time, '"2024-12-31T09:30:00"'),
    "days and time duration": (feel.read_duration, '"P2DT3H"'),
    "years and months duration": (feel.read_duration, '"P1Y6M"'),
    "duration": (feel.read_duration, '"P2DT3H"'),
}
_NOUNS = {
    "Any": "any value",
    "integer": "a whole number",
    "boolean": "true or false",
    "list": "an array",
    "context": "an object",
}
LISTED_VALUES = 30
_EXACT_BITS = 3 * NUMBER_DIGITS


def expectation(kind: Type) -> str:
    """What a caller must send, such as `a number` or `one of "low", "high"`."""
    name = base_name(kind)
    if listed := enumeration(kind):
        shown = [_shown(feel.to_json(value)) for value in listed[:LISTED_VALUES]]
        return "one of " + ", ".join(shown) + (", …" if len(listed) > LISTED_VALUES else "")
    noun = _NOUNS.get(name) or f"a {name}"
    if kind.structure is feel.NUMBER:
        measure = measure_of(kind)
        noun += f" in {measure.unit}" * bool(measure.unit)
        noun += f" with {say_limit(measure.decimals)}" if measure.decimals is not None and name == "number" else ""
    elif _is_temporal(kind):
        noun += f" as ISO 8601 text, like {TEMPORAL[name.partition(' or ')[0]][1]}"
    elif (needs := undeclared(kind)) and needs.required and not needs.leaf:
        noun = f"an object with {', '.join(f'`{name}`' for name in needs.fields if name in needs.required)}"
    return noun + "".join(f" that satisfies `{shortened(allowed.text)}`" for allowed in constraints(kind))


def _shown(value: Any) -> str:
    if isinstance(value, Mapping | list | tuple):
        return "an object" if isinstance(value, Mapping) else "an array"
    if isinstance(value, str):
        return feel.to_text(shortened(value))
    try:
        return shortened(feel.to_text(value))
    except Error:
        return "such a value"


def wrong_value(value: Any, kind: Type) -> InvalidValue:
    quoted = isinstance(value, str) and base_name(kind) in ("number", "integer", "boolean")
    hint = " Send it without quotes." if quoted and re.fullmatch(r"true|false|-?[\d.]+", value) else ""
    return InvalidValue.of(f"must be {expectation(kind)}, not {'the string ' * quoted}{_shown(value)}.{hint}")


def scalar_reader(kind: Type, *, strict: bool) -> Reader:
    """For any type but a list or a structure with fields."""
    structure, name = kind.structure, base_name(kind)
    if structure is feel.STRING:
        return _string(kind, strict=strict)
    if structure is feel.NUMBER:
        return constrained(_number(kind, exact=strict), kind)
    read_text = TEMPORAL[name][0] if name in TEMPORAL else feel.read_temporal if _is_temporal(kind) else None
    return constrained(_other(kind, read_text, strict=strict), kind)


def _is_temporal(kind: Type) -> bool:
    return bool(kind.structure.classes) and all(issubclass(each, Temporal) for each in kind.structure.classes)


def _string(kind: Type, *, strict: bool) -> Reader:
    checks = constraints(kind)
    listed = frozenset(value for value in enumeration(kind) or () if type(value) is str)

    def read(value: Any) -> Value:
        if type(value) is not str:
            if not isinstance(value, str):
                raise wrong_value(value, kind)
            value = str.__str__(value)
        if value in listed:
            return value
        if len(value) > MAX_FACT_LENGTH or not value.isascii():
            value = read_any(value, strict=strict)
        if checks and not all(check(value) for check in checks):
            raise wrong_value(value, kind)
        return value

    return read


def _number(kind: Type, *, exact: bool) -> Reader:
    most, rounded = decimals_allowed(kind), CONTEXT.create_decimal

    def read(value: Any) -> Value:
        sent = type(value)
        if sent is int and value.bit_length() < _EXACT_BITS:
            return Decimal(value)
        if sent is float and math.isfinite(value):
            number = Decimal(repr(value))
        elif sent is Decimal and value.is_finite() and -NUMBER_DIGITS < value.adjusted() < NUMBER_DIGITS:
            number = rounded(value)
        else:
            number = _unusual_number(value, kind, exact=exact)
        if exact and not isinstance(value, float) and number != value:
            raise InvalidValue.of(f"is too precise: a number has at most {NUMBER_DIGITS} significant digits.")
        if most is not None and not has_at_most(number, most):
            raise wrong_value(value, kind)
        return number

    return read


def _unusual_number(value: Any, kind: Type, *, exact: bool) -> Value:
    if type(value) is bool or not isinstance(value, (Decimal, int, float)):
        raise wrong_value(value, kind)
    if exact:
        check_size(value)
    return read_any(value)


def _other(kind: Type, read_text: Callable[[str], Value] | None, *, strict: bool) -> Reader:
    structure = kind.structure

    def read(value: Any) -> Value:
        if read_text and isinstance(value, str):
            try:
                result = read_text(value)
            except Error:
                raise wrong_value(value, kind) from None
            if strict and not (type(result) is feel.Date and len(value) == len("2024-12-31")):
                check_size(result)
        elif type(value) is bool or (isinstance(value, Temporal) and not strict):
            result = value
        else:
            result = read_any(value, strict=strict)
        if structure is feel.DATE_TIME and type(result) is feel.Date:
            return result.at_midnight()
        if structure is not ANY and not structure.conforms(result):
            raise wrong_value(value, kind)
        return result

    return read


def read_any(value: Any, *, strict: bool = False) -> Value:
    try:
        result = feel.to_feel(value)
        if type(result) is str and len(result) > MAX_STRING_LENGTH:
            raise InvalidValue.of(f"is too long: the limit is {MAX_STRING_LENGTH:,} characters.")
        if type(result) in (list, dict):
            Scope({}).checked(result)
    except Error as error:
        raise InvalidValue.of(f"cannot be used. {error}") from None
    if strict:
        check_size(result)
    return result


def constrained(read: Reader, kind: Type) -> Reader:
    checks = constraints(kind)

    def checked(value: Any) -> Value:
        result = read(value)
        for check in checks:
            if not check(result):
                raise wrong_value(value, kind)
        return result

    return checked if checks else read
