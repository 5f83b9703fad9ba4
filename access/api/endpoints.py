"""What the async routes share. They hold no thread while they wait, and borrow one for the database."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from django.conf import settings
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from access.api.authentication import Authenticator
from access.api.query import read_query
from access.api.replies import Reply, failure
from access.api.requests import BY_TOOL, MAX_BODY, PREFIX, ApiRequest, check_size
from access.api.threads import in_thread
from access.authorization import Permission
from access.refusals import Refusal, TooLarge, WrongMethod

type Handler = Callable[[Request, ApiRequest], Awaitable[Reply]]


def _header(scope: Scope, wanted: bytes) -> str | None:
    for name, value in scope["headers"]:
        if name == wanted:
            return str(value, "latin-1")
    return None


async def read_body(request: Request, limit: int) -> bytes:
    check_size(int(_header(request.scope, b"content-length") or 0), limit)
    body = bytearray()
    while (message := await request.receive())["type"] == "http.request":
        body += message.get("body", b"")
        check_size(len(body), limit)
        if not message.get("more_body"):
            return bytes(body)
    raise ClientDisconnect


def response(reply: Reply) -> Response:
    return Response(reply.body, reply.status, reply.headers)


@dataclass(frozen=True, slots=True)
class _Endpoint:
    """Bare ASGI: Starlette's wrappers of a request and a response would cost as much as deciding does."""

    method: str
    handler: Handler
    query: Sequence[str]
    reads_body: bool

    async def _read_query(self, request: Request, authorization: str) -> dict[str, str]:
        try:
            return read_query(request.query_params.multi_items(), self.query)
        except Refusal:
            # The handler will not run, so the token is checked, and the call counted, here.
            await in_thread(Authenticator().admit, authorization, Permission.USE_API)
            raise

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        try:
            if scope["method"] == self.method:
                authorization = _header(scope, b"authorization") or ""
                call = ApiRequest(
                    scope["path"],
                    await self._read_query(request, authorization) if scope["query_string"] else {},
                    authorization,
                    _header(scope, b"idempotency-key"),
                    await read_body(request, MAX_BODY) if self.reads_body else b"",
                    BY_TOOL in scope,
                )
                reply = await self.handler(request, call)
            else:
                wrong = WrongMethod("wrong_method", f"This route takes {self.method}, not {scope['method']}.")
                reply = failure(wrong)._replace(extra_headers=(("Allow", self.method),))
        except ClientDisconnect:
            reply = Reply(400, b"")
        except Exception as error:
            reply = failure(error)
        headers = [(name.lower().encode(), value.encode("latin-1")) for name, value in reply.headers.items()]
        headers.append((b"content-length", b"%d" % len(reply.body)))
        await send({"type": "http.response.start", "status": reply.status, "headers": headers})
        await send({"type": "http.response.body", "body": reply.body})


def route(method: str, path: str, handler: Handler, *, query: Sequence[str] = (), reads_body: bool = True) -> Route:
    """`query` names the parameters that it takes.

    A handler that takes large bodies reads them itself, once it has admitted the caller.
    """
    return Route(PREFIX + path, _Endpoint(method, handler, query, reads_body))


def with_length(app: ASGIApp) -> ASGIApp:
    """Gather a chunked body and state its length: without one, WSGI would take the body for empty."""

    async def wrapped(scope: Scope, receive: Receive, send: Send) -> None:
        if _header(scope, b"transfer-encoding") is None:
            return await app(scope, receive, send)
        try:
            body = await read_body(Request(scope, receive), settings.DATA_UPLOAD_MAX_MEMORY_SIZE)
        except ClientDisconnect:
            return None
        except TooLarge as refusal:
            return await response(failure(refusal))(scope, receive, send)

        async def again() -> Message:
            return {"type": "http.request", "body": body}

        return await app({**scope, "headers": [*scope["headers"], (b"content-length", b"%d" % len(body))]}, again, send)

    return wrapped
