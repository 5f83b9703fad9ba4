"""A record on its version's tables."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from decimal import Decimal
from functools import partial
from typing import NamedTuple

import dmn
from access.templatetags.access import words
from decisions.compiled import version_model
from decisions.models import Record
from decisions.records.final import Answer
from dmn import plain
from dmn.document import Input, Output, Rule, Table
from dmn.engine.measuring import NO_MEASURES, Measures, of_columns, of_part, of_row
from dmn.engine.runs import TableRun
from dmn.engine.site import Failure
from dmn.feel import Value
from dmn.jsontext import is_same
from dmn.measures import Measure
from dmn.outcome import FiredRule
from dmn.tables.table import CompiledTable
from dmn.trace import Mark, TableTrace, Trace, trace_table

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


class Said(NamedTuple):
    text: str
    is_number: bool


class RunRow(NamedTuple):
    """One run of a table, most often for an item of a list. `rules` has the number and reason of each that fired."""

    at: int
    title: str
    tested: list[Said]
    rules: list[tuple[int, str]]
    result: Said


class Runs(NamedTuple):
    """A page of a table's runs. The table is marked for the `chosen` one. The pages beside it start at these runs."""

    rows: list[RunRow]
    chosen: RunRow
    total: int
    earlier: int | None
    later: int | None


class Marked(NamedTuple):
    """A decision that the call reached. `result` is in words, and None where the call stopped at it."""

    id: str
    name: str
    result: str | None
    table: Table | None = None
    # Each condition column's title, and the value that it tested.
    tested: list[tuple[str, str]] = []
    rows: list[Row] = []
    # The positions of the first rule of this page of the table, and of the pages beside it.
    start: int = 0
    earlier: int | None = None
    later: int | None = None
    # For a table that lies inside other logic. If it is only a part of the decision, `result` is not its own.
    runs: Runs | None = None
    is_part: bool = False
    # Those of the table's columns, by id.
    measures: Mapping[str, Measures] = {}

    def measures_of(self, columns: Iterable[Input | Output]) -> list[Measures]:
        return [self.measures.get(column.id, NO_MEASURES) for column in columns]


class Replay:
    """The record's facts through its version again, at the recorded time. Or those of a later answer to it."""

    def __init__(self, record: Record, answer: Answer | None = None) -> None:
        self.record, self.answer = record, answer or record
        self.model = version_model(record.ruleset.version(self.answer.version))
        self.facts = self.model.signature().restore(self.answer.facts)
        self.trace = Trace(self.model, self.facts, record.at)

    @property
    def agrees(self) -> bool:
        """False if the engine has changed since, in a way that touches this call."""
        outcome = self.trace.outcome
        same = is_same(dmn.to_json(outcome.result), self.answer.result)
        return same and bool(outcome.errors) == bool(self.answer.errors)

    def decisions(self, paged: str, start: int | None, run: int | None = None) -> Iterator[Marked]:
        """The one that answered comes first. A long table opens where a rule fired or, if it is `paged`, at `start`.

        A table that ran several times is marked for the run that failed, or the first or, if it is `paged`, that `run`.
        """
        outcome = self.trace.outcome
        for unit in reversed(self.trace.decisions):
            result = _said(outcome.values[unit.id], of_part(unit)) if unit.id in outcome.values else None
            marked = Marked(unit.id, unit.source.name, result, measures=of_columns([unit]))
            inner = self.trace.runs(unit)
            if compiled := self.model.tables.get(unit.id):
                fired = [rule for rule in outcome.rules if rule.decision == unit.id]
                failed = [error for error in outcome.errors if error.place.decision == unit.id]
                trace = partial(self.trace.table, unit)
                yield _with_table(marked, compiled, trace, fired, failed, start if unit.id == paged else None)
            elif not any(runs[0].table.table.each for runs in inner):
                yield marked
            for runs in inner:
                part = marked if runs[0].table.table.each else self._part(marked, runs)
                yield _with_runs(part, runs, *((start, run) if part.id == paged else (None, None)))

    def _part(self, decision: Marked, runs: list[TableRun]) -> Marked:
        """A table that lies in a decision's logic, or in a function that it calls."""
        compiled = runs[0].table
        owner = next(unit for unit in self.model.units if unit.id == compiled.outputs[0].site.place.decision)
        name = f"A table in {decision.name}" if owner.id == decision.id else owner.source.name
        id = f"{decision.id}/{compiled.table.id}"
        return decision._replace(id=id, name=name, is_part=True, measures=of_columns([owner]))


def _with_runs(marked: Marked, runs: list[TableRun], start: int | None, chosen: int | None) -> Marked:
    if chosen is None or not 0 <= chosen < len(runs):
        chosen = len(runs) - 1 if marked.result is None else 0
    run, first = runs[chosen], chosen // PAGE_RUNS * PAGE_RUNS
    failed = [run.result.problem] if isinstance(run.result, Failure) else []
    marked = _with_table(marked, run.table, partial(trace_table, run.table, run.scope), run.rules, failed, start)
    numbers = {rule.id: number for number, rule in enumerate(run.table.table.rules, 1)}
    rows = [_run_row(marked, at, one, numbers) for at, one in enumerate(runs[first : first + PAGE_RUNS], first)]
    earlier, later = first - PAGE_RUNS if first else None, first + PAGE_RUNS if first + PAGE_RUNS < len(runs) else None
    return marked._replace(runs=Runs(rows, rows[chosen - first], len(runs), earlier, later))


def _run_row(marked: Marked, at: int, run: TableRun, numbers: dict[str, int]) -> RunRow:
    title = f"{words(run.item.list)}, item {run.item.position}" if run.item else f"Use {at + 1}"
    rules = [(numbers[rule.id], rule.reason) for rule in run.rules if rule.id in numbers]
    table, values = run.table.table, trace_table(run.table, run.scope, ()).values
    tested = list(map(_cell, values, marked.measures_of(table.inputs)))
    return RunRow(at, title, tested, rules, _cell(run.result, of_row(table, marked.measures)))


def _cell(value: Value | dmn.Error, measures: Measures) -> Said:
    return Said(_said(value, measures), isinstance(value, Decimal))


def _said(value: Value | dmn.Error, measures: Measures) -> str:
    return "an error" if isinstance(value, dmn.Error) else plain.say_value(measures.label(value))


def _with_table(
    marked: Marked,
    compiled: CompiledTable,
    trace_of: Callable[[Iterable[int]], TableTrace],
    fired_rules: Iterable[FiredRule],
    errors: Iterable[dmn.Problem],
    start: int | None,
) -> Marked:
    rules, fired = compiled.table.rules, {rule.id for rule in fired_rules}
    named = fired | {error.place.rule for error in errors}
    notable = [at for at, rule in enumerate(rules) if rule.id in named][:PAGE_RULES]
    if start is None or not 0 <= start < len(rules):
        start = notable[0] // PAGE_RULES * PAGE_RULES if notable else 0
    end = min(start + PAGE_RULES, len(rules))
    trace = trace_of(sorted({*notable, *range(start, end)}))
    inputs, outputs = marked.measures_of(compiled.table.inputs), marked.measures_of(compiled.table.outputs)

    def row(at: int, marks: list[Mark]) -> Row:
        cells = [(text, mark, one.own) for text, mark, one in zip(rules[at].when, marks, inputs, strict=True)]
        results = [(text, one.own) for text, one in zip(rules[at].then, outputs, strict=True)]
        return Row(at + 1, rules[at], cells, results, rules[at].id in fired)

    return marked._replace(
        table=compiled.table,
        tested=list(zip((column.title for column in compiled.inputs), map(_said, trace.values, inputs), strict=True)),
        rows=[row(at, marks) for at, marks in trace.marks.items()],
        start=start,
        earlier=max(start - PAGE_RULES, 0) if start else None,
        later=end if end < len(rules) else None,
    )
