"""A tool's JSON Schema: checked, and put into one dialect with every `$ref` inside it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from decimal import Decimal
from difflib import get_close_matches
from functools import lru_cache
from itertools import islice
from typing import Any
from urllib.parse import unquote

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from access.api.openapi import Schema
from access.text import leaves
from dmn import count_steps, jsontext
from toolbox.guard import anchors, patterns

MAX_BYTES = 512 * 1024
MAX_PARTS = 5000
MAX_DIGITS = 100
MAX_FAULTS = 20
_TOO_LARGE = 10**MAX_DIGITS
_BYTES_A_STEP = 16
_STEPS_A_NEW_BYTE = 4

_ONE = {"additionalProperties", "contains", "contentSchema", "else", "if", "items", "not", "propertyNames", "then"}
_ONE |= {"unevaluatedItems", "unevaluatedProperties"}
_LISTS = {"allOf", "anyOf", "oneOf", "prefixItems"}
MAPS = {"$defs", "definitions", "dependentSchemas", "patternProperties", "properties"}
_COUNTS = {end + what for end in ("min", "max") for what in ("Contains", "Items", "Length", "Properties")}
_KEYWORDS = sorted({*Draft202012Validator.VALIDATORS, *_ONE, *MAPS, *_COUNTS})
# The keywords that have a say in whether a value passes.
BINDING = {*_KEYWORDS} - {"$defs", "definitions"}
LOWER_BOUNDS = {"minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties"}
UPPER_BOUNDS = {"maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties"}
# Adding one of these can only deny more.
LIMITS = {"type", "enum", "const", "pattern", "format", "multipleOf", "uniqueItems", *LOWER_BOUNDS, *UPPER_BOUNDS}
# jsonschema would change its dialect at `$schema`, and its base address at `$id`.
_DROPPED = {"$schema", "$id", "$vocabulary", "description", "title", *anchors.KEYWORDS}
# These would refuse null, whatever `type` says.
_AGAINST_NULL = ("$ref", "allOf", "anyOf", "oneOf", "const", "not", "if", "then", "else")
_META = Draft202012Validator(Draft202012Validator.META_SCHEMA)


class BadSchema(Exception):
    """The first fault. `faults` has it and any others, each as its pointer and its detail."""

    def __init__(self, pointer: str, detail: str, others: Sequence[tuple[str, str]] = ()) -> None:
        super().__init__(detail)
        self.pointer, self.detail = pointer, detail
        self.faults = [(pointer, detail), *others]


class OverLimit(BadSchema):
    pass


def oversized(value: object) -> bool:
    """Whether it is a number that would take long to calculate with, or to read."""
    if isinstance(value, Decimal):
        return value.adjusted() >= MAX_DIGITS or int(value.as_tuple().exponent) < -MAX_DIGITS
    return isinstance(value, int) and abs(value) >= _TOO_LARGE


def types_of(schema: Schema) -> list[str]:
    stated = schema.get("type", [])
    return [stated] if isinstance(stated, str) else list(stated)


def list_at(schema: Schema, keyword: str) -> list[Any]:
    """For a schema that may not be valid."""
    return list(schema[keyword]) if isinstance(schema.get(keyword), list) else []


def follow(document: Any, reference: object, at: str = "") -> Any:
    """What a `$ref` points at. Only a pointer into the same document is followed, so nothing is ever fetched."""
    if not isinstance(reference, str) or not (reference == "#" or reference.startswith("#/")):
        detail = f"`$ref` must point into the same document, like `#/$defs/address`. `{reference}` is never fetched."
        if isinstance(reference, str) and reference.startswith("#"):
            detail = f"`$ref` names the anchor `{reference}`, which exactly one part of the document must have."
        raise BadSchema(at, detail)
    found = document
    try:
        for step in jsontext.steps(unquote(reference)):
            found = found[int(step) if isinstance(found, list) else step]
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
    # Some documents say it in a part of its own, since OpenAPI 3.0 ignores what stands beside a `$ref`.
    said_apart = {"nullable": True} in list_at(schema, "allOf")
    return _or_null(schema) if schema.pop("nullable", None) is True or said_apart else schema


def _or_null(schema: Schema) -> Schema:
    kinds = [schema["type"]] if isinstance(schema.get("type"), str) else schema.get("type")
    if isinstance(kinds, list) and "null" not in kinds:
        schema["type"] = [*kinds, "null"]
    if isinstance(schema.get("enum"), list) and None not in schema["enum"]:
        schema["enum"] = [*schema["enum"], None]
    if binding := {key: schema.pop(key) for key in _AGAINST_NULL if key in schema}:
        if isinstance(binding.get("allOf"), list):
            binding["allOf"] = [True if each == {"nullable": True} else each for each in binding["allOf"]]
        schema["anyOf"] = [binding, {"type": "null"}]
    return schema


def mapped(schema: Schema, change: Callable[[Any, str], Any]) -> Schema:
    """A copy, in which `change` has had each direct subschema and its relative pointer."""
    copy = dict(schema)
    for key, value in schema.items():
        if key in _ONE:
            copy[key] = change(value, f"/{key}")
        elif key in _LISTS and isinstance(value, list):
            copy[key] = [change(item, f"/{key}/{index}") for index, item in enumerate(value)]
        elif key in MAPS and isinstance(value, dict):
            copy[key] = {name: change(item, f"/{key}{jsontext.pointer(name)}") for name, item in value.items()}
    return copy


def inner(schema: Schema) -> dict[str, Any]:
    """Each direct subschema, by its relative pointer."""
    found: dict[str, Any] = {}
    mapped(schema, lambda part, at: found.setdefault(at, part))
    return found


def target(root: Schema, schema: Schema) -> Any:
    """What a `$ref` in a prepared schema points at."""
    return root["$defs"][schema["$ref"].rpartition("/")[2]]


def conjuncts(root: Schema, schema: Schema) -> list[Any]:
    """The parts of a prepared schema that every value must fit as well."""
    return [*schema.get("allOf", ()), *([target(root, schema)] if "$ref" in schema else ())]


def beside(root: Schema, schema: Schema) -> list[Any]:
    """The parts of a prepared schema that may describe the same value as it does."""
    parts = [each for key in ("allOf", "anyOf", "oneOf") for each in list_at(schema, key)]
    parts += [schema[key] for key in ("if", "then", "else") if key in schema]
    parts += schema["dependentSchemas"].values() if isinstance(schema.get("dependentSchemas"), dict) else ()
    return parts + ([target(root, schema)] if "$ref" in schema else [])


def reachable(schemas: Iterable[Any], onward: Callable[[Schema], list[Any]]) -> Iterator[Schema]:
    """These schemas and, depth first, all that `onward` leads to from them. Each comes once."""
    waiting, seen = list(schemas)[::-1], set()
    while waiting:
        if isinstance(part := waiting.pop(), dict) and id(part) not in seen:
            seen.add(id(part))
            yield part
            waiting += reversed(onward(part))


def check_parts(count: int) -> None:
    if count > MAX_PARTS:
        raise OverLimit("", f"A tool's schema can have {MAX_PARTS:,} parts.")


def prepare(parameters: object) -> Schema:
    """The schema to validate with. Raises BadSchema."""
    text = _text(parameters)
    # Whatever uses the schema walks through it.
    count_steps(len(text) // _BYTES_A_STEP)
    return _prepared(text)


def shape(parameters: object) -> Schema:
    """As `prepare`, and much quicker. It raises every OverLimit, but other faults may pass."""
    return _Preparation(_text(parameters)).root


def _text(parameters: object) -> bytes:
    if not isinstance(parameters, dict) or parameters.get("type", "object") not in ("object", ["object"]):
        raise BadSchema("", 'Give a JSON Schema of the type "object", with a property for each argument.')
    text = jsontext.write(parameters)
    if len(text) > MAX_BYTES:
        raise OverLimit("", f"A tool's schema can have {MAX_BYTES:,} bytes.")
    return text


@lru_cache(maxsize=512)
def _prepared(text: bytes) -> Schema:
    count_steps(len(text) * _STEPS_A_NEW_BYTE)
    return _Preparation(text).validated()


class _Preparation:
    """Making one reads the schema's shape and checks its size. The slow work is left to `validated`."""

    def __init__(self, text: bytes) -> None:
        self.root: Schema = {"$ref": "#/$defs/0", "$defs": {}}
        self.references = ["#"]
        self.numbers = {"#": 0}
        self.count = 0
        self.parts: list[tuple[Schema, str]] = []
        self.faults: list[tuple[str, str]] = []
        self.weights: dict[int, int | None] = {}
        try:
            self.document = jsontext.read(text)
            self.read()
        except jsontext.BadValue as error:
            raise BadSchema(error.pointer, error.message) from None
        except RecursionError:
            raise OverLimit("", "The schema's `$ref`s are chained too deeply.") from None

    def read(self) -> None:
        for path, value in leaves(self.document):
            if oversized(value):
                raise OverLimit("".join(map(jsontext.pointer, path)), f"A number can have {MAX_DIGITS} digits.")
        for key, value in self.document.items():
            stray = key not in _KEYWORDS and not key.startswith("x-") and isinstance(value, dict) and "type" in value
            if stray and "properties" not in self.document:
                raise BadSchema(jsontext.pointer(key), f"If `{key}` is an argument, it belongs under `properties`.")
        anchors.resolve(self.document)
        # The list grows as the parts are read.
        for number, reference in enumerate(self.references):
            self.root["$defs"][str(number)] = self.part(follow(self.document, reference), unquote(reference[1:]))
        for schema, at in self.parts:
            self.weigh(schema, at)

    def validated(self) -> Schema:
        levels = ((at, jsontext.write(_level(schema))) for schema, at in self.parts)
        found = ((at + step, detail) for at, level in levels for step, detail in _faults(level))
        if faults := list(dict.fromkeys([*self.faults, *islice(found, MAX_FAULTS)]))[:MAX_FAULTS]:
            raise BadSchema(*faults[0], faults[1:])
        return self.root

    def part(self, schema: Any, at: str) -> Any:
        if not isinstance(schema, dict):
            if not isinstance(schema, bool):
                self.faults.append((at, 'This must be a schema, such as {"type": "string"}.'))
            return schema is True
        self.count += 1
        check_parts(self.count)
        if at and not str(schema.get("$id", "#")).startswith("#") and b'"$ref"' in jsontext.write(schema):
            raise BadSchema(f"{at}/$id", "An inner `$id` changes what `$ref` means, and is not supported. Remove it.")
        schema = {key: value for key, value in modern(schema).items() if key not in _DROPPED}
        schema = mapped(schema, lambda each, step: self.part(each, at + step))
        if "$ref" in schema:
            self.refer(schema, f"{at}/$ref")
        self.parts.append((schema, at))
        return schema

    def refer(self, schema: Schema, at: str) -> None:
        reference = schema.pop("$ref")
        try:
            follow(self.document, reference, at)
        except BadSchema as bad:
            self.faults += bad.faults
            return
        if reference not in self.numbers:
            self.numbers[reference] = len(self.references)
            self.references.append(reference)
        schema["$ref"] = f"#/$defs/{self.numbers[reference]}"

    def weigh(self, schema: Any, at: str) -> int:
        """How many parts one value may have to be checked against, here."""
        if not isinstance(schema, dict):
            return 1
        if id(schema) not in self.weights:
            self.weights[id(schema)] = None
            parts = beside(self.root, schema) + ([schema["not"]] if "not" in schema else [])
            self.weights[id(schema)] = 1 + sum(self.weigh(each, at) for each in parts)
        weight = self.weights[id(schema)]
        if weight is None:
            raise BadSchema(at, "A `$ref` here leads round in a circle, so no value could ever be checked.")
        if weight > MAX_PARTS:
            raise OverLimit(at, f"With its `$ref`s followed, this checks one value against over {MAX_PARTS:,} parts.")
        return weight


def _level(schema: Schema) -> Schema:
    """One level of a schema, without what lies below it."""
    level = mapped(schema, lambda *_: True)
    for key, value in level.items():
        if key in _LISTS and isinstance(value, list):
            level[key] = value[:1]
        elif key in MAPS and key != "patternProperties" and isinstance(value, dict):
            level[key] = {}
    return level | ({"$ref": "#"} if "$ref" in level else {})


@lru_cache(maxsize=2048)
def _faults(level: bytes) -> list[tuple[str, str]]:
    """What is wrong with one level of a schema, and where. Most levels recur, and the metaschema is slow."""
    schema, faults = jsontext.restore(level), []
    for key in schema:
        # JSON Schema ignores what it does not know, so a misspelt limit would quietly be none.
        unknown = key not in _KEYWORDS and not key.startswith("x-") and key != "additionalItems"
        if key in ("$dynamicRef", "$recursiveRef"):
            detail = f"This `{key}` is not supported: it has no one target in this schema. Use `$ref`, with a pointer."
            faults.append((f"/{key}", detail))
        elif unknown and (near := get_close_matches(key[:40], _KEYWORDS, 1, 0.85)):
            detail = f"`{key}` is no keyword, and would be ignored. Did you mean `{near[0]}`?"
            faults.append((jsontext.pointer(key), detail))
    if errors := [best_match([each]) for each in islice(_META.iter_errors(schema), MAX_FAULTS)]:
        places = {"".join(map(jsontext.pointer, each.absolute_path)): each.message[:200] for each in errors}
        return faults + [(at, f"This is no valid schema: {message}.") for at, message in places.items()]
    found = [("/patternProperties", each) for each in schema.get("patternProperties", ())]
    for at, pattern in found + ([("/pattern", schema["pattern"])] if "pattern" in schema else []):
        try:
            patterns.compiled(pattern)
        except patterns.BadPattern as error:
            faults.append((at, f"The pattern cannot be used: {error}."))
    return faults
