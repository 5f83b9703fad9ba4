"""Accepts valid arguments under a schema of the usual keywords, in a tenth of jsonschema's time.

It never denies. Whatever it is not sure of goes to the full check, which also words the faults.
"""

from collections.abc import Callable
from decimal import Decimal
from operator import ge, gt, le, lt
from typing import Any

from access.api.openapi import Schema
from toolbox.guard.json_schema import BINDING, oversized, target
from toolbox.guard.keywords import FORMATS, Check, TooMuchWork, is_multiple, whole_if_possible

# So far below the full check's limit that the two cannot disagree on what is too much work.
_MAX_STEPS = 100_000
_VALUE_STEPS = 20
_NULL = {"type": "null"}
_TYPES = {str: "string", int: "number", Decimal: "number", bool: "boolean", list: "array", dict: "object"}
_TYPES[type(None)] = "null"


class _Unsure(Exception):
    pass


def _is_among(value: Any, choices: list[Any]) -> bool:
    """To Python, True equals 1, inside a list or an object too."""
    if type(value) is str:
        return value in choices
    return not isinstance(value, dict | list) and any(
        each == value and isinstance(each, bool) == isinstance(value, bool) for each in choices
    )


# By keyword: the type of value that it speaks of, or None for all, and its test of a value and its setting.
_TESTS: dict[str, tuple[str | None, Callable[[Any, Any], bool]]] = {
    "enum": (None, _is_among),
    "const": (None, lambda value, setting: _is_among(value, [setting])),
    "format": ("string", FORMATS.conforms),
    "minimum": ("number", ge),
    "maximum": ("number", le),
    "exclusiveMinimum": ("number", gt),
    "exclusiveMaximum": ("number", lt),
    "multipleOf": ("number", is_multiple),
    "minLength": ("string", lambda value, least: len(value) >= least),
    "maxLength": ("string", lambda value, most: len(value) <= most),
    "minItems": ("array", lambda value, least: len(value) >= least),
    "maxItems": ("array", lambda value, most: len(value) <= most),
    "required": ("object", lambda value, names: all(map(value.__contains__, names))),
}
_UNUSUAL = BINDING - {*_TESTS, "type", "pattern", "items", "properties", "additionalProperties"}


def accepted(root: Schema, args: dict[str, Any]) -> dict[str, Any] | None:
    """The arguments in normal form, if they surely fit this prepared schema."""
    try:
        normal: dict[str, Any] = _normal(Check(root, _MAX_STEPS), args, root, is_top=True)
    except (_Unsure, TooMuchWork, RecursionError):
        return None
    return normal


def _normal(check: Check, value: Any, schema: Any, *, is_top: bool = False) -> Any:
    if schema is False:
        raise _Unsure
    if schema is True:
        schema = {}
    check.spend(_VALUE_STEPS + len(schema) + len(schema.get("enum", ())))
    if not _UNUSUAL.isdisjoint(schema):
        return _normal(check, value, _only_part(check.root, schema, value), is_top=is_top)
    kind, declared = _TYPES.get(type(value)), schema.get("type", ())
    if kind is None or (kind == "number" and oversized(value)):
        raise _Unsure
    if declared and kind not in declared and not (kind == "number" and "integer" in declared and value == int(value)):
        raise _Unsure
    for keyword in _TESTS.keys() & schema.keys():
        subject, test = _TESTS[keyword]
        if subject in (None, kind) and not test(value, schema[keyword]):
            raise _Unsure
    if kind == "string" and "pattern" in schema and not check.matches(schema["pattern"], value):
        raise _Unsure
    if kind == "array":
        return [_normal(check, item, schema.get("items", True)) for item in value]
    if kind == "object":
        listed = schema.get("properties", {})
        # Only an inner object that lists no members is a free-form one.
        others = schema.get("additionalProperties", not (is_top or listed))
        return {name: _normal(check, item, listed.get(name, others)) for name, item in value.items()}
    return whole_if_possible(value, is_integer="integer" in declared) if type(value) is Decimal else value


def _only_part(root: Schema, schema: Schema, value: Any) -> Any:
    """For a schema that only refers to another, or only adds null to another."""
    keywords = BINDING.intersection(schema)
    if keywords == {"$ref"}:
        return target(root, schema)
    if keywords == {"anyOf"} and len(choices := schema["anyOf"]) == 2 and _NULL in choices:
        return _NULL if value is None else choices[choices[0] == _NULL]
    raise _Unsure
