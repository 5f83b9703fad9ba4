"""From ASGI to an endpoint and back."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

from django.conf import settings
from starlette.convertors import StringConvertor, register_url_convertor
from starlette.requests import ClientDisconnect, Request
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from access.api.replies import Reply, error_reply
from access.api.requests import MAX_BODY, PREFIX, check_lists, check_size, read_query
from access.api.threads import in_thread
from access.endpoints import Endpoint, EndpointRequest
from access.refusals import Refusal, TooLarge, WrongMethod


class _Slug(StringConvertor):
    """As in Django's paths."""

    regex = "[-a-zA-Z0-9_]+"


register_url_convertor("slug", _Slug())


def _headers(scope: Scope) -> dict[bytes, bytes]:
    """Of a header that is repeated, the first counts."""
    return dict(reversed(scope["headers"]))


async def read_body(scope: Scope, receive: Receive, limit: int) -> bytes:
    check_size(int(_headers(scope).get(b"content-length") or 0), limit)
    body = bytearray()
    while (message := await receive())["type"] == "http.request":
        body += message.get("body", b"")
        check_size(len(body), limit)
        if not message.get("more_body"):
            return bytes(body)
    raise ClientDisconnect


@dataclass(frozen=True, slots=True)
class ReplyApp:
    """Sends what `answer` returns, or what it raises as a problem.

    It is bare ASGI: Starlette's wrappers of a request and a response would cost as much as deciding does.
    """

    answer: Callable[[Scope, Receive], Awaitable[Reply]]
    # The declaration that it serves, if any.
    endpoint: Endpoint | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            reply = await self.answer(scope, receive)
        except ClientDisconnect:
            reply = Reply(400, b"")
        except Exception as error:
            reply = error_reply(error)
        await _send(reply, send)


@lru_cache
def _encoded_headers(status: int, extra: tuple[tuple[str, str], ...]) -> list[tuple[bytes, bytes]]:
    return [(name.lower().encode(), text.encode("latin-1")) for name, text in Reply(status, b"", extra).headers.items()]


async def _send(reply: Reply, send: Send) -> None:
    headers = [*_encoded_headers(reply.status, reply.extra_headers), (b"content-length", b"%d" % len(reply.body))]
    await send({"type": "http.response.start", "status": reply.status, "headers": headers})
    await send({"type": "http.response.body", "body": reply.body})


def wrong_method(allowed: str, detail: str) -> Reply:
    return error_reply(WrongMethod("wrong_method", detail))._replace(extra_headers=(("Allow", allowed),))


async def _answer(endpoint: Endpoint, scope: Scope, receive: Receive) -> Reply:
    if scope["method"] != endpoint.method:
        return wrong_method(endpoint.method, f"This route takes {endpoint.method}, not {scope['method']}.")
    headers = _headers(scope)
    authorization = headers.get(b"authorization", b"").decode("latin-1")
    key = headers.get(b"idempotency-key", b"").decode("latin-1")
    request: EndpointRequest[Any] = EndpointRequest(
        endpoint, authorization, receive, scope["path"], scope["path_params"], {}, key
    )
    if scope["query_string"]:
        try:
            request.query = read_query(Request(scope).query_params.multi_items(), endpoint.query_names)
        except Refusal:
            # A bad token is reported before a bad query, and a refused call counts against the rate limit too.
            await in_thread(request.admit)
            raise
    limit = endpoint.body.max_bytes if endpoint.body else MAX_BODY
    if limit > MAX_BODY:
        await in_thread(request.admit)
    request.body = await read_body(scope, receive, limit)
    if endpoint.body and endpoint.body.list_limits:
        await in_thread(check_lists, request.body, endpoint.body.list_limits, "bad_values")
    return await request.handle()


def route(endpoint: Endpoint) -> Route:
    return Route(PREFIX + endpoint.path, ReplyApp(partial(_answer, endpoint), endpoint), name=endpoint.name)


def with_length(app: ASGIApp) -> ASGIApp:
    """Gather a chunked body and state its length: without one, WSGI would take the body for empty."""

    async def wrapped(scope: Scope, receive: Receive, send: Send) -> None:
        if b"transfer-encoding" not in _headers(scope):
            return await app(scope, receive, send)
        try:
            body = await read_body(scope, receive, settings.DATA_UPLOAD_MAX_MEMORY_SIZE)
        except ClientDisconnect:
            return None
        except TooLarge as refusal:
            return await _send(error_reply(refusal), send)

        async def again() -> Message:
            return {"type": "http.request", "body": body}

        return await app({**scope, "headers": [*scope["headers"], (b"content-length", b"%d" % len(body))]}, again, send)

    return wrapped
