"""Handing a call to another route of this process, so that a tool can never differ from its REST route."""

from starlette.requests import Request
from starlette.types import ASGIApp, Message, Scope

from access.api.replies import Reply
from access.api.requests import BY_TOOL, PREFIX

# What a reply says beyond its body.
_KEPT_HEADERS = ("Retry-After", "WWW-Authenticate", "Idempotent-Replayed")


async def exchange(app: ASGIApp, scope: Scope, request: Request, body: bytes) -> Reply:
    """The whole reply of `app` to this body. The request's own body must have been read."""
    unread: list[Message] = [{"type": "http.request", "body": body}]
    sent: list[Message] = []

    async def receive() -> Message:
        # After the body comes the real disconnection, so that a waiting route can tell when nobody listens.
        return unread.pop() if unread else await request.receive()

    async def send(message: Message) -> None:
        sent.append(message)

    await app(scope, receive, send)
    headers = {name.decode().lower(): value.decode() for name, value in sent[0]["headers"]}
    kept = tuple((name, headers[name.lower()]) for name in _KEPT_HEADERS if name.lower() in headers)
    return Reply(sent[0]["status"], b"".join(each.get("body", b"") for each in sent[1:]), kept)


async def forward(request: Request, path: str, body: bytes, *, key: str | None = None) -> Reply:
    """POST to a path of the API, as the same caller. `key` is the Idempotency-Key."""
    headers = [(name, value) for name, value in request.scope["headers"] if name in (b"host", b"authorization")]
    headers += [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(body))]
    if key:
        headers.append((b"idempotency-key", key.encode("latin-1")))
    scope = {name: value for name, value in request.scope.items() if name not in ("path_params", "raw_path")}
    scope |= {"path": PREFIX + path, "query_string": b"", "headers": headers, BY_TOOL: True}
    return await exchange(request.scope["router"], scope, request, body)
