"""The single decision call: the hot path."""

from collections.abc import Sequence
from functools import cache, partial

from django.db import transaction
from starlette.requests import Request

from access.api.authentication import Authenticator
from access.api.batching import Batcher
from access.api.endpoints import route
from access.api.idempotency import Idempotency
from access.api.replies import Reply, failure, reply
from access.api.requests import ApiRequest, checked_name
from access.authorization import Permission
from access.models import Account
from access.refusals import Invalid, Refusal
from decisions.actions import deciding
from decisions.actions.deciding import Evaluation
from decisions.api.keys import with_api_keys
from decisions.api.schemas import Held, answer


def _judge(rules: deciding.Live, call: ApiRequest, caller: Account) -> Evaluation:
    facts, reference = call.json(), call.reference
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


def _decide_all(calls: Sequence[tuple[str, ApiRequest]]) -> list[Reply]:
    """Answer calls that have all arrived, with one look at each token and rule set, and one commit."""
    gate, live = Authenticator(), cache(deciding.live)
    replies: dict[int, Reply] = {}
    admitted: dict[int, tuple[Idempotency, Evaluation | Refusal]] = {}
    for index, (slug, call) in enumerate(calls):
        try:
            caller = gate.admit(call.authorization, Permission.CALL)
            caller.scopes.check("ruleset", slug)
            attempt = Idempotency(call, caller)
        except Refusal as refusal:
            replies[index] = failure(refusal)
            continue
        try:
            admitted[index] = attempt, _judge(live(slug), call, caller)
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


_grouper = Batcher[tuple[str, ApiRequest], Reply](_decide_all)


async def decide(request: Request, call: ApiRequest) -> Reply:
    return await _grouper.submit((request.path_params["slug"], call))


routes = [route("POST", "/decisions/{slug}", decide, query=["reference"])]
