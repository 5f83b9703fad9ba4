"""Checking a caller's own plan, in two steps: `start` only computes, and `commit` writes."""

from concurrent.futures import Future
from typing import Any

from django.db import transaction
from django.utils import timezone
from msgspec import structs

from access.models import Account
from approvals.actions import creation
from approvals.api.schemas import ApprovalLink, advice
from approvals.kinds import Content
from approvals.models import Approval
from audit.actions import log
from decisions.actions.deciding import to_hold_reason
from decisions.compiled import version_model
from decisions.models import Version
from optimizer import offloading
from optimizer.actions.submitting import admit
from optimizer.api.schemas import Checked, CheckHeld
from optimizer.approval_kinds import CHECK, hold_request, version_fields
from optimizer.job_requests import LIGHT_BYTES, Findings, JobRequest, check_plan

_LIGHT_PAIRS = 2_000


def start(request: JobRequest, *, actor: Account) -> tuple[Version | None, Future[Findings]]:
    """A small plan is checked at once, for which the rules may take long. A large one goes to a child process."""
    version = admit(request, actor)
    if len(request.problem) + len(request.plan) > LIGHT_BYTES or request.pairs > _LIGHT_PAIRS:
        content = version and version.content
        return version, offloading.submit(check_plan, request, content, timezone.now(), heavy=True)
    findings = Future[Findings]()
    findings.set_result(check_plan(request, version_model(version) if version else None, timezone.now()))
    return version, findings


def commit(request: JobRequest, version: Version | None, findings: Findings, *, actor: Account) -> Checked | CheckHeld:
    (checked, holds), source = findings, version_fields(version)
    result: dict[str, Any] = {"valid": not checked.violations, **structs.asdict(checked)}
    details = {"kind": request.kind, "size": request.size, **source}
    asked = hold_request(CHECK, actor, request.kind, version, digest=request.digest, reference=request.reference)
    approval: Approval | None
    with transaction.atomic():
        if holds:
            content = Content(
                details=details,
                payload={"result": result},
                hold_reasons=[to_hold_reason(hold) for hold in holds],
                similarity_key=[request.kind, request.ruleset],
            )
            approval, repeat = creation.hold(asked, content, title=f"Check of a plan: {request.size}")
        else:
            approval, repeat = creation.by_reference(asked), True
        after = details | {"digest": request.digest, "approval": approval.pk if approval else None}
        log("plan.checked", f"kind:{request.kind}", f"Had a plan checked: {request.size}", actor=actor, after=after)
    if approval is None:
        return Checked(status="checked", **result, **source)
    link = ApprovalLink.of(approval)
    return CheckHeld(status="held", approval=link, repeat=repeat, message=advice(approval), **source)
