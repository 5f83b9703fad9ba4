"""Validation by JSON Schema 2020-12, with exact decimals, ECMA-262 patterns and a limit to its work.

It comes before every tool call, and jsonschema alone would take longer than all the rest of that call.
"""

from collections.abc import Callable, Iterator, Sequence
from datetime import date, datetime, time
from decimal import Decimal
from functools import partial
from operator import ge, gt, le, lt
from typing import Any, NamedTuple
from uuid import UUID

import msgspec
from jsonschema import FormatChecker

from access.api.openapi import Schema
from access.text import Path
from dmn import count_steps, jsontext
from toolbox.guard import patterns
from toolbox.guard.json_schema import target

# Work is counted and not timed, so that a call gets the same answer under any load. A step is as in `dmn.patterns`.
MAX_STEPS = 20_000_000
_SCHEMA_STEPS = 25
_KEYWORD_STEPS = 5
_COMBINING = {"$ref", "allOf", "anyOf", "oneOf", "not", "if"}
TYPES = {bool: "boolean", int: "number", Decimal: "number", str: "string", list: "array", dict: "object"}
TYPES[type(None)] = "null"


class TooMuchWork(Exception):
    pass


class Violation(NamedTuple):
    """A keyword that a value fails. For the schema `false` it is `false`, and the path is that of the value's owner."""

    path: Path
    keyword: str
    setting: Any
    value: Any
    # For `anyOf` and `oneOf`, where no alternative fits: the violations of each.
    alternatives: Sequence[list["Violation"]] = ()


def is_number(value: object) -> bool:
    return _type_of(value) == "number"


def spelt_whole(number: Decimal, *, is_integer: bool) -> int | Decimal:
    """`1e3`, or `3.0` where the schema asks for an integer, as the whole number that it is."""
    return int(number) if number == int(number) and (is_integer or int(number.as_tuple().exponent) >= 0) else number


def _type_of(value: object) -> str:
    return TYPES.get(type(value)) or next((name for kind, name in TYPES.items() if isinstance(value, kind)), "null")


def _has_type(value: Any, declared: str | list[str]) -> bool:
    kind = _type_of(value)
    return kind in declared or (kind == "number" and "integer" in declared and value == int(value))


def _is_among(value: Any, choices: list[Any]) -> bool:
    if type(value) is str:
        return value in choices
    # To Python, True equals 1.
    return any(each == value and jsontext.is_same(each, value) for each in choices)


def _is_multiple(number: int | Decimal, step: int | Decimal) -> bool:
    (top, bottom), (step_top, step_bottom) = number.as_integer_ratio(), step.as_integer_ratio()
    return top * step_bottom % (bottom * step_top) == 0


def _reads_as(kind: type, text: object) -> bool:
    return msgspec.convert(text, kind) is not None


_formats = FormatChecker(["email", "ipv4", "ipv6"])
for _name, _kind in {"date": date, "date-time": datetime, "time": time, "uuid": UUID}.items():
    _formats.checks(_name, msgspec.ValidationError)(partial(_reads_as, _kind))

type _Tests = dict[str, Callable[[Any, Any], bool]]


def _sizes(noun: str) -> _Tests:
    return {
        f"min{noun}": lambda value, least: len(value) >= least,
        f"max{noun}": lambda value, most: len(value) <= most,
    }


# By type, the keywords that need only the value and their own setting.
_FOR_ALL: _Tests = {"type": _has_type, "enum": _is_among, "const": lambda value, only: _is_among(value, [only])}
_BOUNDS: _Tests = {"minimum": ge, "maximum": le, "exclusiveMinimum": gt, "exclusiveMaximum": lt}
TESTS: dict[str, _Tests] = {
    "null": _FOR_ALL,
    "boolean": _FOR_ALL,
    "number": _FOR_ALL | _BOUNDS | {"multipleOf": _is_multiple},
    "string": _FOR_ALL | _sizes("Length") | {"format": _formats.conforms},
    "array": _FOR_ALL | _sizes("Items"),
    "object": _FOR_ALL | _sizes("Properties") | {"required": lambda value, names: value.keys() >= set(names)},
}


class Validator:
    """One use of a prepared schema. Past its steps, every method raises TooMuchWork."""

    def __init__(self, root: Schema) -> None:
        self.root = root
        self._steps = MAX_STEPS

    def spend(self, steps: int) -> None:
        # The engine's steps take about four times as long.
        count_steps(steps // 4)
        self._steps -= steps
        if self._steps < 0:
            raise TooMuchWork

    def violations(self, value: Any, schema: Any, path: Path = (), *member: str | int) -> Iterator[Violation]:
        """In the order of the schema's keywords. The value lies at `path`, or is that `member` of what lies there."""
        if type(schema) is not dict:
            self.spend(_KEYWORD_STEPS)
            if schema is False:
                yield Violation(path, "false", schema, value)
            return
        path, kind = path + member, _type_of(value)
        self.spend(_steps(value, kind, schema))
        tests = TESTS[kind]
        for keyword, setting in schema.items():
            if test := tests.get(keyword):
                if not test(value, setting):
                    yield Violation(path, keyword, setting, value)
            elif keyword in _COMBINING:
                yield from self._of_combined(keyword, value, schema, path)
            elif kind == "object":
                yield from self._of_members(keyword, value, schema, path)
            elif kind == "array":
                yield from self._of_items(keyword, value, schema, path)
            elif keyword == "pattern" and kind == "string" and not self.matches(setting, value):
                yield Violation(path, keyword, setting, value)

    def _of_combined(self, keyword: str, value: Any, schema: Schema, path: Path) -> Iterator[Violation]:
        setting = schema[keyword]
        match keyword:
            case "$ref":
                yield from self.violations(value, target(self.root, schema), path)
            case "allOf":
                for each in setting:
                    yield from self.violations(value, each, path)
            case "anyOf" | "oneOf":
                alternatives = []
                for index, each in enumerate(setting):
                    if not (found := list(self.violations(value, each, path))):
                        if keyword == "oneOf" and any(self.fits(value, other) for other in setting[index + 1 :]):
                            yield Violation(path, keyword, setting, value)
                        return
                    alternatives.append(found)
                yield Violation(path, keyword, setting, value, alternatives)
            case "not" if self.fits(value, setting):
                yield Violation(path, keyword, setting, value)
            case "if":
                yield from self.violations(value, schema.get("then" if self.fits(value, setting) else "else"), path)

    def _of_members(self, keyword: str, value: dict[str, Any], schema: Schema, path: Path) -> Iterator[Violation]:
        setting = schema[keyword]
        match keyword:
            case "properties":
                for name, inner in setting.items():
                    if name in value:
                        yield from self.violations(value[name], inner, path, name)
            case "additionalProperties" | "unevaluatedProperties":
                for name in self._other_members(keyword, value, schema):
                    if setting is False:
                        yield Violation((*path, name), keyword, setting, value[name])
                    else:
                        yield from self.violations(value[name], setting, path, name)
            case "patternProperties":
                for name, item in value.items():
                    for pattern, inner in setting.items():
                        if self.matches(pattern, name):
                            yield from self.violations(item, inner, path, name)
            case "propertyNames":
                for name in value:
                    yield from self.violations(name, setting, path)
            case "dependentSchemas":
                self.spend(len(setting))
                for name, inner in setting.items():
                    if name in value:
                        yield from self.violations(value, inner, path)
            case "dependentRequired":
                self.spend(sum(map(len, setting.values())))
                needed = ((name, other) for name, others in setting.items() if name in value for other in others)
                yield from (Violation(path, keyword, pair, value) for pair in needed if pair[1] not in value)

    def _other_members(self, keyword: str, value: dict[str, Any], schema: Schema) -> list[str]:
        parts = [schema]
        if keyword == "unevaluatedProperties":
            parts = list(self.applying(value, schema))
            if any("additionalProperties" in part for part in parts) or any(keyword in part for part in parts[1:]):
                return []
        listed = schema.get("properties", ())
        return [name for name in value if name not in listed and not any(self.declared(name, each) for each in parts)]

    def _of_items(self, keyword: str, value: list[Any], schema: Schema, path: Path) -> Iterator[Violation]:
        setting = schema[keyword]
        match keyword:
            case "items":
                rest = range(len(schema.get("prefixItems", ())), len(value))
                if rest and setting is False:
                    yield Violation(path, keyword, setting, value)
                    return
                for index in rest:
                    yield from self.violations(value[index], setting, path, index)
            case "prefixItems":
                for index, (item, inner) in enumerate(zip(value, setting, strict=False)):
                    yield from self.violations(item, inner, path, index)
            case "uniqueItems" if setting and len(set(map(jsontext.canonical, value))) < len(value):
                yield Violation(path, keyword, setting, value)
            case "contains":
                count = sum(self.fits(item, setting) for item in value)
                if count > schema.get("maxContains", count):
                    yield Violation(path, "maxContains", schema["maxContains"], value)
                elif count < schema.get("minContains", 1):
                    unmet = "minContains" if count else keyword
                    yield Violation(path, unmet, schema[unmet], value)
            case "unevaluatedItems":
                parts = list(self.applying(value, schema))
                start = max(len(value if "items" in part else part.get("prefixItems", ())) for part in parts)
                others = [part[key] for part in parts for key in ("contains", keyword) if key in part]
                if not all(any(self.fits(item, each) for each in others) for item in value[start:]):
                    yield Violation(path, keyword, setting, value)

    def fits(self, value: Any, schema: Any) -> bool:
        return next(self.violations(value, schema), None) is None

    def matches(self, pattern: str, text: str) -> bool:
        return patterns.compiled(pattern).search(text, self.spend) is not None

    def applying(self, value: Any, schema: Any) -> Iterator[Schema]:
        """The schema, and those of its parts that speak of this same value."""
        self.spend(_SCHEMA_STEPS)
        if not isinstance(schema, dict):
            return
        yield schema
        if _COMBINING.isdisjoint(schema) and "dependentSchemas" not in schema:
            return
        inner = [*schema.get("allOf", ()), *([target(self.root, schema)] if "$ref" in schema else ())]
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
        self.spend(_KEYWORD_STEPS)
        found = [each for pattern, each in schema.get("patternProperties", {}).items() if self.matches(pattern, name)]
        return [*found, schema["properties"][name]] if name in schema.get("properties", ()) else found


def _steps(value: Any, kind: str, schema: Schema) -> int:
    """For one schema's own keywords. Its parts and patterns count their own."""
    choices = len(schema["enum"]) if "enum" in schema else "const" in schema
    steps = _SCHEMA_STEPS + _KEYWORD_STEPS * (len(schema) + choices)
    if kind == "string":
        return steps + len(value) // 100
    if kind in ("array", "object"):
        steps += len(value) + len(schema.get("properties", ())) + len(schema.get("required", ()))
        if comparisons := choices + ("uniqueItems" in schema):
            steps += comparisons * len(jsontext.write(value))
    return steps
