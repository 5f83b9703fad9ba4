"""From ASGI to an endpoint and back."""

from dataclasses import dataclass
from typing import Any

from django.conf import settings
from starlette.convertors import StringConvertor, register_url_convertor
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from access.api.declarations import Endpoint, EndpointRequest
from access.api.query import read_query
from access.api.replies import Reply, failure
from access.api.requests import MAX_BODY, PREFIX, check_size
from access.api.sizes import check_lists
from access.api.threads import in_thread
from access.refusals import Refusal, TooLarge, WrongMethod


class _Slug(StringConvertor):
    """As in Django's paths."""

    regex = "[-a-zA-Z0-9_]+"


register_url_convertor("slug", _Slug())


def _header(scope: Scope, wanted: bytes) -> str | None:
    for name, value in scope["headers"]:
        if name == wanted:
            return str(value, "latin-1")
    return None


async def read_body(scope: Scope, receive: Receive, limit: int) -> bytes:
    check_size(int(_header(scope, b"content-length") or 0), limit)
    body = bytearray()
    while (message := await receive())["type"] == "http.request":
        body += message.get("body", b"")
        check_size(len(body), limit)
        if not message.get("more_body"):
            return bytes(body)
    raise ClientDisconnect


def response(reply: Reply) -> Response:
    return Response(reply.body, reply.status, reply.headers)


@dataclass(frozen=True, slots=True)
class _EndpointApp:
    """Bare ASGI: Starlette's wrappers of a request and a response would cost as much as deciding does."""

    endpoint: Endpoint

    async def _read(self, scope: Scope, receive: Receive) -> EndpointRequest[Any]:
        endpoint, body = self.endpoint, self.endpoint.body
        authorization, key = _header(scope, b"authorization") or "", _header(scope, b"idempotency-key")
        request: EndpointRequest[Any] = EndpointRequest(
            endpoint, authorization, receive, scope["path"], scope["path_params"], {}, key
        )
        if scope["query_string"]:
            try:
                request.query = read_query(Request(scope).query_params.multi_items(), endpoint.query_names)
            except Refusal:
                # A stranger is told only that, and a refused call counts too.
                await in_thread(request.admit)
                raise
        limit = body.max_bytes if body else MAX_BODY
        if limit > MAX_BODY:
            await in_thread(request.admit)
        request.body = await read_body(scope, receive, limit)
        if body and body.max_items:
            await in_thread(check_lists, request.body, body.max_items, "bad_values")
        return request

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        method = self.endpoint.method
        try:
            if scope["method"] == method:
                reply = await (await self._read(scope, receive)).handle()
            else:
                wrong = WrongMethod("wrong_method", f"This route takes {method}, not {scope['method']}.")
                reply = failure(wrong)._replace(extra_headers=(("Allow", method),))
        except ClientDisconnect:
            reply = Reply(400, b"")
        except Exception as error:
            reply = failure(error)
        headers = [(name.lower().encode(), value.encode("latin-1")) for name, value in reply.headers.items()]
        headers.append((b"content-length", b"%d" % len(reply.body)))
        await send({"type": "http.response.start", "status": reply.status, "headers": headers})
        await send({"type": "http.response.body", "body": reply.body})


def route(endpoint: Endpoint) -> Route:
    return Route(PREFIX + endpoint.path, _EndpointApp(endpoint))


def with_length(app: ASGIApp) -> ASGIApp:
    """Gather a chunked body and state its length: without one, WSGI would take the body for empty."""

    async def wrapped(scope: Scope, receive: Receive, send: Send) -> None:
        if _header(scope, b"transfer-encoding") is None:
            return await app(scope, receive, send)
        try:
            body = await read_body(scope, receive, settings.DATA_UPLOAD_MAX_MEMORY_SIZE)
        except ClientDisconnect:
            return None
        except TooLarge as refusal:
            return await response(failure(refusal))(scope, receive, send)

        async def again() -> Message:
            return {"type": "http.request", "body": body}

        return await app({**scope, "headers": [*scope["headers"], (b"content-length", b"%d" % len(body))]}, again, send)

    return wrapped
