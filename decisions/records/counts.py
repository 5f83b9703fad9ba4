"""How often each outcome came and each rule fired. Only the latest calls are counted, unless all are asked for."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import Count, Q
from msgspec import Struct

import dmn
from access.models import Account
from access.templatetags.access import brief, words
from approvals.masking import HIDDEN, Mask
from decisions.models import Record, RecordQuerySet, RuleSet
from decisions.records.final_outcome import FinalOutcome, Standing, final_outcomes, reviewed
from decisions.records.search import MAX_HELD, first_id, time_of
from dmn.compare import same_rules

MAX_COUNTED = 50_000
MAX_VERSIONS = 20
FIRED_DAYS = 30
_PART = 10_000


class Window(NamedTuple):
    """A rule set's records from the id `first` on. If they are `cut`, older ones of the time asked for are left out."""

    ruleset: RuleSet
    first: UUID
    cut: bool

    @property
    def since(self) -> datetime:
        return time_of(self.first)

    def rows(self, start: UUID | None = None) -> RecordQuerySet:
        # One bound only: of two, SQLite may seek by the looser.
        rows = self.ruleset.records.filter(id__gte=max(self.first, start or self.first))
        return rows.exclude(status=Record.Status.INQUIRY)

    def latest(self, most: int, **having: object) -> "Window":
        edge = list(self.rows().filter(**having).order_by("-id").values_list("id", flat=True)[most - 1 : most + 1])
        return Window(self.ruleset, edge[0], True) if len(edge) == 2 else self

    def parts(self, start: UUID, end: UUID) -> Iterator[tuple[UUID, UUID]]:
        """Cuts a range of ids into ranges that have a bounded number of rows."""
        while start < end:
            ids = Record.objects.filter(ruleset=self.ruleset, id__gte=max(self.first, start), id__lt=end)
            edge = ids.order_by("id").values_list("id", flat=True)[_PART : _PART + 1].first() or end
            yield start, edge
            start = edge


def window(ruleset: RuleSet, since: datetime, *, whole: bool = False, few_held: bool = False) -> Window:
    """`few_held` is for counting final outcomes, which are slow to read."""
    asked = Window(ruleset, first_id(since), False)
    if whole:
        return asked
    latest = asked.latest(MAX_COUNTED)
    return latest.latest(MAX_HELD, status=Record.Status.HELD) if few_held else latest


class Fired(Struct):
    """`rules` has, by decision and rule id, in how many of `calls` each fired."""

    calls: int
    since: datetime
    rules: dict[str, dict[str, int]]


def fired(counted: Window, content: dmn.Definitions, viewer: Account) -> Fired:
    """Counts for the rules of `content`. A rule of an earlier version counts for the one that it has become."""
    groups = list(counted.rows().with_outcome_for(viewer).values_list("version", "rules").annotate(calls=Count("*")))
    latest = sorted({version for version, _, _ in groups})[-MAX_VERSIONS:]
    # One at a time, since each may run to many megabytes.
    stored = counted.ruleset.versions.values_list("content", flat=True)
    became = {number: same_rules(dmn.decode(stored.get(number=number)), content) for number in latest}
    counts: dict[str, Counter[str]] = {}
    groups = [group for group in groups if group[0] in became]
    for version, rules, count in groups:
        # A rule is there once for each list that it fired for.
        for rule in {(one["decision"], one["id"]) for one in rules}:
            if now := became[version].get(rule):
                counts.setdefault(now[0], Counter())[now[1]] += count
    return Fired(sum(count for _, _, count in groups), counted.since, {id: dict(each) for id, each in counts.items()})


class Category(NamedTuple):
    """A kind of answer: a status, or `void`, and, if it is decided, the value that tells most about the result."""

    status: str
    value: str = ""
    searchable: bool = False


def outcomes(counted: Window, starts: list[datetime], step: timedelta, viewer: Account) -> Iterator[Counter[Category]]:
    """The final ones, for each span of time."""
    for start in starts:
        counts: Counter[Category] = Counter()
        if start + step > counted.since:
            for low, high in counted.parts(first_id(start), first_id(start + step)):
                rows = counted.rows(low).filter(id__lt=high)
                with_people = Q(approval__isnull=False) | Q(id__in=reviewed(low, high))
                counts += _as_recorded(rows.exclude(with_people), counted.ruleset.sensitive)
                records = list(rows.filter(with_people).select_related("approval"))
                counts.update(map(_category_of, final_outcomes(records, viewer)))
        yield counts


def _as_recorded(rows: RecordQuerySet, sensitive: list[str]) -> Counter[Category]:
    counts: Counter[Category] = Counter()
    groups = rows.values_list("status", "result", *(["facts"] if sensitive else [])).annotate(calls=Count("*"))
    for status, result, *facts, count in groups:
        category = _decided(result, Mask(sensitive, *facts)) if status == Record.Status.DECIDED else Category(status)
        counts[category] += count
    return counts


def _category_of(final: FinalOutcome) -> Category:
    """A repeat counts as held, so that an outcome counts once. So does an outcome that the viewer may not see."""
    if final.repeat_of or not final.shows_outcome or final.standing == Standing.PROPOSED:
        return Category(Record.Status.HELD.value)
    if final.standing == Standing.FINAL:
        return _decided(final.last.result, final.mask) if final.last.matched else Category(Record.Status.NO_MATCH.value)
    return Category(final.standing or final.record.status)


def _decided(result: Any, mask: Mask) -> Category:
    """Of several outputs, the first word or yes-or-no tells most: amounts differ from call to call."""
    value, name = result, ""
    if isinstance(result, dict) and result:
        key = next((key for key, value in result.items() if isinstance(value, str | bool)), next(iter(result)))
        value, name = result[key], f"{words(key)}: "
    value = mask(value)
    searchable = not isinstance(value, list | dict) and value != HIDDEN
    return Category(Record.Status.DECIDED.value, name + brief(value), searchable)
