"""How a job ends, and how it is erased."""

from collections.abc import Collection
from datetime import datetime
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from access.authorization import Permission, authorize
from access.models import Account
from access.refusals import Forbidden, Refusal
from approvals import models as approvals
from approvals.actions import creation
from approvals.outbox.events import announce
from audit import states
from audit.actions import SYSTEM, log
from optimizer.approval_kinds import content_of, request_of
from optimizer.models import Answer, Job, Status

_ERASED_AT_ONCE = 200


def end(job: Job, status: Status, *, actor: object = SYSTEM) -> None:
    """Call it in a transaction, with an open job that is locked. That is why no job ends twice."""
    job.status, job.finished_at = status, timezone.now()
    answer = Answer.objects.get(job=job)
    if job.held and status != Status.FAILED and (answer.plan or answer.conflict):
        try:
            job.approval, _ = creation.hold(request_of(job), content_of(job, answer), title=str(job))
        except Refusal as refusal:
            # The caller has meanwhile spent the reference on something else.
            job.status, job.error = Status.FAILED, refusal.detail
    if job.status == Status.FAILED:
        job.objective, job.bound, job.greedy, job.progress = None, None, None, []
        Answer(job=job).save()
    job.save()
    states.added(job)
    summary = f"{Status(job.status).label}: {job}"
    log("job.finished", job.subject, summary, actor=actor, after={"status": job.status, "held": job.held})
    announce("job.finished", str(job), job.get_absolute_url(), id=job.id, kind=job.kind, status=str(job.status))


def cancel(id: UUID, *, actor: Account) -> Job:
    """It ends at once, with the best plan that is saved. Its worker finds that out, and stops the solver."""
    authorize(actor, Permission.CALL, found := Job.objects.find(actor, id))
    if not found.may_be_cancelled_by(actor):
        raise Forbidden("not_requester", "Only the caller who asked, or that agent's owner, can cancel a job.")
    with transaction.atomic():
        if job := Job.objects.open().select_for_update(no_key=True).filter(pk=id).first():
            end(job, Status.CANCELLED, actor=actor)
    return Job.objects.find(actor, id)


@transaction.atomic
def erase(ids: Collection[UUID], *, actor: Account) -> None:
    """Delete these jobs, and cancel those that have not ended."""
    for job in list(Job.objects.filter(pk__in=ids).order_by("pk").select_for_update(no_key=True)):
        if job.is_open:
            # Or its plan would go to the approvers.
            Answer(job=job).save()
            end(job, Status.CANCELLED, actor=actor)
        _delete([job.pk])
        log("job.erased", job.subject, f"Erased a job: {job}", actor=actor)


def _delete(ids: Collection[UUID]) -> None:
    jobs = Job.objects.filter(pk__in=ids).only("pk")
    with states.changing(*jobs):
        jobs.delete()


def erase_before(moment: datetime) -> int:
    """Delete the jobs that ended before then, except those whose plan still waits. Returns how many."""
    old = Job.objects.filter(finished_at__lt=moment).exclude(
        approval__status__in=approvals.OPEN, approval__expires_at__gt=timezone.now()
    )
    erased = 0
    while ids := list(old.values_list("pk", flat=True)[:_ERASED_AT_ONCE]):
        with transaction.atomic():
            _delete(ids)
            log("job.erased", "jobs", f"Erased old jobs: {len(ids)}", actor=SYSTEM, after={"ended_before": moment})
        erased += len(ids)
    return erased
