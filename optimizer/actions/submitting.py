"""Queueing a job, once, however often it is asked for."""

from django.db import transaction
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from access.api.idempotency import KEPT_FOR
from access.authorization import Permission, ResourceName, authorize
from access.models import Account
from access.refusals import Conflict, Invalid, NotFound, TooMany
from approvals.actions import creation
from approvals.kinds import HoldReason
from audit.actions import log
from decisions.actions import deciding
from decisions.models import Version
from optimizer.approval_kinds import request_of, version_fields
from optimizer.job_requests import JobRequest
from optimizer.kinds import KINDS
from optimizer.models import OPEN, Answer, Job, Requirement, Statement, Status
from optimizer.rule_constraints import PairEvaluator

MAX_OPEN = 20


def submit(request: JobRequest, *, actor: Account, key: str = "") -> tuple[Job, bool]:
    """The job, and whether it is an earlier one. `key` is the digest of an Idempotency-Key."""
    job = _new_job(request, admit(request, actor), actor, key)
    with transaction.atomic():
        creation.lock_requesters([actor])
        if key and (retried := _by_key(job)):
            return retried, False
        if earlier := _by_reference(job) if job.reference else _by_content(job):
            return earlier, True
        if Job.objects.open().filter(requester=actor).count() >= MAX_OPEN:
            detail = f"You have {MAX_OPEN} jobs that are queued or running. Wait for one to end, or cancel it."
            raise TooMany("too_many_jobs", detail, retry_after=5)
        job.save(force_insert=True)
        Statement.objects.create(job=job, text=request.problem)
        Answer.objects.create(job=job)
        after = {"kind": job.kind, "digest": job.asked, "held": job.held, **version_fields(job.version)}
        log("job.submitted", job.subject, f"Submitted a job: {job}", actor=actor, after=after)
    return job, False


def admit(request: JobRequest, caller: Account) -> Version | None:
    """Authorizes a job or a check, and gives the version that it will use: its rule set's live one.

    That is tried on the attributes of one pair, which finds most misfits before anything is queued.
    """
    authorize(caller, Permission.CALL, ResourceName("kind", request.kind))
    if not request.ruleset:
        return None
    try:
        authorize(caller, Permission.CALL, ResourceName("ruleset", request.ruleset))
        live = deciding.live(request.ruleset)
    except NotFound as missing:
        raise Invalid.at("/ruleset", missing.code, missing.detail) from None
    evaluator = PairEvaluator(KINDS[request.kind], live.model, timezone.now())
    if request.sample:
        evaluator.facts(request.sample)
    return live.ruleset.live


def _new_job(request: JobRequest, version: Version | None, actor: Account, key: str) -> Job:
    hold_reasons = [each.hold_reason for each in Requirement.objects.filter(kind=request.kind)]
    if request.hold:
        hold_reasons.append(HoldReason(f"{actor} asked for a person to approve the plan."))
    may_hold = version is not None and version.signature["may_hold"]
    return Job(
        kind=request.kind,
        size=request.size,
        maximizes=request.maximizes,
        time_limit=request.time_limit,
        requester=actor,
        reference=request.reference,
        asked=request.digest,
        key=key,
        version=version,
        held=True if hold_reasons else None if may_hold else False,
        hold_reasons=hold_reasons,
    )


def _by_key(job: Job) -> Job | None:
    """The job of a try whose server died during the wait, before it could keep a reply."""
    same = Job.objects.filter(requester=job.requester, asked=job.asked, key=job.key)
    return same.filter(created_at__gt=timezone.now() - KEPT_FOR).first()


def _by_reference(job: Job) -> Job | None:
    """A reference belongs to an approval for good, and until there is one, to the job that may lead to it."""
    if approval := creation.by_reference(request_of(job)):
        if earlier := approval.jobs.first():
            return earlier
        raise Conflict("job_erased", f"The job under the reference `{job.reference}` is no longer kept.")
    under_way = Job.objects.open().filter(requester=job.requester, reference=job.reference)
    if under_way.exclude(asked=job.asked).exclude(held=False).exists():
        detail = f"The reference `{job.reference}` was used for another request. Use a new one for a new request."
        raise Invalid.at("", "reference_reused", detail)
    return under_way.filter(asked=job.asked).first()


def _by_content(job: Job) -> Job | None:
    """Solving again may give another plan, so the queue alone could not tell that a rejected request is back."""
    stands = Q(status__in=OPEN) | Exists(creation.repeatable().filter(pk=OuterRef("approval")))
    same = Job.objects.filter(stands, requester=job.requester, asked=job.asked, version=job.version)
    return same.exclude(held=False).exclude(status=Status.CANCELLED).order_by("-id").first()
