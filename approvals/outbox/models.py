from __future__ import annotations

import re
from dataclasses import dataclass
from datetime import timedelta
from urllib.parse import urlsplit

from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from access.authorization import Permission, VisibleQuerySet, is_allowed
from access.db.leases import Leased, LeasedQuerySet
from access.models import Account
from audit.fields import ExactJSONField, new_id


class Event(models.TextChoices):
    REQUESTED = "approval.requested", "Approval requested"
    AMENDED = "approval.amended", "Request amended"
    REMINDED = "approval.reminded", "Request still waiting"
    ESCALATED = "approval.escalated", "Request escalated"
    APPROVED = "approval.approved", "Request approved"
    REJECTED = "approval.rejected", "Request rejected"
    EXPIRED = "approval.expired", "Request expired"
    CANCELLED = "approval.cancelled", "Request cancelled"
    REDEEMED = "approval.redeemed", "Outcome collected"
    PUBLISHED = "version.published", "Version published"
    JOB_FINISHED = "job.finished", "Job finished"


# Nobody subscribes to these two.
TEST = "test"
DIGEST = "digest"
_LABELS = dict(Event.choices) | {TEST: "Test", DIGEST: "Waiting requests"}


class EndpointQuerySet(VisibleQuerySet["Endpoint"]):
    def visible_to(self, principal: Account) -> EndpointQuerySet:
        return self.all() if is_allowed(principal, Permission.MANAGE_SETTINGS) else self.none()


class Endpoint(models.Model):
    """An address that is told of events. The address may itself be a secret, so only its host is ever shown."""

    class Style(models.TextChoices):
        STANDARD = "standard", "Signed webhook"
        SLACK = "slack", "Slack or Mattermost"
        TEAMS = "teams", "Microsoft Teams workflow"
        GOOGLE = "google", "Google Chat"
        DISCORD = "discord", "Discord"

    # The paths by which a service's addresses are known, under whatever host.
    _PATHS = {
        Style.TEAMS: r".*/workflows/[^/]+/triggers/[^/]+/paths/invoke/?",
        Style.GOOGLE: r"/v1/spaces/[^/]+/messages/?",
        Style.DISCORD: r"/api(/v\d+)?/webhooks/\d+/[^/]+/?",
    }

    name = models.CharField(max_length=100, unique=True)
    style = models.CharField(max_length=10, choices=Style.choices, default=Style.STANDARD)
    url = models.TextField()
    # Names. An empty list means all, those of the future too.
    events = models.JSONField(default=list, blank=True)
    queues = models.JSONField(default=list, blank=True)
    is_active = models.BooleanField("switched on", default=True)
    secret = models.CharField(max_length=100)
    former_secret = models.CharField(max_length=100)
    former_secret_until = models.DateTimeField(null=True)
    # Nothing is sent before this, because the receiver asked for a pause or takes only so much.
    rests_until = models.DateTimeField(default=timezone.now)

    objects = EndpointQuerySet.as_manager()
    # It spans the installation.
    resource_name = None

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("endpoint", args=[self.pk])

    @property
    def subject(self) -> str:
        return f"endpoint:{self.pk}"

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc

    @property
    def is_signed(self) -> bool:
        return self.style == self.Style.STANDARD

    @property
    def service(self) -> Style:
        """The style of what it is sent. A chat service's own address counts for more than the style that was chosen."""
        path = urlsplit(self.url).path
        known = (style for style, pattern in self._PATHS.items() if not self.is_signed and re.fullmatch(pattern, path))
        return next(known, self.Style(self.style))

    @property
    def event_labels(self) -> list[str]:
        return [_LABELS[event] for event in self.events]

    @property
    def secrets(self) -> list[str]:
        overlaps = self.former_secret_until and self.former_secret_until > timezone.now()
        return [self.secret, self.former_secret] if overlaps else [self.secret]


class DeliveryQuerySet(LeasedQuerySet["Delivery"]):
    def due(self) -> DeliveryQuerySet:
        return super().due().filter(status=Delivery.Status.PENDING)

    def unclaimed(self) -> DeliveryQuerySet:
        return self.filter(Q(lease=None) | Q(due_at__lte=timezone.now()))


class Delivery(Leased):
    """One message, to an endpoint or else by mail to a person, and what became of it."""

    class Status(models.TextChoices):
        PENDING = "pending"
        SENT = "sent"
        FAILED = "failed"
        SKIPPED = "skipped"

    LEASE_TIME = timedelta(minutes=1)
    DUE_FIELD = "due_at"

    id = models.UUIDField(primary_key=True, default=new_id, editable=False)
    # No constraint: deleting an endpoint must not fail a transaction that is announcing something to it.
    endpoint = models.ForeignKey(
        Endpoint, models.CASCADE, null=True, related_name="deliveries", db_constraint=False, db_index=False
    )
    person = models.ForeignKey(Account, models.CASCADE, null=True, related_name="+", db_index=False)
    event = models.CharField(max_length=40)
    # A webhook's `data`. For a digest, each approval's id with its latest event.
    data = ExactJSONField()
    created_at = models.DateTimeField(default=timezone.now)

    status = models.CharField(max_length=10, choices=Status.choices, default=Status.PENDING)
    due_at = models.DateTimeField(default=timezone.now, db_index=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    tried_at = models.DateTimeField(null=True)
    answer = models.TextField(blank=True)

    objects = DeliveryQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["status", "due_at"]),
            models.Index(fields=["endpoint", "status", "due_at"]),
            models.Index(fields=["endpoint", "id"]),
            models.Index(fields=["person", "tried_at"]),
        ]

    def __str__(self) -> str:
        return _LABELS[self.event]


@dataclass(frozen=True)
class SendResult:
    """How one attempt went. By default it is to be tried again. `answer` goes in the log, so it holds no secret."""

    answer: str
    status: Delivery.Status = Delivery.Status.PENDING
    # How long the endpoint is to be left alone.
    pause: timedelta = timedelta(0)
    gone: bool = False


class Notice(models.Model):
    """An approval calls for its approvers. A worker works out who they are, and gathers notices into one mail each."""

    approval = models.UUIDField()
    event = models.CharField(max_length=40)
    # The names of the queues that it concerns, if not all.
    queues = models.JSONField(default=list)

    def __str__(self) -> str:
        return self.event
