"""Requests as a list shows them to one person: what tells each apart, and nothing that is sensitive."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from django.db.models import Prefetch

from access.authorization import Permission, is_allowed
from access.models import Account
from access.templatetags.access import brief, words
from approvals import kinds
from approvals.eligibility import Eligibility, eligibilities_of
from approvals.masking import HIDDEN
from approvals.models import Approval, ApprovalQuerySet, Status, Vote
from approvals.views import amounts
from approvals.views.amounts import Amount

KEY_FACTS = 5
# What a confirmation shows of one request: so many facts, and so many characters of a value or of the outcome.
MOST_FACTS = 20
LONGEST = 300
_WEIGHED_FACTS = 40
_FEW_ROWS = 3


class Badge(NamedTuple):
    tone: str
    text: str


@dataclass
class Row:
    approval: Approval
    described: kinds.Description
    eligibility: Eligibility
    # Whether this person may see the outcome, and whether they hold the approver role.
    shown: bool
    approver: bool
    has_duplicate: bool
    # These depend on the like rows: the facts that tell them apart, and the parts of their outcomes that differ.
    key_names: Sequence[str] = ()
    differing: Collection[str] = ()
    decimals: int = 0

    @property
    def choice(self) -> str:
        """What a tick names."""
        return f"{self.approval.pk}/{self.approval.revision}"

    @property
    def source(self) -> object:
        """Equal for requests whose facts and outcomes mean the same."""
        return self.approval.kind, self.approval.about, self.approval.steered_by, self.approval.title

    @cached_property
    def reference(self) -> str:
        return str(self.described.mask(self.approval.reference))

    @property
    def short_reference(self) -> str:
        """References often differ only at their end, so that is kept. Email addresses differ at their start."""
        text = self.reference
        if len(text) <= 16:
            return text
        return f"{text[:14]}…" if "@" in text else f"{text[:5]}…{text[-9:]}"

    @cached_property
    def facts(self) -> dict[str, object]:
        listed = self.described.shown_listed_facts if self.shown else {}
        return dict(amounts.flattened(listed)) if listed else {}

    @cached_property
    def outcome(self) -> dict[str, object]:
        if not self.shown:
            return {}
        if self.described.repeated_in:
            return self.facts
        return dict(amounts.flattened(self.described.measures.result.label(self.described.listed_outcome)))

    @cached_property
    def amounts(self) -> list[Amount]:
        return amounts.amounts_in(self.outcome, self.facts)

    @property
    def amount(self) -> Amount | None:
        return next(iter(self.amounts), None)

    @property
    def figure(self) -> str:
        return amounts.figure(self.amount.value, self.amount.measure.unit, self.decimals) if self.amount else ""

    @property
    def summary(self) -> str:
        """The outcome in words, which lead up to its amount."""
        return self._said(self.outcome)

    @property
    def short_summary(self) -> str:
        """Beside an amount, words that all like rows share only take room."""
        return self._said(self.differing if self.amount else self.outcome)

    def _said(self, names: Collection[str]) -> str:
        name, unit = (self.amount.name, self.amount.unit) if self.amount else (None, "")
        said = [
            brief(value) if not key or (isinstance(value, str) and value != HIDDEN) else brief({key: value})
            for key, value in self.outcome.items()
            if key in names and key != name and value != unit and not self.described.repeated_in
        ]
        return " · ".join(filter(None, [*said, words(name or "")]))

    @property
    def key_facts(self) -> list[tuple[str, object]]:
        return [(name, self.facts[name]) for name in self.key_names if self.facts.get(name) is not None]

    @property
    def all_facts(self) -> list[tuple[str, object]]:
        names = dict.fromkeys([*self.key_names, *self.facts])
        return [(name, self.facts[name]) for name in names if self.facts.get(name) is not None][:MOST_FACTS]

    @property
    def reasons(self) -> list[str]:
        """Why it is held, the most demanding reason first. A hold tells of the outcome, so not everybody sees it."""
        if not self.shown:
            return []
        ranked = sorted(self.approval.requirements.all(), key=lambda each: (-each.approvals, not each.queue.hold_name))
        return list(dict.fromkeys(self.described.mask(each.reason) for each in ranked))

    @property
    def is_pending(self) -> bool:
        return self.approval.state == Status.PENDING

    @property
    def why_not(self) -> str:
        """Why it cannot be ticked, if so."""
        if not self.is_pending:
            return f"{self.ending}."
        if self.eligibility.refusal:
            return self.eligibility.refusal.detail
        if self.eligibility.voted:
            return "You have approved it, and it needs another person."
        return "" if self.eligibility.needed else "It has every approval that your queues can give."

    @property
    def why_open(self) -> str:
        """Why it cannot be approved unopened, as far as a list can tell."""
        if self.approval.revision > 1:
            return "It was amended."
        if self.has_duplicate:
            return "The very same thing was asked for before."
        if kinds.of(self.approval).needs_answer:
            return "It needs your written answer."
        if self.described.warnings:
            return "It carries a warning."
        if self._hides_an_amount:
            return "Its amount is sensitive, so a list does not show it."
        return "Its outcome is too long for a list." if self._is_cut_short else ""

    @property
    def _hides_an_amount(self) -> bool:
        described = self.described
        whole = dict(amounts.flattened(described.shown_facts if described.repeated_in else described.shown_outcome))
        return len(amounts.amounts_in(whole, {})) > sum(each.can_be_added for each in self.amounts)

    @property
    def _is_cut_short(self) -> bool:
        if self.described.repeated_in:
            return len(self.facts) > MOST_FACTS or any(len(brief(each)) > LONGEST for each in self.facts.values())
        return len(self.summary) > LONGEST

    @property
    def ending(self) -> str:
        """Such as "Rejected by ana"."""
        state, votes = self.approval.state, self.approval.valid_votes
        if state not in (Status.APPROVED, Status.REDEEMED, Status.REJECTED) or not votes:
            return str(state.label)
        return f"{'Rejected' if state == Status.REJECTED else 'Approved'} by {votes[-1].voter}"

    @property
    def badges(self) -> list[Badge]:
        approval, eligibility = self.approval, self.eligibility
        if not self.is_pending:
            return [Badge(approval.state, str(approval.state.label))] + [Badge("", "Amended")] * (approval.revision > 1)
        own = eligibility.refusal and eligibility.refusal.code == "own_request"
        progress = approval.progress
        badges = [
            (self.approver and eligibility.refusal, Badge("", "Your own" if own else "Not your queue")),
            (eligibility.voted, Badge("good", "You approved")),
            (not (eligibility.refusal or eligibility.voted or eligibility.needed), Badge("", "Waits for others")),
            (approval.revision > 1, Badge("warn", "Amended")),
            (self.has_duplicate, Badge("warn", "Asked before")),
            (self.shown and self.described.warnings, Badge("warn", "Warning")),
            (eligibility.shortfall, Badge("bad", "Too few approvers")),
            (progress.needed > 1, Badge("", f"{progress.given} of {progress.needed}")),
        ]
        return [badge for applies, badge in badges if applies]

    def __str__(self) -> str:
        """Enough to know it by in a sentence."""
        known_by = [self.reference] if self.reference else [brief(value) for _, value in self.key_facts[:2]]
        amount = f"{self.figure} {self.amount.unit}".strip() if self.amount else ""
        return " · ".join(filter(None, [self.approval.title, *(each[:40] for each in known_by), amount]))


def rows_of(approvals: Sequence[Approval], me: Account) -> list[Row]:
    """In the same number of queries for any number of requests, if they come from `listable`."""
    described, eligibilities = kinds.describe_listed(approvals), eligibilities_of(approvals, me)
    with_duplicates = Approval.objects.filter(pk__in=[each.pk for each in approvals]).with_duplicates()
    repeated = set(with_duplicates.values_list("pk", flat=True))
    approver = is_allowed(me, Permission.APPROVE)
    rows = [
        Row(each, described[each.pk], eligibilities[each.pk], each.shows_outcome_to(me), approver, each.pk in repeated)
        for each in approvals
    ]
    alike = defaultdict[object, list[Row]](list)
    for row in rows:
        alike[row.source].append(row)
    for group in alike.values():
        key_names, decimals = _key_facts(group), amounts.places([row.amount for row in group if row.amount])
        first = group[0].outcome
        differing = {
            name for row in group for name, value in row.outcome.items() if len(group) == 1 or first.get(name) != value
        }
        for row in group:
            row.key_names, row.differing, row.decimals = key_names, differing, decimals
    return rows


def listable(me: Account) -> ApprovalQuerySet:
    votes = Prefetch("votes", Vote.objects.select_related("voter"))
    return Approval.objects.visible_to(me).select_related("requester").prefetch_related(votes)


def _key_facts(rows: Sequence[Row]) -> list[str]:
    """The facts that best tell these like requests apart. Each is the one that adds most to those before it."""
    names = list(dict.fromkeys(name for row in rows for name in row.facts))[:_WEIGHED_FACTS]
    informative = [name for name in names if any(_adds_to(row, name) for row in rows)]
    columns = {name: [brief(row.facts.get(name)) for row in rows] for name in informative}
    differing = [name for name, column in columns.items() if len(set(column)) > 1]
    # What a few rows share may still be what their reader knows them by, such as the order.
    candidates = differing if differing and len(rows) > _FEW_ROWS else list(columns)
    chosen: list[str] = []

    def worth(name: str) -> tuple[int, bool, bool, int]:
        told_apart = len(set(zip(*(columns[each] for each in [*chosen, name]), strict=True)))
        in_words = any(isinstance(value := row.facts.get(name), str) and value[:1].isalpha() for row in rows)
        return told_apart, name in differing, in_words, len(set(columns[name]))

    while len(chosen) < min(KEY_FACTS, len(candidates)):
        chosen.append(max((name for name in candidates if name not in chosen), key=worth))
    return chosen


def _adds_to(row: Row, name: str) -> bool:
    """Whether the fact says anything that the row does not show anyway."""
    amount = (row.amount.value, row.amount.unit) if row.amount else ()
    return row.facts.get(name) not in (None, HIDDEN, row.reference, *amount)
