from __future__ import annotations

from collections.abc import Callable
from datetime import timedelta
from typing import Any, NamedTuple, cast

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models, transaction
from django.db.models import Exists, OuterRef, Q
from django.urls import reverse
from django.utils import timezone

from access.authorization import Permission, ResourceName, ResourceType, VisibleQuerySet, is_allowed, subject_filter
from access.models import Account
from approvals.outbox import models as outbox  # noqa: F401 (Django finds an app's models through this module)
from audit import states
from audit.fields import ExactJSONField, new_id
from audit.models import new_salt


class Status(models.TextChoices):
    PENDING = "pending"
    APPROVED = "approved"
    REJECTED = "rejected"
    EXPIRED = "expired"
    CANCELLED = "cancelled"
    REDEEMED = "redeemed"


OPEN = (Status.PENDING, Status.APPROVED)
# Fewer matches than this are looked up by index. With more, reading the approvals in order soon fills a page.
_FEW = 1000
_SPAN = [MinValueValidator(timedelta(seconds=1)), MaxValueValidator(timedelta(days=366))]


class QueueQuerySet(VisibleQuerySet["Queue"]):
    def visible_to(self, principal: Account) -> QueueQuerySet:
        """Queues span the installation, and no token is limited to some of them."""
        return self.all()


class Queue(models.Model):
    """A named group of approvers. Every approver belongs to the default one, which takes holds that name no queue."""

    DEFAULT = "default"
    REMIND_AFTER = timedelta(hours=8)

    name = models.CharField(max_length=100, unique=True, help_text="What a hold calls this queue.")
    members = models.ManyToManyField(Account, related_name="queues", blank=True)
    remind_after = models.DurationField(null=True, blank=True, default=REMIND_AFTER, validators=_SPAN)
    escalate_after = models.DurationField(null=True, blank=True, validators=_SPAN)
    escalate_to = models.ForeignKey(
        "self",
        models.PROTECT,
        null=True,
        blank=True,
        related_name="+",
        help_text="After that time, this other queue is told, and its members may decide too.",
    )

    objects = QueueQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name

    def save(self, **options: Any) -> None:
        """Queues have no API, so scripts make them in a shell. That must not look like tampering."""
        with transaction.atomic(), states.changing(self):
            super().save(**options)

    def clean(self) -> None:
        if (self.escalate_after is None) != (self.escalate_to is None):
            raise ValidationError("To escalate, give both the time and the other queue.")
        if self.escalate_to == self:
            raise ValidationError("A queue cannot escalate to itself.")

    @property
    def hold_name(self) -> str:
        """What a hold usually says for it."""
        return "" if self.name == self.DEFAULT else self.name


class ApprovalQuerySet(VisibleQuerySet["Approval"]):
    def pending(self) -> ApprovalQuerySet:
        return self.in_state(Status.PENDING)

    def overdue(self) -> ApprovalQuerySet:
        return self.filter(status__in=OPEN, expires_at__lte=timezone.now())

    def in_state(self, state: Status) -> ApprovalQuerySet:
        if state in OPEN:
            return self.filter(status=state, expires_at__gt=timezone.now())
        lapsed = Q(status__in=OPEN, expires_at__lte=timezone.now()) if state == Status.EXPIRED else Q()
        return self.filter(Q(status=state) | lapsed)

    def in_queue(self, queue: Queue) -> ApprovalQuerySet:
        """With those that escalated to it."""
        requirements = ApprovalRequirement.objects.filter(Q(queue=queue) | Q(escalated_to=queue)).order_by()
        ids = list(requirements.values_list("approval", flat=True)[:_FEW])
        return self.filter(Q(pk__in=ids) if len(ids) < _FEW else Exists(requirements.filter(approval=OuterRef("pk"))))

    def _earlier(self, content: object, id: object) -> ApprovalQuerySet:
        return self.filter(Q(content=content) | Q(first_content=content), id__lt=id)

    def duplicates_of(self, approval: Approval) -> ApprovalQuerySet:
        """Earlier approvals of the very same content, whoever asked."""
        return self._earlier(approval.content, approval.pk)

    def with_duplicates(self) -> ApprovalQuerySet:
        return self.filter(Exists(Approval.objects.all()._earlier(OuterRef("content"), OuterRef("pk"))))

    def visible_to(self, principal: Account) -> ApprovalQuerySet:
        rows = self.filter(subject_filter(principal, "about"), subject_filter(principal, "steered_by"))
        if is_allowed(principal, Permission.READ_ALL_APPROVALS):
            return rows
        visible = Q(requester=principal) | Q(recipient=principal)
        if is_allowed(principal, Permission.APPROVE):
            served = ApprovalRequirement.objects.filter(ApprovalRequirement.served_by(principal))
            visible |= Q(Exists(served.filter(approval=OuterRef("pk"))))
            # An amendment can send a request to another queue. Whoever made it still sees what became of it.
            visible |= Q(revision__gt=1) & Q(Exists(Amendment.objects.filter(by=principal, approval=OuterRef("pk"))))
        return rows.filter(visible)


class Progress(NamedTuple):
    """Only approvals that count are `given`, so the two are equal exactly when every requirement is met."""

    given: int
    needed: int


class Approval(models.Model):
    """One outcome that waits for people. Only an amendment changes it, and that voids the votes."""

    id = models.UUIDField(primary_key=True, default=new_id, editable=False)
    kind = models.CharField(max_length=20)
    title = models.CharField(max_length=200)
    # What a limited token must reach to see it, such as `ruleset:refund`. Empty for a question outside any toolset.
    about = models.CharField(max_length=80, blank=True)
    # The same, for the rule set of a job, which is about its kind.
    steered_by = models.CharField(max_length=80, blank=True)
    requester = models.ForeignKey(Account, models.PROTECT, related_name="+", db_index=False)
    # Who owned the requesting agent when it asked: giving the agent away does not free them to approve.
    owner = models.ForeignKey(Account, models.PROTECT, null=True, related_name="+")
    # Who collects the outcome, if that is not the requester.
    recipient = models.ForeignKey(Account, models.PROTECT, null=True, related_name="+", db_index=False)
    reference = models.CharField(max_length=255, blank=True)
    # What is left of the reference once it is erased.
    reference_digest = models.CharField(max_length=64, null=True)  # noqa: DJ001
    revision = models.PositiveSmallIntegerField(default=1)
    # Digests: of the question; of that with its outcome, as first asked and as amended; of what like cases share.
    asked = models.CharField(max_length=64)
    first_content = models.CharField(max_length=64)
    content = models.CharField(max_length=64)
    similarity_key = models.CharField(max_length=64, db_column="likeness")
    # The kind's own account of the request, and what redeeming gives.
    details = ExactJSONField()
    payload = ExactJSONField(db_column="handout")

    status = models.CharField(max_length=10, choices=Status.choices, default=Status.PENDING)
    created_at = models.DateTimeField(default=timezone.now)
    # People have this long to decide, and then the requester has as long again to redeem.
    window = models.DurationField()
    expires_at = models.DateTimeField()
    settled_at = models.DateTimeField(null=True)
    redeemed_at = models.DateTimeField(null=True)
    erased_at = models.DateTimeField(null=True)
    # It goes into the digests in the audit log. Erasing it keeps anybody from finding the facts from them by trying.
    salt = models.CharField(max_length=24, default=new_salt, editable=False)
    # What a search finds it by: the reference and the facts as asked, and the values that approvers put in.
    keywords = models.TextField(default="")
    amended_keywords = models.TextField(default="")

    objects = ApprovalQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["content", "id"]),
            models.Index(fields=["first_content", "id"]),
            models.Index(fields=["similarity_key", "id"]),
            models.Index(fields=["status", "expires_at"]),
            models.Index(fields=["status", "id"]),
            models.Index(fields=["requester", "id"]),
            models.Index(fields=["title", "id"]),
            models.Index(fields=["reference"]),
            models.Index(fields=["recipient", "id"], condition=Q(recipient__isnull=False), name="approvals_for_others"),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["requester", "reference"], condition=~Q(reference=""), name="one_approval_per_reference"
            ),
            models.UniqueConstraint(
                fields=["reference_digest"],
                condition=Q(reference_digest__isnull=False),
                name="one_approval_per_erased_reference",
            ),
        ]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("approval", args=[self.id])

    @property
    def resource_name(self) -> ResourceName | None:
        type, _, name = self.about.partition(":")
        return ResourceName(cast(ResourceType, type), name) if name else None

    @property
    def subject(self) -> str:
        """Its name in the audit log."""
        return f"approval:{self.id}"

    @property
    def valid_votes(self) -> list[Vote]:
        return [vote for vote in self.votes.all() if vote.revision == self.revision]

    @property
    def rejection(self) -> str | None:
        """Why it was rejected, as its requester is told."""
        return next((vote.comment or vote.for_customer for vote in self.valid_votes if not vote.approves), None)

    @property
    def for_customer(self) -> str:
        """What those who decided have written for the customer. The approvals before a rejection are left out."""
        votes = [vote for vote in self.valid_votes if not vote.approves] or self.valid_votes
        return "\n".join(vote.for_customer for vote in votes if vote.for_customer)

    @property
    def first_values(self) -> dict[str, object]:
        """What each name that was amended had been at first."""
        amendments = self.amendments.order_by("-id") if self.revision > 1 else []
        return {name: change["from"] for each in amendments for name, change in each.changes.items()}

    @property
    def progress(self) -> Progress:
        """The requirements of one queue share their approvals, and everybody's also count for the default queue."""
        requirements = list(self.requirements.all())

        def total(count: Callable[[ApprovalRequirement], int]) -> int:
            by_queue = {each.queue.hold_name: count(each) for each in sorted(requirements, key=count)}
            return max(by_queue.pop("", 0), sum(by_queue.values()))

        needed = total(lambda requirement: requirement.approvals)
        return Progress(needed - total(lambda requirement: requirement.approvals - requirement.met), needed)

    @property
    def url(self) -> str:
        return f"{settings.SITE_URL}{self.get_absolute_url()}"

    @property
    def state(self) -> Status:
        """The status now. Expiry counts from its moment, whenever the sweep comes to write it down."""
        if self.status in OPEN and self.expires_at <= timezone.now():
            return Status.EXPIRED
        return Status(self.status)

    @property
    def collector(self) -> Account:
        return self.recipient or self.requester

    @property
    def collector_id(self) -> int:
        return self.recipient_id or self.requester_id

    @staticmethod
    def collected_by(account: Account) -> Q:
        return Q(recipient=account) | Q(recipient=None, requester=account)

    def shows_outcome_to(self, account: Account) -> bool:
        """Whoever is to collect a held outcome gets it in one way only: by redeeming it."""
        return is_allowed(account, Permission.READ_HELD_OUTCOMES, self) and account.pk != self.collector_id


class RequirementManager(models.Manager["ApprovalRequirement"]):
    def get_queryset(self) -> models.QuerySet[ApprovalRequirement]:
        return super().get_queryset().select_related("queue", "escalated_to")

    def due(self) -> models.QuerySet[ApprovalRequirement]:
        now = timezone.now()
        return self.filter(Q(remind_at__lte=now) | Q(escalate_at__lte=now))


class ApprovalRequirement(models.Model):
    """One reason for holding, and how many people of which queue must agree. An approval must meet them all."""

    approval = models.ForeignKey(Approval, models.CASCADE, related_name="requirements")
    reason = models.TextField()
    # If it comes from a rule set's hold: that hold's number, counted from 1, and its condition.
    hold = models.PositiveSmallIntegerField(null=True)
    condition = models.TextField(default="")
    queue = models.ForeignKey(Queue, models.PROTECT, related_name="+")
    escalated_to = models.ForeignKey(Queue, models.PROTECT, null=True, related_name="+")
    approvals = models.PositiveSmallIntegerField()
    given = models.PositiveSmallIntegerField(default=0)
    remind_at = models.DateTimeField(null=True, db_index=True)
    escalate_at = models.DateTimeField(null=True, db_index=True)

    objects = RequirementManager()

    class Meta:
        db_table = "approvals_need"
        ordering = ["id"]

    def __str__(self) -> str:
        return self.reason

    @property
    def met(self) -> int:
        return min(self.given, self.approvals)

    @staticmethod
    def served_by(approver: Account) -> Q:
        queues = Queue.objects.filter(Q(name=Queue.DEFAULT) | Q(members=approver)).values("pk")
        return Q(queue__in=queues) | Q(escalated_to__in=queues)


class Vote(models.Model):
    """A vote on one revision. It is void once the approval has another."""

    approval = models.ForeignKey(Approval, models.CASCADE, related_name="votes")
    revision = models.PositiveSmallIntegerField(default=1)
    voter = models.ForeignKey(Account, models.PROTECT, related_name="+")
    approves = models.BooleanField()
    # Each has its own readers: the requester; staff alone; the customer, on the sheet that explains the decision.
    comment = models.TextField(blank=True)
    note = models.TextField(default="")
    for_customer = models.TextField(default="")
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(fields=["approval", "revision", "voter", "approves"], name="one_vote_per_person")
        ]

    def __str__(self) -> str:
        return f"{self.voter} {'approved' if self.approves else 'rejected'}"


class Amendment(models.Model):
    """An approver's change of facts, or of the outcome. `changes` has `from` and `to` for each name."""

    approval = models.ForeignKey(Approval, models.CASCADE, related_name="amendments")
    by = models.ForeignKey(Account, models.PROTECT, related_name="+")
    changes = ExactJSONField()
    comment = models.TextField(blank=True)
    at = models.DateTimeField(default=timezone.now)
    # How far the request had escalated, as pairs of queues' ids. That still counts if it returns to such a queue.
    escalations = models.JSONField(default=list)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.by} amended it"
