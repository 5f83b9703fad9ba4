"""One call of a decision: checks the facts, runs the plan, and turns any error into a problem."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from dmn import document as doc
from dmn.compiler.graph import Plan
from dmn.compiler.single_table import Clock, Runner, with_fast_path
from dmn.compiler.site import LocatedError
from dmn.compiler.table_runs import merged_by_rule
from dmn.errors import Error, Place, Problem
from dmn.facts.faults import InvalidValue, fault
from dmn.facts.readers import Field, Readers, RecordReader
from dmn.facts.signature import FactSpec
from dmn.feel import ANY, ListType, Scope, Value
from dmn.outcome import FiredRule, Outcome
from dmn.tables.table import CompiledTable


def failing(problems: Sequence[Problem]) -> Runner:
    return lambda facts, now: Outcome(None, [], list(problems), True, {})


def runner(
    plan: Plan, inputs: Sequence[FactSpec], table: CompiledTable | None, functions: Scope, clock: Clock
) -> Runner:
    """`inputs` describes the plan's own, in order. `table` is the target's logic, if that is a table."""
    if plan.errors:
        return failing(plan.errors)
    fields = _fields(plan, inputs)
    read = _reader(plan, fields)
    run, id, repeats_rules = plan.run, plan.target.id, plan.repeats_rules
    may_miss = table is not None and not table.has_default
    parent = functions if functions.variables else None

    def evaluate(facts: Mapping[str, Any], now: datetime | None) -> Outcome:
        fired: list[FiredRule] = []
        values: dict[str, Value] = {}
        try:
            result = run(Scope(read(facts), clock(now), parent), fired, values)
        except InvalidValue as invalid:
            return Outcome(None, fired, _problems(invalid, inputs), True, values)
        except (Error, RecursionError) as error:
            return Outcome(None, merged_by_rule(fired), [_located(error, plan)], True, values)
        matched = not may_miss or (fired[-1].decision == id if fired else False)
        return Outcome(result, merged_by_rule(fired) if repeats_rules else fired, [], matched, values)

    if table and plan.order == [plan.target] and plan.target.decide is table.decide and not repeats_rules:
        return with_fast_path(evaluate, table, id, fields, clock)
    return evaluate


def _fields(plan: Plan, inputs: Sequence[FactSpec]) -> list[Field]:
    names = {fact.name for fact in inputs}
    return [
        fact.as_field()._replace(
            required=fact.required and part in plan.needed, key=fact.name if fact.key in names else fact.key
        )
        for part, fact in zip(plan.inputs, inputs, strict=True)
    ]


def _reader(plan: Plan, fields: Sequence[Field]) -> RecordReader:
    read = Readers(strict=False).facts(fields)
    if not isinstance(plan.target.source, doc.Service):
        return read
    single = {name for field in fields if _is_single(field.type.structure) for name in (field.name, field.key)}

    def read_arguments(facts: Mapping[str, Any]) -> dict[str, Value]:
        """A service is a function, and to a function a list of one counts as its item."""
        given = {name: _item(value) if name in single else value for name, value in facts.items()}
        values = read(given)
        return {part.key: values[field.name] for part, field in zip(plan.inputs, fields, strict=True)}

    return read_arguments


def _is_single(structure: object) -> bool:
    return structure is not ANY and not isinstance(structure, ListType)


def _item(value: Any) -> Any:
    return value[0] if type(value) is list and len(value) == 1 else value


def _problems(invalid: InvalidValue, inputs: Sequence[FactSpec]) -> list[Problem]:
    ids: dict[str | int, str] = {name: fact.id for fact in inputs for name in (fact.key, fact.name)}
    return [
        Problem(code="invalid_facts", message=fault(path, predicate).detail, place=Place(fact=ids.get(path[0])))
        for path, predicate in invalid.faults
    ]


def _located(error: Exception, plan: Plan) -> Problem:
    if isinstance(error, LocatedError):
        return error.problem
    cause = error if isinstance(error, Error) else Error("limit", "The calculation is nested too deeply.")
    return plan.target.site().problem(cause)
