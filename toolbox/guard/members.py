"""The members that a schema lists, wherever it lists them."""

from collections.abc import Iterable, Iterator
from typing import Any

from access.api.openapi import Schema
from toolbox.guard import json_schema


def listed(root: Schema, own: Iterable[Any]) -> dict[str, list[Any]]:
    """Each member of the object that these prepared schemas describe, or of a list's items, with its own schemas."""

    def onward(part: Schema) -> list[Any]:
        return [*json_schema.beside(root, part), *part.get("prefixItems", ()), part.get("items")]

    members: dict[str, list[Any]] = {}
    for part in json_schema.reachable(own, onward):
        for name, inner in part.get("properties", {}).items():
            if inner is not False:
                members.setdefault(name, []).append(inner)
        for name in part.get("required", ()):
            members.setdefault(name, [])
    return members


def arguments(parameters: Schema) -> list[str]:
    root = json_schema.shape(parameters)
    return list(listed(root, [root]))


def outlines(parameters: Schema) -> dict[str, Schema]:
    """For each argument, the type and limits that hold for every value but null, as one schema with no parts."""
    root = json_schema.prepare(parameters)
    return {name: _outline(root, own[0]) if len(own) == 1 else {} for name, own in listed(root, [root]).items()}


def _outline(root: Schema, schema: Any) -> Schema:
    certain = certain_parts(root, schema)
    return {key: value for part in certain for key, value in part.items() if key in json_schema.LIMITS}


def certain_parts(root: Schema, schema: Any) -> Iterator[Schema]:
    """The parts of a prepared schema that hold for every value but null, and last the schema itself."""
    if not isinstance(schema, dict):
        return
    inner = json_schema.conjuncts(root, schema)
    for keyword in ("anyOf", "oneOf"):
        choices = [each for each in schema.get(keyword, ()) if each != {"type": "null"}]
        inner += choices if len(choices) == 1 else ()
    for each in inner:
        yield from certain_parts(root, each)
    yield schema


def parts(root: Schema, own: Iterable[Any]) -> Iterator[Schema]:
    """These prepared schemas, and all their parts that may describe the same value."""
    return json_schema.reachable(own, lambda part: json_schema.beside(root, part))
