"""Checking a caller's own plan, in two steps: `start` only computes, and `commit` writes."""

from concurrent.futures import Future
from dataclasses import dataclass

from django.db import transaction
from django.utils import timezone

from access.models import Account
from approvals.actions import holding
from approvals.kinds import Content
from approvals.models import Approval
from audit.actions import log
from decisions.actions.deciding import reason_of
from decisions.compiled import version_model
from decisions.models import Version
from optimizer import judging, offloading
from optimizer.actions import pinning
from optimizer.held import CHECK, subjects
from optimizer.job_requests import LIGHT_BYTES, JobRequest

_LIGHT_PAIRS = 2_000


@dataclass(frozen=True)
class Check:
    order: JobRequest
    version: Version | None
    judged: Future[judging.Judged]


def start(order: JobRequest, *, actor: Account) -> Check:
    version = pinning.pin(order, actor)
    heavy = len(order.problem) + len(order.plan) > LIGHT_BYTES or order.pairs > _LIGHT_PAIRS
    rules = None if version is None else version.content if heavy else version_model(version)
    return Check(order, version, offloading.submit(judging.judge, order, rules, timezone.now(), heavy=heavy))


def commit(check: Check, *, actor: Account) -> dict[str, object] | tuple[Approval, bool]:
    """What the check found. If that is held, its approval instead, and whether that is an earlier one."""
    order, (checked, holds) = check.order, check.judged.result()
    result = {"valid": not checked.violations, "violations": checked.violations, "objective": checked.objective}
    details = {"kind": order.kind, "size": order.size, **pinning.source(check.version)}
    request = holding.Request(
        kind=CHECK,
        requester=actor,
        question=order.digest,
        reference=order.reference,
        **subjects(order.kind, check.version),
    )
    held: tuple[Approval, bool] | None = None
    with transaction.atomic():
        if holds:
            content = Content(
                details=details,
                payload={"result": result},
                hold_reasons=[reason_of(hold) for hold in holds],
                similarity_key=[order.kind, order.ruleset],
            )
            held = holding.hold(request, content, title=f"Check of a plan: {order.size}")
        elif earlier := holding.by_reference(request):
            held = earlier, True
        after = details | {"digest": order.digest, "approval": held[0].pk if held else None}
        log("plan.checked", f"kind:{order.kind}", f"Had a plan checked: {order.size}", actor=actor, after=after)
    return held or result
