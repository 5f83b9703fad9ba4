"""Facts that no rule matches. The gaps of a table lie apart, so adding all their rules makes no overlap."""

from collections.abc import Iterator
from functools import cache, reduce
from operator import or_

from dmn.analysis.findings.collector import Collector
from dmn.analysis.findings.local import LocalTable
from dmn.analysis.proofs.claims import AnyOf, Condition, NoMatch
from dmn.analysis.search import SearchResult
from dmn.analysis.symbolic.axes import Axis, Box, bits, difference
from dmn.analysis.symbolic.terms import Term
from dmn.analysis.wording import as_condition, cell_of, say_box

_CLAIM = "some rule matches for all facts"


def find_gaps(local: LocalTable, collector: Collector) -> None:
    if local.compiled.has_default or not all(local.domain.values()):
        return
    search, unmatched = local.search, NoMatch(local.part.id)

    def is_gap(example: dict[str, object]) -> bool:
        return local.rule_matches(example) == ([], [])

    anywhere = cache(lambda: search.prove(unmatched, is_gap))
    described, suspected, vague = False, False, SearchResult()
    for gap in _regions(local):
        ways = local.traced(gap)
        examples = (search.sample(way, lambda one: is_gap(one) and local.contains(gap, one)) for way in ways)  # noqa: B023
        found = SearchResult(next((one for one in examples if one is not None), None))
        if ways and found.example is None:
            if anywhere() == SearchResult():
                return
            found = search.prove(unmatched & AnyOf([Condition(as_condition(way)) for way in ways]), is_gap)
        if found.why_unknown:
            # No list may be found for a narrow gap in a total, but the author can tell whether one is likely.
            where = say_box(gap, local.domain) if any(axis.term.key in local.totals for axis in gap) else ""
            collector.add_unproved(f"no call falls in the gap where {where}" if where else _CLAIM, found.why_unknown)
        elif found.example is not None and local.contains(gap, found.example):
            where, described = say_box(gap, local.domain), True
            message = f"No rule matches when {where}." if where else "No rule matches, whatever the facts."
            collector.add("gap", message, example=found.example, cells=_cells(local, gap))
        elif found.example is not None:
            vague = found
        elif ways:
            suspected = True
    # A call lies in no region if a cell fails for it, in a rule that another cell rules out.
    if suspected and not described and vague.example is None:
        vague = anywhere()
    if vague.why_unknown:
        collector.add_unproved(_CLAIM, vague.why_unknown)
    elif vague.example is not None:
        collector.add("gap", "No rule matches for some facts, such as those of the example.", example=vague.example)


def _regions(local: LocalTable) -> Iterator[Box]:
    found: list[Box] = []
    for piece in local.grid.uncovered(local.domain, local.grid.everyone, local.deadline):
        rest = [piece]
        for gap in found:
            rest = [part for box in rest for part in difference(box, gap)]
        while rest:
            local.deadline.check()
            found.append(_grown(local, rest[0], found))
            yield found[-1]
            rest = [part for box in rest for part in difference(box, found[-1])]


def _grown(local: LocalTable, piece: Box, earlier: list[Box]) -> Box:
    """A large box around a part of the piece, which touches no rule and no earlier gap."""
    box = {axis: axis.parts(piece[axis])[0] for axis in local.domain}

    def free(axis: Axis) -> int:
        rules = [local.grid.boxes[row] for row in bits(local.grid.touching(box, ignoring=[axis]))]
        gaps = [gap for gap in earlier if all(gap[one] & mask for one, mask in box.items() if one is not axis)]
        return local.domain[axis] & ~reduce(or_, (other.get(axis, axis.full) for other in rules + gaps), 0)

    # A column that plays no part at all is dropped first, which gives the shortest sentence.
    for axis, everything in local.domain.items():
        if not local.grid.touching(box | {axis: everything}) and free(axis) == everything:
            box[axis] = everything
    for axis, everything in local.domain.items():
        if box[axis] != everything:
            box[axis] = next(part for part in axis.parts(free(axis)) if part & box[axis])
    return box


def _cells(local: LocalTable, gap: Box) -> list[str] | None:
    left = {axis: mask for axis, mask in gap.items() if mask != local.domain[axis]}
    cells = []
    for value in local.values:
        axis = next((one for one in left if type(value) is Term and one.term.key == value.key), None)
        cells.append(cell_of(axis, left.pop(axis)) if axis else "-")
    return None if left else cells
