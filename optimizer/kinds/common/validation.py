"""Validation of decoded JSON against a schema from `schemas`, with every fault located.

It is written out because msgspec stops at the first fault, and jsonschema takes many seconds for a million cells.
"""

import re
from contextlib import suppress
from decimal import Decimal, localcontext
from difflib import get_close_matches
from functools import cache
from types import NoneType
from typing import Annotated, Any

import msgspec

from access.refusals import Invalid
from optimizer.kinds.common.limits import MAX_FAULTS, MAX_PLACES
from optimizer.kinds.common.numbers import EXACT, normalize, written_places
from optimizer.kinds.common.schemas import Schema

# For each JSON type: the words for it, and what it is decoded as.
_TYPES: dict[str, tuple[str, tuple[type, ...]]] = {
    "object": ("an object", (dict,)),
    "array": ("a list", (list,)),
    "string": ("text", (str,)),
    "boolean": ("true or false", (bool,)),
    "number": ("a number", (int, Decimal, float)),
    "integer": ("a whole number", (int, Decimal, float)),
}


class Fault(msgspec.Struct, frozen=True):
    pointer: str
    detail: str


class InvalidInput(Invalid):
    """A problem or a plan that cannot be taken."""

    def __init__(self, faults: list[Fault]) -> None:
        detail = " ".join(f"{fault.pointer}: {fault.detail}".lstrip(": ") for fault in faults[:10])
        super().__init__("bad_problem", detail, errors=msgspec.to_builtins(faults))
        self.faults = faults


def pointer_step(key: str) -> str:
    """One step of an RFC 6901 pointer. That of `dmn.jsontext` would make every solver process load the engine."""
    return "/" + key.replace("~", "~0").replace("/", "~1")


def suggestion(name: str, known: Any) -> str:
    near = get_close_matches(name[:100], known, n=1) if len(known) <= 1_000 else []
    return f" Did you mean `{near[0]}`?" if near else ""


class Validator:
    """A faulty scalar is replaced by a harmless one, so that names and lengths can be compared in the same pass."""

    def __init__(self) -> None:
        self.faults: list[Fault] = []
        self.is_complete = True  # False once a list or an object had to be given up

    def fault(self, at: str, detail: str) -> None:
        self.faults.append(Fault(at, detail))
        if len(self.faults) >= MAX_FAULTS:
            raise InvalidInput(self.faults)

    def clean(self, value: Any, schema: Schema, at: str = "") -> Any:
        json_type = _json_type(schema)
        if value is None and schema["type"] != json_type:
            return None
        expected, types = _TYPES[json_type]
        if type(value) not in types:
            return self._refuse(schema, at, f"Expected {expected}, not {_shown(value)}.")
        if json_type == "object":
            return self._object(value, schema, at) if "properties" in schema else self._mapping(value, schema, at)
        if json_type == "array":
            return self._list(value, schema, at)
        if json_type == "string":
            return self._text(value, schema, at)
        return value if json_type == "boolean" else self._number(value, schema, at)

    def _refuse(self, schema: Schema, at: str, detail: str) -> Any:
        self.fault(at, detail)
        json_type = _json_type(schema)
        self.is_complete &= json_type not in ("object", "array")
        if json_type == "string":
            return (schema.get("enum") or schema.get("examples") or [at])[0]
        return False if json_type == "boolean" else 1

    def _object(self, value: dict[str, Any], schema: Schema, at: str) -> dict[str, Any]:
        properties, result = schema["properties"], {}
        for key, item in value.items():
            if key not in properties:
                hint = suggestion(key, properties) or f" The fields are {', '.join(properties)}."
                self.fault(at + pointer_step(key), f"There is no field `{key[:100]}`.{hint}")
            elif item is not None:  # A model in strict mode sends null for what it leaves out.
                result[key] = self.clean(item, properties[key], f"{at}/{key}")
        for key in schema["required"]:
            if key not in result:
                result[key] = self._refuse(properties[key], f"{at}/{key}", f"`{key}` is required.")
        return result

    def _mapping(self, value: dict[str, Any], schema: Schema, at: str) -> dict[str, Any]:
        if (inner := schema["additionalProperties"]) is True:
            return value
        return {key: self.clean(item, inner, at + pointer_step(key)) for key, item in value.items()}

    def _list(self, value: list[Any], schema: Schema, at: str) -> Any:
        if len(value) < schema.get("minItems", 0):
            return self._refuse(schema, at, "This list cannot be empty.")
        if len(value) > schema.get("maxItems", len(value)):
            return self._refuse(schema, at, f"This list has {len(value):,} items. The limit is {schema['maxItems']:,}.")
        if _all_valid_numbers(value, schema["items"]):
            return value
        return [self.clean(item, schema["items"], f"{at}/{index}") for index, item in enumerate(value)]

    def _text(self, value: str, schema: Schema, at: str) -> Any:
        if value not in schema.get("enum", [value]):
            return self._refuse(schema, at, f"Expected one of {', '.join(schema['enum'])}, not {_shown(value)}.")
        if "pattern" in schema and not re.fullmatch(schema["pattern"], value):
            return self._refuse(schema, at, f"Expected text like {schema['examples'][0]}, not {_shown(value)}.")
        if not value.strip():
            return self._refuse(schema, at, "This cannot be empty.")
        if len(value) > schema.get("maxLength", len(value)):
            return self._refuse(schema, at, f"This is longer than the limit of {schema['maxLength']} characters.")
        return value

    def _number(self, value: Any, schema: Schema, at: str) -> Any:
        number = Decimal(repr(value)) if isinstance(value, float) else value
        if isinstance(number, Decimal) and not number.is_finite():
            return self._refuse(schema, at, f"Expected a finite number, not {number}.")
        if number > schema["maximum"]:
            return self._refuse(schema, at, f"This is too large. The limit is {schema['maximum']:,}.")
        if "exclusiveMinimum" in schema and number <= schema["exclusiveMinimum"]:
            return self._refuse(schema, at, f"This must be more than {schema['exclusiveMinimum']:,}.")
        if number < schema.get("minimum", number):
            return self._refuse(schema, at, f"This must be at least {schema['minimum']:,}.")
        if _json_type(schema) == "integer" and number != int(number):
            return self._refuse(schema, at, f"Expected a whole number, not {_shown(number)}.")
        if number != round(number, MAX_PLACES):
            return self._refuse(schema, at, f"Round this to at most {MAX_PLACES} decimal places.")
        return normalize(number)


def _json_type(schema: Schema) -> str:
    json_type: str = schema["type"][0] if isinstance(schema["type"], list) else schema["type"]
    return json_type


def _all_valid_numbers(row: list[Any], schema: Schema) -> bool:
    """Passes a row of a matrix without a Python step for each cell. False means only that it needs a closer look."""
    if _json_type(schema) != "number":
        return False
    with suppress(msgspec.ValidationError):
        msgspec.convert(row, _whole_numbers(schema["minimum"], schema["maximum"], "null" in schema["type"]))
        return True
    types = set(map(type, row))
    if NoneType in types and "null" in schema["type"]:
        types.remove(NoneType)
        row = list(filter(None, row))
    if not types <= {int, Decimal}:
        return False
    with suppress(ArithmeticError), localcontext(EXACT):  # Comparing with NaN raises.
        within = not row or schema["minimum"] <= min(row) <= max(row) <= schema["maximum"]
        return within and (Decimal not in types or written_places(Decimal(sum(row))) <= MAX_PLACES)
    return False


@cache
def _whole_numbers(least: int, most: int, nullable: bool) -> Any:
    cell: Any = Annotated[int, msgspec.Meta(ge=least, le=most)]
    return list[cell | None] if nullable else list[cell]


def _shown(value: object) -> str:
    if isinstance(value, dict | list):
        return "an object" if isinstance(value, dict) else "a list"
    text = str(value) if isinstance(value, Decimal | float) else msgspec.json.encode(value).decode()
    return text if len(text) <= 40 else text[:40] + "…"
