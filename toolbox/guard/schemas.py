"""A tool's JSON Schema: checked, and put into one dialect with every `$ref` inside it."""

from collections.abc import Callable, Iterator
from decimal import Decimal
from difflib import get_close_matches
from functools import lru_cache
from typing import Any
from urllib.parse import unquote

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from access.api.schemas import Schema
from dmn import jsontext
from toolbox.guard import patterns

MAX_BYTES = 512 * 1024
MAX_PARTS = 5000
MAX_DIGITS = 100

_ONE = {"additionalProperties", "contains", "contentSchema", "else", "if", "items", "not", "propertyNames", "then"}
_ONE |= {"unevaluatedItems", "unevaluatedProperties"}
_LISTS = {"allOf", "anyOf", "oneOf", "prefixItems"}
_MAPS = {"$defs", "definitions", "dependentSchemas", "patternProperties", "properties"}
_COUNTS = {end + what for end in ("min", "max") for what in ("Contains", "Items", "Length", "Properties")}
_KEYWORDS = sorted({*Draft202012Validator.VALIDATORS, *_ONE, *_MAPS, *_COUNTS})
# jsonschema would change its dialect at `$schema`, and its base address at `$id`.
_DROPPED = {"$schema", "$id", "$anchor", "$dynamicAnchor", "$vocabulary", "description", "title"}
_META = Draft202012Validator(Draft202012Validator.META_SCHEMA)


class BadSchema(Exception):
    def __init__(self, pointer: str, detail: str) -> None:
        super().__init__(detail)
        self.pointer, self.detail = pointer, detail


def leaves(value: Any, path: tuple[str | int, ...] = ()) -> Iterator[tuple[tuple[str | int, ...], Any]]:
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(item, (*path, key))
    else:
        yield path, value


def oversized(value: object) -> bool:
    """Whether it is a number that would take long to calculate with, or to read."""
    if isinstance(value, Decimal):
        return value.adjusted() >= MAX_DIGITS or int(value.as_tuple().exponent) < -MAX_DIGITS
    return isinstance(value, int) and abs(value) >= 10**MAX_DIGITS


def follow(document: Any, reference: object, at: str = "") -> Any:
    """What a `$ref` points at. Only a pointer into the same document is followed, so nothing is ever fetched."""
    if not isinstance(reference, str) or not (reference == "#" or reference.startswith("#/")):
        detail = f"`$ref` must point into the same document, like `#/$defs/address`. `{reference}` is never fetched."
        raise BadSchema(at, detail)
    found = document
    try:
        for step in unquote(reference).split("/")[1:]:
            found = found[int(step) if isinstance(found, list) else step.replace("~1", "/").replace("~0", "~")]
    except (LookupError, TypeError, ValueError):
        raise BadSchema(at, f"`$ref` points at `{reference}`, where there is nothing.") from None
    return found


def modern(schema: Schema) -> Schema:
    """One level of a schema, with the spellings of drafts 4 to 2019-09 and of OpenAPI 3.0 as 2020-12 has them."""
    schema = dict(schema)
    for key in schema.keys() & _COUNTS:
        if isinstance(count := schema[key], Decimal) and not oversized(count) and count == int(count):
            schema[key] = int(count)
    if isinstance(schema.get("items"), list):
        schema["prefixItems"], schema["items"] = schema["items"], schema.pop("additionalItems", True)
    if isinstance(schema.get("dependencies"), dict):
        for name, needs in schema.pop("dependencies").items():
            keyword = "dependentRequired" if isinstance(needs, list) else "dependentSchemas"
            if isinstance(known := schema.get(keyword, {}), dict):
                schema[keyword] = known | {name: needs}
    for bound, exclusive in (("minimum", "exclusiveMinimum"), ("maximum", "exclusiveMaximum")):
        if isinstance(schema.get(exclusive), bool) and schema.pop(exclusive) and bound in schema:
            schema[exclusive] = schema.pop(bound)
    if schema.pop("nullable", None) is True and schema.get("type") != "null" and isinstance(schema.get("type"), str):
        schema["type"] = [schema["type"], "null"]
    return schema


def mapped(schema: Schema, change: Callable[[Any, str], Any]) -> Schema:
    """A copy, in which `change` has had each direct subschema and its relative pointer."""
    copy = dict(schema)
    for key, value in schema.items():
        if key in _ONE:
            copy[key] = change(value, f"/{key}")
        elif key in _LISTS and isinstance(value, list):
            copy[key] = [change(item, f"/{key}/{index}") for index, item in enumerate(value)]
        elif key in _MAPS and isinstance(value, dict):
            copy[key] = {name: change(item, f"/{key}{jsontext.pointer(name)}") for name, item in value.items()}
    return copy


def target(root: Schema, schema: Schema) -> Any:
    """What a `$ref` in a prepared schema points at."""
    return root["$defs"][schema["$ref"].rpartition("/")[2]]


def prepare(parameters: object) -> Schema:
    """The schema to validate with. Raises BadSchema."""
    if not isinstance(parameters, dict) or parameters.get("type", "object") not in ("object", ["object"]):
        raise BadSchema("", 'Give a JSON Schema of the type "object", with a property for each argument.')
    text = jsontext.write(parameters)
    if len(text) > MAX_BYTES:
        raise BadSchema("", f"A tool's schema can have {MAX_BYTES:,} bytes.")
    return _prepared(text)


@lru_cache(maxsize=512)
def _prepared(text: bytes) -> Schema:
    try:
        return _Preparation(jsontext.read(text)).run()
    except jsontext.BadValue as error:
        raise BadSchema(error.pointer, error.message) from None
    except RecursionError:
        raise BadSchema("", "The schema's `$ref`s are chained too deeply.") from None


class _Preparation:
    def __init__(self, document: Schema) -> None:
        self.document = document
        self.root: Schema = {"$ref": "#/$defs/0", "$defs": {}}
        self.references = ["#"]
        self.parts: list[tuple[Schema, str]] = []
        self.weights: dict[int, int | None] = {}

    def run(self) -> Schema:
        for path, value in leaves(self.document):
            if oversized(value):
                raise BadSchema("".join(map(jsontext.pointer, path)), f"A number can have {MAX_DIGITS} digits.")
        for key, value in self.document.items():
            stray = key not in _KEYWORDS and not key.startswith("x-") and isinstance(value, dict) and "type" in value
            if stray and "properties" not in self.document:
                raise BadSchema(jsontext.pointer(key), f"If `{key}` is an argument, it belongs under `properties`.")
        # The list grows as the parts are read.
        for number, reference in enumerate(self.references):
            self.root["$defs"][str(number)] = self.part(follow(self.document, reference), unquote(reference[1:]))
        for schema, at in self.parts:
            self.weigh(schema, at)
        return self.root

    def part(self, schema: Any, at: str) -> Any:
        if isinstance(schema, bool):
            return schema
        if not isinstance(schema, dict):
            raise BadSchema(at, 'This must be a schema, such as {"type": "string"}.')
        if len(self.parts) >= MAX_PARTS:
            raise BadSchema("", f"A tool's schema can have {MAX_PARTS:,} parts.")
        if at and not str(schema.get("$id", "#")).startswith("#") and b'"$ref"' in jsontext.write(schema):
            raise BadSchema(f"{at}/$id", "An inner `$id` changes what `$ref` means, and is not supported. Remove it.")
        schema = {key: value for key, value in modern(schema).items() if key not in _DROPPED}
        if fault := _fault(jsontext.write(mapped(schema, lambda *_: True))):
            raise BadSchema(at + fault[0], fault[1])
        schema = mapped(schema, lambda inner, step: self.part(inner, at + step))
        if "$ref" in schema:
            follow(self.document, schema["$ref"], f"{at}/$ref")
            if schema["$ref"] not in self.references:
                self.references.append(schema["$ref"])
            schema["$ref"] = f"#/$defs/{self.references.index(schema['$ref'])}"
        self.parts.append((schema, at))
        return schema

    def weigh(self, schema: Any, at: str) -> int:
        """How many parts one value may have to be checked against, here."""
        if not isinstance(schema, dict):
            return 1
        if id(schema) not in self.weights:
            self.weights[id(schema)] = None
            inner = [each for key in ("allOf", "anyOf", "oneOf") for each in schema.get(key, ())]
            inner += [schema[key] for key in ("not", "if", "then", "else") if key in schema]
            inner += schema.get("dependentSchemas", {}).values()
            inner += [target(self.root, schema)] if "$ref" in schema else []
            self.weights[id(schema)] = 1 + sum(self.weigh(each, at) for each in inner)
        weight = self.weights[id(schema)]
        if weight is None:
            raise BadSchema(at, "A `$ref` here leads round in a circle, so no value could ever be checked.")
        if weight > MAX_PARTS:
            raise BadSchema(at, f"With its `$ref`s followed, this checks one value against over {MAX_PARTS:,} parts.")
        return weight


@lru_cache(maxsize=2048)
def _fault(level: bytes) -> tuple[str, str] | None:
    """What is wrong with one level of a schema, and where. Most levels recur, and the metaschema is slow."""
    schema = jsontext.restore(level)
    for key in schema:
        if key in ("$dynamicRef", "$recursiveRef"):
            return f"/{key}", f"`{key}` is not supported. Use `$ref`, with a pointer such as `#/$defs/address`."
        # JSON Schema ignores what it does not know, so a misspelt limit would quietly be none.
        unknown = key not in _KEYWORDS and not key.startswith("x-") and key != "additionalItems"
        if unknown and (near := get_close_matches(key[:40], _KEYWORDS, 1, 0.85)):
            return jsontext.pointer(key), f"`{key}` is no keyword, and would be ignored. Did you mean `{near[0]}`?"
    if error := best_match(_META.iter_errors(schema)):
        return "".join(map(jsontext.pointer, error.absolute_path)), f"This is no valid schema: {error.message[:200]}."
    found = [("/patternProperties", each) for each in schema.get("patternProperties", ())]
    for at, pattern in found + ([("/pattern", schema["pattern"])] if "pattern" in schema else []):
        try:
            patterns.compiled(pattern)
        except patterns.BadPattern as error:
            return at, f"The pattern cannot be used: {error}."
    return None
