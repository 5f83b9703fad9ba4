from __future__ import annotations

from typing import Any

from django.db import models
from django.urls import reverse
from django.utils import timezone

from access.models import Account
from access.refusals import NotFound
from access.roles import RULE_READERS
from approvals.models import Approval
from audit.fields import ExactJSONField, new_id
from audit.models import Sealed
from decisions.models import MAX_SLUG, Record, validate_slug
from toolbox.guard.proposals import BUT_GOT
from toolbox.selection import models as _selection  # noqa: F401  # Django finds its models through here.

# The name of the toolset of a caller's own decisions, which is not stored.
BUILT_IN = "decisions"
# Every toolset has this tool, and none stores it.
ASK_HUMAN = "ask_human"


class Toolset(models.Model):
    """A catalogue of an agent's own tools."""

    slug = models.CharField(max_length=MAX_SLUG, unique=True, validators=[validate_slug])
    # Rises with every change of a tool, its examples included.
    revision = models.PositiveIntegerField(default=1)
    edited_at = models.DateTimeField(default=timezone.now)
    edited_by = models.ForeignKey(Account, models.PROTECT, related_name="+")

    def __str__(self) -> str:
        return self.slug

    def get_absolute_url(self) -> str:
        return reverse("toolset", args=[self.slug])

    @classmethod
    def named(cls, slug: str) -> Toolset:
        toolset = cls.objects.filter(slug=slug).first() if slug.isprintable() else None
        if toolset is None:
            raise NotFound("no_toolset", f"There is no toolset `{slug}`.")
        return toolset

    @property
    def subject(self) -> str:
        """Its name in the audit log."""
        return f"toolset:{self.slug}"


class Risk(models.TextChoices):
    HIGH = "high", "High risk: a person approves each call"
    LOW = "low", "Low risk: a valid call is allowed"
    RULES = "rules", "A rule set decides"


class Tool(models.Model):
    FIELDS = ("name", "description", "examples", "parameters", "risk", "ruleset")

    toolset = models.ForeignKey(Toolset, models.CASCADE, related_name="tools")
    position = models.PositiveIntegerField(default=0)
    name = models.CharField(max_length=64)
    description = models.TextField(blank=True)
    # Requests for which this is the right tool.
    examples = ExactJSONField(default=list)
    parameters = ExactJSONField(default=dict)
    risk = models.CharField(max_length=5, choices=Risk.choices, default=Risk.HIGH.value)
    # The slug of the rule set that decides, where the risk is `rules`.
    ruleset = models.CharField(max_length=MAX_SLUG, blank=True)

    class Meta:
        ordering = ["position"]
        constraints = [models.UniqueConstraint(fields=["toolset", "name"], name="one_tool_per_name")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("tool", args=[self.toolset.slug, self.name])

    @property
    def definition(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.FIELDS}

    @staticmethod
    def ask_human() -> Tool:
        reason = {"type": "string", "pattern": r"\S", "maxLength": 10_000, "description": "What you need to know."}
        return Tool(
            name=ASK_HUMAN,
            description="Ask a person, when no other tool fits or you are unsure. Their answer comes back to you.",
            parameters={"type": "object", "properties": {"reason": reason}, "required": ["reason"]},
        )


class VerdictQuerySet(models.QuerySet["Verdict"]):
    def visible_to(self, account: Account) -> VerdictQuerySet:
        rows = self.select_related("caller", "toolset", "approval")
        if account.limits.only:
            rows = rows.filter(account.limits.rows("toolset", "toolset__slug") | models.Q(toolset=None))
        return rows if account.may(*RULE_READERS) else rows.filter(caller=account)


class Verdict(Sealed):
    """One proposed tool call, as the guard answered it."""

    class Status(models.TextChoices):
        ALLOWED = "allowed"
        DENIED = "denied"
        HELD = "held"

    id = models.UUIDField(primary_key=True, default=new_id, editable=False)
    at = models.DateTimeField(default=timezone.now)
    caller = models.ForeignKey(Account, models.PROTECT, related_name="+", db_index=False)
    # A question can be asked with no toolset.
    toolset = models.ForeignKey(Toolset, models.PROTECT, null=True, related_name="verdicts", db_index=False)
    revision = models.PositiveIntegerField(null=True)
    # Empty unless the call names a tool that exists.
    tool = models.CharField(max_length=64, blank=True)
    status = models.CharField(max_length=10, choices=Status.choices)
    reference = models.CharField(max_length=255, blank=True)
    # These four hold the caller's data: what it sent, that in normal form, the user's words, and reasons that quote it.
    proposed = ExactJSONField()
    call = ExactJSONField()
    message = ExactJSONField()
    reason = ExactJSONField()
    approval = models.ForeignKey(Approval, models.PROTECT, null=True, related_name="verdicts")
    # What the tool's rule set recorded.
    record = models.ForeignKey(Record, models.PROTECT, null=True, related_name="+")

    personal = {"proposed": None, "call": None, "message": None, "reason": None, "reference": ""}

    objects = VerdictQuerySet.as_manager()

    class Meta:
        indexes = [*Sealed.Meta.indexes, models.Index(fields=["toolset", "id"]), models.Index(fields=["caller", "id"])]

    def __str__(self) -> str:
        return str(self.id)

    def get_absolute_url(self) -> str:
        return reverse("verdict", args=[self.id])

    @property
    def listed_reason(self) -> str:
        """The reason, up to where it quotes a value, which may be sensitive."""
        fault, quotes, _ = (self.reason or "").partition(BUT_GOT)
        return f"{fault}." if quotes else fault

    def shows_outcome_to(self, account: Account) -> bool:
        return self.approval is None or self.approval.shows_outcome_to(account)
