"""Accepts arguments that plainly fit a schema of the usual keywords, many times faster than jsonschema does.

It never denies. Whatever it is not sure of goes to jsonschema, whose errors also give the words for each fault.
"""

from collections.abc import Callable
from decimal import Decimal
from functools import lru_cache
from operator import ge, gt, le, lt
from typing import Any

from access.api.openapi import Schema
from dmn import jsontext
from toolbox.guard import json_schema, validation
from toolbox.guard.json_schema import BINDING, oversized, types_of
from toolbox.guard.patterns import flat
from toolbox.guard.validation import Budget, TooMuchWork

# Within these limits, jsonschema cannot run out of steps or stack, which would deny the call. For one step here it
# takes under a hundred, and it checks a value again for each `anyOf` around it.
_BUDGET_DIVISOR = 2000
_MAX_BYTES = 64 * 1024
_MAX_DEPTH = 20
_MEMBER_STEPS = 10
_SHORT_TEXT, _SHORT_TEXT_STEPS = 40, 200

# It gives the value in normal form, or raises _Unsure.
type _Accept = Callable[[Budget, Any], Any]
type _Tests = dict[str, Callable[[Any, Any], bool]]


class _Unsure(Exception):
    pass


def _is_among(value: Any, choices: list[Any]) -> bool:
    if type(value) is str:
        return value in choices
    # To Python, True equals 1.
    return any(each == value and jsontext.is_same(each, value) for each in choices)


def _sizes(noun: str) -> _Tests:
    return {f"min{noun}": lambda value, n: len(value) >= n, f"max{noun}": lambda value, n: len(value) <= n}


_SCALAR: _Tests = {"enum": _is_among, "const": lambda value, only: _is_among(value, [only])}
_NUMBER: _Tests = _SCALAR | {"minimum": ge, "maximum": le, "exclusiveMinimum": gt, "exclusiveMaximum": lt}
_NUMBER["multipleOf"] = validation.is_multiple
# For each type of value: the `type`s that it may have, and the keywords that need only the value and their setting.
_KINDS: dict[type, tuple[set[str], _Tests]] = {
    type(None): ({"null"}, _SCALAR),
    bool: ({"boolean"}, _SCALAR),
    int: ({"number", "integer"}, _NUMBER),
    Decimal: ({"number", "integer"}, _NUMBER),
    str: ({"string"}, _SCALAR | _sizes("Length") | {"format": validation.FORMATS.conforms}),
    list: ({"array"}, _sizes("Items")),
    dict: ({"object"}, _sizes("Properties") | {"required": lambda value, names: value.keys() >= set(names)}),
}
_INNER = {str: {"pattern"}, list: {"items"}, dict: {"properties", "additionalProperties"}}
_USUAL = {"type", "$ref", "allOf", "anyOf", "oneOf"}.union(*_INNER.values(), *(tests for _, tests in _KINDS.values()))


def accepted(parameters: Schema, args: dict[str, Any]) -> dict[str, Any] | None:
    """The arguments in normal form, if they surely fit the schema."""
    if len(jsontext.write(args)) > _MAX_BYTES:
        return None
    budget = Budget(validation.MAX_STEPS // _BUDGET_DIVISOR)
    try:
        normal: dict[str, Any] = _compiled(jsontext.write(parameters))[dict](budget, args)
    except (_Unsure, TooMuchWork):
        return None
    return normal


@lru_cache(maxsize=512)
def _compiled(parameters: bytes) -> "_Place":
    root = json_schema.prepare(jsontext.restore(parameters))
    return _Place(root, [root], 0, {})


class _Place(dict[type, _Accept]):
    """The schemas that one value must fit, compiled for each type of value that comes."""

    def __init__(self, root: Schema, schemas: list[Any], depth: int, shared: "dict[object, _Place]") -> None:
        """`depth` counts the schemas that are looked at on the way here."""
        self._root, self._schemas, self._depth, self._shared = root, schemas, depth, shared

    def _inner(self, schemas: list[Any], depth: int) -> "_Place":
        return self._shared.setdefault((depth, *map(id, schemas)), _Place(self._root, schemas, depth, self._shared))

    def _parts(self, schema: Any, kind: type, seen: list[Schema]) -> list[Schema]:
        """The schema, and its parts that the value must fit too. `seen` also gets the alternatives of other types."""
        schema = {} if schema is True else schema
        if schema is False or not BINDING.intersection(schema) <= _USUAL or self._depth + len(seen) >= _MAX_DEPTH:
            raise _Unsure
        seen.append(schema)
        inner = json_schema.conjuncts(self._root, schema)
        parts = [schema, *(part for each in inner for part in self._parts(each, kind, seen))]
        for keyword in schema.keys() & {"anyOf", "oneOf"}:
            choices = [self._parts(each, kind, seen) for each in schema[keyword]]
            possible = [each for each in choices if not _is_of_other_type(each, kind)]
            if len(possible) != 1:
                raise _Unsure
            parts += possible[0]
        return parts

    def __missing__(self, kind: type) -> _Accept:
        if kind not in _KINDS:
            raise _Unsure
        seen: list[Schema] = []
        parts = [part for schema in self._schemas for part in self._parts(schema, kind, seen)]
        compares_whole = kind in (list, dict) and any(_SCALAR.keys() & part.keys() for part in seen)
        if compares_whole or not all(_admits(part, kind) for part in parts):
            raise _Unsure
        tests = [
            (test, part[keyword]) for part in parts for keyword, test in _KINDS[kind][1].items() if keyword in part
        ]
        patterns = [part["pattern"] for part in parts if "pattern" in part and kind is str]
        steps, is_number = sum(map(_steps, seen)), kind in (int, Decimal)
        normal = self._normal(parts, kind, self._depth + len(seen))

        def accept(budget: Budget, value: Any) -> Any:
            if steps > _MEMBER_STEPS:
                budget.spend(steps)
            if is_number and oversized(value):
                raise _Unsure
            for test, setting in tests:
                if not test(value, setting):
                    raise _Unsure
            for pattern in patterns:
                if not _matches(budget, pattern, value):
                    raise _Unsure
            return normal(budget, value) if normal else value

        return self.setdefault(kind, accept)

    def _normal(self, parts: list[Schema], kind: type, depth: int) -> _Accept | None:
        if kind is dict:
            return self._of_object([part for part in parts if _INNER[dict] & part.keys()], depth)
        items = self._inner([part["items"] for part in parts if "items" in part], depth)
        numeric = [_KINDS[int][0].intersection(types_of(part)) for part in parts]
        may_be_integer, must_be_integer = any("integer" in each for each in numeric), {"integer"} in numeric

        def of_list(budget: Budget, value: list[Any]) -> Any:
            budget.spend(_MEMBER_STEPS * len(value))
            return [items[type(item)](budget, item) for item in value]

        def of_decimal(budget: Budget, value: Decimal) -> Any:
            if must_be_integer and value != int(value):
                raise _Unsure
            return validation.spelt_whole(value, is_integer=may_be_integer)

        by_type: dict[type, _Accept] = {list: of_list, Decimal: of_decimal}
        return by_type.get(kind)

    def _of_object(self, parts: list[Schema], depth: int) -> _Accept:
        stated = [part["additionalProperties"] for part in parts if "additionalProperties" in part]
        # Such a schema would bind the members that another part lists, and yet have no say in their normal form.
        if len(parts) > 1 and any(isinstance(each, dict) for each in stated):
            raise _Unsure
        listed = {
            name: self._inner([_of_member(each, name) for each in parts], depth)
            for part in parts
            for name in part.get("properties", ())
        }
        # Only an inner object that lists no members is a free-form one.
        others = self._inner(stated or [bool(self._depth) and not listed], depth)

        def of_object(budget: Budget, value: dict[str, Any]) -> Any:
            budget.spend(_MEMBER_STEPS * len(value))
            return {name: listed.get(name, others)[type(item)](budget, item) for name, item in value.items()}

        return of_object


def _matches(budget: Budget, pattern: str, text: str) -> bool:
    if len(text) > _SHORT_TEXT or not (compiled := flat(pattern)):
        return budget.matches(pattern, text)
    budget.spend(_SHORT_TEXT_STEPS)
    return compiled.search(text, concurrent=False) is not None


def _of_member(schema: Schema, name: str) -> Any:
    return schema.get("properties", {}).get(name, schema.get("additionalProperties", True))


def _admits(schema: Schema, kind: type) -> bool:
    return "type" not in schema or not _KINDS[kind][0].isdisjoint(types_of(schema))


def _is_of_other_type(parts: list[Schema], kind: type) -> bool:
    """Only if jsonschema has little else to do there, for it checks an alternative to the end."""
    own = {*_KINDS[kind][1], *_INNER[kind]} if kind in _INNER else set()
    return not all(_admits(part, kind) for part in parts) and all(map(own.isdisjoint, parts))


def _steps(schema: Schema) -> int:
    """jsonschema goes through each setting, and writes an `enum` or a `const` that fails into its message."""
    settings = [schema[keyword] for keyword in BINDING.intersection(schema)]
    quoted = len(repr([schema.get(keyword) for keyword in _SCALAR])) // 100
    return len(settings) + sum(len(each) for each in settings if isinstance(each, dict | list)) + quoted
