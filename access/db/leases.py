"""Leases, by which workers share rows of work without holding a lock.

A worker claims a row with a conditional update, which stores a random id and the time when the lease ends. If the
worker dies, the row falls due again by itself. If it was only slow, its writes are void once another has claimed it:

    for job in Job.objects.claim([id], status="running"):
        if not Job.objects.still_held(job).renew(progress=progress):
            ...  # Another worker has it.
"""

from collections.abc import Collection
from datetime import datetime, timedelta
from typing import ClassVar, Self
from uuid import uuid4

from django.db import models
from django.utils import timezone


class Leased(models.Model):
    LEASE_TIME: ClassVar[timedelta]
    # The field that says when the row is next due: at the end of its lease, or when it was released for.
    DUE_FIELD: ClassVar[str] = "claimed_until"

    lease = models.UUIDField(null=True)

    class Meta:
        abstract = True


class LeasedQuerySet[M: Leased](models.QuerySet[M]):
    def due(self) -> Self:
        """Those that are new, released or abandoned. A subclass leaves out those that are finished."""
        return self.filter(**{f"{self.model.DUE_FIELD}__lte": timezone.now()})

    def claim(self, ids: Collection[object], **changes: object) -> list[M]:
        """Those of the rows that were due, with the changes made. Of several workers that try, one gets each row.

        They are read back through this queryset, so it must not filter on what the claim changes.
        """
        lease, rows = uuid4(), self.filter(pk__in=ids)
        return list(rows.filter(lease=lease)) if rows.due().renew(lease=lease, **changes) else []

    def still_held(self, *claimed: M) -> Self:
        """The rows that one `claim` gave, as long as no other worker has claimed them. Write only through this."""
        return self.filter(pk__in=[row.pk for row in claimed], lease=claimed[0].lease)

    def renew(self, **changes: object) -> bool:
        """False if the lease is lost. In a transaction, this also locks the rows."""
        return self.update(**{self.model.DUE_FIELD: timezone.now() + self.model.LEASE_TIME}, **changes) > 0

    def release(self, due: datetime | None = None, **changes: object) -> bool:
        """Any worker may claim them from `due` on, by default at once. False if the lease is lost."""
        return self.update(**{self.model.DUE_FIELD: due or timezone.now()}, lease=None, **changes) > 0
