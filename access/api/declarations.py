"""The agents' endpoints. One `Endpoint` gives the async route, its checks, its OpenAPI operation and its tool."""

import asyncio
import hashlib
import re
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Any, Literal, Self, cast

from starlette.types import Receive

from access.api.authentication import authenticate, count_call
from access.api.idempotency import Idempotency
from access.api.openapi import IDEMPOTENCY_KEY, PROBLEM, Schema, json_content, schema_of, with_properties
from access.api.replies import Reply
from access.api.requests import MAX_BODY, MAX_WAIT, PREFIX, checked_name, parse_json, validate
from access.api.threads import in_thread
from access.authorization import Permission, Resource, ResourceName, authorize
from access.authorization.scopes import ResourceType
from access.models import Account, Token
from access.refusals import Invalid, Refusal
from dmn import jsontext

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
    # The most items of its lists, by member. They are counted before the body is decoded.
    max_items: Mapping[str, int] = field(default_factory=dict)
    # For a body too large to decode in this process. It gives the data, and a short value that identifies it.
    decode: "Callable[[EndpointRequest[Any]], Awaitable[tuple[Any, object]]] | None" = None

    @property
    def schema(self) -> Schema:
        return with_properties(_schema(self.shape), **self.properties) if self.properties else _schema(self.shape)


@dataclass(frozen=True, kw_only=True, eq=False)
class Endpoint:
    method: Literal["GET", "POST"] = "POST"
    # Below the API's prefix, as Starlette writes it: /jobs/{id:uuid}.
    path: str
    # It returns a Reply or raises a Refusal.
    handler: "Callable[[EndpointRequest[Any]], Awaitable[Reply]]"
    permission: Permission
    # What the permission is used on: the type of what the path names, or a function that finds it.
    resource: "ResourceType | Callable[[EndpointRequest[Any]], Resource] | None" = None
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
    # False for a POST that changes nothing, or that delegates to another endpoint.
    idempotent: bool = True
    # Whether the handler is a Batcher's, which admits the requests and claims their keys a batch at a time.
    batched: bool = False
    # Gives the copies that are described in its place: one for each rule set, say. The flag is true for tools.
    expand: "Callable[[Endpoint, Account, bool], Iterable[Endpoint]] | None" = None
    # The path parameters that such a copy has fixed.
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

    def variants(self, caller: Account, *, as_tool: bool = False) -> "list[Endpoint]":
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


@dataclass(slots=True)
class EndpointRequest[Data]:
    """A call of an endpoint, whether it came by the endpoint's own route or as a tool."""

    endpoint: Endpoint
    path: str
    params: Mapping[str, Any]
    query: Mapping[str, str]
    authorization: str
    idempotency_key: str | None
    body: bytes
    # After the body, the only message left to receive is the disconnection.
    receive: Receive
    by_tool: bool = False
    # Tells whether the sender has given the call up without hanging up.
    is_cancelled: Callable[[], Awaitable[bool]] | None = None
    # None until the caller is authenticated, and again after a wait, during which the token may have been revoked.
    token: Token | None = None
    # Whether it has been counted against the rate limit.
    counted: bool = False
    resource: Any = None
    _decoded: Data | Refusal | None = None
    _idempotency: Idempotency | None = None

    def admit(self, authenticate: Callable[[str], Token] = authenticate) -> Account:
        """Authenticate, count and authorize the call. A batch passes `cache(authenticate)`, to read each token once."""
        self.token = self.token or authenticate(self.authorization)
        if not self.counted:
            count_call(self.token)
            self.counted = True
        if isinstance(self.endpoint.resource, str):
            self.resource = ResourceName(self.endpoint.resource, *self.params.values())
        authorize(self.token.account, self.endpoint.permission, self.resource)
        return self.token.account

    def _admit_and_find(self) -> None:
        """The role comes first, so that a refusal does not tell whether the row exists."""
        caller = self.admit()
        if callable(self.endpoint.resource):
            self.resource = self.endpoint.resource(self)
            authorize(caller, self.endpoint.permission, self.resource)

    def readmit(self) -> Account:
        """After a wait. A refusal here says nothing of the request itself, so it is not kept under its key."""
        try:
            return self.admit()
        except Refusal:
            if self._idempotency:
                self._idempotency.abandon()
            raise

    @property
    def caller(self) -> Account:
        if self.token is None:
            raise RuntimeError("The request has not been admitted.")
        return self.token.account

    @property
    def data(self) -> Data:
        """The body, as the endpoint declares it. Raises a Refusal if it does not fit."""
        if isinstance(self._decoded, Refusal):
            raise self._decoded
        if self._decoded is None:
            declared = cast(Body, self.endpoint.body)
            given = {} if declared.may_be_empty and not self.body.strip() else parse_json(self.body)
            self._decoded = given if isinstance(declared.shape, dict) else validate(given, declared.shape)
        return cast(Data, self._decoded)

    @property
    def wait(self) -> float:
        """Seconds to wait for an outcome. Asking for more than the limit gets the limit."""
        try:
            seconds = float(self.query.get("wait", 0))
        except ValueError:
            seconds = -1
        if not seconds >= 0:
            raise Invalid.at("", "bad_wait", f"`wait` must be a number of seconds, from 0 to {MAX_WAIT}.")
        return min(seconds, MAX_WAIT)

    @property
    def reference(self) -> str:
        return checked_name("`reference`", self.query.get("reference", ""))

    @property
    def idempotency(self) -> Idempotency:
        """A handler that writes does so in its `commit`, so that the write and the kept reply cannot part."""
        if self._idempotency is None:
            self._idempotency = Idempotency.of(self.caller, self.path, self.idempotency_key, self.query, self.body)
        return self._idempotency

    async def handle(self) -> Reply:
        """Admit the call, and run its handler once for each Idempotency-Key. Raises a Refusal that is not kept."""
        endpoint = self.endpoint
        if endpoint.batched:
            return await endpoint.handler(self)
        await in_thread(self._admit_and_find)
        if endpoint.body and endpoint.body.decode:
            try:
                self._decoded, identity = await endpoint.body.decode(self)
            except Refusal as refusal:
                self._decoded, identity = refusal, (await asyncio.to_thread(hashlib.sha256, self.body)).hexdigest()
            self.body = jsontext.write(identity)
        if endpoint.method == "POST" and endpoint.idempotent:
            return await self.idempotency.run_async(lambda: endpoint.handler(self), self.wait)
        return await endpoint.handler(self)

    def delegate(self, endpoint: Endpoint, params: Mapping[str, Any], body: bytes) -> Self:
        """This call as a tool's call of another endpoint. It is not authenticated or counted again."""
        changes: dict[str, Any] = {"query": {}, "resource": None, "_decoded": None, "_idempotency": None}
        return replace(
            self, endpoint=endpoint, path=endpoint.url(params), params=params, body=body, by_tool=True, **changes
        )
