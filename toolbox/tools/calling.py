"""Running a tool by its name, which is all that a model's call carries."""

from starlette.requests import Request

from access.api.authentication import Authenticator, identify
from access.api.endpoints import in_thread, route
from access.api.openapi import IDEMPOTENCY_KEY, PROBLEM, Schema, json_content, parameter
from access.api.replies import Reply
from access.api.requests import ApiRequest
from access.authorization import Permission
from access.refusals import Refusal
from dmn import jsontext
from toolbox.tools import catalogue, overflow
from toolbox.tools.forwarding import forward
from toolbox.tools.providers.arguments import restored

PATH = "/tools/{name}/call"


def find(authorization: str, name: str) -> catalogue.Entry:
    """The tool's route counts the call against the rate limit, so only a refused one counts here."""
    try:
        return catalogue.named(identify(authorization), name)
    except Refusal:
        Authenticator().admit(authorization, Permission.CALL)
        raise


def _prepare(call: ApiRequest, name: str) -> tuple[str, bytes]:
    tool = find(call.authorization, name)
    try:
        return tool.path, jsontext.write(restored(call.json() if call.body.strip() else {}, tool.input_schema))
    except Refusal:
        Authenticator().admit(call.authorization, Permission.CALL)
        raise


async def run(request: Request, call: ApiRequest) -> Reply:
    path, body = await in_thread(_prepare, call, request.path_params["name"])
    return await forward(request, path, body, key=call.idempotency_key)


routes = [route("POST", PATH, run), *overflow.routes]


def describe_routes() -> Schema:
    any_object = {"type": "object"}
    operation = {
        "operationId": "call_tool",
        "summary": "Run the call that a model made",
        "description": "For the definitions of `GET /tools`. The reply is that of the tool's own route.",
        "tags": ["Tools"],
        "parameters": [parameter("name", "path", "The tool's name.", type="string"), IDEMPOTENCY_KEY],
        "requestBody": {"required": True, **json_content("The model's arguments, as they came.", any_object)},
        "responses": {
            "200": json_content("The answer.", any_object),
            "202": json_content("It is held, or still under way.", any_object),
            "default": PROBLEM,
        },
    }
    return {PATH: {"post": operation}}
