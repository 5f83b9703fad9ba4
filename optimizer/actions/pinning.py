"""The version of a rule set that a job or a check will use."""

from django.utils import timezone

from access.authorization import Permission, ResourceName, authorize
from access.models import Account
from access.refusals import Invalid, NotFound
from decisions.actions import deciding
from decisions.models import Version
from optimizer.job_requests import JobRequest, refusal
from optimizer.kinds import KINDS, InvalidInput
from optimizer.rule_constraints import PairEvaluator


def pin(request: JobRequest, caller: Account) -> Version | None:
    """The live one. It is tried on the attributes of one pair, which finds most misfits before anything is queued."""
    authorize(caller, Permission.CALL, ResourceName("kind", request.kind))
    if not request.ruleset:
        return None
    try:
        authorize(caller, Permission.CALL, ResourceName("ruleset", request.ruleset))
        live = deciding.live(request.ruleset)
        evaluator = PairEvaluator(KINDS[request.kind], live.model, timezone.now())
        if request.sample:
            evaluator.facts(request.sample)
    except NotFound as missing:
        raise Invalid.at("/ruleset", missing.code, missing.detail) from None
    except InvalidInput as invalid:
        raise refusal(invalid.faults) from None
    return live.ruleset.live


def source(version: Version | None) -> dict[str, object]:
    return {"ruleset": version.ruleset.slug if version else None, "version": version.number if version else None}
