"""Picks and corrections hold users' own words, so they are plain, deletable rows. No audit entry quotes them."""

from __future__ import annotations

from datetime import datetime

from django.db import models
from django.utils import timezone

from access.models import Account


class Pick(models.Model):
    """A recent answer of `select`, kept so that a person can correct it."""

    at = models.DateTimeField(default=timezone.now)
    # None for the built-in toolset.
    toolset = models.ForeignKey("toolbox.Toolset", models.CASCADE, null=True, related_name="+", db_index=False)
    caller = models.ForeignKey(Account, models.PROTECT, related_name="+", db_index=False)
    request = models.TextField()
    choice = models.CharField(max_length=100)
    confidence = models.FloatField()

    class Meta:
        indexes = [models.Index(fields=["toolset", "id"])]

    def __str__(self) -> str:
        return f"pick {self.pk}"


class Correction(models.Model):
    """A person's word on which tool is right for a request. Setting the toolset anew leaves it in place."""

    at = models.DateTimeField(default=timezone.now)
    toolset = models.ForeignKey("toolbox.Toolset", models.CASCADE, null=True, related_name="+", db_index=False)
    teacher = models.ForeignKey(Account, models.PROTECT, related_name="+", db_index=False)
    request = models.TextField()
    # A digest of the normalized request.
    key = models.CharField(max_length=64)
    # A tool's name, or `ask_human`.
    tool = models.CharField(max_length=100)

    class Meta:
        db_table = "toolbox_lesson"
        indexes = [models.Index(fields=["toolset", "key"]), models.Index(fields=["toolset", "id"])]

    def __str__(self) -> str:
        return f"correction {self.pk}"


class Backend(models.Model):
    """What does the selecting, for every toolset. There is at most one row."""

    class Kind(models.TextChoices):
        LOCAL = "local", "The local model: no key, and requests stay on this server"
        OPENAI = "openai", "OpenAI's Decisions API"
        SYSTEMONE = "systemone", "Jev or Strands Decider (/v1/systemone)"

    kind = models.CharField(max_length=10, choices=Kind.choices, default=Kind.LOCAL.value)
    url = models.CharField(max_length=500, blank=True)
    model = models.CharField(max_length=100, blank=True)
    key = models.CharField(max_length=500, blank=True)
    max_choices = models.PositiveSmallIntegerField(default=255)
    seconds = models.PositiveSmallIntegerField(default=10)

    def __str__(self) -> str:
        return self.kind

    @classmethod
    def current(cls) -> Backend:
        return next(iter(cls.objects.all()), None) or cls(pk=1)

    @property
    def is_local(self) -> bool:
        return self.kind == self.Kind.LOCAL

    @property
    def public(self) -> dict[str, object]:
        """All but the key."""
        shown = {name: getattr(self, name) for name in ("kind", "url", "model", "max_choices", "seconds")}
        return shown | {"has_key": bool(self.key)}


def forget_before(moment: datetime) -> None:
    Pick.objects.filter(at__lt=moment).delete()
    Correction.objects.filter(at__lt=moment).delete()
