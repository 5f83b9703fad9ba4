"""Deciding one case or many, and asking which facts still matter."""

from collections.abc import Sequence
from functools import cache, partial
from typing import Annotated, Any

from django.db import transaction
from msgspec import Meta, Struct

from access.api.authentication import authenticate
from access.api.batching import Batcher
from access.api.declarations import Body, Endpoint, EndpointRequest
from access.api.idempotency import Idempotency
from access.api.openapi import REFERENCE, SLUG, schema_of, with_properties
from access.api.replies import Problem, Reply, failure, problem, reply
from access.api.requests import checked_name
from access.api.threads import in_thread
from access.authorization import Permission
from access.models import Account
from access.refusals import Invalid, Refusal
from decisions.actions import deciding
from decisions.actions.deciding import Evaluation
from decisions.api.keys import tool_keys, with_api_keys
from decisions.api.operations import for_each_ruleset
from decisions.api.schemas import Decided, Held, RecordId, answer
from decisions.proving import inquiries

MAX_BATCH = 1000


def _judge(rules: deciding.Live, call: EndpointRequest[Any], caller: Account) -> Evaluation:
    facts, reference = call.data, call.reference
    if isinstance(facts, dict) and (given := facts.pop(rules.reference_key, None)) is not None:
        if not isinstance(given, str) or reference not in ("", given):
            detail = "The reference must be text, and the same in the body as in the query."
            raise Invalid.at(f"/{rules.reference_key}", "bad_name", detail)
        reference = checked_name("The reference", given)
    judge = partial(deciding.evaluate, rules, actor=caller, reference=reference)
    return with_api_keys(rules.model, facts, judge, by_tool=call.by_tool)


def _reply(evaluation: Evaluation | Refusal) -> Reply:
    told = evaluation if isinstance(evaluation, Refusal) else answer(evaluation)
    if isinstance(told, Refusal):
        return failure(told)
    return reply(told, 202 if isinstance(told, Held) else 200)


def _decide_all(calls: Sequence[EndpointRequest[Any]]) -> list[Reply]:
    """Answer calls that have all arrived, with one look at each token and rule set, and one commit."""
    lookup, live = cache(authenticate), cache(deciding.live)
    replies: dict[int, Reply] = {}
    admitted: dict[int, tuple[Idempotency, Evaluation | Refusal]] = {}
    for index, call in enumerate(calls):
        try:
            caller, attempt = call.admit(lookup), call.idempotency
        except Refusal as refusal:
            replies[index] = failure(refusal)
            continue
        try:
            admitted[index] = attempt, _judge(live(call.params["slug"]), call, caller)
        except Refusal as refusal:
            admitted[index] = attempt, refusal

    if admitted:
        with transaction.atomic():
            # In one order, or two groups that hold the same keys would wait for each other.
            for index, (attempt, _) in sorted(admitted.items(), key=lambda item: item[1][0].scope):
                if earlier := attempt.begin():
                    replies[index] = earlier
                    del admitted[index]
            deciding.commit([each for _, each in admitted.values() if isinstance(each, Evaluation)])
            for index, (attempt, evaluation) in admitted.items():
                replies[index] = attempt.finish(_reply(evaluation))
    return [replies[index] for index in range(len(calls))]


DECIDE = Endpoint(
    path="/decisions/{slug}",
    handler=Batcher[EndpointRequest[Any], Reply](_decide_all).submit,
    batched=True,
    permission=Permission.CALL,
    resource="ruleset",
    parameters=[REFERENCE],
    body=Body({"type": "object"}, "The facts."),
    replies={200: ("The answer.", Decided), 202: ("The outcome is held for people.", Held)},
    name="decide_{slug}",
    summary="Decide: {name}",
    tag="Decisions",
    tool=True,
    expand=for_each_ruleset,
)


class Batch(Struct, forbid_unknown_fields=True):
    items: Annotated[list[Any], Meta(max_length=MAX_BATCH, description="The facts of each case, as one object each.")]


class BatchReply(Struct):
    """For each case in order, the reply or the problem that a single call would get."""

    items: list[Any]


_ITEMS = {"type": "array", "items": {"anyOf": [schema_of(shape) for shape in (Decided, Held, Problem)]}}


async def _decide_many(request: EndpointRequest[Batch]) -> Reply:
    def decide() -> Reply:
        rules = deciding.live(request.params["slug"])
        judge = partial(deciding.evaluate, rules, actor=request.caller, alone=True)
        judged: list[Evaluation | Refusal] = []
        for facts in request.data.items:
            try:
                judged.append(with_api_keys(rules.model, facts, judge))
            except Refusal as refusal:
                judged.append(refusal)
        deciding.commit([each for each in judged if isinstance(each, Evaluation)])
        answers = (answer(each) if isinstance(each, Evaluation) else each for each in judged)
        return reply(BatchReply([problem(each) if isinstance(each, Refusal) else each for each in answers]))

    return await in_thread(request.idempotency.commit, decide)


DECIDE_MANY = Endpoint(
    path="/decisions/{slug:slug}/batch",
    handler=_decide_many,
    permission=Permission.CALL,
    resource="ruleset",
    parameters=[SLUG],
    body=Body(Batch, component="Batch", may_be_empty=True, max_bytes=8 * 1024 * 1024, max_items={"items": MAX_BATCH}),
    replies={200: ("The answers.", with_properties(schema_of(BatchReply), items=_ITEMS))},
    name="decide_many",
    summary="Decide many cases",
    tag="Decisions",
)


class Missing(Struct):
    id: RecordId
    missing: Annotated[list[str], Meta(description="The facts that can still change the outcome, most telling first.")]
    required: Annotated[
        list[str],
        Meta(description="The absent or incomplete facts that a call must carry, whether or not they matter."),
    ]
    ruleset: str
    version: int


def _ask_missing(request: EndpointRequest[Any]) -> Reply:
    rules = deciding.live(request.params["slug"])
    ask = partial(inquiries.ask_missing, rules, actor=request.caller)
    record = with_api_keys(rules.model, request.data, ask, by_tool=request.by_tool)
    required = inquiries.still_required(rules.model, record)
    missing = record.result["missing"]
    if request.by_tool:
        missing, required = ([tool_keys(rules.model).of(key) for key in keys] for keys in (missing, required))
    return reply(Missing(record.id, missing, required, request.params["slug"], rules.number))


MISSING = Endpoint(
    path="/decisions/{slug:slug}/missing",
    handler=partial(in_thread, _ask_missing),
    permission=Permission.CALL,
    resource="ruleset",
    parameters=[SLUG],
    body=Body({"type": "object", "description": "The facts that are known so far."}, may_be_empty=True),
    replies={200: ("The facts to find out.", Missing)},
    name="ask_missing",
    summary="Ask which facts still matter",
    description="Send null for an optional fact that is known to be absent.",
    tag="Decisions",
)

ENDPOINTS = [DECIDE, DECIDE_MANY, MISSING]
