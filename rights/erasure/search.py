"""Finding all that one erasure must reach. This only reads."""

from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import batched
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet

from approvals import kinds
from approvals.models import Amendment, Approval, Vote
from audit.paging import scan
from decisions.models import Record, RuleSet, Version
from dmn import jsontext
from optimizer.models import Job, Statement
from rights.erasure.identifiers import Identifier
from toolbox.models import ASK_HUMAN, Verdict
from toolbox.selection.models import Correction, Pick

# Of ids in one query.
AT_ONCE = 500


@dataclass
class Matches:
    """The ids of what is to be erased."""

    records: set[UUID] = field(default_factory=set)
    verdicts: set[UUID] = field(default_factory=set)
    approvals: set[UUID] = field(default_factory=set)
    jobs: set[UUID] = field(default_factory=set)
    picks: set[int] = field(default_factory=set)
    corrections: set[int] = field(default_factory=set)
    # If it was found by a value: that, the names of the facts that have it, and other names that were not asked for.
    identifier: Identifier | None = None
    names: Counter[str] = field(default_factory=Counter)
    other_names: Counter[str] = field(default_factory=Counter)
    # The names of the rule sets whose own content has the value, as a test case may. That is not erased.
    rulesets: set[str] = field(default_factory=set)

    @property
    def ids(self) -> set[UUID]:
        return self.records | self.verdicts | self.approvals | self.jobs

    def __bool__(self) -> bool:
        return bool(self.ids or self.picks or self.corrections)

    @property
    def digest(self) -> str:
        return jsontext.digest([sorted(self.ids), sorted(self.picks), sorted(self.corrections)])

    def add_related(self) -> "Matches":
        """Add what holds the same facts: the repeats of a call, its approvals and reviews, and the guard's verdict."""
        size = 0
        while size != (size := len(self.ids)):
            self.records |= _linked(Record, "approval", self.approvals)
            self.records |= _linked(Verdict, "pk", self.verdicts, "record")
            self.records |= _linked(Approval, "pk", self.approvals, "review__record")
            self.verdicts |= _linked(Verdict, "approval", self.approvals) | _linked(Verdict, "record", self.records)
            self.jobs |= _linked(Job, "approval", self.approvals)
            self.approvals |= _linked(Approval, "review__record", self.records)
            for model, ids in ((Record, self.records), (Verdict, self.verdicts), (Job, self.jobs)):
                self.approvals |= _linked(model, "pk", ids, "approval")
        return self

    def drop_erased(self) -> "Matches":
        self.records = _linked(Record, "pk", self.records, erased_by=None)
        self.verdicts = _linked(Verdict, "pk", self.verdicts, erased_by=None)
        self.approvals = _linked(Approval, "pk", self.approvals, erased_at=None)
        return self


def among(model: Any, column: str, ids: Collection[Any]) -> Iterator[QuerySet[Any]]:
    """The rows that have one of these ids in a column, some at a time."""
    return (model.objects.filter(**{f"{column}__in": some}) for some in batched(sorted(ids), AT_ONCE))


def _linked(model: Any, column: str, ids: Collection[Any], wanted: str = "pk", **only: object) -> set[Any]:
    found = (rows.filter(**only).values_list(wanted, flat=True) for rows in among(model, column, ids))
    return {id for some in found for id in some} - {None}


def _matching(wanted: Q) -> Matches:
    models: list[Any] = [Record, Verdict, Approval, Job]
    ids: list[Any] = [set(each.objects.filter(wanted).values_list("pk", flat=True)) for each in models]
    return Matches(*ids).add_related()


def by_id(id: UUID) -> Matches:
    return _matching(Q(pk=id))


def by_id_or_reference(text: str) -> Matches:
    wanted = Q(reference=text)
    with suppress(ValueError):
        wanted |= Q(pk=UUID(text))
    return _matching(wanted).drop_erased()


def by_value(identifier: Identifier) -> Matches:
    """The calls that have the value, as asked or as amended, and those that mention it in their free text."""
    matches = Matches(identifier=identifier)

    def concerns(facts: object, *free_text: object, derived: object = None) -> bool:
        names = set(identifier.names_in(facts))
        fitting = set(filter(identifier.fits, names))
        if fitting or identifier.is_mentioned_in(free_text, () if identifier.fact else (facts, derived)):
            matches.names.update(fitting)
            return True
        matches.other_names.update(names)
        return False

    def candidates(rows: QuerySet[Any], *columns: str, size: int = 200) -> Iterator[Any]:
        return scan(rows.filter(identifier.may_be_in(*columns)), size)

    def mentioning(model: Any, column: str, size: int = 200) -> Iterator[Any]:
        rows = candidates(model.objects.all(), column, size=size)
        return (row for row in rows if identifier.is_mentioned_in(getattr(row, column)))

    for record in candidates(Record.objects.filter(erased_by=None), "facts", "reference", "result"):
        if concerns(record.facts, record.reference, derived=record.result):
            matches.records.add(record.pk)
    for verdict in candidates(Verdict.objects.filter(erased_by=None), "proposed", "call", "message", "reference"):
        # What could not be read as a call is free text.
        args, unread = (verdict.call["args"], None) if verdict.call else (verdict.proposed, verdict.proposed)
        question = args if verdict.tool == ASK_HUMAN else None
        if concerns(args, unread, question, verdict.message, verdict.reference):
            matches.verdicts.add(verdict.pk)
    for approval in candidates(Approval.objects.filter(erased_at=None), "details", "payload", "reference", size=50):
        described = kinds.describe(approval)
        said = [text for _, text in described.said]
        if concerns(described.facts, said, approval.reference, derived=approval.payload):
            matches.approvals.add(approval.pk)
    for amendment in candidates(Amendment.objects.all(), "changes", "comment"):
        if concerns({name: list(change.values()) for name, change in amendment.changes.items()}, amendment.comment):
            matches.approvals.add(amendment.approval_id)
    for vote in candidates(Vote.objects.all(), "comment", "note", "for_customer"):
        if identifier.is_mentioned_in(vote.comment, vote.note, vote.for_customer):
            matches.approvals.add(vote.approval_id)
    if identifier.is_distinctive:
        matches.jobs |= {job.pk for job in mentioning(Job, "reference")}
        matches.jobs |= {problem.pk for problem in mentioning(Statement, "text", size=1)}
        matches.picks = {pick.pk for pick in mentioning(Pick, "request")}
        matches.corrections = {correction.pk for correction in mentioning(Correction, "request")}
        matches.rulesets |= {ruleset.name for ruleset in mentioning(RuleSet, "draft", size=1)}
        matches.rulesets |= {version.ruleset.name for version in mentioning(Version, "content", size=1)}
    return matches.add_related().drop_erased()
