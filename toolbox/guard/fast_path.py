"""Accepts arguments that plainly fit a schema of the usual keywords, several times faster than the validator does.

It never denies. Whatever it is not sure of goes to the validator, which also finds the words for each fault.
"""

from collections.abc import Callable
from decimal import Decimal
from threading import Lock
from typing import Any

from cachetools import LRUCache, cached

from access.api.openapi import Schema
from toolbox.guard.json_schema import BINDING, oversized, target
from toolbox.guard.validation import TESTS, TYPES, Validator, spelt_whole

# It gives the value in normal form, or raises _Unsure.
type _Accept = Callable[[Validator, Any], Any]

_NULL = {"type": "null"}
_USUAL = {"pattern", "items", "properties", "additionalProperties"}.union(*TESTS.values())
_MEMBER_STEPS = 10


class _Unsure(Exception):
    pass


def accepted(validator: Validator, args: dict[str, Any]) -> dict[str, Any] | None:
    """The arguments in normal form, if they surely fit the validator's schema."""
    try:
        normal: dict[str, Any] = _compiled(validator.root)[dict](validator, args)
    except _Unsure:
        return None
    return normal


# The entry holds the schema, so no other can take its id.
@cached(LRUCache(512), key=id, lock=Lock())
def _compiled(root: Schema) -> "_ByType":
    return _ByType(root, root, {}, is_top=True)


class _ByType(dict[type, _Accept]):
    """One part of a prepared schema, compiled for each type of value that comes. Parts are shared through `parts`."""

    def __init__(self, root: Schema, schema: Any, parts: "dict[int, _ByType]", *, is_top: bool = False) -> None:
        self._root, self._schema, self._parts, self._is_top = root, schema, parts, is_top

    def _part(self, schema: Any) -> "_ByType":
        return self._parts.setdefault(id(schema), _ByType(self._root, schema, self._parts))

    def __missing__(self, kind: type) -> _Accept:
        return self.setdefault(kind, self._compile({} if self._schema is True else self._schema, kind))

    def _compile(self, schema: Any, kind: type) -> _Accept:
        if not isinstance(schema, dict) or kind not in TYPES:
            raise _Unsure
        keywords, name = BINDING.intersection(schema), TYPES[kind]
        if keywords == {"$ref"}:
            return self._compile(target(self._root, schema), kind)
        if keywords == {"anyOf"} and len(choices := schema["anyOf"]) == 2 and _NULL in choices:
            return self._compile(_NULL if name == "null" else choices[choices[0] == _NULL], kind)
        if not keywords <= _USUAL or (kind in (list, dict) and keywords & {"enum", "const"}):
            raise _Unsure
        if schema.get("type") == name:
            keywords.remove("type")
        tests = [(test, schema[keyword]) for keyword, test in TESTS[name].items() if keyword in keywords]
        pattern = schema.get("pattern") if kind is str else None
        steps = len(schema.get("enum", ())) + len(schema.get("required", ()))
        is_number, normal = name == "number", self._normal(schema, kind)

        def accept(validator: Validator, value: Any) -> Any:
            if (is_number and oversized(value)) or (pattern and not validator.matches(pattern, value)):
                raise _Unsure
            if steps > _MEMBER_STEPS:
                validator.spend(steps)
            for test, setting in tests:
                if not test(value, setting):
                    raise _Unsure
            return normal(validator, value) if normal else value

        return accept

    def _normal(self, schema: Schema, kind: type) -> _Accept | None:
        listed = {name: self._part(inner) for name, inner in schema.get("properties", {}).items()}
        # Only an inner object that lists no members is a free-form one.
        others = self._part(schema.get("additionalProperties", not (self._is_top or listed)))
        items, is_integer = self._part(schema.get("items", True)), "integer" in schema.get("type", ())

        def of_list(validator: Validator, value: list[Any]) -> Any:
            validator.spend(_MEMBER_STEPS * len(value))
            return [items[type(item)](validator, item) for item in value]

        def of_object(validator: Validator, value: dict[str, Any]) -> Any:
            validator.spend(_MEMBER_STEPS * len(value))
            return {name: listed.get(name, others)[type(item)](validator, item) for name, item in value.items()}

        def of_decimal(validator: Validator, value: Decimal) -> Any:
            return spelt_whole(value, is_integer=is_integer)

        by_type: dict[type, _Accept] = {list: of_list, dict: of_object, Decimal: of_decimal}
        return by_type.get(kind)
