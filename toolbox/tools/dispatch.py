"""Running a tool by its name, which is all that a model's call carries."""

from typing import Any

from access.api.openapi import parameter
from access.api.replies import Reply
from access.api.threads import in_thread
from access.authorization import Permission
from access.endpoints import Body, Endpoint, EndpointRequest
from dmn import jsontext
from toolbox.tools import catalogue
from toolbox.tools.providers.dialects import decode_arguments

_OBJECT = {"type": "object"}


async def _call_tool(request: EndpointRequest[Any]) -> Reply:
    def prepare() -> EndpointRequest[Any]:
        tool = catalogue.find(request.caller, request.params["name"])
        given = request.data if request.body.strip() else {}
        return request.delegate(tool, tool.params, jsontext.write(decode_arguments(given, tool.input_schema)))

    return await (await in_thread(prepare)).handle()


CALL_TOOL = Endpoint(
    path="/tools/{name}/call",
    handler=_call_tool,
    mode="delegated",
    permission=Permission.CALL,
    parameters=[parameter("name", "path", "The tool's name.", type="string")],
    body=Body(_OBJECT, "The model's arguments, as they came."),
    replies={200: ("The answer.", _OBJECT), 202: ("It is held, or still under way.", _OBJECT)},
    name="call_tool",
    summary="Run the call that a model made",
    description="For the definitions of `GET /tools`. The reply is that of the tool's own route.",
    tag="Tools",
)
