"""The tools that every caller has. Each is a POST whose whole input is its body, since a tool has no path or query."""

from dataclasses import replace
from functools import partial
from typing import Annotated, Any, cast
from uuid import UUID

from msgspec import Meta, Struct

from access.api.openapi import REFERENCE, TOOL_WAIT
from access.api.replies import Reply, reply
from access.api.requests import DEFAULT_TOOL_WAIT, MAX_NAME, MAX_TOOL_WAIT, checked_name
from access.api.threads import in_thread
from access.authorization import Permission
from access.endpoints import Body, Endpoint, EndpointRequest
from access.models import Account
from access.refusals import Invalid
from approvals.api.endpoints import REDEEM
from decisions.api.endpoints import MISSING
from decisions.api.variants import published
from dmn import jsontext
from toolbox.guard import actions
from toolbox.guard.evaluation import MAX_MESSAGE
from toolbox.guard.schemas import HeldCall, answer
from toolbox.models import Tool

_WAIT = Meta(ge=0, extra_json_schema=TOOL_WAIT, description="Seconds to wait for the verdict.")
_REASON = Tool.ask_human().parameters["properties"]["reason"]
_RULESET = "The rule set, such as parking-permit for the tool decide_parking_permit."
_RETRY_KEY = (
    "Make up a new random text for each call. If the connection breaks, the same call with the same key gets the "
    "reply that was lost. Never reuse a key once you have seen the outcome."
)


class Collect(Struct, forbid_unknown_fields=True):
    approval_id: Annotated[UUID, Meta(description="The `approval.id` of a held reply.")]
    wait: Annotated[int, _WAIT] = DEFAULT_TOOL_WAIT
    retry_key: Annotated[str, Meta(max_length=200, description=_RETRY_KEY)] = ""


class Question(Struct, forbid_unknown_fields=True):
    reason: Annotated[str, Meta(min_length=1, max_length=_REASON["maxLength"], description=_REASON["description"])]
    message: Annotated[str, Meta(max_length=MAX_MESSAGE, description="The user's own words, if there are any.")] = ""
    request_reference: Annotated[str, Meta(max_length=MAX_NAME, description=REFERENCE["description"])] = ""


class Choice(Struct, forbid_unknown_fields=True):
    ruleset: Annotated[str, Meta(pattern=r"^[a-z0-9_-]+$", max_length=64, description=_RULESET)]


class Inquiry(Choice):
    facts: Annotated[dict[str, Any], Meta(description="The facts that you know so far, as its tool takes them.")] = {}


def builtin_tool(name: str, arguments: type[Struct], **declared: Any) -> Endpoint:
    body = Body(arguments, "The arguments.")
    return Endpoint(
        path=f"/tools/{name}", name=name, body=body, permission=Permission.CALL, tag="Tools", tool=True, **declared
    )


def with_choices(endpoint: Endpoint, slugs: list[str]) -> Endpoint:
    """A tool that takes a Choice, described with the rule sets to choose from."""
    ruleset = {"type": "string", "enum": slugs, "description": _RULESET}
    return replace(endpoint, body=replace(cast(Body, endpoint.body), properties={"ruleset": ruleset}))


def if_any_ruleset(endpoint: Endpoint, caller: Account, as_tool: bool) -> list[Endpoint]:
    slugs = list(published(caller).values_list("slug", flat=True))
    return [with_choices(endpoint, slugs)] if slugs else []


async def delegate_facts(endpoint: Endpoint, request: EndpointRequest[Any]) -> Reply:
    """Hands a tool's `facts` to this endpoint of its `ruleset`."""
    return await request.delegate(endpoint, {"slug": request.data.ruleset}, jsontext.write(request.data.facts)).handle()


MISSING_FACTS = builtin_tool(
    "missing_facts",
    Inquiry,
    handler=partial(delegate_facts, MISSING),
    read_only=True,
    mode="delegated",
    replies=MISSING.replies,
    summary="Learn which facts still matter",
    description="Use it before a decision, when you know only some of the facts. It names those that can still change "
    "the outcome, the most telling first, so that you ask the user no more than you must. It decides nothing.",
    expand=if_any_ruleset,
)


async def _collect_approval(request: EndpointRequest[Collect]) -> Reply:
    id, retry_key = request.data.approval_id, request.data.retry_key
    redeem = request.delegate(REDEEM, {"id": id}, jsontext.write(id))
    # A retry may wait for another length of time, so that stays out of the body which the key stands for.
    redeem.query = {"wait": str(min(request.data.wait, MAX_TOOL_WAIT))}
    # The key is scoped to this tool's path, and a model may use one retry key for two approvals.
    redeem.path, redeem.idempotency_key = request.path, request.idempotency_key or (retry_key and f"{id} {retry_key}")
    return await redeem.handle()


COLLECT_APPROVAL = builtin_tool(
    "collect_approval",
    Collect,
    handler=_collect_approval,
    mode="delegated",
    replies=REDEEM.replies,
    summary="Wait for a person's verdict on a held outcome, and collect it",
    description="Use it after a reply with the status `held`. It waits for a person, and gives the outcome once, if it "
    "was approved. While the status is `pending`, do not act: call it again.",
)


async def _ask_human(request: EndpointRequest[Question]) -> Reply:
    question = request.data
    if not question.reason.strip():
        raise Invalid.at("/reason", "bad_values", "Say in `reason` what you need to know.")
    reference = checked_name("The reference", question.request_reference)

    def ask() -> Reply:
        held = actions.ask_human(question.reason, actor=request.caller, message=question.message, reference=reference)
        return reply(answer(held), 202)

    return await in_thread(request.idempotency.commit, ask)


ASK_HUMAN = builtin_tool(
    "ask_human",
    Question,
    handler=_ask_human,
    replies={202: ("The question waits for a person.", HeldCall)},
    summary="Ask a person",
    description="Ask a person, when no other tool fits or you are unsure. The reply has the status `held`. "
    "Get their answer with collect_approval.",
)

ENDPOINTS = [MISSING_FACTS, COLLECT_APPROVAL, ASK_HUMAN]
