"""A call of an endpoint, and what is done for it before its handler runs."""

import asyncio
import hashlib
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self, cast

from starlette.types import Receive

from access.api.authentication import authenticate
from access.api.idempotency import Idempotency
from access.api.rate_limit import count_call
from access.api.replies import Reply
from access.api.requests import MAX_WAIT, checked_name, parse_json, validate
from access.api.threads import in_thread
from access.authorization import ResourceName, authorize
from access.endpoints.declaration import Body, Endpoint
from access.models import Account, Token
from access.refusals import Invalid, Refusal
from dmn import jsontext


@dataclass(slots=True)
class EndpointRequest[Data]:
    """It is the same whether the call came by the endpoint's own route or as a tool."""

    endpoint: Endpoint
    authorization: str
    # After the body, the only message left to receive is the disconnection.
    receive: Receive
    path: str = ""
    params: Mapping[str, Any] = field(default_factory=dict)
    query: Mapping[str, str] = field(default_factory=dict)
    idempotency_key: str | None = None
    body: bytes = b""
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

    def admit(self) -> Account:
        """Authenticate, count and authorize the call."""
        if isinstance(self.endpoint.resource, str):
            self.resource = ResourceName(self.endpoint.resource, *self.params.values())
        try:
            self.token = self.token or authenticate(self.authorization)
            if not self.counted:
                count_call(self.token)
                self.counted = True
            authorize(self.token.account, self.endpoint.permission, self.resource)
        except Refusal:
            # Being turned away after a wait says nothing of the request itself, so it is not kept under its key.
            if self._idempotency:
                self._idempotency.abandon()
            raise
        return self.token.account

    def _admit_and_find(self) -> None:
        """The role comes first, so that a refusal does not tell whether the row exists."""
        caller = self.admit()
        if callable(self.endpoint.resource):
            self.resource = self.endpoint.resource(self)
            authorize(caller, self.endpoint.permission, self.resource)

    @property
    def caller(self) -> Account:
        if self.token is None:
            raise RuntimeError("The request has not been admitted.")
        return self.token.account

    @property
    def data(self) -> Data:
        """The body, as the endpoint declares it. It is decoded once: do not change it. A misfit raises a Refusal."""
        if isinstance(self._decoded, Refusal):
            raise self._decoded
        if self._decoded is None:
            declared = cast(Body, self.endpoint.body)
            given: Any = {} if declared.may_be_empty and not self.body.strip() else parse_json(self.body)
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
            self._idempotency = Idempotency(self.caller, self.path, self.idempotency_key, self.query, self.body)
        return self._idempotency

    async def handle(self) -> Reply:
        """Admit the call, and run its handler once for each Idempotency-Key. Raises a Refusal that is not kept."""
        endpoint = self.endpoint
        if endpoint.mode == "batched":
            return await endpoint.handler(self)
        await in_thread(self._admit_and_find)
        if endpoint.body and endpoint.body.decode:
            try:
                self._decoded, identity = await endpoint.body.decode(self)
            except Refusal as refusal:
                self._decoded, identity = refusal, (await asyncio.to_thread(hashlib.sha256, self.body)).hexdigest()
            # The key's fingerprint is made from the body, which is too large for that.
            self.body = jsontext.write(identity)
        if endpoint.method == "GET" or endpoint.read_only or endpoint.mode == "delegated":
            return await endpoint.handler(self)
        return await self.idempotency.run_async(lambda: endpoint.handler(self), self.wait)

    def delegate(self, endpoint: Endpoint, params: Mapping[str, Any], body: bytes) -> Self:
        """This call as a tool's call of another endpoint. It is not authenticated or counted again."""
        changes: dict[str, Any] = {"query": {}, "resource": None, "_decoded": None, "_idempotency": None}
        return replace(
            self, endpoint=endpoint, path=endpoint.url(params), params=params, body=body, by_tool=True, **changes
        )
