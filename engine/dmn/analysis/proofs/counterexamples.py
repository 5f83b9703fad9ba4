"""Checks a claim for given facts, with the real evaluator. No example leaves the prover without passing here."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

from dmn import feel
from dmn.analysis.dependencies import decision_of
from dmn.analysis.proofs import claims as c
from dmn.analysis.symbolic.executor import approvals_for
from dmn.analysis.symbolic.terms import FAILED
from dmn.compiler.graph import Plan
from dmn.compiler.linker import Binding
from dmn.compiler.references import references
from dmn.compiler.site import FIRED
from dmn.document import Guarantee
from dmn.errors import Error
from dmn.facts.readers import Readers, tolerant_reader
from dmn.facts.signature import FactSpec, spec_of
from dmn.feel import Scope, Value
from dmn.model import Model
from dmn.tables.table import CompiledTable
from dmn.trace import match_cells


def all_facts(model: Model) -> list[FactSpec]:
    """The facts of a call, and then those that only decisions beside the entry decision read."""
    facts: dict[str, FactSpec] = {}
    for decision in (None, *(decision_of(model, id) for id in model.entry_choices)):
        facts |= {fact.id: fact for fact in model.signature(decision).facts if fact.id not in facts}
    for part in model.parts:
        for other in part.links:
            if other.id not in facts and other.decide is None and not other.is_function:
                facts[other.id] = spec_of(other)
    return list(facts.values())


def read_example(model: Model, example: Mapping[str, Any]) -> dict[str, Value]:
    """An example of the analysis as FEEL values, by the facts' names."""
    return tolerant_reader([fact.as_field() for fact in all_facts(model) if fact.key in example])(example)


def guarantee_condition(
    model: Model, text: str, facts: Mapping[str, Value], result: Value, *, held: bool, now: datetime | None
) -> bool | None:
    """The value of a guarantee's `when` or `then` for one outcome. Raises `dmn.Error` where it fails."""
    names, scope = _names(model), model.scope({**facts, "result": result, "held": held}, now)
    return feel.truth(feel.compile_expression(feel.parse(text, names), names)(scope))


def asks_for_result(model: Model, guarantee: Guarantee) -> bool:
    return "result" in references(feel.parse(guarantee.when, _names(model)))


def _names(model: Model) -> feel.Names:
    return model.hold_names.extended({"held": feel.BOOLEAN})


class Candidate:
    """One model, run on JSON data. Raises `InvalidValue` if the facts are not valid."""

    def __init__(self, model: Model, example: Mapping[str, Any], now: datetime | None) -> None:
        self.model, self.example, self.now = model, example, model.clock(now)
        needed = {fact.key for fact in model.signature().facts} | example.keys()
        fields = [fact.as_field() for fact in all_facts(model) if fact.key in needed]
        self.facts: dict[str, Value] = Readers(strict=True).facts(fields)(example)
        self.outcome, self.holds = model.decide(self.facts, now or datetime.now(UTC))

    def condition(self, text: str) -> Value:
        """The value of a guarantee's condition, or `FAILED`."""
        result, held = self.outcome.result, bool(self.holds)
        try:
            return guarantee_condition(self.model, text, self.facts, result, held=held, now=self.now)
        except Error:
            return FAILED

    def breaks(self, guarantee: Guarantee) -> bool:
        when = self.condition(guarantee.when)
        if when is False or (when is not True and self.outcome.errors and asks_for_result(self.model, guarantee)):
            return False
        return self.condition(guarantee.then) is not True

    def sent(self, path: Sequence[str]) -> Value:
        """A fact or a field, without its default."""
        sent = {fact.name for fact in all_facts(self.model) if self.example.get(fact.key) is not None}
        value = self.facts if path[0] in sent else None
        for name in path:
            value = value.get(name) if type(value) is dict else None
        return value


def scope_of(model: Model, plan: Plan, facts: Mapping[str, Value], now: datetime | None) -> Scope | None:
    """What the logic of a plan's decision sees in a real call, or None if a decision before it fails."""
    scope = model.scope({**facts, FIRED: []}, now)
    try:
        for _, key, decide in plan.steps[:-1]:
            scope.variables[key] = decide(scope, [])
    except Error:
        return None
    bindings = [Binding(name, *bound) for name, bound in plan.target.bindings.items()]
    return scope.child({bound.name: bound.pick(scope.get(bound.part.key)) for bound in bindings})


def is_true(claim: c.Claim, calls: Sequence[Candidate]) -> bool:
    call = calls[claim.side]
    model, outcome = call.model, call.outcome
    match claim:
        case c.AllOf(parts):
            return all(is_true(part, calls) for part in parts)
        case c.AnyOf(parts):
            return any(is_true(part, calls) for part in parts)
        case c.Not(part):
            return not is_true(part, calls)
        case c.Condition(text):
            return call.condition(text) is True
        case c.Breaks(index):
            return call.breaks(model.definitions.guarantees[index])
        case c.SentAs(path, family):
            return feel.family(call.sent(path)) == family
        case c.Fails(None):
            return bool(outcome.errors)
        case c.Fails(str(decision)):
            plan = Plan(decision_of(model, decision))
            scope = scope_of(model, plan, call.facts, call.now)
            return bool(scope and model.evaluate(call.facts, plan.target, call.now).errors)
        case c.Held(index):
            return any(index in (None, hold.index) for hold in call.holds)
        case c.Gives(result, held):
            return not outcome.errors and feel.same(outcome.result, result) and held in (None, bool(call.holds))
        case c.Differs():
            one, other = (
                (bool(one.outcome.errors), one.outcome.matched or bool(one.holds), approvals_for(one.holds))
                for one in calls
            )
            return one != other or not feel.same(*(one.outcome.result for one in calls))
        case c.Fires(decision, rule):
            own = model.evaluate(call.facts, decision_of(model, decision), call.now)
            return not own.errors and any((fired.decision, fired.id) == (decision, rule) for fired in own.rules)
        case c.Matches() | c.RuledOut() | c.NoMatch() | c.Disagree() | c.BadOutput():
            scope = scope_of(model, Plan(decision_of(model, claim.decision)), call.facts, call.now)
            try:
                return scope is not None and _of_table(claim, model.tables[claim.decision], scope)
            except Error:
                return False
    raise TypeError(claim)


def row_of(table: CompiledTable, rule: str) -> int:
    return next(row for row, one in enumerate(table.table.rules) if one.id == rule)


def _of_table(claim: c.OfTable, table: CompiledTable, scope: Scope) -> bool:
    """Raises where something fails that the claim needs."""
    values = [column.read(scope) for column in table.inputs]

    def cells(row: int) -> list[bool | None]:
        return match_cells(table, row, values, scope)

    if isinstance(claim, c.NoMatch):
        return all(False in cells(row) for row in range(len(table.table.rules)))
    row = row_of(table, claim.rule)
    if isinstance(claim, c.RuledOut):
        return False in cells(row)
    if isinstance(claim, c.Matches):
        pairs = zip(table.inputs, cells(row), strict=True)
        return all(cell for column, cell in pairs if claim.column in (None, column.id))
    if isinstance(claim, c.Disagree):
        other = row_of(table, claim.other)
        results = (table.row_result(one, scope) for one in (row, other))
        return all(cells(row)) and all(cells(other)) and not feel.same(*results)
    position, column = next((at, one) for at, one in enumerate(table.outputs) if one.id == claim.column)
    text = table.table.rules[row].then[position]
    value = column.site.compile("" if text.strip() == "-" else text)[1](scope)
    try:
        feel.coerce(value, column.type)
    except Error:
        return all(cells(row))
    return False
