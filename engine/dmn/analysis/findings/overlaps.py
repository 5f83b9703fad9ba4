"""Pairs of rules that break the hit policies UNIQUE and ANY."""

from collections.abc import Hashable
from functools import partial

from dmn import feel
from dmn.analysis.findings.collector import Collector
from dmn.analysis.findings.local import LocalTable
from dmn.analysis.proofs.claims import Claim, Disagree, Matches
from dmn.analysis.results import Example
from dmn.analysis.symbolic.axes import bits, intersection
from dmn.analysis.wording import say_box, say_rules
from dmn.document import Table
from dmn.errors import Error
from dmn.feel.values import identity

_BREACHES = {
    "UNIQUE": "but the hit policy UNIQUE allows only one rule to match",
    "ANY": "but their results differ, which the hit policy ANY forbids",
}


def can_overlap(table: Table) -> bool:
    return table.hit_policy in _BREACHES and len(table.rules) > 1


def find_overlaps(local: LocalTable, collector: Collector) -> None:
    policy, rows = local.table.hit_policy, local.rules.rows
    if not can_overlap(local.table):
        return
    agreeing: dict[Hashable, int] = {}
    for position, row in enumerate(rows if policy == "ANY" else ()):
        agreeing[results_of(local, row)] = agreeing.get(results_of(local, row), 0) | 1 << position
    for position, box in enumerate(local.boxes):
        local.deadline.check()
        if box is None:
            continue
        others = local.grid.touching(box) & ~(agreeing[results_of(local, rows[position])] if agreeing else 0)
        for offset in bits(others >> position + 1):
            other = position + 1 + offset
            pair, shared = (rows[position], rows[other]), intersection(box, local.grid.boxes[other]) or {}
            check, claim = partial(_overlap, local, pair), partial(_claim, local, pair)
            found = local.search.find(local.traced(shared), check, claim)
            if found.why_unknown:
                unproved = f"the hit policy {policy} holds for {{rules}}"
                collector.add_unproved(unproved, found.why_unknown, pair, needs_confirming=found.unfinished)
            elif found.example is not None:
                where = say_box(shared, local.domain)
                when = f"when {where}" if where else "whatever the facts"
                message = f"{say_rules(pair)} both match {when}, {_BREACHES[policy]}."
                collector.add("overlap", message, pair, example=found.example)


def results_of(local: LocalTable, row: int) -> Hashable:
    """Equal for rules whose results are sure to be the same."""
    cells = zip((column.cells[row] for column in local.compiled.outputs), local.table.rules[row].then, strict=True)
    return tuple(text.strip() if cell.run else identity(cell.value) for cell, text in cells)


def _overlap(local: LocalTable, pair: tuple[int, int], example: Example) -> bool:
    if not set(pair).issubset(local.matching(example)):
        return False
    if local.table.hit_policy == "UNIQUE" or (scope := local.scope(example)) is None:
        return True
    try:
        return not feel.same(*(local.compiled.row_result(row, scope) for row in pair))
    except Error:
        return any(column.cells[row].refusal for column in local.compiled.outputs for row in pair)


def _claim(local: LocalTable, pair: tuple[int, int]) -> Claim:
    one, other = (local.table.rules[row].id for row in pair)
    if local.table.hit_policy == "ANY":
        return Disagree(local.part.id, one, other)
    return Matches(local.part.id, one) & Matches(local.part.id, other)
