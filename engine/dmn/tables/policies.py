"""Hit policies: from the rules that match to the result."""

from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import cmp_to_key, reduce

from dmn import feel
from dmn.compiler.site import Site
from dmn.document import Table
from dmn.errors import Error
from dmn.feel import Scope, Value
from dmn.tables.columns import OutputColumn

# Both take the matching rules' positions. A policy also gives back those that count as fired.
type RowResult = Callable[[int, Scope], Value]
type Policy = Callable[[list[int], Scope], tuple[Value, list[int]]]

_NAMED_RULES = 10


def gives_list(table: Table) -> bool:
    return table.hit_policy in ("COLLECT", "RULE ORDER", "OUTPUT ORDER") and not aggregates(table)


def aggregates(table: Table) -> bool:
    return table.hit_policy == "COLLECT" and table.aggregation is not None


def policy(table: Table, outputs: Sequence[OutputColumn], row_result: RowResult, site: Site) -> Policy:
    """What to make of one or more matching rules."""

    def violation(rows: list[int], message: str) -> Error:
        numbers = [str(row + 1) for row in rows[:_NAMED_RULES]]
        last = f"{len(rows) - _NAMED_RULES} more" if len(rows) > _NAMED_RULES else numbers.pop()
        error = Error("hit_policy", f"Rules {', '.join(numbers)} and {last} match, {message}.")
        return site.at(rule=table.rules[rows[1]].id).failure(error)

    def unique(rows: list[int], scope: Scope) -> tuple[Value, list[int]]:
        if len(rows) > 1:
            raise violation(rows, "but the hit policy UNIQUE allows only one")
        return row_result(rows[0], scope), rows

    def agreeing(rows: list[int], scope: Scope) -> tuple[Value, list[int]]:
        first, *others = [row_result(row, scope) for row in rows]
        if not all(feel.same(first, other) for other in others):
            raise violation(rows, "but their results differ, which the hit policy ANY forbids")
        return first, rows

    def listing(rows: list[int], scope: Scope) -> tuple[Value, list[int]]:
        return [row_result(row, scope) for row in rows], rows

    if table.hit_policy in ("PRIORITY", "OUTPUT ORDER"):
        return _by_priority(outputs, row_result, only_best=table.hit_policy == "PRIORITY")
    if aggregates(table):
        return _aggregating(table, outputs[0], row_result)
    return listing if gives_list(table) else agreeing if table.hit_policy == "ANY" else unique


def _by_priority(outputs: Sequence[OutputColumn], row_result: RowResult, *, only_best: bool) -> Policy:
    orders = [(column.name, column.order) for column in outputs if column.order]

    def priority(hit: tuple[Value, int]) -> list[int]:
        return [order.rank(hit[0][name] if len(outputs) > 1 else hit[0]) for name, order in orders]

    def decide(rows: list[int], scope: Scope) -> tuple[Value, list[int]]:
        hits = sorted([(row_result(row, scope), row) for row in rows], key=priority)
        if only_best:
            return hits[0][0], [hits[0][1]]
        return [value for value, _ in hits], [row for _, row in hits]

    return decide


def _aggregating(table: Table, column: OutputColumn, row_result: RowResult) -> Policy:
    def decide(rows: list[int], scope: Scope) -> tuple[Value, list[int]]:
        values = []
        for row in rows:
            # A rule that leaves its result empty adds nothing.
            if table.rules[row].then[0].strip() not in ("", "-"):
                values.append(row_result(row, scope))
                if values[-1] is None and table.aggregation != "COUNT":
                    error = Error("type_mismatch", f"The result is null, so the {table.aggregation} has no value.")
                    raise column.cell_site(row).failure(error)
        try:
            return _aggregate(table, values), rows
        except Error as error:
            raise column.site.failure(error) from None

    return decide


def _aggregate(table: Table, values: list[Value]) -> Value:
    if table.aggregation == "COUNT":
        return Decimal(len(values))
    if not values:
        return None
    if table.aggregation != "SUM":
        return (min if table.aggregation == "MIN" else max)(values, key=cmp_to_key(feel.compare))
    for value in values:
        if not isinstance(value, Decimal | feel.DaysDuration | feel.YearsDuration):
            raise Error("type_mismatch", f"A SUM needs numbers, but one result is {feel.values.described(value)}.")
    return reduce(feel.add, values)
