"""The declaration of an endpoint, and its OpenAPI operation."""

from __future__ import annotations

import re
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, Literal

from access.api.openapi import IDEMPOTENCY_KEY, PROBLEM, Schema, json_content, schema_of, with_properties
from access.api.replies import Reply
from access.api.requests import MAX_BODY, PREFIX
from access.authorization import Permission, Resource, ResourceType
from access.models import Account

if TYPE_CHECKING:
    from access.endpoints.request import EndpointRequest

# A msgspec type, or a JSON Schema where no type can say it.
type Shape = Any

_PARAMETER = re.compile(r"{(\w+)(?::\w+)?}")
_schema_of = cache(schema_of)


def _schema(shape: Shape) -> Schema:
    return shape if isinstance(shape, dict) else _schema_of(shape)


@dataclass(frozen=True)
class Body:
    """With a Struct as its shape, `request.data` is that Struct, validated. With a schema, it is the bare JSON."""

    shape: Shape
    description: str = ""
    example: object = None
    # Its name among the OpenAPI document's components, if it is not to be inline.
    component: str = ""
    # Members to describe beside the shape's own, or in their place.
    properties: Mapping[str, Schema] = field(default_factory=dict)
    # Whether an empty body counts as `{}`.
    may_be_empty: bool = False
    # A body that may exceed MAX_BODY is received only once the caller is admitted.
    max_bytes: int = MAX_BODY
    # For a body too large to decode in this process. It gives the data, and a short value that identifies it.
    decode: Callable[[EndpointRequest[Any]], Awaitable[tuple[Any, object]]] | None = None

    @property
    def schema(self) -> Schema:
        return with_properties(_schema(self.shape), **self.properties) if self.properties else _schema(self.shape)

    @cached_property
    def list_limits(self) -> dict[str, int]:
        """The most items of its own lists, by member. They are counted before the body is decoded."""
        members = self.schema.get("properties", {})
        return {name: each["maxItems"] for name, each in members.items() if "maxItems" in each}


@dataclass(frozen=True, kw_only=True, eq=False)
class Endpoint:
    method: Literal["GET", "POST"] = "POST"
    # Below the API's prefix, as Starlette writes it: /jobs/{id:uuid}.
    path: str
    # It returns a Reply or raises a Refusal.
    handler: Callable[[EndpointRequest[Any]], Awaitable[Reply]]
    # single: the call is admitted, and its Idempotency-Key claimed, before the handler runs.
    # delegated: it is only admitted. The handler passes it on to another endpoint, which claims the key.
    # batched: the handler, such as a GroupCommit's, does both itself, for many calls at once.
    mode: Literal["single", "delegated", "batched"] = "single"
    permission: Permission
    # What the permission is used on: the type of what the path names, or a function that finds it.
    resource: ResourceType | Callable[[EndpointRequest[Any]], Resource] | None = None
    # As OpenAPI describes them. No other query parameter is taken.
    parameters: Sequence[Schema] = ()
    body: Body | None = None
    # By status: what the reply means, and its shape.
    replies: Mapping[int, tuple[str, Shape]]
    # The operation's id, which is also the tool's name.
    name: str
    summary: str
    description: str = ""
    tag: str
    # Whether callers get it as a tool. A tool is a POST whose whole input is its body.
    tool: bool = False
    # Whether it is a POST that changes nothing, so that a retry needs no Idempotency-Key.
    read_only: bool = False
    # Gives the variants that a caller is shown in its place, such as one for each rule set. The flag is `as_tool`.
    expand: Callable[[Endpoint, Account, bool], Iterable[Endpoint]] | None = None
    # The path parameters that a variant has fixed.
    params: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def query_names(self) -> list[str]:
        return [each["name"] for each in self.parameters if each["in"] == "query"]

    @property
    def input_schema(self) -> Schema:
        return self.body.schema if self.body else {}

    @property
    def reply_schemas(self) -> list[Schema]:
        return [_schema(shape) for _, shape in self.replies.values()]

    def url(self, params: Mapping[str, object]) -> str:
        """The whole path. A parameter that is not given stays in braces."""
        return PREFIX + _PARAMETER.sub(lambda found: str(params.get(found[1], f"{{{found[1]}}}")), self.path)

    def variants(self, caller: Account, *, as_tool: bool = False) -> list[Endpoint]:
        return list(self.expand(self, caller, as_tool)) if self.expand else [self]

    def operation(self) -> Schema:
        """As OpenAPI describes it. Its parts are shared: do not change them."""
        parameters = [*self.parameters, IDEMPOTENCY_KEY] if self.method == "POST" else self.parameters
        replies = {str(status): json_content(text, _schema(shape)) for status, (text, shape) in self.replies.items()}
        operation = {
            "operationId": self.name,
            "summary": self.summary,
            "description": self.description,
            "tags": [self.tag],
            "parameters": None if self.tool else parameters,
            "requestBody": self.body and _request_body(self.body),
            "responses": replies | {"default": PROBLEM},
        }
        return {key: value for key, value in operation.items() if value}


def _request_body(body: Body) -> Schema:
    schema = {"$ref": f"#/components/schemas/{body.component}"} if body.component else body.schema
    content = {"schema": schema} | ({} if body.example is None else {"example": body.example})
    description = {"description": body.description} if body.description else {}
    required = not body.may_be_empty or "required" in body.schema
    return {"required": required, **description, "content": {"application/json": content}}
