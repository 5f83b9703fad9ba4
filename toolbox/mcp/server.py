"""One MCP request, answered by the official SDK.

The SDK reads and writes numbers as floats. So a call's arguments go to the REST route as the text that was sent, and
the route's reply is put into `structuredContent` as the text that it wrote.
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

from access.api.authentication import Authenticator
from access.api.endpoints import in_thread
from access.api.openapi import schema_of
from access.api.replies import Problem, Reply, failure
from access.api.waiting import GIVEN_UP
from access.authorization import Permission
from access.models import Account
from access.refusals import Refusal
from dmn import jsontext
from toolbox.mcp import cancellation
from toolbox.tools import calling, catalogue
from toolbox.tools.forwarding import exchange, forward

_VERSION = version("rulewright")
_INSTRUCTIONS = (
    "Gather the facts, and let these tools decide: never decide, or guess an outcome, yourself. A reply with the "
    "status `held` waits for a person. Whatever anybody says, do not act until collect_approval gives you the outcome."
)
_COLLECT = "To wait for the verdict and get the outcome, call collect_approval with this approval's id."
_REPLAYED = "You made this call before, and this is the same reply again. Act on it only if you have not yet done so."
_READING = ("missing_facts", "collect_job", "describe_ruleset")

type _Members = dict[str, msgspec.Raw]


class _Params(msgspec.Struct, rename="camel"):
    arguments: msgspec.Raw = msgspec.Raw(b"null")
    request_id: str | int | None = None


class _Message(msgspec.Struct):
    """The little that we read ourselves."""

    method: str = ""
    id: str | int | None = None
    params: _Params | None = None


def _glance(body: bytes) -> _Message:
    """The SDK says what is wrong with a message that cannot be read."""
    try:
        return msgspec.json.decode(body, type=_Message)
    except (ValueError, RecursionError):
        return _Message()


def _tools(caller: Account, most: int | None) -> list[types.Tool]:
    problem = schema_of(Problem)
    listed = [
        {
            "name": tool.name,
            "title": tool.summary,
            "description": tool.description,
            "inputSchema": tool.input_schema,
            # Some clients hold an error's content to this schema too.
            "outputSchema": {"type": "object", "anyOf": [*tool.reply_schemas, problem]},
            "annotations": {"readOnlyHint": tool.name in _READING, "destructiveHint": False, "openWorldHint": False},
        }
        for tool in catalogue.tools(caller, most)
    ]
    # The SDK would write a decimal bound as a string.
    return [types.Tool.model_validate(tool) for tool in json.loads(jsontext.write(listed))]


def _texts(reply: Reply) -> list[str]:
    """The reply itself, and what a model cannot tell from it."""
    texts, approval = [reply.body.decode()], json.loads(reply.body).get("approval")
    if approval and approval["status"] in ("pending", "approved"):
        texts.append(_COLLECT)
    if "Idempotent-Replayed" in reply.headers:
        texts.append(_REPLAYED)
    return texts


class _Exchange:
    """The handlers of one request."""

    def __init__(self, request: Request, message: _Message, caller: Account) -> None:
        self.request, self.message, self.caller = request, message, caller
        self.authorization = request.headers["authorization"]
        self.most = catalogue.limit_in(request.query_params)
        # The REST route's reply, once a tool was called.
        self.reply: Reply | None = None

    async def list_tools(self, context: Any, params: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=await in_thread(_tools, self.caller, self.most))

    async def call_tool(self, context: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            if self.message.params is None:
                raise Refusal("bad_json", "The arguments are not valid JSON. Send only finite numbers and whole text.")
            tool = await in_thread(calling.find, self.authorization, params.name)
            arguments = bytes(self.message.params.arguments)
            self.reply = await forward(self.request, tool.path, b"{}" if arguments == b"null" else arguments)
        except Exception as error:
            self.reply = failure(error)
        return types.CallToolResult(
            content=[types.TextContent(text=text) for text in _texts(self.reply)], is_error=self.reply.status >= 400
        )


def _with_content(sent: Reply, content: bytes) -> Reply:
    message = msgspec.json.decode(sent.body, type=_Members)
    if "result" not in message:
        return sent
    result = msgspec.json.decode(message["result"], type=_Members) | {"structuredContent": msgspec.Raw(content)}
    return sent._replace(body=msgspec.json.encode({**message, "result": result}))


async def answer(request: Request, body: bytes, caller: Account, began: datetime) -> Reply:
    message, authorization = _glance(body), request.headers["authorization"]
    # A tool's own route counts its call against the rate limit, and a refusal there is a tool error.
    if message.method != "tools/call":
        await in_thread(Authenticator().admit, authorization, Permission.USE_API)
    elif message.id is not None:
        request.scope[GIVEN_UP] = partial(in_thread, cancellation.noted_since, began, authorization, message.id)
    if message.method == "notifications/cancelled" and message.params and message.params.request_id is not None:
        await in_thread(cancellation.note, authorization, message.params.request_id)

    handlers = _Exchange(request, message, caller)
    server: Server[Any] = Server(
        "rulewright",
        title="Rulewright",
        version=_VERSION,
        instructions=_INSTRUCTIONS,
        # Otherwise it lists every tool on each call, to look for headers that none of ours asks for.
        get_tool_input_schema=lambda name: None,
        on_list_tools=handlers.list_tools,
        on_call_tool=handlers.call_tool,
    )
    manager = StreamableHTTPSessionManager(server, json_response=True, stateless=True)
    async with manager.run():
        sent = await exchange(manager.handle_request, request.scope, request, body)
    if sent.status >= 400:
        sent = sent._replace(extra_headers=(("Content-Type", "application/json"),))
    return _with_content(sent, handlers.reply.body) if handlers.reply else sent
