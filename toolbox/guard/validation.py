"""jsonschema, with exact decimals, ECMA-262 patterns and a limit to its work."""

from collections.abc import Callable, Iterator
from contextvars import ContextVar
from datetime import date, datetime, time
from decimal import Decimal
from functools import partial
from typing import Any
from uuid import UUID

import msgspec
from jsonschema import Draft202012Validator, FormatChecker, ValidationError, validators
from referencing import Registry

from access.api.openapi import Schema
from dmn import count_steps, jsontext
from toolbox.guard import patterns
from toolbox.guard.json_schema import conjuncts

# Work is counted and not timed, so that a call gets the same answer under any load. A step is as in `dmn.patterns`.
MAX_STEPS = 20_000_000
_KEYWORD_STEPS = 50
_SUBSCHEMA_STEPS = 30
_FAULT_STEPS = 100
_COMPARING = {"const", "enum", "uniqueItems"}
# These go through a value's members or items.
_LOOPING = {"additionalProperties", "contains", "items", "patternProperties", "propertyNames"}
_LOOPING |= {"unevaluatedItems", "unevaluatedProperties"}

type Errors = Iterator[ValidationError]
type Keyword = Callable[[Any, Any, Any, Schema], Errors | None]

_current: ContextVar["Validator"] = ContextVar("validator")


class TooMuchWork(Exception):
    pass


class Budget:
    """Past its steps, every method raises TooMuchWork."""

    def __init__(self, steps: int) -> None:
        self._steps = steps

    def spend(self, steps: int) -> None:
        # The engine's steps take about four times as long.
        count_steps(steps // 4)
        self._steps -= steps
        if self._steps < 0:
            raise TooMuchWork

    def matches(self, pattern: str, text: str) -> bool:
        return patterns.compiled(pattern).search(text, self.spend) is not None


class Validator(Budget):
    """One use of a prepared schema."""

    def __init__(self, root: Schema) -> None:
        super().__init__(MAX_STEPS)
        self.root = root
        # An empty registry has no way to fetch.
        self._validator = _Extended(root, registry=Registry(), format_checker=FORMATS)
        _current.set(self)

    def errors(self, value: Any, schema: Any) -> Errors:
        yield from self._validator.descend(value, schema)

    def fits(self, value: Any, schema: Any) -> bool:
        return next(self.errors(value, schema), None) is None

    def applying(self, value: Any, schema: Any) -> Iterator[Schema]:
        """The schema, and those of its parts that speak of this same value."""
        self.spend(_KEYWORD_STEPS // 2)
        if not isinstance(schema, dict):
            return
        yield schema
        inner = conjuncts(self.root, schema)
        for choices in (schema.get("anyOf", ()), schema.get("oneOf", ())):
            # If none fits, that is the fault to report, and not that every member is unknown.
            inner += [each for each in choices if self.fits(value, each)] or choices
        if "if" in schema:
            inner += [schema["if"], schema.get("then")] if self.fits(value, schema["if"]) else [schema.get("else")]
        if isinstance(value, dict):
            inner += [each for name, each in schema.get("dependentSchemas", {}).items() if name in value]
        for each in inner:
            yield from self.applying(value, each)

    def declared(self, name: str, schema: Schema) -> list[Any]:
        """What `properties` and `patternProperties` say of this member."""
        self.spend(5)
        found = [each for pattern, each in schema.get("patternProperties", {}).items() if self.matches(pattern, name)]
        return [*found, schema["properties"][name]] if name in schema.get("properties", ()) else found


def is_number(value: object) -> bool:
    return isinstance(value, int | Decimal) and not isinstance(value, bool)


def is_multiple(number: int | Decimal, step: int | Decimal) -> bool:
    (top, bottom), (step_top, step_bottom) = number.as_integer_ratio(), step.as_integer_ratio()
    return top * step_bottom % (bottom * step_top) == 0


def spelt_whole(number: Decimal, *, is_integer: bool) -> int | Decimal:
    """`1e3`, or `3.0` where the schema asks for an integer, as the whole number that it is."""
    return int(number) if number == int(number) and (is_integer or int(number.as_tuple().exponent) >= 0) else number


def _pattern(validator: Any, pattern: str, value: Any, schema: Schema) -> Errors:
    if isinstance(value, str) and not _current.get().matches(pattern, value):
        yield ValidationError("")


def _pattern_properties(validator: Any, by_pattern: Schema, value: Any, schema: Schema) -> Errors:
    for name in value if isinstance(value, dict) else ():
        for pattern, inner in by_pattern.items():
            if _current.get().matches(pattern, name):
                yield from validator.descend(value[name], inner, path=name)


def _others(validator: Any, inner: Any, value: Schema, parts: list[Schema]) -> Errors:
    for name in value:
        if not any(_current.get().declared(name, part) for part in parts):
            if inner is False:
                yield ValidationError("", path=[name], instance=value[name])
            else:
                yield from validator.descend(value[name], inner, path=name)


def _additional_properties(validator: Any, inner: Any, value: Any, schema: Schema) -> Errors:
    if isinstance(value, dict):
        yield from _others(validator, inner, value, [schema])


def _unevaluated_properties(validator: Any, inner: Any, value: Any, schema: Schema) -> Errors:
    if isinstance(value, dict):
        parts = list(_current.get().applying(value, schema))
        if not any("additionalProperties" in part or "unevaluatedProperties" in part for part in parts[1:]):
            yield from () if "additionalProperties" in schema else _others(validator, inner, value, parts)


def _multiple_of(validator: Any, step: Decimal, value: Any, schema: Schema) -> Errors:
    if is_number(value) and not is_multiple(value, step):
        yield ValidationError("")


def _unique_items(validator: Any, unique: bool, value: Any, schema: Schema) -> Errors:
    if unique and isinstance(value, list) and len(set(map(jsontext.canonical, value))) < len(value):
        yield ValidationError("")


def _steps(name: str, setting: Any, value: Any) -> int:
    settings = len(setting) if isinstance(setting, dict | list) else 1
    steps = _KEYWORD_STEPS + 5 * settings
    if name in ("allOf", "anyOf", "oneOf"):
        return steps + _SUBSCHEMA_STEPS * settings
    if isinstance(value, str):
        return steps + len(value) // 100
    if isinstance(value, dict | list) and name in _COMPARING:
        return steps + settings * len(jsontext.write(value))
    members = len(value) if isinstance(value, dict | list) else 0
    if name == "unevaluatedItems":
        # jsonschema looks each index up in a list.
        steps += members**2 // 20
    return steps + _SUBSCHEMA_STEPS * (members if name in _LOOPING else min(members, settings))


def _counted(name: str, keyword: Keyword) -> Keyword:
    def run(validator: Any, setting: Any, value: Any, schema: Schema) -> Errors:
        budget = _current.get()
        budget.spend(_steps(name, setting, value))
        for error in keyword(validator, setting, value, schema) or ():
            # jsonschema writes the whole value into its message.
            budget.spend(_FAULT_STEPS + len(error.message) // 4)
            yield error

    return run


def _reads_as(kind: type, value: object) -> bool:
    return not isinstance(value, str) or msgspec.convert(value, kind) is not None


FORMATS = FormatChecker(["email", "ipv4", "ipv6"])
for _name, _kind in {"date": date, "date-time": datetime, "time": time, "uuid": UUID}.items():
    FORMATS.checks(_name, msgspec.ValidationError)(partial(_reads_as, _kind))

_keywords: dict[str, Any] = {
    **Draft202012Validator.VALIDATORS,
    "pattern": _pattern,
    "patternProperties": _pattern_properties,
    "additionalProperties": _additional_properties,
    "unevaluatedProperties": _unevaluated_properties,
    "multipleOf": _multiple_of,
    "uniqueItems": _unique_items,
}
_Extended = validators.extend(  # type: ignore[no-untyped-call]
    Draft202012Validator,
    {name: _counted(name, keyword) for name, keyword in _keywords.items()},
    type_checker=Draft202012Validator.TYPE_CHECKER.redefine(
        "integer", lambda _, value: is_number(value) and value == int(value)
    ),
)
