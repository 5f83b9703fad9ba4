from __future__ import annotations

import secrets
from collections.abc import Iterable
from typing import Any

from django.db import models
from django.urls import reverse
from django.utils import timezone

from access.authorization import Permission, ResourceName, VisibleQuerySet, is_allowed, is_limited, scope_filter
from access.models import Account
from approvals.models import Approval, Status
from audit.fields import ExactJSONField, new_id
from audit.models import Sealed
from decisions.models import MAX_SLUG, Record, RuleSet, validate_slug
from dmn import jsontext
from toolbox.guard.call_parser import BUT_GOT
from toolbox.selection import models as _selection  # noqa: F401  # Django finds its models through here.

# The name of the toolset of a caller's own decisions, which is not stored.
BUILT_IN = "decisions"
# Every toolset has this tool, and none stores it.
ASK_HUMAN = "ask_human"
MAX_NAME = 64


def new_key() -> str:
    # No slug has a colon.
    return f":{secrets.token_hex(8)}"


class ToolsetQuerySet(VisibleQuerySet["Toolset"]):
    resource_type = "toolset"

    def current(self) -> ToolsetQuerySet:
        return self.filter(deleted_at=None)

    def visible_to(self, principal: Account) -> ToolsetQuerySet:
        return self.current().filter(scope_filter(principal, "toolset", "slug"))


class Toolset(models.Model):
    """A catalogue of an agent's own tools."""

    slug = models.CharField(max_length=MAX_SLUG, validators=[validate_slug])
    # Stands for it in the digests of its requests, so that a repeat is still known after a change of name.
    key = models.CharField(max_length=MAX_SLUG, default=new_key, editable=False)
    # Rises with every change of a tool, its examples included.
    revision = models.PositiveIntegerField(default=1)
    edited_at = models.DateTimeField(default=timezone.now)
    edited_by = models.ForeignKey(Account, models.PROTECT, related_name="+")
    # A deleted one has no tools, and stays only for its verdicts. Its slug is free.
    deleted_at = models.DateTimeField(null=True)

    objects = ToolsetQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["slug"], condition=models.Q(deleted_at=None), name="one_toolset_per_slug")
        ]

    def __str__(self) -> str:
        return self.slug

    def get_absolute_url(self) -> str:
        return reverse("toolset", args=[self.slug])

    @property
    def resource_name(self) -> ResourceName:
        return ResourceName("toolset", self.slug)

    @property
    def subject(self) -> str:
        """Its name in the audit log."""
        return f"toolset:{self.slug}"


class Risk(models.TextChoices):
    HIGH = "high", "High risk: a person approves each call"
    LOW = "low", "Low risk: a valid call is allowed"
    RULES = "rules", "A rule set decides"


class Tool(models.Model):
    FIELDS = ("name", "description", "examples", "parameters", "risk", "ruleset", "absent_facts")

    toolset = models.ForeignKey(Toolset, models.CASCADE, related_name="tools")
    position = models.PositiveIntegerField(default=0)
    name = models.CharField(max_length=MAX_NAME)
    description = models.TextField(blank=True)
    # Requests for which this is the right tool.
    examples = ExactJSONField(default=list)
    parameters = ExactJSONField(default=dict)
    risk = models.CharField(max_length=5, choices=Risk.choices, default=Risk.HIGH.value)
    # The slug of the rule set that decides, where the risk is `rules`.
    ruleset = models.CharField(max_length=MAX_SLUG, blank=True)
    # The optional facts of that rule set which no argument of this tool feeds, on purpose.
    absent_facts = ExactJSONField(default=list)
    # Its name, description and parameters in the file that it was last imported from, to tell what people edited.
    imported = ExactJSONField(default=dict)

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

    def copy_with(self, **changes: Any) -> Tool:
        """An unsaved copy with these changes."""
        return Tool(**self.definition | {"imported": self.imported} | changes)

    def is_rewired(self, old: Tool | None) -> bool:
        """Whether it differs from the old one in what its rule set gets."""
        if old is None or old is self:
            return old is None
        now, before = (jsontext.canonical([each.ruleset, each.parameters, each.absent_facts]) for each in (self, old))
        return now != before

    @staticmethod
    def ask_human() -> Tool:
        reason = {"type": "string", "pattern": r"\S", "maxLength": 10_000, "description": "What you need to know."}
        return Tool(
            name=ASK_HUMAN,
            description="Ask a person, when no other tool fits or you are unsure. Their answer comes back to you.",
            parameters={"type": "object", "properties": {"reason": reason}, "required": ["reason"]},
        )


class Protection(models.Model):
    """What a tool may not be made looser than by one publisher, because its rule set requires two people.

    It is stored once the tool is removed or made high risk. It goes by names, and so outlives the tool and the toolset.
    """

    # The toolset's slug.
    toolset = models.CharField(max_length=MAX_SLUG)
    name = models.CharField(max_length=MAX_NAME)
    ruleset = models.ForeignKey(RuleSet, models.PROTECT, related_name="+")
    risk = models.CharField(max_length=5, choices=Risk.choices)
    parameters = ExactJSONField()
    absent_facts = ExactJSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["toolset", "name"], name="one_protection_per_name")]

    def __str__(self) -> str:
        return self.name

    @staticmethod
    def of(slug: str, tool: Tool | Protection, ruleset: RuleSet) -> Protection:
        own = {name: getattr(tool, name) for name in ("name", "risk", "parameters", "absent_facts")}
        return Protection(toolset=slug, ruleset=ruleset, **own)

    @staticmethod
    def rulesets(toolset: Toolset, **lookup: str) -> dict[str, str]:
        """By the name of each high-risk or removed tool that is protected, the slug of its rule set."""
        rows = Protection.objects.filter(toolset=toolset.slug, ruleset__two_people=True, **lookup)
        return dict(rows.values_list("name", "ruleset__slug"))


class PendingChange(models.Model):
    """A change that loosens a protected tool, and waits for a second publisher. The audit log keeps its history."""

    id = models.UUIDField(primary_key=True, default=new_id, editable=False)
    toolset = models.ForeignKey(Toolset, models.CASCADE, related_name="pending")
    asked_by = models.ForeignKey(Account, models.PROTECT, related_name="+")
    asked_at = models.DateTimeField(default=timezone.now)
    reasons = ExactJSONField()
    # Of `before` and `after`, which hold the definitions of the tools that it touches, by name.
    digest = models.CharField(max_length=64)
    before = ExactJSONField()
    after = ExactJSONField()
    # The names of all tools afterwards; each renamed tool's earlier name; and each tool's `imported`.
    order = ExactJSONField()
    renamed = ExactJSONField()
    imported = ExactJSONField()

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"The change that {self.asked_by} asked for"

    def get_absolute_url(self) -> str:
        return reverse("pending-change", args=[self.toolset.slug, self.id])

    def concerns(self, names: Iterable[str]) -> bool:
        return any(name in self.before or name in self.after for name in names)


class VerdictQuerySet(VisibleQuerySet["Verdict"]):
    def visible_to(self, principal: Account) -> VerdictQuerySet:
        rows = self.select_related("caller", "toolset", "approval")
        if is_limited(principal):
            rows = rows.filter(scope_filter(principal, "toolset", "toolset__slug") | models.Q(toolset=None))
        return rows if is_allowed(principal, Permission.READ_ALL_CALLS) else rows.filter(caller=principal)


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
    tool = models.CharField(max_length=MAX_NAME, blank=True)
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
    def resource_name(self) -> ResourceName | None:
        return self.toolset.resource_name if self.toolset else None

    @property
    def listed_reason(self) -> str:
        """The reason, up to where it quotes a value, which may be sensitive."""
        fault, quotes, _ = (self.reason or "").partition(BUT_GOT)
        return f"{fault}." if quotes else fault

    @property
    def is_void(self) -> bool:
        """Whether it was held, and nothing will be handed out."""
        return self.approval is not None and self.approval.state in (Status.REJECTED, Status.EXPIRED, Status.CANCELLED)

    @property
    def latest_call(self) -> Any:
        """The call, with whatever approvers have amended."""
        return self.approval.payload.get("call", self.call) if self.approval and self.call else self.call

    @property
    def is_amended(self) -> bool:
        return not jsontext.is_same(self.latest_call, self.call)

    def shows_outcome_to(self, account: Account) -> bool:
        return self.approval is None or self.approval.shows_outcome_to(account)
