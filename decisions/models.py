from __future__ import annotations

import hashlib
import re
from collections.abc import Mapping
from datetime import datetime
from typing import ClassVar

from django.core.validators import RegexValidator
from django.db import models
from django.urls import reverse
from django.utils import timezone

from access.authorization import Permission, ResourceName, VisibleQuerySet, is_allowed, scope_filter
from access.models import Account
from access.refusals import NotFound
from approvals.models import Approval
from audit.fields import ExactJSONField, new_id
from audit.models import Sealed
from decisions.proving.models import Replay  # noqa: F401 - Django finds an app's models here
from decisions.uploads.models import Export  # noqa: F401

# With `decide_` before it, a slug must fit the 64 characters of a tool's name, and no two may give the same name.
MAX_SLUG = 57
validate_slug = RegexValidator(
    r"\A[a-z0-9]+([-_][a-z0-9]+)*\Z",
    "Use small letters and digits, with hyphens between words, such as parking-permit.",
)


def digest_of(content: str) -> str:
    return hashlib.sha256(content.encode()).hexdigest()


class RuleSetQuerySet(VisibleQuerySet["RuleSet"]):
    resource_type = "ruleset"

    def visible_to(self, principal: Account) -> RuleSetQuerySet:
        return self.filter(scope_filter(principal, "ruleset", "slug"))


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
    # Not unique: PostgreSQL would take a publish for a change of key, which deadlocks with the records of held calls.
    live = models.ForeignKey("Version", models.PROTECT, null=True, related_name="+")
    # Set while it is retired, when `live` is empty.
    retired_at = models.DateTimeField(null=True)
    # Whose edits in the draft are still unpublished: by account id, the last revision that each saved.
    editors = models.JSONField(default=dict)
    # Whether content needs a submitter and a different reviewer, and who has asked to lift that.
    two_people = models.BooleanField(default=False)
    lift_asked_by = models.ForeignKey(Account, models.PROTECT, null=True, related_name="+")
    # The names of the facts that lists hide, in the records of all versions.
    sensitive = models.JSONField(default=list)
    # The JSON form of dmn.Definitions. It is the last column, because SQLite reads a row from its start.
    draft = models.TextField()

    objects = RuleSetManager.from_queryset(RuleSetQuerySet)()

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("editor", args=[self.slug])

    @property
    def resource_name(self) -> ResourceName:
        return ResourceName("ruleset", self.slug)

    @property
    def subject(self) -> str:
        """Its name in the audit log."""
        return f"ruleset:{self.slug}"

    @property
    def has_changes(self) -> bool:
        return self.live is None or self.live.digest != self.draft_digest

    @property
    def latest(self) -> Version | None:
        """What new content is measured against: the live version or, once retired, the one that was."""
        return self.live or self.versions.defer("content", "signature").order_by("number").last()

    def version(self, number: int | str) -> Version:
        text = str(number)
        if re.fullmatch(r"[0-9]{1,9}", text) and (found := self.versions.defer("content").filter(number=text).first()):
            return found
        raise NotFound("no_version", f"{self} has no version {text[:20]}.")

    def version_before(self, number: int) -> Version | None:
        return self.versions.defer("content").filter(number=number - 1).first()

    @property
    def open_submissions(self) -> models.QuerySet[Submission]:
        return self.submissions.filter(status__in=Submission.OPEN).order_by("id")

    @property
    def schedule(self) -> Submission | None:
        return self.submissions.filter(status=Submission.Status.SCHEDULED).first()

    @property
    def notable_submissions(self) -> list[Submission]:
        """The submissions that somebody should look at: the open ones, and the last if it came to nothing."""
        last = self.submissions.exclude(status=Submission.Status.WITHDRAWN).order_by("id").last()
        if last is None:
            return []
        overtaken = self.live and last.reviewed_at and self.live.published_at > (last.publish_at or last.reviewed_at)
        stopped = last.status in (Submission.Status.RETURNED, Submission.Status.FAILED) and not overtaken
        return [*self.open_submissions, *([last] if stopped else [])]


class DraftChange(models.Model):
    """One of a draft's last saves from the editor. Other editors fetch its `delta` in place of the whole draft."""

    ruleset = models.ForeignKey(RuleSet, models.CASCADE, related_name="changes")
    revision = models.PositiveIntegerField()
    # The editor's own name for the save, by which a repeat is known after a lost reply.
    key = models.CharField(max_length=64)
    # The digests of the draft.
    before = models.CharField(max_length=64)
    after = models.CharField(max_length=64)
    # JSON, as decisions/editor/deltas.py reads it. Empty if it was too large to keep, or has been erased.
    delta = models.TextField()

    class Meta:
        constraints = (models.UniqueConstraint(fields=["ruleset", "revision"], name="one_change_per_revision"),)

    def __str__(self) -> str:
        return f"Revision {self.revision}"


class Version(models.Model):
    """A frozen, numbered copy of a draft."""

    ruleset = models.ForeignKey(RuleSet, models.PROTECT, related_name="versions")
    number = models.PositiveIntegerField()
    digest = models.CharField(max_length=64)
    note = models.TextField(blank=True)
    published_at = models.DateTimeField(default=timezone.now)
    published_by = models.ForeignKey(Account, models.PROTECT, related_name="+")
    # The number of the version that this one rolls back to.
    restores = models.PositiveIntegerField(null=True)
    # What callers need to know, so that describing the API compiles nothing: see decisions.compiled.signature_of.
    signature = ExactJSONField()
    content = models.TextField()

    append_only = True

    class Meta:
        constraints = [models.UniqueConstraint(fields=["ruleset", "number"], name="one_version_per_number")]

    def __str__(self) -> str:
        return f"{self.ruleset}, version {self.number}"


class SubmissionManager(models.Manager["Submission"]):
    def get_queryset(self) -> models.QuerySet[Submission]:
        return super().get_queryset().select_related("submitted_by", "reviewed_by").defer("content")


class Submission(models.Model):
    """Frozen content on its way to being a version. It changes only while its rule set is locked."""

    class Status(models.TextChoices):
        PENDING = "pending", "Waits for review"
        SCHEDULED = "scheduled"
        PUBLISHED = "published"
        RETURNED = "returned", "Sent back"
        WITHDRAWN = "withdrawn"
        FAILED = "failed", "Not published when due"

    OPEN = (Status.PENDING, Status.SCHEDULED)

    id = models.UUIDField(primary_key=True, default=new_id, editable=False)
    ruleset = models.ForeignKey(RuleSet, models.PROTECT, related_name="submissions")
    status = models.CharField(max_length=10, choices=Status.choices, default=Status.PENDING)
    note = models.TextField(blank=True)
    submitted_at = models.DateTimeField(default=timezone.now)
    submitted_by = models.ForeignKey(Account, models.PROTECT, related_name="+")
    # Where the content comes from: a revision of the draft, with the ids of its editors, or an old version.
    revision = models.PositiveIntegerField(null=True)
    editors = models.JSONField(default=list)
    restores = models.PositiveIntegerField(null=True)

    reviewed_at = models.DateTimeField(null=True)
    reviewed_by = models.ForeignKey(Account, models.PROTECT, null=True, related_name="+")
    comment = models.TextField(blank=True)
    # The version that the reviewer compared it with, or 0. A schedule holds only while that is the latest.
    base = models.PositiveIntegerField(null=True)
    # While it waits for review, this is the time that its submitter asks for.
    publish_at = models.DateTimeField(null=True)
    # The number of the version that it became.
    version = models.PositiveIntegerField(null=True)

    digest = models.CharField(max_length=64)
    content = models.TextField()

    objects = SubmissionManager()

    class Meta:
        indexes = [models.Index(fields=["status", "publish_at"])]
        constraints = [
            models.UniqueConstraint(fields=["ruleset"], condition=models.Q(status="scheduled"), name="one_schedule")
        ]

    def __str__(self) -> str:
        return f"the rollback to version {self.restores}" if self.restores else f"the submission by {self.submitted_by}"

    def get_absolute_url(self) -> str:
        return reverse("submission", args=[self.ruleset.slug, self.id])

    @property
    def is_open(self) -> bool:
        return self.status in self.OPEN

    @property
    def time_ahead(self) -> datetime | None:
        return self.publish_at if self.is_open and self.publish_at and self.publish_at > timezone.now() else None

    @property
    def stopped_because(self) -> str:
        """Why a schedule will not go live unless a publisher schedules it again, if that is known already."""
        if self.status != self.Status.SCHEDULED or self.reviewed_by is None:
            return ""
        if (live := self.ruleset.live) and live.number != self.base:
            return f"Version {live.number} was published after this was scheduled."
        if self.ruleset.two_people and self.involves(self.reviewed_by):
            return "Two people are required, and only one took part."
        if not is_allowed(self.reviewed_by, Permission.PUBLISH_RULES, self.ruleset):
            return f"{self.reviewed_by} is not a publisher any more."
        return ""

    @property
    def display_status(self) -> str:
        """The status that a page shows."""
        return self.Status.FAILED if self.stopped_because else self.status

    @property
    def label(self) -> str:
        return "Schedule stopped" if self.stopped_because else self.get_status_display()

    def involves(self, account: Account) -> bool:
        """Whether they had a hand in it, and so cannot be its second person."""
        return account.pk == self.submitted_by_id or account.pk in self.editors


class RecordQuerySet(VisibleQuerySet["Record"]):
    def visible_to(self, principal: Account) -> RecordQuerySet:
        rows = self.select_related("caller", "ruleset", "approval").defer("ruleset__draft")
        rows = rows.filter(scope_filter(principal, "ruleset", "ruleset__slug"))
        return rows if is_allowed(principal, Permission.READ_ALL_CALLS) else rows.filter(caller=principal)

    def with_outcome_for(self, account: Account) -> RecordQuerySet:
        """Those whose outcome they may see: `Record.shows_outcome_to` as a query.

        Whatever filters or counts by result or rule starts here, since a count tells as much as the outcome itself.
        """
        unheld = models.Q(approval=None)
        reads_held = is_allowed(account, Permission.READ_HELD_OUTCOMES)
        return self.filter(unheld | ~models.Q(caller=account) if reads_held else unheld)


class Record(Sealed):
    """One call, as it was answered."""

    class Status(models.TextChoices):
        DECIDED = "decided"
        NO_MATCH = "no_match", "No match"
        HELD = "held"
        ERROR = "error"
        # A question about which facts are missing. It decides nothing.
        INQUIRY = "inquiry"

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

    personal: ClassVar[Mapping[str, object]] = {"facts": {}, "result": None, "rules": [], "errors": [], "reference": ""}

    objects = RecordQuerySet.as_manager()

    class Meta:
        indexes = [
            *Sealed.Meta.indexes,
            models.Index(fields=["ruleset", "id"]),
            models.Index(fields=["caller", "id"]),
            models.Index(fields=["approval"], condition=models.Q(approval__isnull=False), name="held_records"),
        ]

    def __str__(self) -> str:
        return str(self.id)

    def get_absolute_url(self) -> str:
        return reverse("record", args=[self.id])

    @property
    def resource_name(self) -> ResourceName:
        return self.ruleset.resource_name

    @property
    def has_decision(self) -> bool:
        """Whether there is one to trace, explain or review."""
        return not self.is_erased and self.status != self.Status.INQUIRY

    def shows_outcome_to(self, account: Account) -> bool:
        return self.approval is None or self.approval.shows_outcome_to(account)
