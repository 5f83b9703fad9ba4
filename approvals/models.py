from __future__ import annotations

from django.conf import settings
from django.db import models
from django.db.models import Exists, OuterRef, Q
from django.urls import reverse
from django.utils import timezone

from access.models import Account
from access.roles import Role
from audit.fields import ExactJSONField, new_id


class Status(models.TextChoices):
    PENDING = "pending"
    APPROVED = "approved"
    REJECTED = "rejected"
    EXPIRED = "expired"
    CANCELLED = "cancelled"
    REDEEMED = "redeemed"


OPEN = (Status.PENDING, Status.APPROVED)


class Queue(models.Model):
    """A named group of approvers. A hold that names none goes to the default queue: all approvers."""

    name = models.CharField(max_length=100, unique=True, help_text="What a hold calls this queue.")
    members = models.ManyToManyField(Account, related_name="queues")

    def __str__(self) -> str:
        return self.name


class ApprovalQuerySet(models.QuerySet["Approval"]):
    def pending(self) -> ApprovalQuerySet:
        return self.filter(status=Status.PENDING, expires_at__gt=timezone.now())

    def overdue(self) -> ApprovalQuerySet:
        return self.filter(status__in=OPEN, expires_at__lte=timezone.now())

    def visible_to(self, account: Account) -> ApprovalQuerySet:
        if account.may(Role.AUDITOR):
            return self
        visible = Q(requester=account)
        if account.may(Role.APPROVER):
            visible |= Q(Exists(Need.objects.filter(Need.served_by(account), approval=OuterRef("pk"))))
        return self.filter(visible)


class Approval(models.Model):
    """One outcome that waits for people. What they judge and what is handed out never change."""

    id = models.UUIDField(primary_key=True, default=new_id, editable=False)
    kind = models.CharField(max_length=20)
    title = models.CharField(max_length=200)
    requester = models.ForeignKey(Account, models.PROTECT, related_name="+")
    reference = models.CharField(max_length=255, blank=True)
    # Digests of what was asked, and of that together with the outcome, by which repeats are known.
    asked = models.CharField(max_length=64)
    content = models.CharField(max_length=64)
    # The kind's own account of the request, and what redeeming gives.
    details = ExactJSONField()
    handout = ExactJSONField()

    status = models.CharField(max_length=10, choices=Status.choices, default=Status.PENDING)
    created_at = models.DateTimeField(default=timezone.now)
    # People have this long to decide, and then the requester has as long again to redeem.
    window = models.DurationField()
    expires_at = models.DateTimeField()
    settled_at = models.DateTimeField(null=True)
    redeemed_at = models.DateTimeField(null=True)

    objects = ApprovalQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["content", "id"]),
            models.Index(fields=["status", "expires_at"]),
            models.Index(fields=["status", "id"]),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["requester", "reference"], condition=~Q(reference=""), name="one_approval_per_reference"
            )
        ]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("approval", args=[self.id])

    @property
    def url(self) -> str:
        return f"{settings.SITE_URL}{self.get_absolute_url()}"

    @property
    def state(self) -> Status:
        """The status now. Expiry counts from its moment, whenever the sweep comes to write it down."""
        if self.status in OPEN and self.expires_at <= timezone.now():
            return Status.EXPIRED
        return Status(self.status)

    def shows_outcome_to(self, account: Account) -> bool:
        """Those who ask get a held outcome in one way only: by redeeming it."""
        return not account.is_agent and account.pk != self.requester_id


class Need(models.Model):
    """One reason for holding, and how many people of which queue must agree. All of an approval's needs must be met."""

    approval = models.ForeignKey(Approval, models.CASCADE, related_name="needs")
    reason = models.TextField()
    queue = models.ForeignKey(Queue, models.PROTECT, null=True, related_name="+")
    approvals = models.PositiveSmallIntegerField()
    given = models.PositiveSmallIntegerField(default=0)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.reason

    @staticmethod
    def served_by(approver: Account) -> Q:
        return Q(queue=None) | Q(queue__in=approver.queues.all())


class Vote(models.Model):
    approval = models.ForeignKey(Approval, models.CASCADE, related_name="votes")
    voter = models.ForeignKey(Account, models.PROTECT, related_name="+")
    approves = models.BooleanField()
    comment = models.TextField(blank=True)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["approval", "voter"], name="one_vote_per_person")]

    def __str__(self) -> str:
        return f"{self.voter} {'approved' if self.approves else 'rejected'}"
