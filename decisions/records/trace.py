"""A record on its version's tables."""

from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

import dmn
from access.templatetags.access import words
from decisions.compiled import version_model
from decisions.models import Record
from decisions.records.final_outcome import Answer
from dmn import Mark, TableTrace, Trace, plain
from dmn.document import Rule, Table
from dmn.feel import Value
from dmn.jsontext import is_same
from dmn.measures import Measure, Measures

PAGE_RULES = 100
PAGE_RUNS = 100


class Row(NamedTuple):
    number: int
    rule: Rule
    cells: list[tuple[str, Mark, Measure]]
    results: list[tuple[str, Measure]]
    fired: bool

    @property
    def matches(self) -> bool:
        return all(mark in ("passed", "any") for _, mark, _ in self.cells)


class CellText(NamedTuple):
    text: str
    is_number: bool


class RunRow(NamedTuple):
    """One run of a table, most often for an item of a list. `rules` has the number and reason of each that fired."""

    at: int
    title: str
    tested: list[CellText]
    rules: list[tuple[int, str]]
    result: CellText


class Runs(NamedTuple):
    """A page of a table's runs. The table is marked for the `chosen` one. The pages beside it start at these runs."""

    rows: list[RunRow]
    chosen: RunRow
    total: int
    earlier: int | None
    later: int | None


class TracedDecision(NamedTuple):
    """A decision that the call reached. `result` is in words, and None where the call stopped at it."""

    id: str
    name: str
    result: str | None
    table: Table | None = None
    # Each condition column's title, and the value that it tested.
    tested: list[tuple[str, str]] = []
    rows: list[Row] = []
    # The positions of the first rules of the pages beside this page of the table.
    earlier: int | None = None
    later: int | None = None
    # For a table that lies inside other logic. If it is only a part of the decision, `result` is not its own.
    runs: Runs | None = None
    is_part: bool = False


class RecordTrace:
    """The record's facts through its version again, at the recorded time. Or those of a later answer to it."""

    def __init__(self, record: Record, answer: Answer | None = None) -> None:
        self.answer = answer or record
        self.model = version_model(record.ruleset.version(self.answer.version))
        self.facts = self.model.signature().restore(self.answer.facts)
        self.trace = Trace(self.model, self.facts, record.at)

    @property
    def agrees(self) -> bool:
        """False if the engine has changed since, in a way that touches this call."""
        outcome = self.trace.outcome
        same = is_same(dmn.to_json(outcome.result), self.answer.result)
        return same and bool(outcome.errors) == bool(self.answer.errors)

    def decisions(self, paged: str, start: int | None, run: int | None = None) -> Iterator[TracedDecision]:
        """The one that answered comes first. A long table opens where a rule fired or, if it is `paged`, at `start`.

        A table that ran several times is marked for the run that failed, or the first or, if it is `paged`, that `run`.
        """
        for decision in reversed(self.trace.decisions):
            result = in_words(decision.result, decision.measures) if decision.finished else None
            traced = TracedDecision(decision.id, decision.name, result)
            if decision.table:
                yield _with_table(traced, decision.table, start if decision.id == paged else None)
            elif not any(runs[0].table.each for runs in decision.nested):
                yield traced
            for runs in decision.nested:
                part = traced if runs[0].table.each else _part(traced, runs[0])
                yield _with_runs(part, runs, *((start, run) if part.id == paged else (None, None)))


def _part(decision: TracedDecision, run: TableTrace) -> TracedDecision:
    """A table that lies in a decision's logic, or in a function that it calls."""
    owner, owner_name = run.owner
    name = f"A table in {decision.name}" if owner == decision.id else owner_name
    return decision._replace(id=f"{decision.id}/{run.table.id}", name=name, is_part=True)


def _with_runs(traced: TracedDecision, runs: list[TableTrace], start: int | None, chosen: int | None) -> TracedDecision:
    if chosen is None or not 0 <= chosen < len(runs):
        chosen = len(runs) - 1 if traced.result is None else 0
    run, first = runs[chosen], chosen // PAGE_RUNS * PAGE_RUNS
    numbers = {rule.id: number for number, rule in enumerate(run.table.rules, 1)}
    rows = [_run_row(at, one, numbers) for at, one in enumerate(runs[first : first + PAGE_RUNS], first)]
    earlier, later = first - PAGE_RUNS if first else None, first + PAGE_RUNS if first + PAGE_RUNS < len(runs) else None
    return _with_table(traced, run, start)._replace(runs=Runs(rows, rows[chosen - first], len(runs), earlier, later))


def _run_row(at: int, run: TableTrace, numbers: dict[str, int]) -> RunRow:
    title = f"{words(run.item.list)}, item {run.item.position}" if run.item else f"Use {at + 1}"
    rules = [(numbers[rule.id], rule.reason) for rule in run.rules if rule.id in numbers]
    tested = list(map(_cell, run.values, run.measures(run.table.inputs)))
    return RunRow(at, title, tested, rules, _cell(run.result, run.result_measures))


def _cell(value: Value | dmn.Error, measures: Measures) -> CellText:
    return CellText(in_words(value, measures), isinstance(value, Decimal))


def in_words(value: Value | dmn.Error, measures: Measures) -> str:
    return "an error" if isinstance(value, dmn.Error) else plain.say_value(measures.label(value))


def _with_table(traced: TracedDecision, run: TableTrace, start: int | None) -> TracedDecision:
    rules, fired = run.table.rules, {rule.id for rule in run.rules}
    named = fired | {error.place.rule for error in run.errors}
    notable = [at for at, rule in enumerate(rules) if rule.id in named][:PAGE_RULES]
    if start is None or not 0 <= start < len(rules):
        start = notable[0] // PAGE_RULES * PAGE_RULES if notable else 0
    end = min(start + PAGE_RULES, len(rules))
    inputs, outputs = run.measures(run.table.inputs), run.measures(run.table.outputs)

    def row(at: int, marks: list[Mark]) -> Row:
        cells = [(text, mark, one.own) for text, mark, one in zip(rules[at].when, marks, inputs, strict=True)]
        results = [(text, one.own) for text, one in zip(rules[at].then, outputs, strict=True)]
        return Row(at + 1, rules[at], cells, results, rules[at].id in fired)

    return traced._replace(
        table=run.table,
        tested=list(zip(run.titles, map(in_words, run.values, inputs), strict=True)),
        rows=[row(at, marks) for at, marks in run.marks(sorted({*notable, *range(start, end)})).items()],
        earlier=max(start - PAGE_RULES, 0) if start else None,
        later=end if end < len(rules) else None,
    )
