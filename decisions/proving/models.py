from __future__ import annotations

from datetime import timedelta

from django.db import models
from django.utils import timezone

from access.db.leases import Leased, LeasedQuerySet
from access.models import Account
from audit.fields import ExactJSONField, new_id


class ReplayQuerySet(LeasedQuerySet["Replay"]):
    def due(self) -> ReplayQuerySet:
        return super().due().filter(status__in=Replay.OPEN)


class Replay(Leased):
    """A run of recorded calls through some content.

    Only the person who asked sees it, since it leaves out just those held outcomes that they must not see.
    """

    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    OPEN = (Status.QUEUED, Status.RUNNING)
    LEASE_TIME = timedelta(minutes=2)

    id = models.UUIDField(primary_key=True, default=new_id, editable=False)
    ruleset = models.ForeignKey("decisions.RuleSet", models.CASCADE, related_name="replays")
    asked_by = models.ForeignKey(Account, models.CASCADE, related_name="+")
    asked_at = models.DateTimeField(default=timezone.now)
    status = models.CharField(max_length=10, choices=Status.choices, default=Status.QUEUED)
    claimed_until = models.DateTimeField(default=timezone.now)
    # Claims since it last got any further.
    stalls = models.PositiveIntegerField(default=0)
    # It reads the records from the newest to the oldest, and goes on below this id.
    cursor = models.UUIDField(default=new_id)
    total = models.PositiveIntegerField(null=True)
    # A `Tally`.
    tally = ExactJSONField(default=dict)
    digest = models.CharField(max_length=64)
    content = models.TextField()

    objects = ReplayQuerySet.as_manager()

    class Meta:
        indexes = [models.Index(fields=["status", "claimed_until"]), models.Index(fields=["asked_at"])]

    def __str__(self) -> str:
        return f"the replay for {self.asked_by}"

    @property
    def is_open(self) -> bool:
        return self.status in self.OPEN
