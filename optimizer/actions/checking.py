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
    judged: Future[judging.Findings]


def start(request: JobRequest, *, actor: Account) -> Check:
    version = pinning.pin(request, actor)
    heavy = len(request.problem) + len(request.plan) > LIGHT_BYTES or request.pairs > _LIGHT_PAIRS
    rules = None if version is None else version.content if heavy else version_model(version)
    return Check(request, version, offloading.submit(judging.check_plan, request, rules, timezone.now(), heavy=heavy))


def commit(check: Check, *, actor: Account) -> dict[str, object] | tuple[Approval, bool]:
    """What the check found. If that is held, its approval instead, and whether that is an earlier one."""
    request, (checked, holds) = check.order, check.judged.result()
    result = {"valid": not checked.violations, "violations": checked.violations, "objective": checked.objective}
    details = {"kind": request.kind, "size": request.size, **pinning.source(check.version)}
    hold_request = holding.Request(
        kind=CHECK,
        requester=actor,
        question=request.digest,
        reference=request.reference,
        **subjects(request.kind, check.version),
    )
    held: tuple[Approval, bool] | None = None
    with transaction.atomic():
        if holds:
            content = Content(
                details=details,
                payload={"result": result},
                hold_reasons=[reason_of(hold) for hold in holds],
                similarity_key=[request.kind, request.ruleset],
            )
            held = holding.hold(hold_request, content, title=f"Check of a plan: {request.size}")
        elif earlier := holding.by_reference(hold_request):
            held = earlier, True
        after = details | {"digest": request.digest, "approval": held[0].pk if held else None}
        log("plan.checked", f"kind:{request.kind}", f"Had a plan checked: {request.size}", actor=actor, after=after)
    return held or result
