"""The version of a rule set that a job or a check will use."""

from django.utils import timezone

from access.authorization import Permission, authorize
from access.models import Account
from access.refusals import Invalid, NotFound
from decisions.actions import deciding
from decisions.models import Version
from optimizer.job_requests import JobRequest, refusal
from optimizer.kinds import KINDS, Faulty
from optimizer.rule_constraints import Steering


def pin(order: JobRequest, caller: Account) -> Version | None:
    """The live one. It is tried on the attributes of one pair, which finds most misfits before anything is queued."""
    authorize(caller, Permission.CALL)
    caller.scopes.check("kind", order.kind)
    if not order.ruleset:
        return None
    try:
        caller.scopes.check("ruleset", order.ruleset)
        live = deciding.live(order.ruleset)
        steering = Steering(KINDS[order.kind], live.model, timezone.now())
        if order.sample:
            steering.facts(order.sample)
    except NotFound as missing:
        raise Invalid.at("/ruleset", missing.code, missing.detail) from None
    except Faulty as faulty:
        raise refusal(faulty.faults) from None
    return live.ruleset.live


def source(version: Version | None) -> dict[str, object]:
    return {"ruleset": version.ruleset.slug if version else None, "version": version.number if version else None}
