"""How a call went: the decisions that it reached, and why each rule of a table did or did not apply."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Literal, NamedTuple, Self

from dmn.compiler.measures import of_columns, of_part, of_row
from dmn.compiler.parts import CompiledPart
from dmn.compiler.site import FIRED, LocatedError
from dmn.compiler.table_runs import RunRecorder, TableRun
from dmn.document import Input, Output, Table
from dmn.errors import Error, Problem
from dmn.feel import Scope, Value
from dmn.feel.scope import Item
from dmn.measures import NO_MEASURES, Measures
from dmn.model import Model, Target
from dmn.outcome import FiredRule
from dmn.tables.columns import InputColumn
from dmn.tables.table import CompiledTable

type Mark = Literal["passed", "failed", "any", "error"]


@dataclass(eq=False)
class TableTrace:
    """One run of a table, perhaps for an `item` of a list. With `errors`, its `result` is the first."""

    _compiled: CompiledTable
    _scope: Scope
    _owner: CompiledPart
    rules: Sequence[FiredRule]
    errors: Sequence[Problem]
    result: Value | Error
    item: Item | None = None

    @classmethod
    def of(cls, run: TableRun, owner: CompiledPart) -> Self:
        errors = [run.result.problem] if isinstance(run.result, LocatedError) else []
        return cls(run.table, run.scope, owner, run.rules, errors, run.result, run.item)

    @property
    def table(self) -> Table:
        return self._compiled.table

    @property
    def owner(self) -> tuple[str, str]:
        """The id and the name of the decision or the function in which the table lies."""
        return self._owner.id, self._owner.source.name

    @property
    def titles(self) -> list[str]:
        return [column.title for column in self._compiled.inputs]

    def measures(self, columns: Iterable[Input | Output]) -> list[Measures]:
        found = of_columns([self._owner])
        return [found.get(column.id, NO_MEASURES) for column in columns]

    @property
    def result_measures(self) -> Measures:
        return of_row(self.table, of_columns([self._owner]))

    @cached_property
    def values(self) -> list[Value | Error]:
        """What each condition column tested, or the error that reading it gave."""
        return [_read(column, self._scope) for column in self._compiled.inputs]

    def marks(self, rows: Iterable[int]) -> dict[int, list[Mark]]:
        """Tests every cell of these rows, also those that the call had no need to look at."""
        found = {row: match_cells(self._compiled, row, self.values, self._scope) for row in rows}
        texts = {row: [column.cells[row].text for column in self._compiled.inputs] for row in found}
        return {row: list(map(_mark, texts[row], cells)) for row, cells in found.items()}


class DecisionTrace(NamedTuple):
    """A decision that the call reached. Unless it `finished`, the call stopped at it.

    `table` is its own, if it is one table that runs once. `nested` has the runs of each table that it ran inside other
    logic, such as once for each item of a list.
    """

    id: str
    name: str
    finished: bool
    result: Value
    measures: Measures
    table: TableTrace | None
    nested: list[list[TableTrace]]


class Trace:
    """Runs a decision, or else the entry decision, on facts as `Signature.read` gave them.

    Only the entry decision's outcome has `holds`.
    """

    def __init__(self, model: Model, facts: Mapping[str, Value], now: datetime, decision: Target = None) -> None:
        self._model, self._now, self._plan = model, now, model.plan(decision)
        is_call = self._plan.target.id == model.entry
        self.outcome, self.holds = model.decide(facts, now) if is_call else (model.evaluate(facts, decision, now), [])
        done = self.outcome.values
        self._variables = {**facts, **{part.key: done[part.id] for part in self._plan.order if part.id in done}}

    @cached_property
    def decisions(self) -> list[DecisionTrace]:
        """In the order in which they ran."""
        # After an error, the decision that it stopped is the first without a value.
        return [self._decision(part) for part in self._plan.order[: len(self.outcome.values) + 1]]

    def _decision(self, part: CompiledPart) -> DecisionTrace:
        done, own, nested = self.outcome.values, self._own(part), self._nested(part)
        return DecisionTrace(part.id, part.source.name, part.id in done, done.get(part.id), of_part(part), own, nested)

    def _own(self, decision: CompiledPart) -> TableTrace | None:
        if (compiled := self._model.tables.get(decision.id)) is None:
            return None
        outcome, scope = self.outcome, self._model.scope(dict(self._variables), self._now)
        rules = [rule for rule in outcome.rules if rule.decision == decision.id]
        errors = [error for error in outcome.errors if error.place.decision == decision.id]
        scope = decision.enter(scope) if decision.enter else scope
        result = LocatedError(errors[0]) if errors else outcome.values.get(decision.id)
        return TableTrace(compiled, scope, decision, rules, errors, result)

    def _nested(self, decision: CompiledPart) -> list[list[TableTrace]]:
        watched = RunRecorder()
        if decision.decide and self._plan.repeats_rules and not self._plan.errors:
            with suppress(Error, RecursionError):  # it is in the outcome
                decision.decide(self._model.scope({**self._variables, FIRED: watched}, self._now), watched)
        parts = {part.id: part for part in self._model.parts} if watched.runs else {}
        by_table: dict[CompiledTable, list[TableTrace]] = {}
        for run in watched.runs:
            owner = parts[run.table.outputs[0].site.place.decision or decision.id]
            by_table.setdefault(run.table, []).append(TableTrace.of(run, owner))
        return list(by_table.values())


def match_cells(table: CompiledTable, row: int, values: Sequence[Value | Error], scope: Scope) -> list[bool | None]:
    """Whether each condition of a rule matches its column's value. None where either fails."""
    found: list[bool | None] = []
    for column, value in zip(table.inputs, values, strict=True):
        try:
            found.append(None if isinstance(value, Error) else column.test_of(column.cells[row].text)(value, scope))
        except Error:
            found.append(None)
    return found


def _read(column: InputColumn, scope: Scope) -> Value | Error:
    try:
        return column.read(scope)
    except Error as error:
        return error


def _mark(text: str, matches: bool | None) -> Mark:
    return "any" if text.strip() in ("", "-") else "error" if matches is None else "passed" if matches else "failed"
