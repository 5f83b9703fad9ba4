"""What is found in a table by itself, as a finding about whole calls. Each example is confirmed by a real call."""

from collections.abc import Callable
from contextlib import suppress

from msgspec.structs import replace

from dmn.analysis.deadline import Inconclusive, inconclusive_on_crash
from dmn.analysis.dependencies import top_plans
from dmn.analysis.nested.tables import NestedTable, as_in_a_call, find_call
from dmn.analysis.results import Example, Finding, TimedExample
from dmn.analysis.search import Search
from dmn.compiler.graph import dependency_order
from dmn.compiler.table_runs import RunRecorder, TableRun
from dmn.errors import Error
from dmn.facts.signature import Signature
from dmn.model import Model
from dmn.trace import TableTrace

_UNTRACED = "It is not proved whether any facts lead there."


class FindingTracer:
    """`extracted` is the table's own model."""

    def __init__(
        self, model: Model, nested: NestedTable, extracted: Model, search_in: Callable[[Signature], Search]
    ) -> None:
        self._model, self._nested, self._search_in = model, nested, search_in
        self._as_in_a_call = as_in_a_call(model, nested, extracted)
        runs = (plan for plan in top_plans(model) if nested.part in dependency_order([plan.target], into_services=True))
        self._plan = next(runs, None)

    def traced(self, finding: Finding) -> Finding:
        """What holds for all the table's values holds for all calls. What holds for some must be shown by a call."""
        if finding.example is None:
            return finding
        example = self._call(finding, finding.example)
        is_own = self._nested.part.logic is self._nested.table
        if example is not None or (finding.column and finding.severity == "error"):
            return replace(finding, example=example, cells=finding.cells if is_own else None)
        message = f"{finding.message} {_UNTRACED}"
        return replace(finding, kind="not_proved", severity="warning", message=message, example=None, cells=None)

    def _call(self, finding: Finding, values: Example) -> Example | None:
        if (plan := self._plan) is None or plan.errors:
            return None
        signature, now = self._model.signature(plan.target), finding.now

        def shows(example: Example) -> bool:
            scope, watched = self._model.scope(signature.read(example), now), RunRecorder()
            with suppress(Error, RecursionError):
                plan.run(scope, watched, {})
            return any(self._shows(finding, run) for run in watched.runs if run.table.table is self._nested.table)

        with suppress(Inconclusive), inconclusive_on_crash():
            example = find_call(self._search_in(signature), self._as_in_a_call(values), shows)
            return TimedExample(example, now) if now and example is not None else example
        return None

    def _shows(self, finding: Finding, run: TableRun) -> bool:
        trace = TableTrace.of(run, self._nested.part)
        if finding.kind == "gap":
            return not trace.errors and not trace.rules and _lies_in(finding.cells, run)
        marks = trace.marks(row for row, rule in enumerate(trace.table.rules) if rule.id in finding.rules)
        matches = all(mark in ("passed", "any") for row in marks.values() for mark in row)
        if finding.kind == "overlap":
            return matches and any(error.code == "hit_policy" for error in trace.errors)
        return matches and (finding.kind != "output" or any(one.place.column == finding.column for one in trace.errors))


def _lies_in(cells: list[str] | None, run: TableRun) -> bool:
    try:
        pairs = zip(run.table.inputs, cells or (), strict=False)
        return all(column.test_of(text)(column.read(run.scope), run.scope) for column, text in pairs)
    except Error:
        return False
