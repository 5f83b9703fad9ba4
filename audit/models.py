from django.db import models
from django.utils import timezone

from audit.fields import ExactJSONField


class Entry(models.Model):
    """One thing that somebody did. Actors and subjects are plain values, so an entry outlives both."""

    at = models.DateTimeField(default=timezone.now, db_index=True)
    actor = models.CharField(max_length=150)
    action = models.CharField(max_length=50)
    subject = models.CharField(max_length=200)
    summary = models.TextField()
    before = ExactJSONField()
    after = ExactJSONField()

    append_only = True

    class Meta:
        verbose_name_plural = "entries"
        indexes = [
            models.Index(fields=["subject", "id"]),
            models.Index(fields=["actor", "id"]),
            models.Index(fields=["action", "id"]),
        ]

    def __str__(self) -> str:
        return f"{self.actor}: {self.summary}"
