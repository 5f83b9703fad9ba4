"""The route /mcp. Django's middleware is not on this path, so the host, the origin and the size are checked here."""

import asyncio
from importlib import import_module
from urllib.parse import urlsplit

from django.conf import settings
from django.http.request import split_domain_port, validate_host
from django.utils import timezone
from starlette.requests import Request
from starlette.routing import Route
from starlette.types import Receive, Scope

from access.api.authentication import authenticate
from access.api.replies import Reply
from access.api.requests import MAX_BODY
from access.api.threads import in_thread
from access.endpoints.routing import ReplyApp, read_body, wrong_method
from access.refusals import Forbidden, Refusal


def _check_source(request: Request) -> None:
    """A page on another site must not reach us through its visitor's browser, even by a rebound DNS name."""
    host = request.headers.get("host", "")
    if not validate_host(split_domain_port(host)[0], filter(None, settings.ALLOWED_HOSTS)):
        raise Refusal("bad_host", "This server does not answer under this host name. See RULEWRIGHT_HOSTS.")
    site = urlsplit(settings.SITE_URL)
    ours = (None, f"{site.scheme}://{site.netloc}", f"http://{host}", f"https://{host}")
    if request.headers.get("origin") not in ours:
        raise Forbidden("bad_origin", "Pages of other sites cannot call this server.")


async def _answer(scope: Scope, receive: Receive) -> Reply:
    request, started = Request(scope, receive), timezone.now()
    _check_source(request)
    # No stranger's body is read. The server asks again, since the token may be revoked before the body has come.
    await in_thread(authenticate, request.headers.get("authorization", ""))
    if request.method != "POST":
        return wrong_method("POST", "This server keeps no session and opens no stream. Send a POST.")
    body = await read_body(scope, receive, MAX_BODY)
    # The SDK takes a second and much memory to load. Only a process that serves MCP pays, and no other call waits.
    server = await asyncio.to_thread(import_module, "toolbox.mcp.server")
    answered: Reply = await server.answer(request, body, started)
    return answered


routes = [Route("/mcp", ReplyApp(_answer), methods=["GET", "POST", "DELETE", "OPTIONS"])]
