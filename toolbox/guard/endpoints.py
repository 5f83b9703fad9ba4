"""Guarding a call."""

from typing import Annotated, Any

from msgspec import Meta, Struct

from access.api.openapi import REFERENCE, SLUG, schema_of
from access.api.replies import reply
from access.authorization import Permission
from access.endpoints import Body, Endpoint, EndpointRequest
from access.endpoints.group_commit import GroupCommit, Prepared
from toolbox.guard import actions
from toolbox.guard.evaluation import MAX_MESSAGE, evaluate, find_toolset
from toolbox.guard.schemas import Allowed, Denied, HeldCall, answer

_OBJECT = {"type": "object", "additionalProperties": True}
_NAME = {"type": "string", "description": "The tool's name."}
_ARGUMENTS = {"anyOf": [_OBJECT, {"type": "string", "description": "The arguments as JSON text."}, {"type": "null"}]}
_PROVIDER_MEMBERS = {"name": _NAME} | dict.fromkeys(("arguments", "input", "args", "parameters"), _ARGUMENTS)
_CALL = {
    "anyOf": [
        _OBJECT | {"title": "A call", "properties": {"tool": _NAME, "args": _ARGUMENTS}, "required": ["tool"]},
        _OBJECT | {"title": "A call in a provider's form", "properties": _PROVIDER_MEMBERS, "required": ["name"]},
        _OBJECT | {"title": "A wrapper, a message or a whole reply with one call in it"},
        {"title": "A list with one call in it", "type": "array", "items": _OBJECT},
        {"title": "The model's raw text", "type": "string"},
    ],
    "examples": [{"tool": "refund", "args": {"order_id": "A1042", "amount": 240}}],
}


_CALL_HELP = '`{"tool", "args"}`, a provider\'s own form of a call, or the model\'s raw text.'
_DEFAULTS_HELP = "What your function uses for an argument that is left out."


class Guard(Struct, forbid_unknown_fields=True):
    call: Annotated[Any, Meta(description=_CALL_HELP, extra_json_schema=_CALL)]
    message: Annotated[str, Meta(max_length=MAX_MESSAGE, description="The user's words.")] | None = None
    defaults: Annotated[dict[str, Any], Meta(description=_DEFAULTS_HELP)] = {}


def _guard(request: EndpointRequest[Guard]) -> Prepared[actions.NewVerdict]:
    toolset, body = find_toolset(request.params["slug"]), request.data
    result = evaluate(toolset, body.call, body.message or "", actor=request.caller, defaults=body.defaults)
    verdict = actions.NewVerdict(result, request.reference)
    return Prepared([verdict], lambda: reply(answer(verdict), 202 if verdict.approval else 200))


GUARD = Endpoint(
    path="/toolsets/{slug:slug}/guard",
    handler=GroupCommit(_guard, actions.commit).handle,
    mode="batched",
    permission=Permission.CALL,
    resource="toolset",
    parameters=[REFERENCE, SLUG],
    body=Body(Guard, component="Guard", may_be_empty=True),
    replies={
        200: ("It is allowed or denied.", {"anyOf": [schema_of(Allowed), schema_of(Denied)]}),
        202: ("It is held for people.", HeldCall),
    },
    name="guard_call",
    summary="Allow, deny or hold the call that a model proposed",
    tag="Toolsets",
)

ENDPOINTS = [GUARD]
