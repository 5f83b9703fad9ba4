from __future__ import annotations

import hashlib

from django.core.validators import RegexValidator
from django.db import models
from django.urls import reverse
from django.utils import timezone

from access.models import Account
from access.roles import RULE_READERS
from approvals.models import Approval
from audit.fields import ExactJSONField, new_id

# With `decide_` before it, a slug must fit the 64 characters of a tool's name, and no two may give the same name.
MAX_SLUG = 57
validate_slug = RegexValidator(
    r"\A[a-z0-9]+([-_][a-z0-9]+)*\Z",
    "Use small letters and digits, with hyphens between words, such as parking-permit.",
)


def digest_of(content: str) -> str:
    return hashlib.sha256(content.encode()).hexdigest()


class RuleSetManager(models.Manager["RuleSet"]):
    def get_queryset(self) -> models.QuerySet[RuleSet]:
        # Either text may run to many megabytes, so each is read only when it is used.
        return super().get_queryset().select_related("live").defer("draft", "live__content", "live__signature")


class RuleSet(models.Model):
    """One DMN model under one slug: its draft, and a pointer to the version that answers calls."""

    slug = models.CharField(max_length=MAX_SLUG, unique=True, validators=[validate_slug])
    tool = models.CharField(max_length=64, unique=True)
    name = models.CharField(max_length=200)
    draft_digest = models.CharField(max_length=64)
    # Counts the saves of the draft, so that a writer can tell whether somebody else has written since.
    revision = models.PositiveIntegerField(default=1)
    edited_at = models.DateTimeField(default=timezone.now)
    edited_by = models.ForeignKey(Account, models.PROTECT, related_name="+")
    live = models.OneToOneField("Version", models.PROTECT, null=True, related_name="+")
    # The JSON form of dmn.Definitions. It is the last column, because SQLite reads a row from its start.
    draft = models.TextField()

    objects = RuleSetManager()

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("editor", args=[self.slug])

    @property
    def subject(self) -> str:
        """Its name in the audit log."""
        return f"ruleset:{self.slug}"

    @property
    def has_changes(self) -> bool:
        return self.live is None or self.live.digest != self.draft_digest


class Version(models.Model):
    """A frozen, numbered copy of a draft."""

    ruleset = models.ForeignKey(RuleSet, models.PROTECT, related_name="versions")
    number = models.PositiveIntegerField()
    digest = models.CharField(max_length=64)
    note = models.TextField(blank=True)
    published_at = models.DateTimeField(default=timezone.now)
    published_by = models.ForeignKey(Account, models.PROTECT, related_name="+")
    # What callers need to know, so that describing the API compiles nothing: see decisions.compiled.signature_of.
    signature = ExactJSONField()
    content = models.TextField()

    append_only = True

    class Meta:
        constraints = [models.UniqueConstraint(fields=["ruleset", "number"], name="one_version_per_number")]

    def __str__(self) -> str:
        return f"{self.ruleset}, version {self.number}"


class RecordQuerySet(models.QuerySet["Record"]):
    def visible_to(self, account: Account) -> RecordQuerySet:
        rows = self.select_related("caller", "ruleset", "approval").defer("ruleset__draft")
        return rows if account.may(*RULE_READERS) else rows.filter(caller=account)


class Record(models.Model):
    """One call, as it was answered."""

    class Status(models.TextChoices):
        DECIDED = "decided"
        NO_MATCH = "no_match", "No match"
        HELD = "held"
        ERROR = "error"

    id = models.UUIDField(primary_key=True, default=new_id, editable=False)
    # The clock that the rules saw.
    at = models.DateTimeField()
    caller = models.ForeignKey(Account, models.PROTECT, related_name="+", db_index=False)
    ruleset = models.ForeignKey(RuleSet, models.PROTECT, related_name="records", db_index=False)
    version = models.PositiveIntegerField()
    status = models.CharField(max_length=10, choices=Status.choices)
    reference = models.CharField(max_length=255, blank=True)
    facts = ExactJSONField()
    result = ExactJSONField()
    rules = ExactJSONField(default=list)
    errors = ExactJSONField(default=list)
    approval = models.ForeignKey(Approval, models.PROTECT, null=True, related_name="records", db_index=False)

    objects = RecordQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["ruleset", "id"]),
            models.Index(fields=["caller", "id"]),
            models.Index(fields=["approval"], condition=models.Q(approval__isnull=False), name="held_records"),
        ]

    def __str__(self) -> str:
        return str(self.id)

    def get_absolute_url(self) -> str:
        return reverse("record", args=[self.id])

    def shows_outcome_to(self, account: Account) -> bool:
        return self.approval is None or self.approval.shows_outcome_to(account)
