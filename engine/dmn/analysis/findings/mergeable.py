"""Rules that could be one: they give the same results for the same reason, and differ in one column."""

from collections.abc import Hashable, Iterator

from dmn.analysis.findings.collector import Collector
from dmn.analysis.findings.local import LocalTable
from dmn.analysis.findings.overlaps import results_of
from dmn.analysis.symbolic.axes import Axis
from dmn.analysis.wording import cell_of, say_rules


def find_mergeable(local: LocalTable, collector: Collector) -> None:
    rows, boxes = local.rules.rows, local.rules.boxes
    groups: dict[tuple[Axis, Hashable], list[int]] = {}
    for position, box in enumerate(boxes):
        local.deadline.check()
        same = results_of(local, rows[position]), local.table.rules[rows[position]].reason.strip()
        cells = frozenset(item for item in box.items() if item[1] != item[0].full)
        for axis, mask in cells if local.boxes[position] is not None else ():
            # A hash stands for the other cells, which would take far more room.
            groups.setdefault((axis, hash((same, cells - {(axis, mask)}))), []).append(position)
    taken: set[int] = set()
    for (axis, _), members in groups.items():
        for chain in _chains(local, axis, [one for one in members if one not in taken]):
            merged = sorted(rows[position] for position in chain)
            ways = local.traced(local.boxes[chain[0]] or {})
            example = ways and local.search.sample(ways[0], lambda one: rows[chain[0]] in local.matching(one))  # noqa: B023
            if example:
                taken.update(chain)
                cell = cell_of(axis, sum(boxes[position][axis] for position in chain))
                title = axis.term.title or axis.term.text
                message = f"{say_rules(merged)} give the same result, and could be one rule with `{cell}` for {title}."
                collector.add("mergeable", message, merged, example=example)


def _chains(local: LocalTable, axis: Axis, members: list[int]) -> Iterator[list[int]]:
    chain: list[int] = []
    joined = 0
    for position in sorted(members, key=lambda one: local.rules.boxes[one][axis].bit_length()):
        mask = local.rules.boxes[position][axis]
        adjoins = not axis.ordered or len(axis.parts((joined | mask) & axis.values)) == 1
        if joined & mask or not adjoins or not _can_gather(local, [*chain, position]):
            yield from [chain] * (len(chain) > 1)
            chain, joined = [], 0
        chain.append(position)
        joined |= mask
    yield from [chain] * (len(chain) > 1)


def _can_gather(local: LocalTable, positions: list[int]) -> bool:
    """Whether the rules can all move up to the first of them without passing one that they overlap."""
    if local.table.hit_policy in ("UNIQUE", "ANY"):
        return True
    local.deadline.check()
    top = min(positions)
    moving = positions if top == positions[-1] else positions[-1:]
    return not any(local.grid.touching(local.rules.boxes[one]) & (1 << one) - (1 << top) for one in moving)
