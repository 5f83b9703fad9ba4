"""Why each rule of a table did or did not apply to some facts."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import datetime
from typing import Literal, NamedTuple

from dmn.engine.runs import TableRun, Watched
from dmn.engine.site import FIRED
from dmn.engine.units import Unit
from dmn.errors import Error
from dmn.feel import Scope, Value
from dmn.model import Model
from dmn.tables.columns import InputColumn
from dmn.tables.table import CompiledTable

type Mark = Literal["passed", "failed", "any", "error"]


class TableTrace(NamedTuple):
    """`values` has what each condition column tested, or the error that reading it gave. `marks` go by row."""

    values: list[Value | Error]
    marks: dict[int, list[Mark]]


class Trace:
    """Runs a decision, or else the entry decision, on facts as `Signature.read` gave them.

    `decisions` are those that the call reached.
    """

    def __init__(
        self, model: Model, facts: Mapping[str, Value], now: datetime | None, decision: str | None = None
    ) -> None:
        self.outcome = model.evaluate(facts, decision, now)
        self._model, self._now, self._plan = model, now, model.plan(decision)
        order, done = self._plan.order, self.outcome.values
        # After an error, the decision that it stopped is the first without a value.
        self.decisions = order[: len(done) + 1]
        self._variables = {**facts, **{unit.key: done[unit.id] for unit in order if unit.id in done}}

    def table(self, decision: Unit, rows: Iterable[int]) -> TableTrace:
        """Of a decision that is one table."""
        scope = self._model.scope(dict(self._variables), self._now)
        return trace_table(self._model.tables[decision.id], decision.enter(scope) if decision.enter else scope, rows)

    def runs(self, decision: Unit) -> list[list[TableRun]]:
        """For each table that the decision ran inside other logic, such as once for each item of a list: its runs."""
        watched = Watched()
        if decision.decide and self._plan.repeats_rules and not self._plan.errors:
            with suppress(Error, RecursionError):  # it is in the outcome
                decision.decide(self._model.scope({**self._variables, FIRED: watched}, self._now), watched)
        by_table: dict[CompiledTable, list[TableRun]] = {}
        for run in watched.runs:
            by_table.setdefault(run.table, []).append(run)
        return list(by_table.values())


def trace_table(table: CompiledTable, scope: Scope, rows: Iterable[int]) -> TableTrace:
    """Tests every cell of these rows, also those that the call had no need to look at."""
    values = [_read(column, scope) for column in table.inputs]
    return TableTrace(
        values, {row: [_mark(*each, row, scope) for each in zip(table.inputs, values, strict=True)] for row in rows}
    )


def _read(column: InputColumn, scope: Scope) -> Value | Error:
    try:
        return column.read(scope)
    except Error as error:
        return error


def _mark(column: InputColumn, value: Value | Error, row: int, scope: Scope) -> Mark:
    text = column.cells[row].text
    if text.strip() in ("", "-"):
        return "any"
    if isinstance(value, Error):
        return "error"
    try:
        return "passed" if column.test_of(text)(value, scope) else "failed"
    except Error:
        return "error"
