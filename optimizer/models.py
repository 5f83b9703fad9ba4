"""A job is three rows, so that a list or a heartbeat never touches a problem or a plan."""

from __future__ import annotations

from datetime import timedelta
from typing import Any

import msgspec
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import Exists, OuterRef, Q
from django.urls import reverse
from django.utils import timezone

from access.authorization import Permission, ResourceName, VisibleQuerySet, is_allowed, is_limited, scope_filter
from access.db.leases import Leased, LeasedQuerySet
from access.models import Account
from approvals.kinds import HoldReason
from approvals.models import Approval, Queue
from approvals.models import Status as ApprovalStatus
from audit.fields import ExactJSONField, new_id
from decisions.models import Version
from optimizer.kinds import KINDS


class Status(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    OPTIMAL = "optimal"
    FEASIBLE = "feasible"
    INFEASIBLE = "infeasible"
    TIMED_OUT = "timed_out", "Timed out"
    CANCELLED = "cancelled"
    FAILED = "failed"


OPEN = (Status.QUEUED, Status.RUNNING)


class JobQuerySet(VisibleQuerySet["Job"], LeasedQuerySet["Job"]):  # type: ignore[override]
    def open(self) -> JobQuerySet:
        return self.filter(status__in=OPEN)

    def due(self) -> JobQuerySet:
        return super().due().open()

    def visible_to(self, principal: Account) -> JobQuerySet:
        rows = self.select_related("requester", "approval", "version__ruleset").defer(
            "approval__details",
            "approval__payload",
            "version__content",
            "version__signature",
            "version__ruleset__draft",
        )
        if is_limited(principal):
            in_scope = Q(version=None) | scope_filter(principal, "ruleset", "version__ruleset__slug")
            rows = rows.filter(scope_filter(principal, "kind", "kind"), in_scope)
        if is_allowed(principal, Permission.READ_ALL_JOBS):
            return rows
        visible = Q(requester__in=[principal.pk, *principal.agents.values_list("pk", flat=True)])
        if is_allowed(principal, Permission.APPROVE):
            approvals = Approval.objects.visible_to(principal).filter(pk=OuterRef("approval"))
            visible |= Q(Exists(approvals), approval__isnull=False)
        return rows.filter(visible)

    def find(self, principal: Account, key: object) -> Job:
        """With its answer, read in the same query so that the plan is the one that the objective is of."""
        return VisibleQuerySet.find(self.select_related("answer"), principal, key)


class Job(Leased):
    """One optimization run."""

    LEASE_TIME = timedelta(seconds=12)

    id = models.UUIDField(primary_key=True, default=new_id, editable=False)
    kind = models.CharField(max_length=30)
    # Such as "3 resources, 3 tasks".
    size = models.CharField(max_length=200)
    maximizes = models.BooleanField()
    time_limit = models.FloatField()
    requester = models.ForeignKey(Account, models.PROTECT, related_name="+", db_index=False)
    reference = models.CharField(max_length=255, blank=True)
    # Digests of all that the caller chose, and of the Idempotency-Key.
    asked = models.CharField(max_length=64)
    key = models.CharField(max_length=64, blank=True)
    version = models.ForeignKey(Version, models.PROTECT, null=True, related_name="+")

    # Null until the rule set was evaluated for every pair. Only False lets the requester see anything.
    held = models.BooleanField(null=True)
    hold_reasons = ExactJSONField(default=list, db_column="grounds")
    approval = models.ForeignKey(Approval, models.PROTECT, null=True, related_name="jobs")

    status = models.CharField(max_length=10, choices=Status.choices, default=Status.QUEUED)
    objective = ExactJSONField()
    bound = ExactJSONField()
    greedy = ExactJSONField()
    # [seconds, objective, bound] for each improvement.
    progress = ExactJSONField(default=list)
    error = models.TextField(blank=True)
    # The clock that the rule set sees.
    created_at = models.DateTimeField(default=timezone.now)
    started_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True, db_index=True)

    # How often a worker has claimed it. `runs` leaves out the claims that were handed back.
    claims = models.PositiveIntegerField(default=0)
    runs = models.PositiveSmallIntegerField(default=0)
    claimed_until = models.DateTimeField(default=timezone.now)

    objects = JobQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["status", "claimed_until"]),
            models.Index(fields=["requester", "asked"]),
            models.Index(fields=["requester", "id"]),
        ]

    def __str__(self) -> str:
        return f"{self.kind.capitalize()}: {self.size}"

    def get_absolute_url(self) -> str:
        return reverse("job", args=[self.id])

    @property
    def resource_name(self) -> ResourceName:
        return ResourceName("kind", self.kind)

    @property
    def subject(self) -> str:
        """Its name in the audit log."""
        return f"job:{self.id}"

    @property
    def is_open(self) -> bool:
        return self.status in OPEN

    @property
    def seconds(self) -> float | None:
        """How long it has run."""
        if self.started_at is None:
            return None
        return round(((self.finished_at or timezone.now()) - self.started_at).total_seconds(), 3)

    @property
    def figures(self) -> dict[str, Any]:
        return {"objective": self.objective, "bound": self.bound, "greedy": self.greedy}

    @property
    def held_for(self) -> list[HoldReason]:
        return msgspec.convert(self.hold_reasons, list[HoldReason])

    def shows_outcome_to(self, account: Account) -> bool:
        """Whether they may see its plan, objective, bound, progress or conflict."""
        if self.held is False or (self.approval and self.approval.status == ApprovalStatus.REDEEMED):
            return True
        return is_allowed(account, Permission.READ_HELD_OUTCOMES, self) and account.pk != self.requester_id

    def may_be_cancelled_by(self, account: Account) -> bool:
        return account.pk in (self.requester_id, self.requester.owner_id)


class Statement(models.Model):
    """A job's problem as JSON, with the rule set's constraints once it has given them."""

    job = models.OneToOneField(Job, models.CASCADE, primary_key=True, related_name="statement")
    text = models.TextField()

    def __str__(self) -> str:
        return f"The problem of job {self.job_id}"


class Answer(models.Model):
    """A job's best plan so far as JSON, or why there is none."""

    job = models.OneToOneField(Job, models.CASCADE, primary_key=True, related_name="answer")
    plan = models.TextField(blank=True)
    conflict = ExactJSONField()

    def __str__(self) -> str:
        return f"The answer of job {self.job_id}"


def kind_choices() -> list[tuple[str, str]]:
    return [(name, name.capitalize()) for name in KINDS]


class Requirement(models.Model):
    """An administrator's rule that every new job of a kind is held."""

    kind = models.CharField(max_length=30, unique=True, choices=kind_choices)
    reason = models.CharField(max_length=500, blank=True, help_text="Approvers see it with each plan.")
    approvals = models.PositiveSmallIntegerField(
        default=1, validators=[MinValueValidator(1), MaxValueValidator(10)], help_text="How many people must agree."
    )
    queue = models.ForeignKey(
        Queue, models.PROTECT, null=True, blank=True, related_name="+", help_text="If left out, any approver decides."
    )
    expires_in = models.DurationField(
        default=timedelta(days=1),
        validators=[MinValueValidator(timedelta(seconds=1)), MaxValueValidator(timedelta(days=366))],
        help_text="How long they have, as hours:minutes:seconds or `2 days`.",
    )

    class Meta:
        verbose_name = "hold on a kind of job"
        verbose_name_plural = "holds on kinds of job"

    def __str__(self) -> str:
        return f"Every {self.kind} job"

    @property
    def hold_reason(self) -> HoldReason:
        reason = self.reason or f"An administrator requires approval of every {self.kind} plan."
        return HoldReason(reason, self.approvals, self.queue.hold_name if self.queue else "", self.expires_in)
