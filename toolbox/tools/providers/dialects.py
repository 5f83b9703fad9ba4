"""A tool's JSON Schema in the part of that language which a provider takes. What is left out is said in words."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from access.api.openapi import Schema
from access.refusals import Invalid
from dmn import Error, jsontext
from toolbox.guard.json_schema import types_of

_IN_WORDS = {
    "enum": "One of {}.",
    "minimum": "At least {}.",
    "exclusiveMinimum": "More than {}.",
    "maximum": "At most {}.",
    "exclusiveMaximum": "Less than {}.",
    "minLength": "At least {} characters.",
    "maxLength": "At most {} characters.",
    "minItems": "At least {} items.",
    "maxItems": "At most {} items.",
    "pattern": "It must match {}.",
    "examples": "Such as {}.",
    "default": "The default is {}.",
}
_FORMATS = {
    "date": "A date, like 2026-03-31.",
    "time": "A time with its offset, like 14:30:00+01:00.",
    "date-time": "A date and time with its offset, like 2026-03-31T14:30:00+01:00.",
    "duration": "An ISO 8601 duration.",
    "uuid": "A UUID.",
}
_OBVIOUS = [("minLength", 1), ("minItems", 1)]
_AS_TEXT = "Write it as the text of a JSON object."
_UNTYPED = "Write a list or an object as JSON text."
_SCALARS = ("string", "number", "boolean")


def is_map(schema: Schema) -> bool:
    """An object whose keys are the caller's own, which no strict dialect can describe."""
    return "object" in types_of(schema) and not schema.get("properties")


@dataclass(frozen=True, kw_only=True)
class Dialect:
    keywords: frozenset[str]
    # Whether every property must be required, so that null stands for one that is left out.
    requires_all: bool = False
    # Whether it is OpenAPI 3.0's: `nullable`, enums only of text that is not empty, and no `additionalProperties`.
    openapi: bool = False
    # The characters that it refuses in a value of an enum.
    not_in_enums: str = ""

    def write(self, schema: Schema) -> Schema:
        """The schema of an object, in this dialect."""
        required, properties = schema.get("required", []), schema["properties"]
        written = {
            "type": "object",
            "properties": {name: self._part(part, name not in required) for name, part in properties.items()},
            "required": list(properties if self.requires_all else required),
        }
        return written if self.openapi else written | {"additionalProperties": False}

    def _part(self, schema: Schema, optional: bool = False) -> Schema:
        kind = next((each for each in types_of(schema) if each != "null"), None)
        written, notes = self._constraints(schema, kind)
        if kind is None:
            written, notes = {"anyOf": [{"type": each} for each in _SCALARS]}, [*notes, _UNTYPED, *_members(schema)]
        elif is_map(schema):
            written, notes = {"type": "string"}, [_AS_TEXT]
        elif kind == "object":
            written |= self.write(schema)
        else:
            written = {"type": kind} | written
            if kind == "array":
                written["items"] = self._part(schema.get("items", {}))
        if description := " ".join(filter(None, [_description(schema), *notes])):
            written["description"] = description
        # Where a property can be left out, it needs no null as well. Anthropic limits the unions in a request.
        nullable = (self.requires_all or self.openapi) if optional else "null" in types_of(schema)
        written = self._or_null(written) if nullable else written
        if self.openapi and "anyOf" in written:
            # Gemini on Vertex AI takes nothing beside `anyOf`.
            first, *others = written.pop("anyOf")
            return {"anyOf": [first | written, *others]}
        return written

    def _constraints(self, schema: Schema, kind: str | None) -> tuple[Schema, list[str]]:
        """The keywords that stay, and a sentence for each of the others."""
        kept: Schema = {}
        notes = []
        for keyword, value in schema.items():
            if keyword == "enum" and kind and self._takes_enum(kind, value):
                kept["enum"] = [each for each in value if each is not None]
            elif keyword in self.keywords and kind:
                kept[keyword] = value
            elif keyword == "format":
                notes.append(_FORMATS[value])
            elif keyword in _IN_WORDS and value not in ("", {}, []) and (keyword, value) not in _OBVIOUS:
                notes.append(_IN_WORDS[keyword].format(_shown(value)))
        return kept, notes

    def _takes_enum(self, kind: str, values: list[Any]) -> bool:
        texts = [each for each in values if isinstance(each, str)]
        if self.openapi:
            return kind == "string" and bool(texts) and all(texts)
        return not any(mark in text for text in texts for mark in self.not_in_enums)

    def _or_null(self, schema: Schema) -> Schema:
        if self.openapi:
            return schema | {"nullable": True}
        if "anyOf" in schema:
            return schema | {"anyOf": [*schema["anyOf"], {"type": "null"}]}
        enum = {"enum": [*schema["enum"], None]} if "enum" in schema else {}
        return schema | {"type": [schema["type"], "null"]} | enum


def _description(schema: Schema) -> str:
    """No dialect has a title. One that the key cannot spell, such as `Price (€)`, opens the description."""
    title, description = schema.get("title", ""), schema.get("description", "")
    if title.isascii() or description.startswith(title):
        return str(description)
    return f"{title}: {description}".removesuffix(": ")


def _members(schema: Schema) -> list[str]:
    """What the rules read of a value that has no stated type."""
    described = {keyword: schema[keyword] for keyword in ("properties", "required") if keyword in schema}
    return [f"An object in it must fit this JSON Schema: {_shown(described)}."] if described else []


def _shown(value: Any) -> str:
    return ", ".join(map(_shown, value)) if isinstance(value, list) else jsontext.write(value).decode()


_SIZES = {"minimum", "maximum", "minItems", "maxItems"}
OPENAI = Dialect(
    keywords=frozenset({*_SIZES, "exclusiveMinimum", "exclusiveMaximum", "format", "pattern"}),
    requires_all=True,
    not_in_enums='"\\\n\r\t',
)
ANTHROPIC = Dialect(keywords=frozenset({"format"}))
# It takes the lengths of lists, but refuses a schema in which they are large.
GEMINI = Dialect(keywords=frozenset({"minimum", "maximum"}), openapi=True)


def decode_arguments(value: Any, schema: Schema, at: str = "") -> Any:
    """The way back: reads the JSON text that stands for what a dialect cannot describe. The route checks all else."""
    if isinstance(value, dict) and (properties := schema.get("properties")):
        return {
            name: decode_arguments(item, properties[name], at + jsontext.pointer(name)) if name in properties else item
            for name, item in value.items()
        }
    if isinstance(value, list) and "array" in types_of(schema):
        return [decode_arguments(item, schema.get("items", {}), f"{at}/{index}") for index, item in enumerate(value)]
    if isinstance(value, str) and is_map(schema):
        try:
            return jsontext.read(value.encode()) if value.strip() else None
        except Error as error:
            detail = f"{at} must be a JSON object, or the text of one. {error.message}"
            raise Invalid.at(at, "bad_json", detail) from None
    if isinstance(value, str) and not types_of(schema) and value.lstrip().startswith(("{", "[")):
        with suppress(Error):
            return jsontext.read(value.encode())
    return value


def subschemas(schema: Schema, depth: int = 1) -> Iterator[tuple[Schema, int]]:
    yield schema, depth
    for part in [*schema.get("properties", {}).values(), *([schema["items"]] if "items" in schema else [])]:
        yield from subschemas(part, depth + 1)


def within_openai_sizes(schema: Schema) -> bool:
    """Whether strict mode takes a schema of this size. Past these, the same schema is sent as not strict."""
    found = list(subschemas(schema))
    names = [name for part, _ in found for name in part.get("properties", ())]
    enums = [[str(value) for value in part["enum"]] for part, _ in found if "enum" in part]
    return (
        max(depth for _, depth in found) <= 10
        and len(names) <= 5_000
        and sum(map(len, enums)) <= 1_000
        and all(len(values) <= 250 or len("".join(values)) <= 15_000 for values in enums)
        and len("".join(names)) + sum(len("".join(values)) for values in enums) <= 120_000
    )
