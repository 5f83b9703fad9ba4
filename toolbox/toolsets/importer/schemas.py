"""Copying schemas out of an OpenAPI document, as a request has them: without notes and read-only members."""

import re
from collections.abc import Iterator
from typing import Any

from access.api.openapi import Schema
from toolbox.guard import anchors
from toolbox.guard.json_schema import BadSchema, check_parts, follow, list_at, mapped, modern, reachable

type Names = frozenset[str]

_LEFT_OUT = {"example", "examples", "xml", "externalDocs", "discriminator", "$id", "$schema", *anchors.KEYWORDS}
_NOTES = {"title", "description", "deprecated", *_LEFT_OUT}
_CHOICES = ("anyOf", "oneOf")
# The subschemas that speak of the same object as their parent.
_SAME_OBJECT = re.compile(r"/(?:allOf|anyOf|oneOf|then|else|dependentSchemas)(?:/|\Z)")


def _members(schema: Schema) -> Schema:
    return dict(schema["properties"]) if isinstance(schema.get("properties"), dict) else {}


def _parts(document: Schema, schema: Any, keywords: tuple[str, ...] = ("allOf",)) -> Iterator[Schema]:
    """The schema, and all that it is made of through `$ref` and these keywords."""

    def onward(part: Schema) -> list[Any]:
        referred = [follow(document, part["$ref"])] if "$ref" in part else []
        return referred + [each for keyword in keywords for each in list_at(part, keyword)]

    for count, part in enumerate(reachable([schema], onward), 1):
        check_parts(count)
        yield part


def flattened(document: Schema, schema: Schema) -> Schema:
    """An `allOf` of plain objects as the one object that it describes. Any other schema stays as it is."""
    if not schema.keys() & {"allOf", "$ref"}:
        return schema
    members: dict[str, list[Any]] = {}
    required: list[Any] = []
    for part in _parts(document, schema):
        keywords = {key for key in part if not key.startswith("x-")} - _NOTES - {"type", "$ref"}
        shapes = {"allOf": list, "properties": dict, "required": list}
        if part.get("type", "object") != "object" or not all(isinstance(part[k], shapes.get(k, ())) for k in keywords):
            return schema
        if any(not isinstance(each, dict) for each in list_at(part, "allOf")):
            return schema
        for name, member in _members(part).items():
            members.setdefault(name, []).append(member)
        required += [name for name in list_at(part, "required") if name not in required]
    properties = {name: some[0] if len(some) == 1 else {"allOf": some} for name, some in members.items()}
    notes = {key: schema[key] for key in ("title", "description") if key in schema}
    return notes | {"type": "object", "properties": properties, "required": required}


class SchemaCopier:
    """For one tool. What its schemas refer to is gathered for its own `$defs`."""

    def __init__(self, document: Schema) -> None:
        self.document = document
        # The name in `$defs` for each `$ref`, with the members that its surroundings make read-only.
        self.names: dict[tuple[str, Names], str] = {}
        self.parts = 0

    def definitions(self) -> Schema:
        copies: Schema = {}
        while waiting := [(name, *each) for each, name in self.names.items() if name not in copies]:
            copies |= {name: self.copy(follow(self.document, at), unsent) for name, at, unsent in waiting}
        return copies

    def copy(self, schema: Any, unsent: Names = frozenset()) -> Any:
        """`unsent` are the members that another part of the same object marks as read-only."""
        if not isinstance(schema, dict):
            return schema
        self.parts += 1
        check_parts(self.parts)
        unsent |= self._unsent(schema)
        schema = modern(schema | ({"nullable": True} if schema.get("x-nullable") is True else {}))
        schema = {key: each for key, each in schema.items() if key not in _LEFT_OUT and not key.startswith("x-")}
        if members := _members(schema):
            schema["properties"] = {name: each for name, each in members.items() if name not in unsent}
        if required := list_at(schema, "required"):
            schema["required"] = [name for name in required if not (isinstance(name, str) and name in unsent)]
        if "$ref" in schema:
            schema["$ref"] = f"#/$defs/{self._name(schema['$ref'], unsent)}"
        return mapped(schema, lambda inner, at: self.copy(inner, unsent if _SAME_OBJECT.match(at) else frozenset()))

    def _unsent(self, schema: Any) -> Names:
        members = (member for part in _parts(self.document, schema) for member in _members(part).items())
        return frozenset(name for name, member in members if self._is_read_only(member))

    def _is_read_only(self, schema: Any, *, choices: bool = True) -> bool:
        if isinstance(schema, dict) and schema.get("readOnly") is False:
            return False
        for part in _parts(self.document, schema):
            # As in `anyOf: [{$ref: Id}, {type: "null"}]`.
            real = [each for key in _CHOICES for each in list_at(part, key) if each != {"type": "null"}]
            if part.get("readOnly") is True:
                return True
            if choices and real and all(self._is_read_only(each, choices=False) for each in real):
                return True
        return False

    def _name(self, reference: Any, unsent: Names) -> str:
        if reference == "#":
            raise BadSchema("", "A reference points at the whole document, which is no schema.")
        target = follow(self.document, reference)
        if unsent:
            parts = _parts(self.document, target, ("allOf", *_CHOICES))
            named = {str(name) for part in parts for name in (*_members(part), *list_at(part, "required"))}
            unsent = (unsent & named) - self._unsent(target)
        if (reference, unsent) not in self.names:
            name = re.sub(r"[^A-Za-z0-9_]", "_", reference.rpartition("/")[2])
            self.names[reference, unsent] = f"{name}-{len(self.names)}" if name in self.names.values() else name
        return self.names[reference, unsent]
