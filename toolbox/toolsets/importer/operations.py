"""The operations of an OpenAPI 3 or Swagger 2 document, each as a tool whose arguments are its parameters and body."""

import re
from collections.abc import Collection, Iterator
from typing import Any

from access.api.openapi import Schema
from dmn import jsontext
from toolbox.guard.json_schema import BINDING, BadSchema, follow
from toolbox.models import ASK_HUMAN, MAX_NAME, Tool
from toolbox.toolsets.importer.schemas import SchemaCopier, flattened

_METHODS = ("get", "put", "post", "delete", "patch", "head", "options")
_MAX_HOPS = 20
_UNFIT = re.compile(r"[^A-Za-z0-9_-]+")
# What Swagger 2 writes in a parameter beside its schema's own keywords.
_NOT_SCHEMA = ("name", "in", "required", "collectionFormat", "allowEmptyValue")
_FLAT = {"type", "properties", "required", "additionalProperties", "title", "description"}


def _object(document: Schema, value: Any, what: str, keep: Collection[str] = ()) -> Schema:
    """The value, or what it refers to. A reference beside a key that is to `keep` is not followed."""
    for _ in range(_MAX_HOPS):
        if not isinstance(value, dict):
            raise BadSchema("", f"{what} must be an object.")
        if "$ref" not in value or not value.keys().isdisjoint(keep):
            return value
        value = follow(document, value["$ref"])
    raise BadSchema("", f"The `$ref`s of {what.lower()} lead round in a circle.")


def paths(document: Schema) -> Iterator[tuple[str, Any]]:
    found = document.get("paths")
    return ((path, item) for path, item in (found.items() if isinstance(found, dict) else ()) if path.startswith("/"))


def methods(document: Schema, item: Any) -> list[str]:
    return [key for key in _object(document, item, "A path") if key in _METHODS]


def _with_body(properties: Schema, required: list[str], body: Schema, needs_body: bool) -> Schema:
    """The body's members stand beside the parameters where they can, and otherwise under `body`."""
    if not properties and body.get("type", "object") == "object" and body.keys() & {"properties", "allOf", "$ref"}:
        return {"type": "object"} | body
    members, needed = body.get("properties"), body.get("required", [])
    flat = body.keys() <= _FLAT and isinstance(needed, list)
    if flat and isinstance(members, dict) and not members.keys() & properties.keys():
        return body | {"type": "object", "properties": properties | members, "required": required + needed}
    if "body" in properties:
        raise BadSchema("", "It has both a body and a parameter called `body`.")
    required += ["body"] if needs_body else []
    return {"type": "object", "properties": properties | {"body": body}, "required": required}


class Operation:
    def __init__(self, document: Schema, path: str, item: Any, method: str) -> None:
        self.document, self.path, self.method = document, path, method
        self.item = _object(document, item, "A path")
        self.own = _object(document, self.item[method], "An operation")
        self.copier = SchemaCopier(document)

    def name(self, taken: Collection[str]) -> str:
        """Two names can become one when they are made to fit. The later then ends in a digest of its address."""
        address = f"{self.method} {self.path}"
        own = str(self.own.get("operationId") or "")
        name = (_UNFIT.sub("_", own).strip("_") or _UNFIT.sub("_", address).strip("_"))[:MAX_NAME]
        return f"{name[: MAX_NAME - 9]}_{jsontext.digest(address)[:8]}" if name in taken or name == ASK_HUMAN else name

    def tool(self, taken: Collection[str]) -> Tool:
        texts = (str(self.own.get(key) or "").strip() for key in ("summary", "description"))
        parameters, definitions = self.arguments(), self.copier.definitions()
        return Tool(
            name=self.name(taken),
            description="\n\n".join(dict.fromkeys(filter(None, texts))) or f"{self.method.upper()} {self.path}",
            parameters=parameters | ({"$defs": definitions} if definitions else {}),
        )

    def arguments(self) -> Schema:
        properties: Schema = {}
        required = []
        body, needs_body = self.body()
        for (name, place), parameter in self.parameters().items():
            if place == "body":
                body, needs_body = parameter.get("schema", {}), parameter.get("required") is True
            elif place in ("path", "query", "formData"):
                if name in properties:
                    raise BadSchema("", f"Two of its parameters are called `{name}`.")
                properties[name] = self.parameter_schema(parameter)
                required += [name] if place == "path" or parameter.get("required") is True else []
        if body is None:
            return {"type": "object", "properties": properties, "required": required}

        whole = _object(self.document, body, "The body's schema", keep=BINDING - {"$ref"})
        # A call's arguments are an object, even where the body may be null.
        whole = {key: each for key, each in whole.items() if key not in ("nullable", "x-nullable")}
        if whole.get("type") in (["object", "null"], ["null", "object"]):
            whole["type"] = "object"
        own = self.copier.copy(flattened(self.document, whole))
        return _with_body(properties, required, own, needs_body)

    def parameters(self) -> dict[tuple[str, str], Schema]:
        lists = [each.get("parameters") or [] for each in (self.item, self.own)]
        if not all(isinstance(each, list) for each in lists):
            raise BadSchema("", "Its `parameters` must be a list.")
        found = [_object(self.document, each, "A parameter") for some in lists for each in some]
        if any("name" not in each or "in" not in each for each in found):
            raise BadSchema("", "A parameter needs `name` and `in`.")
        return {(str(each["name"]), str(each["in"])): each for each in found}

    def parameter_schema(self, parameter: Schema) -> Any:
        if "content" in parameter:
            schema = self.content_schema(parameter)
        else:
            schema = parameter.get("schema", {key: each for key, each in parameter.items() if key not in _NOT_SCHEMA})
        if isinstance(schema, dict) and parameter.get("description"):
            schema = schema | {"description": parameter["description"]}
        return self.copier.copy(schema)

    def body(self) -> tuple[Any, bool]:
        if not self.own.get("requestBody"):
            return None, False
        body = _object(self.document, self.own["requestBody"], "The body")
        return self.content_schema(body), body.get("required") is True

    def content_schema(self, owner: Schema) -> Any:
        content = _object(self.document, owner.get("content", {}), "`content`")
        chosen = min(content, key=lambda media_type: "json" not in media_type, default="")
        return _object(self.document, content.get(chosen) or {}, "`content`").get("schema", {})
