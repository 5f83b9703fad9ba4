"""A table inside other logic may run many times in one call. This notes which item of a list each run was for."""

from collections.abc import Iterable
from typing import NamedTuple

from msgspec.structs import replace

from dmn.compiler.site import FIRED, LocatedError
from dmn.feel import Evaluator, Scope, Value
from dmn.feel.scope import Item
from dmn.outcome import FiredRule
from dmn.tables.table import CompiledTable


class TableRun(NamedTuple):
    """`scope` is what the table saw. `result` is the failure that ended the run, if one did."""

    table: CompiledTable
    scope: Scope
    item: Item | None
    rules: list[FiredRule]
    result: Value | LocatedError


class RunRecorder(list[FiredRule]):
    """Collects a call's fired rules, and also keeps each run of a table inside other logic."""

    def __init__(self) -> None:
        super().__init__()
        self.runs: list[TableRun] = []


def table_runner(compiled: CompiledTable) -> Evaluator:
    table, decide = compiled.table, compiled.decide
    # Its index makes a rule far cheaper than a step.
    steps = 4 + len(table.inputs) + len(table.rules) // 256

    def evaluate(scope: Scope) -> Value:
        fired, item = scope.get(FIRED, []), scope.budget.item
        before = len(fired)
        try:
            result = decide(scope, fired)
        except LocatedError as failure:
            if type(fired) is RunRecorder:
                fired.runs.append(TableRun(compiled, scope, item, [], failure))
            raise _naming(failure, item) from None
        scope.spend(steps + (len(fired) - before) * len(table.outputs))
        mark_item(fired, before, item)
        if type(fired) is RunRecorder:
            fired.runs.append(TableRun(compiled, scope, item, fired[before:], result))
        return scope.checked(result) if type(result) in (list, dict) else result

    return evaluate


def _naming(failure: LocatedError, item: Item | None) -> LocatedError:
    if item is None or failure.problem.where.endswith(words := f", for item {item.position} of {item.list}"):
        return failure
    return LocatedError(replace(failure.problem, where=failure.problem.where + words))


def mark_item(fired: list[FiredRule], start: int, item: Item | None) -> None:
    """Notes that the rules from `start` on fired for this item."""
    if item:
        items = (item.position,)
        fired[start:] = [FiredRule(one.id, one.reason, one.decision, item.list, items) for one in fired[start:]]


def merged_by_rule(fired: Iterable[FiredRule]) -> list[FiredRule]:
    """Each rule once, with all the items of a list that it fired for."""
    found: dict[tuple[str, str, str, str], set[int]] = {}
    for rule in fired:
        found.setdefault((rule.id, rule.reason, rule.decision, rule.list), set()).update(rule.items)
    return [FiredRule(*rule, tuple(sorted(items))) for rule, items in found.items()]
