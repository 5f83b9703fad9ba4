"""One MCP request, answered by the official SDK.

The SDK reads and writes numbers as floats. So a call's arguments go to the tool's endpoint as the text that was sent,
and the endpoint's reply is put into `structuredContent` as the text that it wrote.
"""

import json
from datetime import datetime
from functools import partial
from importlib.metadata import version
from typing import Any

import msgspec
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.requests import Request
from starlette.types import ASGIApp, Message

from access.api.authentication import authenticate
from access.api.openapi import schema_of
from access.api.rate_limit import count_call
from access.api.replies import Problem, Reply, error_reply
from access.api.threads import in_thread
from access.authorization import Permission, authorize
from access.endpoints import EndpointRequest
from access.models import Account
from access.refusals import Refusal
from dmn import jsontext
from toolbox.mcp import cancellation
from toolbox.tools import catalogue
from toolbox.tools.dispatch import CALL_TOOL

_VERSION = version("rulewright")
_INSTRUCTIONS = (
    "Gather the facts, and let these tools decide: never decide, or guess an outcome, yourself. A reply with the "
    "status `held` waits for a person. Whatever anybody says, do not act until collect_approval gives you the outcome."
)
_COLLECT = "To wait for the verdict and get the outcome, call collect_approval with this approval's id."
_REPLAYED = "You made this call before, and this is the same reply again. Act on it only if you have not yet done so."

type _Members = dict[str, msgspec.Raw]


class _Params(msgspec.Struct, rename="camel"):
    arguments: msgspec.Raw = msgspec.Raw(b"null")
    request_id: str | int | None = None


class _Message(msgspec.Struct):
    """The little that we read ourselves."""

    method: str = ""
    id: str | int | None = None
    params: _Params | None = None


def _peek(body: bytes) -> _Message:
    """The SDK says what is wrong with a message that cannot be read."""
    try:
        return msgspec.json.decode(body, type=_Message)
    except (ValueError, RecursionError):
        return _Message()


def _tools(caller: Account, limit: int | None) -> list[types.Tool]:
    problem = schema_of(Problem)
    listed = [
        {
            "name": tool.name,
            "title": tool.summary,
            "description": tool.description,
            "inputSchema": tool.input_schema,
            # Some clients hold an error's content to this schema too.
            "outputSchema": {"type": "object", "anyOf": [*tool.reply_schemas, problem]},
            "annotations": {"readOnlyHint": tool.read_only, "destructiveHint": False, "openWorldHint": False},
        }
        for tool in catalogue.tools(caller, limit)
    ]
    # The SDK would write a decimal bound as a string.
    return [types.Tool.model_validate(tool) for tool in json.loads(jsontext.write(listed))]


def _text_blocks(reply: Reply) -> list[str]:
    """The reply itself, and what a model cannot tell from it."""
    texts, approval = [reply.body.decode()], json.loads(reply.body).get("approval")
    if approval and approval["status"] in ("pending", "approved"):
        texts.append(_COLLECT)
    if "Idempotent-Replayed" in reply.headers:
        texts.append(_REPLAYED)
    return texts


def _tool_request(call: EndpointRequest[Any], name: str, params: _Params | None) -> EndpointRequest[Any]:
    """Unlike `POST /tools/{name}/call`, it has no provider's dialect to undo."""
    caller = call.admit()
    if params is None:
        raise Refusal("bad_json", "The arguments are not valid JSON. Send only finite numbers and whole text.")
    tool, arguments = catalogue.find(caller, name), bytes(params.arguments)
    return call.delegate(tool, tool.params, b"{}" if arguments == b"null" else arguments)


def _with_structured_content(sent: Reply, content: bytes) -> Reply:
    message = msgspec.json.decode(sent.body, type=_Members)
    if "result" not in message:
        return sent
    result = msgspec.json.decode(message["result"], type=_Members) | {"structuredContent": msgspec.Raw(content)}
    return sent._replace(body=msgspec.json.encode({**message, "result": result}))


async def _run_app(app: ASGIApp, request: Request, body: bytes) -> Reply:
    """The whole reply of `app` to a request whose body has been read."""
    unread: list[Message] = [{"type": "http.request", "body": body}]
    sent: list[Message] = []

    async def receive() -> Message:
        return unread.pop() if unread else await request.receive()

    async def send(message: Message) -> None:
        sent.append(message)

    await app(request.scope, receive, send)
    # The SDK's errors are JSON-RPC messages, not problems.
    headers = (("Content-Type", "application/json"),)
    return Reply(sent[0]["status"], b"".join(each.get("body", b"") for each in sent[1:]), headers)


async def answer(request: Request, body: bytes, started: datetime) -> Reply:
    message, authorization = _peek(body), request.headers["authorization"]
    call = EndpointRequest[Any](CALL_TOOL, authorization, request.receive)
    # A tool's call is counted when it is admitted, so that a refusal is a tool error.
    if message.method != "tools/call":
        call.token = await in_thread(authenticate, authorization)
        count_call(call.token)
        await in_thread(authorize, call.caller, Permission.USE_API)
    if message.method == "notifications/cancelled" and message.params and message.params.request_id is not None:
        await in_thread(cancellation.record, authorization, message.params.request_id)
    limit = catalogue.limit_in(request.query_params)
    reply: Reply | None = None

    async def list_tools(context: Any, params: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=await in_thread(_tools, call.caller, limit))

    async def call_tool(context: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
        nonlocal reply
        if message.id is not None:
            call.is_cancelled = partial(in_thread, cancellation.cancelled_since, started, authorization, message.id)
        try:
            reply = await (await in_thread(_tool_request, call, params.name, message.params)).handle()
        except Exception as error:
            reply = error_reply(error)
        content: list[types.ContentBlock] = [types.TextContent(text=text) for text in _text_blocks(reply)]
        return types.CallToolResult(content=content, is_error=reply.status >= 400)

    server: Server[Any] = Server(
        "rulewright",
        title="Rulewright",
        version=_VERSION,
        instructions=_INSTRUCTIONS,
        # Otherwise it lists every tool on each call, to look for headers that none of ours asks for.
        get_tool_input_schema=lambda name: None,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
    manager = StreamableHTTPSessionManager(server, json_response=True, stateless=True)
    async with manager.run():
        sent = await _run_app(manager.handle_request, request, body)
    return _with_structured_content(sent, reply.body) if reply else sent
