"""The tools that every caller has. Each is a POST whose whole input is its body, since a tool has no path or query."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Annotated, Any
from uuid import UUID

from msgspec import Meta, Struct
from starlette.requests import Request

from access.api.authentication import Authenticator, identify
from access.api.endpoints import in_thread, route
from access.api.idempotency import Idempotency
from access.api.openapi import PROBLEM, REFERENCE, TOOL_WAIT, Schema, json_content, schema_of
from access.api.replies import Reply, reply
from access.api.requests import MAX_NAME, MAX_TOOL_WAIT, ApiRequest, checked_name
from access.authorization import Permission, authorize
from access.refusals import Invalid, Refusal
from approvals.api import endpoints as approvals
from decisions.proving.api import Missing
from dmn import jsontext
from toolbox.guard import actions
from toolbox.guard.evaluation import MAX_MESSAGE
from toolbox.guard.schemas import HeldCall, answer
from toolbox.models import Tool
from toolbox.tools.forwarding import forward

DEFAULT_WAIT = 20

_REASON = Tool.ask_human().parameters["properties"]["reason"]
_RETRY_KEY = (
    "Make up a new random text for each call. If the connection breaks, the same call with the same key gets the "
    "reply that was lost. Never reuse a key once you have seen the outcome."
)


class Collect(Struct, forbid_unknown_fields=True):
    approval_id: Annotated[UUID, Meta(description="The `approval.id` of a held reply.")]
    wait: Annotated[int, Meta(ge=0, extra_json_schema=TOOL_WAIT, description="Seconds to wait for the verdict.")] = (
        DEFAULT_WAIT
    )
    retry_key: Annotated[str, Meta(max_length=200, description=_RETRY_KEY)] = ""


class Question(Struct, forbid_unknown_fields=True):
    reason: Annotated[str, Meta(min_length=1, max_length=_REASON["maxLength"], description=_REASON["description"])]
    message: Annotated[str, Meta(max_length=MAX_MESSAGE, description="The user's own words, if there are any.")] = ""
    request_reference: Annotated[str, Meta(max_length=MAX_NAME, description=REFERENCE["description"])] = ""


class Choice(Struct, forbid_unknown_fields=True):
    ruleset: Annotated[
        str,
        Meta(
            pattern=r"^[a-z0-9_-]+$",
            max_length=64,
            description="The rule set, such as parking-permit for the tool decide_parking_permit.",
        ),
    ]


class Inquiry(Choice):
    facts: Annotated[dict[str, Any], Meta(description="The facts that you know so far, as its tool takes them.")] = {}


async def read_arguments[S: Struct](call: ApiRequest, shape: type[S]) -> S:
    """The body of a call that will be handed on, and counted there. Only a refused one counts here."""
    try:
        authorize(await in_thread(identify, call.authorization), Permission.CALL)
        return call.read(shape)
    except Refusal:
        await in_thread(Authenticator().admit, call.authorization, Permission.CALL)
        raise


async def collect(request: Request, call: ApiRequest) -> Reply:
    asked = await read_arguments(call, Collect)
    # A retry may wait for another length of time, and a model may use one key for two approvals.
    key = call.idempotency_key or (asked.retry_key and f"{asked.approval_id} {asked.retry_key}")
    query = {"wait": str(min(asked.wait, MAX_TOOL_WAIT))}
    call = replace(call, query=query, idempotency_key=key, body=jsontext.write(asked.approval_id))
    return await approvals.collect(request, call, asked.approval_id)


async def missing(request: Request, call: ApiRequest) -> Reply:
    asked = await read_arguments(call, Inquiry)
    path = f"/decisions/{asked.ruleset}/missing"
    return await forward(request, path, jsontext.write(asked.facts), key=call.idempotency_key)


def _ask(call: ApiRequest) -> Reply:
    caller = Authenticator().admit(call.authorization, Permission.CALL)

    def ask() -> Reply:
        asked = call.read(Question)
        if not asked.reason.strip():
            raise Invalid.at("/reason", "bad_values", "Say in `reason` what you need to know.")
        reference = checked_name("The reference", asked.request_reference)
        guarded = actions.ask_human(asked.reason, actor=caller, message=asked.message, reference=reference)
        return reply(answer(guarded), 202)

    return Idempotency(call, caller).run(ask)


async def ask_human(request: Request, call: ApiRequest) -> Reply:
    return await in_thread(_ask, call)


routes = [
    route("POST", "/tools/missing_facts", missing),
    route("POST", "/tools/collect_approval", collect),
    route("POST", "/tools/ask_human", ask_human),
]


def describe_tool(name: str, summary: str, description: str, body: Schema, responses: Schema) -> Schema:
    operation = {
        "operationId": name,
        "summary": summary,
        "description": description,
        "tags": ["Tools"],
        "requestBody": {"required": True, **json_content("The arguments.", body)},
        "responses": responses | {"default": PROBLEM},
    }
    return {f"/tools/{name}": {"post": operation}}


def among(shape: type[Choice], decision_paths: Iterable[str]) -> Schema:
    """The schema of arguments that choose one of these rule sets."""
    body = schema_of(shape)
    body["properties"]["ruleset"] = {
        "type": "string",
        "enum": [path.rpartition("/")[2] for path in decision_paths],
        "description": body["properties"]["ruleset"]["description"],
    }
    return body


def describe_missing(decision_paths: Collection[str]) -> Schema:
    """With no rule set to ask about, there is no such tool."""
    if not decision_paths:
        return {}
    return describe_tool(
        "missing_facts",
        "Learn which facts still matter",
        "Use it before a decision, when you know only some of the facts. It names those that can still change the "
        "outcome, the most telling first, so that you ask the user no more than you must. It decides nothing.",
        among(Inquiry, decision_paths),
        {"200": json_content("The facts to find out.", schema_of(Missing))},
    )


def describe_routes() -> Schema:
    return describe_tool(
        "collect_approval",
        "Wait for a person's verdict on a held outcome, and collect it",
        "Use it after a reply with the status `held`. It waits for a person, and gives the outcome once, if it was "
        "approved. While the status is `pending`, do not act: call it again.",
        schema_of(Collect),
        approvals.describe_routes()["/approvals/{id}/redeem"]["post"]["responses"],
    ) | describe_tool(
        "ask_human",
        "Ask a person",
        "Ask a person, when no other tool fits or you are unsure. The reply has the status `held`. "
        "Get their answer with collect_approval.",
        schema_of(Question),
        {"202": json_content("The question waits for a person.", schema_of(HeldCall))},
    )
