"""What the async routes share. They hold no thread while they wait, and borrow one for the database."""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context

from django.conf import settings
from django.db import close_old_connections
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from access.api.calls import MAX_BODY, PREFIX, Call, check_size
from access.api.replies import Reply, failure
from access.refusals import TooLarge, WrongMethod

_threads = ThreadPoolExecutor(8, thread_name_prefix="database")
_METHODS = ["GET", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"]


async def in_thread[**P, T](work: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    def run() -> T:
        try:
            return work(*args, **kwargs)
        finally:
            close_old_connections()

    return await asyncio.get_running_loop().run_in_executor(_threads, copy_context().run, run)


async def read_body(request: Request, limit: int) -> bytes:
    check_size(int(request.headers.get("content-length", 0)), limit)
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        check_size(len(body), limit)
    return bytes(body)


def response(reply: Reply) -> Response:
    return Response(reply.body, reply.status, reply.headers)


def route(
    method: str, path: str, handler: Callable[[Request, Call], Awaitable[Reply]], *, reads_body: bool = True
) -> Route:
    """A handler that takes large bodies reads them itself, once it has admitted the caller."""

    async def endpoint(request: Request) -> Response:
        try:
            if request.method != method:
                reply = failure(WrongMethod("wrong_method", f"This route takes {method}, not {request.method}."))
                return response(reply._replace(extra_headers=(("Allow", method),)))
            call = Call(
                request.scope["path"],
                request.query_params if request.scope["query_string"] else {},
                request.headers.get("authorization", ""),
                request.headers.get("idempotency-key"),
                await read_body(request, MAX_BODY) if reads_body else b"",
            )
            return response(await handler(request, call))
        except ClientDisconnect:
            return Response(status_code=400)
        except Exception as error:
            return response(failure(error))

    return Route(PREFIX + path, endpoint, methods=_METHODS)


def with_length(app: ASGIApp) -> ASGIApp:
    """Gather a chunked body and state its length: without one, WSGI would take the body for empty."""

    async def wrapped(scope: Scope, receive: Receive, send: Send) -> None:
        if not any(name == b"transfer-encoding" for name, _ in scope["headers"]):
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
