"""Finding records.

A rule set or a caller, and the time, are found by index: ids begin with the time. Whatever else is asked is tested
on the rows, newest first, and one page looks at a bounded number of them. That needs no index that each call would
have to feed, and values compare alike on every database. Facts and outcomes are the final ones.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple
from uuid import UUID

from access.authorization import Permission, is_allowed
from access.models import Account
from access.text import fold
from decisions.models import Record, RecordQuerySet, RuleSet
from decisions.records.final_outcome import FinalOutcome, final_outcomes, reviewed
from decisions.records.holds import with_holds
from decisions.records.values import value_matcher

MAX_LOOKED_AT = 20_000
# The final outcome of a held call takes ten times as long to read as a plain record.
MAX_HELD = 5_000
_CHUNK = 500
# A record's id is made once its rules have run, so it may be a little later than its clock.
_ID_LAG = timedelta(minutes=1)
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_RECORD_ID = re.compile(r"[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}", re.IGNORECASE)


def first_id(moment: datetime, later: timedelta = timedelta(0)) -> UUID:
    """The least id that a record made at this time can have."""
    return UUID(int=max((moment - _EPOCH + later) // timedelta(milliseconds=1), 0) << 80)


def time_of(id: UUID) -> datetime:
    return _EPOCH + timedelta(milliseconds=id.int >> 80)


class SearchPage(NamedTuple):
    items: list[FinalOutcome]
    # The `after` of the next page, if there may be one.
    next: str | None
    # How far back the search came, if it stopped before the page was full.
    stopped_at: datetime | None = None


class _Chunk(NamedTuple):
    """The rows that pass the tests, the last id that was looked at if more may follow, and how many were held."""

    ids: list[UUID]
    last: UUID | None
    held: int = 0


@dataclass(frozen=True, kw_only=True)
class Search:
    """`fact` names a fact or its field, and `value` is what it must be. `outcome` is a value or `output: value`."""

    viewer: Account
    ruleset: RuleSet | None = None
    version: int | None = None
    caller: Account | None = None
    since: datetime | None = None
    before: datetime | None = None
    status: str = ""
    reference: str = ""
    outcome: str = ""
    rule: str = ""
    fact: str = ""
    value: str = ""

    def page(self, after: UUID | None, size: int) -> SearchPage:
        low, high = self._ids()
        high = min(high, after or high)
        ids = self._indexed().filter(id__gte=low, id__lt=high).values_list("id", flat=True)
        last = ids[MAX_LOOKED_AT - 1 : MAX_LOOKED_AT].first()
        typed_id = self._by_typed_id()
        found = [typed_id] if typed_id and not after else []
        held = 0
        for chunk in self._chunks(last or low, high):
            found += [id for id in chunk.ids if id != typed_id]
            if len(found) > size:
                return SearchPage(self._outcomes(found[:size]), str(found[size - 1]))
            if (held := held + chunk.held) >= MAX_HELD and chunk.last:
                last = chunk.last
                break
        items = self._outcomes(found)
        return SearchPage(items, str(last), time_of(last)) if last else SearchPage(items, None)

    def everything(self) -> Iterator[list[FinalOutcome]]:
        """All that match, some at a time, with no query left open in between."""
        if typed_id := self._by_typed_id():
            yield self._outcomes([typed_id])
        for chunk in self._chunks(*self._ids()):
            yield self._outcomes([id for id in chunk.ids if id != typed_id])

    def _ids(self) -> tuple[UUID, UUID]:
        """A query gets one bound on each side: of two, SQLite may seek by the looser."""
        return first_id(self.since or _EPOCH), first_id(self.before, _ID_LAG) if self.before else UUID("f" * 32)

    def _indexed(self) -> RecordQuerySet:
        """The rows that one index gives, in order, without reading any of them."""
        rows = Record.objects.visible_to(self.viewer).select_related(None).order_by("-id")
        if self.ruleset and is_allowed(self.viewer, Permission.READ_ALL_CALLS, self.ruleset):
            return rows.filter(ruleset=self.ruleset)
        return rows.filter(caller=self.caller) if self.caller else rows

    def _filtered(self) -> RecordQuerySet:
        columns = {name: getattr(self, name) for name in ("ruleset", "caller", "version", "status")}
        columns |= {"at__gte": self.since, "at__lt": self.before}
        return self._indexed().filter(**{name: value for name, value in columns.items() if value})

    def _by_typed_id(self) -> UUID | None:
        """The record whose decision number was typed in. It is found by index, however old it is."""
        if typed := _RECORD_ID.search(self.reference):
            id = UUID(typed[0])
            return next(iter(replace(self, reference="")._matching(self._filtered().filter(id=id)).ids), None)
        return None

    def _chunks(self, low: UUID, high: UUID) -> Iterator[_Chunk]:
        rows, chunk = self._filtered(), _Chunk([], high)
        while chunk.last:
            yield (chunk := self._matching(rows.filter(id__gte=low, id__lt=chunk.last)))

    def _matching(self, rows: RecordQuerySet) -> _Chunk:
        tests = self._tests()
        chunk = list(rows.values_list("id", "approval", "status", *tests, named=True)[:_CHUNK])
        last = chunk[-1].id if len(chunk) == _CHUNK else None
        if "reference" in tests:
            is_named = tests.pop("reference")
            chunk = [row for row in chunk if is_named(row.reference)]
        if not (tests and chunk):
            return _Chunk([row.id for row in chunk], last)

        changed = {*reviewed(chunk[-1].id, chunk[0].id)}
        ids = [row.id for row in chunk if row.approval or row.id in changed]
        records = list(Record.objects.filter(id__in=ids).select_related("approval"))
        by_id = {each.record.pk: each for each in final_outcomes(records, self.viewer)}

        def passes(row: Any) -> bool:
            final = by_id.get(row.id)
            failed = final.last.errors if final else row.status == Record.Status.ERROR
            if (failed and "result" in tests) or (final and not final.shows_outcome and tests.keys() - {"facts"}):
                return False
            # A rule that fired did so whatever became of its outcome.
            answer = final.last._replace(rules=final.first.rules + final.last.rules) if final else row
            return all(test(getattr(answer, column)) for column, test in tests.items())

        return _Chunk([row.id for row in chunk if passes(row)], last, len(by_id))

    def _tests(self) -> dict[str, Callable[[Any], bool]]:
        """For each column that is searched, what it must pass."""
        tests: dict[str, Callable[[Any], bool]] = {}
        if part := fold(self.reference):
            whole = part[1:-1] if len(part) > 2 and part[0] == part[-1] == '"' else None
            tests["reference"] = lambda given: part in (text := fold(given)) or text == whole
        if self.outcome:
            name, colon, value = self.outcome.partition(": ")
            anywhere, named = value_matcher("", self.outcome), value_matcher(name, value.strip())
            tests["result"] = lambda result: anywhere(result) or (bool(colon) and named(result))
        if self.fact or self.value:
            tests["facts"] = value_matcher(self.fact, self.value)
        if words := fold(self.rule):
            tests["rules"] = lambda rules: any(
                self.rule == f"{rule['decision']}/{rule['id']}" or words in (fold(rule["id"]), fold(rule["reason"]))
                for rule in rules
            )
        return tests

    def _outcomes(self, ids: list[UUID]) -> list[FinalOutcome]:
        rows = Record.objects.visible_to(self.viewer).in_bulk(ids)
        return with_holds([rows[id] for id in ids], self.viewer)
