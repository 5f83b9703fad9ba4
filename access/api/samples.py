"""A value that fits a JSON Schema, for a person to start from. The schema may be a user's, so the work is bounded."""

import re
import string
from collections.abc import Callable, Iterable
from contextlib import suppress
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from itertools import count, islice
from re import _parser  # type: ignore[attr-defined]
from typing import Any
from urllib.parse import unquote

from access.api.openapi import Schema
from dmn import jsontext

_MAX_PARTS = 2_000
_MAX_DEPTH = 20
_MAX_TEXT = 1_000
_TEXT = "example"
_FORMATS = {
    "date": "2026-03-31",
    "time": "14:30:00Z",
    "date-time": "2026-03-31T14:30:00Z",
    "duration": "P1D",
    "uuid": "00000000-0000-4000-8000-000000000000",
    "email": "name@example.com",
    "hostname": "example.com",
    "uri": "https://example.com",
    "ipv4": "192.0.2.1",
    "ipv6": "2001:db8::1",
}
_IMPLIED = {"properties": "object", "required": "object", "items": "array", "minimum": "number", "maximum": "number"}
_CHARACTERS = "aA1" + string.ascii_letters + string.digits + string.punctuation + " "
_CATEGORIES: dict[str, Callable[[str], bool]] = {
    "DIGIT": str.isdigit,
    "SPACE": str.isspace,
    "WORD": lambda each: each.isalnum() or each == "_",
}


def sample(schema: Schema, *, whole: bool = False, root: Schema | None = None) -> Any:
    """An object gets its required members or, if `whole`, all. A `$ref` points into `root`, or the schema itself."""
    return _Sampler(root or schema, whole).value(schema, 0)


class _Sampler:
    def __init__(self, root: Schema, whole: bool) -> None:
        self._root, self._whole, self._room = root, whole, _MAX_PARTS

    def value(self, given: Any, depth: int, nth: int = 0) -> Any:
        """`nth` asks for another value than the first, for a list of unique items."""
        schema = self._flat(given, 0)
        if depth > _MAX_DEPTH:
            return None
        if stated := _stated(schema):
            return stated[nth % len(stated)]
        match _kind(schema):
            case "object":
                return self._object(schema, depth)
            case "array":
                return self._array(schema, depth)
            case "number" | "integer" as kind:
                return _number(schema, kind == "integer", nth)
            case "boolean":
                return bool(nth % 2)
            case "string":
                return _text(schema, nth)
        return None

    def _flat(self, schema: Any, depth: int) -> Schema:
        """With its `$ref`, its `allOf` and its first alternative merged in."""
        self._room -= 1
        if not isinstance(schema, dict) or depth > _MAX_DEPTH or self._room <= 0:
            return {}
        parts = [self._target(schema["$ref"])] if "$ref" in schema else []
        parts += schema.get("allOf", [])
        for keyword in ("anyOf", "oneOf"):
            parts += islice((each for each in schema.get(keyword, []) if each != {"type": "null"}), 1)
        merged = {key: value for key, value in schema.items() if key not in ("$ref", "allOf", "anyOf", "oneOf")}
        for part in (self._flat(each, depth + 1) for each in parts):
            ours, theirs = merged.get("properties", {}), part.get("properties", {})
            both = {name: {"allOf": [ours[name], theirs[name]]} for name in ours.keys() & theirs.keys()}
            required = [*merged.get("required", []), *part.get("required", [])]
            merged = part | merged
            if ours or theirs or required:
                merged |= {"properties": ours | theirs | both, "required": required}
        return merged

    def _target(self, reference: str) -> Any:
        part: Any = self._root
        with suppress(LookupError, TypeError, ValueError):
            for step in jsontext.steps(unquote(reference)):
                part = part[int(step) if isinstance(part, list) else step]
            return part
        return {}

    def _object(self, schema: Schema, depth: int) -> dict[str, Any]:
        properties, required = schema.get("properties", {}), schema.get("required", [])
        # Optional members stop early, since a schema that contains itself does so through one.
        names = [name for name in properties if name in required or (self._whole and depth < 4)]
        wanted = dict.fromkeys([*names, *required])
        return {name: self.value(properties.get(name, {}), depth + 1) for name in wanted if self._room > 0}

    def _array(self, schema: Schema, depth: int) -> list[Any]:
        places, item = schema.get("prefixItems", []), schema.get("items", {})
        wanted: int = max(schema.get("minItems", 0), len(places) or int(bool(item) and depth < 4))
        return [
            self.value(places[n] if n < len(places) else item, depth + 1, n if schema.get("uniqueItems") else 0)
            for n in range(int(min(wanted, schema.get("maxItems", _MAX_PARTS), _MAX_PARTS)))
            if self._room > 0
        ]


def _stated(schema: Schema) -> list[Any]:
    if "const" in schema:
        return [schema["const"]]
    examples = schema["examples"] if isinstance(schema.get("examples"), list) else []
    values = [*examples, schema.get("example"), schema.get("default"), *schema.get("enum", [])]
    return [value for value in values if value is not None]


def _kind(schema: Schema) -> str:
    stated = schema.get("type") or next((kind for keyword, kind in _IMPLIED.items() if keyword in schema), "string")
    return stated if isinstance(stated, str) else next((each for each in stated if each != "null"), "null")


def _number(schema: Schema, whole: bool, nth: int) -> int | Decimal:
    """1, or the nearest to it that fits."""
    low, above, high, below, step = (
        Decimal(str(schema[keyword])) if keyword in schema else None
        for keyword in ("minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum", "multipleOf")
    )

    def fits(value: Decimal) -> bool:
        over = (low is None or value >= low) and (above is None or value > above)
        return over and (high is None or value <= high) and (below is None or value < below)

    bounds = [each for each in (low, above, high, below) if each is not None]
    with suppress(ArithmeticError):
        if step and whole and abs(step.adjusted()) < 30:
            step = Decimal(step.as_integer_ratio()[0])
        for unit in [step] if step else [Decimal(10) ** -places for places in range(1 if whole else 12)]:
            starts = [
                (each / unit).to_integral(way) for each in [Decimal(1), *bounds] for way in (ROUND_CEILING, ROUND_FLOOR)
            ]
            near = ((start + shift) * unit for start in starts for shift in (nth, nth + 1, -nth, -nth - 1))
            if (value := next(filter(fits, near), None)) is not None:
                return int(value) if value.adjusted() < 30 and value == int(value) else value
    return 1


def _text(schema: Schema, nth: int) -> str:
    least = int(min(schema.get("minLength", 0), _MAX_TEXT))
    most = int(min(schema.get("maxLength", _MAX_TEXT), _MAX_TEXT))
    if schema.get("format") in _FORMATS:
        return _FORMATS[schema["format"]]
    if "pattern" in schema:
        with suppress(re.error, RecursionError, OverflowError, ValueError, Warning):
            tree, text = _parser.parse(re.sub(r"\(\?<(?=\w)", "(?P<", schema["pattern"])), ""
            for repeats in count(1 + nth):
                shorter, text = text, _matching(tree, repeats)
                if len(text) >= least or text == shorter:
                    return text
    return f"{nth or ''}{_TEXT}".ljust(least, "x")[:most]


def _matching(tree: Iterable[tuple[Any, Any]], repeats: int) -> str:
    """A text for a parsed pattern, in which whatever can be repeated stands `repeats` times if it may."""
    text = ""
    for operator, argument in tree:
        match operator.name:
            case "LITERAL":
                text += chr(argument)
            case "ANY":
                text += "a"
            case "NOT_LITERAL":
                text += "b" if chr(argument) == "a" else "a"
            case "IN":
                text += _member(argument)
            case "BRANCH":
                text += _matching(argument[1][0], repeats)
            case "SUBPATTERN":
                text += _matching(argument[3], repeats)
            case "MAX_REPEAT" | "MIN_REPEAT":
                least, most, inner = argument
                text += _matching(inner, repeats) * min(max(least, repeats), most, _MAX_TEXT)
        text = text[:_MAX_TEXT]
    return text


def _member(parts: list[tuple[Any, Any]]) -> str:
    def has(character: str, name: str, argument: Any) -> bool:
        if name == "CATEGORY":
            return _CATEGORIES[argument.name.rpartition("_")[2]](character) != ("NOT" in argument.name)
        return bool(argument[0] <= ord(character) <= argument[1] if name == "RANGE" else argument == ord(character))

    negated = parts[0][0].name == "NEGATE"
    own = [chr(each[0] if op.name == "RANGE" else each) for op, each in parts if op.name in ("RANGE", "LITERAL")]
    fitting = (one for one in [*_CHARACTERS, *own[:1]] if any(has(one, op.name, each) for op, each in parts) != negated)
    return next(fitting, "a")
