"""The list of jobs, and one job."""

from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from access.authorization import Permission
from access.db.pagination import page
from access.models import Account
from access.pages.decorators import person, requires
from access.pages.downloads import csv_download
from access.refusals import Conflict, Forbidden, Refusal
from approvals.actions import redemption
from optimizer import pictures
from optimizer.actions import ending
from optimizer.approval_kinds import STATUS_MESSAGES
from optimizer.kinds import KINDS
from optimizer.models import Job, Status
from optimizer.pictures import progress

_TONES = {
    Status.RUNNING: "scheduled",
    Status.OPTIMAL: "good",
    Status.FEASIBLE: "good",
    Status.INFEASIBLE: "bad",
    Status.TIMED_OUT: "warn",
    Status.FAILED: "bad",
}


def _seen_by(viewer: Account, job: Job) -> dict[str, Any]:
    """Templates take all that a hold hides from `outcome`, never from the job."""
    outcome = job.figures | {"chart": progress.chart(job)} if job.shows_outcome_to(viewer) else None
    return {"job": job, "tone": _TONES.get(Status(job.status), ""), "outcome": outcome}


@requires(Permission.BROWSE_JOBS)
def index(request: HttpRequest) -> HttpResponse:
    me = person(request)
    found = page(Job.objects.visible_to(me), request.GET.get("after"))
    context = {
        "page": found,
        "items": [_seen_by(me, job) for job in found.items],
        "is_busy": any(job.is_open for job in found.items),
    }
    return render(request, "optimizer/index.html", context)


@requires(Permission.BROWSE_JOBS, Job.objects.find)
def detail(request: HttpRequest, job: Job) -> HttpResponse:
    me = person(request)
    context: dict[str, Any] = _seen_by(me, job) | {
        "meaning": STATUS_MESSAGES[Status(job.status)],
        "may_cancel": job.is_open and job.may_be_cancelled_by(me),
        "may_redeem": job.approval and job.requester == me and job.approval.state == "approved",
    }
    if outcome := context["outcome"]:
        # A page that polls keeps its picture, and the reader's place in it, until there is a better plan.
        outcome["keeps_picture"] = request.GET.get("drawn") == str(job.objective)
        outcome["picture"] = "" if outcome["keeps_picture"] else pictures.draw(job)
        outcome["conflict"] = job.answer.conflict
    return render(request, "optimizer/detail.html", context)


@requires(Permission.BROWSE_JOBS, Job.objects.find)
def export(request: HttpRequest, job: Job) -> HttpResponseBase:
    if not job.shows_outcome_to(person(request)):
        raise Forbidden("held", "This job is held. Its plan is yours once it is approved and you have collected it.")
    if not job.answer.plan:
        raise Conflict("no_plan", "This job has no plan.")
    kind = KINDS[job.kind]
    rows = kind.rows(kind.restore(job.statement.text), kind.restore_plan(job.answer.plan))
    return csv_download(f"{job.kind}-{job.created_at:%Y-%m-%d-%H%M%S}.csv", rows)


@requires(Permission.START_JOBS_BY_HAND, Job.objects.find)
@require_POST
def cancel(request: HttpRequest, job: Job) -> HttpResponse:
    return redirect(ending.cancel(job.pk, actor=person(request)))


@requires(Permission.START_JOBS_BY_HAND, Job.objects.find)
@require_POST
def redeem(request: HttpRequest, job: Job) -> HttpResponse:
    if job.approval_id is None:
        raise Refusal("not_held", "This job has nothing to collect.")
    redemption.redeem(job.approval_id, actor=person(request))
    return redirect(job)
