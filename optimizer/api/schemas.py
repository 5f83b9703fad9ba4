"""Jobs and checks as the API shows them."""

from datetime import datetime
from typing import Annotated, Any, Literal
from uuid import UUID

from django.conf import settings
from msgspec import UNSET, Meta, Raw, Struct, UnsetType, structs

from access.api.requests import PREFIX
from access.models import Account
from approvals.api.schemas import ApprovalLink, advice
from optimizer.approval_kinds import STATUS_MESSAGES, version_fields
from optimizer.models import Job, Status

# Exact decimals, which the schema calls numbers.
type Figure = float | None


class Point(Struct):
    seconds: float
    objective: float
    bound: Figure


class JobSummary(Struct, kw_only=True):
    """A job. While it is held, its requester is shown no objective, bound, progress, plan or conflict."""

    id: UUID
    status: Annotated[str, Meta(extra_json_schema={"enum": Status.values})]
    message: Annotated[str, Meta(description="What the status means, and what to do next.")]
    objective: Annotated[Figure, Meta(description="The plan's cost or gain, as the check computed it.")] = None
    bound: Annotated[Figure, Meta(description="No plan can be better than this.")] = None
    greedy: Annotated[Figure, Meta(description="For an assignment: what the greedy plan would have cost.")] = None
    kind: str
    size: str
    held: Annotated[bool | None, Meta(description="Null until the rule set has judged every pair.")]
    approval: Annotated[ApprovalLink | None, Meta(description="Opened when a held job ends.")]
    ruleset: str | None
    version: int | None
    requester: str
    reference: str
    url: Annotated[str, Meta(description="Its page, for people.")]
    created_at: datetime
    finished_at: datetime | None
    seconds: Annotated[Figure, Meta(description="How long it has run.")]


class JobState(JobSummary, kw_only=True):
    """A job, with its best plan so far."""

    plan: Any = None
    conflict: Any = None
    progress: list[Point] = []
    repeat: Annotated[bool, Meta(description="Whether this is the job of an earlier request.")] | UnsetType = UNSET


def _message(job: Job, shown: bool) -> str:
    if job.is_open:
        held = " Its plan will be held for a person's approval." if job.held else ""
        return f"It has not ended. To wait for it, use collect_job or GET {PREFIX}/jobs/{job.id}?wait=30.{held}"
    if job.approval and not shown:
        return advice(job.approval)
    return f"{STATUS_MESSAGES[Status(job.status)]} {job.error}".strip()


def summary(job: Job, viewer: Account) -> JobSummary:
    shown = job.shows_outcome_to(viewer)
    return JobSummary(
        id=job.id,
        status=str(job.status),
        message=_message(job, shown),
        kind=job.kind,
        size=job.size,
        held=job.held,
        approval=ApprovalLink.of(job.approval) if job.approval else None,
        requester=job.requester.username,
        reference=job.reference,
        url=f"{settings.SITE_URL}{job.get_absolute_url()}",
        created_at=job.created_at,
        finished_at=job.finished_at,
        seconds=job.seconds,
        **version_fields(job.version),
        **(job.figures if shown else {}),
    )


def state(job: Job, viewer: Account) -> JobState:
    result = JobState(**structs.asdict(summary(job, viewer)))
    if job.shows_outcome_to(viewer):
        result.plan, result.conflict = Raw(job.answer.plan or "null"), job.answer.conflict
        result.progress = [Point(*point) for point in job.progress]
    return result


class Checked(Struct, kw_only=True):
    """What the check found."""

    status: Literal["checked"]
    valid: bool
    violations: Annotated[list[str], Meta(description="Each thing that is wrong with the plan, in words.")]
    objective: Annotated[float, Meta(description="Computed from the problem, whether or not the plan is valid.")]
    ruleset: str | None
    version: int | None


class CheckHeld(Struct, kw_only=True):
    """A hold of the rule set fired. What the check found waits for people, and is not in this reply."""

    status: Literal["held"]
    approval: ApprovalLink
    repeat: bool
    message: str
    ruleset: str | None
    version: int | None
