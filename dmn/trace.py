"""Why each rule of a table did or did not apply to some facts."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Literal, NamedTuple

from dmn.engine.units import Unit
from dmn.errors import Error
from dmn.feel import Scope, Value
from dmn.model import Model
from dmn.tables.columns import InputColumn

type Mark = Literal["passed", "failed", "any", "error"]


class TableTrace(NamedTuple):
    """`values` has what each condition column tested, or the error that reading it gave. `marks` go by row."""

    values: list[Value | Error]
    marks: dict[int, list[Mark]]


class Trace:
    """Runs the entry decision on facts as `Signature.read` gave them. `decisions` are those that the call reached."""

    def __init__(self, model: Model, facts: Mapping[str, Value], now: datetime) -> None:
        self.outcome = model.evaluate(facts, now=now)
        self._model, self._now = model, now
        order, done = model.plan().order, self.outcome.values
        # After an error, the decision that it stopped is the first without a value.
        self.decisions = order[: len(done) + 1]
        self._variables = {**facts, **{unit.key: done[unit.id] for unit in order if unit.id in done}}

    def table(self, decision: Unit, rows: Iterable[int]) -> TableTrace:
        """Tests every cell of these rows, also those that the call had no need to look at."""
        columns = self._model.tables[decision.id].inputs
        scope = self._model.scope(dict(self._variables), self._now)
        scope = decision.enter(scope) if decision.enter else scope
        values = [_read(column, scope) for column in columns]
        return TableTrace(
            values, {row: [_mark(*each, row, scope) for each in zip(columns, values, strict=True)] for row in rows}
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
