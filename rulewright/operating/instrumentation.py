"""What is set and measured around every request: its id, its scheme, its time and its log line."""

import logging
import re
from collections.abc import Callable
from time import perf_counter

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from audit.fields import noise
from rulewright.operating.logs import RequestInfo, current_request
from rulewright.operating.metrics import observe

_GOOD_ID = re.compile(rb"[\w.-]{1,64}")

logger = logging.getLogger("rulewright.requests")


def instrumented(app: ASGIApp) -> ASGIApp:
    behind_tls = settings.SITE_URL.startswith("https:")

    async def wrapped(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await app(scope, receive, send)
        headers = dict(scope["headers"])
        if behind_tls:
            # A proxy that does not say so has still ended TLS for us. Taking it for plain HTTP would redirect for ever.
            scope["scheme"] = "http" if headers.get(b"x-forwarded-proto") == b"http" else "https"
        id = headers.get(b"x-request-id")
        id = id if id and _GOOD_ID.fullmatch(id) else noise()[:8].hex().encode()
        current, status, start = RequestInfo(id.decode()), 500, perf_counter()

        async def sending(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status, message["headers"] = message["status"], [*message.get("headers", ()), (b"x-request-id", id)]
            await send(message)

        current_request.set(current)
        try:
            return await app(scope, receive, sending)
        finally:
            seconds = perf_counter() - start
            route = scope["route"].path_format if "route" in scope else current.route or "other"
            observe(route, status, seconds)
            if logger.isEnabledFor(logging.INFO):
                extra = {"method": scope["method"], "route": route, "status": status, "ms": round(seconds * 1000, 1)}
                logger.info("%s %s %s", scope["method"], route, status, extra=extra)

    return wrapped


def name_route(respond: Callable[[HttpRequest], HttpResponseBase]) -> Callable[[HttpRequest], HttpResponseBase]:
    """Django middleware: tells `instrumented` which of Django's routes answered."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        response = respond(request)
        if (current := current_request.get()) and request.resolver_match:
            current.route = "/" + re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", request.resolver_match.route)
        return response

    return middleware
