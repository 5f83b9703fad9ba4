"""Deciding one case or many, and asking which facts still matter."""

from functools import partial
from typing import Annotated, Any

from msgspec import Meta, Struct

from access.api.openapi import REFERENCE, SLUG, schema_of, with_properties
from access.api.replies import Problem, problem, reply
from access.api.requests import checked_name
from access.authorization import Permission
from access.endpoints import Body, Endpoint, EndpointRequest
from access.endpoints.group_commit import GroupCommit, Prepared
from access.refusals import Invalid, Refusal
from decisions.actions import deciding, missing_facts
from decisions.actions.deciding import Evaluation
from decisions.api.schemas import Decided, Held, RecordId, answer
from decisions.api.tool_keys import tool_keys, with_api_keys
from decisions.api.variants import for_each_ruleset

MAX_BATCH = 1000

_ruleset_call = partial(Endpoint, mode="batched", permission=Permission.CALL, resource="ruleset", tag="Decisions")


def _decide(request: EndpointRequest[Any]) -> Prepared[Evaluation]:
    rules = deciding.live(request.params["slug"])
    facts, reference = request.data, request.reference
    if isinstance(facts, dict) and rules.reference_key in facts:
        facts = dict(facts)
        if (given := facts.pop(rules.reference_key)) is not None:
            if not isinstance(given, str) or reference not in ("", given):
                detail = "The reference must be text, and the same in the body as in the query."
                raise Invalid.at(f"/{rules.reference_key}", "bad_name", detail)
            reference = checked_name("The reference", given)
    evaluate = partial(deciding.evaluate, rules, actor=request.caller, reference=reference)
    evaluation = with_api_keys(rules.model, facts, evaluate, by_tool=request.by_tool)
    return Prepared([evaluation], lambda: reply(answer(evaluation), 202 if evaluation.record.approval else 200))


DECIDE = _ruleset_call(
    path="/decisions/{slug}",
    handler=GroupCommit(_decide, deciding.commit).handle,
    parameters=[REFERENCE],
    body=Body({"type": "object"}, "The facts."),
    replies={200: ("The answer.", Decided), 202: ("The outcome is held for people.", Held)},
    name="decide_{slug}",
    summary="Decide: {name}",
    tool=True,
    expand=for_each_ruleset,
)


class Batch(Struct, forbid_unknown_fields=True):
    items: Annotated[list[Any], Meta(max_length=MAX_BATCH, description="The facts of each case, as one object each.")]


class BatchReply(Struct):
    """For each case in order, the reply or the problem that a single call would get."""

    items: list[Any]


_ITEMS = {"type": "array", "items": {"anyOf": [schema_of(shape) for shape in (Decided, Held, Problem)]}}


def _decide_many(request: EndpointRequest[Batch]) -> Prepared[Evaluation]:
    rules = deciding.live(request.params["slug"])
    evaluate = partial(deciding.evaluate, rules, actor=request.caller, alone=True)
    items: list[Evaluation | Refusal] = []
    for facts in request.data.items:
        try:
            items.append(with_api_keys(rules.model, facts, evaluate))
        except Refusal as refusal:
            items.append(refusal)
    evaluations = [each for each in items if isinstance(each, Evaluation)]
    return Prepared(evaluations, lambda: reply(BatchReply([_item_reply(each) for each in items])))


def _item_reply(item: Evaluation | Refusal) -> object:
    try:
        return problem(item) if isinstance(item, Refusal) else answer(item)
    except Refusal as refusal:
        return problem(refusal)


DECIDE_MANY = _ruleset_call(
    path="/decisions/{slug:slug}/batch",
    handler=GroupCommit(_decide_many, deciding.commit, always_slow=True).handle,
    parameters=[SLUG],
    body=Body(Batch, component="Batch", may_be_empty=True, max_bytes=8 * 1024 * 1024),
    replies={200: ("The answers.", with_properties(schema_of(BatchReply), items=_ITEMS))},
    name="decide_many",
    summary="Decide many cases",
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


def _ask_missing(request: EndpointRequest[Any]) -> Prepared[Evaluation]:
    rules = deciding.live(request.params["slug"])
    ask = partial(missing_facts.evaluate, rules, actor=request.caller)
    evaluation = with_api_keys(rules.model, request.data, ask, by_tool=request.by_tool)
    record = evaluation.record
    missing, required = record.result["missing"], missing_facts.still_required(rules.model, record.facts)
    if request.by_tool:
        missing, required = ([tool_keys(rules.model).of(key) for key in keys] for keys in (missing, required))
    body = Missing(record.id, missing, required, record.ruleset.slug, rules.number)
    return Prepared([evaluation], lambda: reply(body))


MISSING = _ruleset_call(
    path="/decisions/{slug:slug}/missing",
    # The analysis counts no steps, so nothing could tell a slow call early.
    handler=GroupCommit(_ask_missing, deciding.commit, always_slow=True).handle,
    parameters=[SLUG],
    body=Body({"type": "object", "description": "The facts that are known so far."}, may_be_empty=True),
    replies={200: ("The facts to find out.", Missing)},
    name="ask_missing",
    summary="Ask which facts still matter",
    description="Send null for an optional fact that is known to be absent.",
)

ENDPOINTS = [DECIDE, DECIDE_MANY, MISSING]
