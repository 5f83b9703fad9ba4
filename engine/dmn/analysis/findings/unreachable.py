"""Rules that never win, and cells that never match."""

from collections.abc import Iterator
from functools import partial
from itertools import chain, islice

from dmn.analysis.findings.collector import Collector
from dmn.analysis.findings.local import LocalTable
from dmn.analysis.proofs.claims import AllOf, Claim, Fires, Matches, RuledOut
from dmn.analysis.results import Example, time_of
from dmn.analysis.search import SearchResult
from dmn.analysis.symbolic.axes import Box, bits, intersection, is_exact
from dmn.analysis.symbolic.terms import Term
from dmn.analysis.wording import listed, say_rules
from dmn.feel import syntax
from dmn.parsing import try_parse_tests
from dmn.tables.sets import value_set

_MARKED = 200  # of the rules that win instead


def find_unreachable(local: LocalTable, collector: Collector) -> None:
    positions = {row: position for position, row in enumerate(local.rules.rows)}
    for row in range(len(local.table.rules)):
        local.deadline.check()
        position = positions.get(row)
        if position is None or (box := local.boxes[position]) is None:
            _never_matches(local, collector, row)
            continue
        rivals = local.grid.touching(box) & ((1 << position) - 1) if local.order else 0
        ways = (way for piece in _own_pieces(local, box, rivals) for way in local.traced(piece))
        first = next(ways, None)
        by_rank = local.table.hit_policy == "PRIORITY" and not local.order
        if first is not None and is_exact(first) and not by_rank:
            continue
        ahead = [local.rules.rows[one] for one in bits(rivals)]
        check, claim = partial(_wins, local, row, ahead), partial(_claim, local, row, ahead)
        found = SearchResult() if first is None else local.search.find(chain([first], ways), check, claim)
        if found.why_unknown:
            collector.add_unproved("{rules} can ever win", found.why_unknown, [row])
        elif found.example is None:
            _never_wins(local, collector, row, box, rivals)


def _own_pieces(local: LocalTable, box: Box, rivals: int) -> Iterator[Box]:
    """Where a rule matches and no rival does. Most rules show that at a corner, which is much quicker to see."""
    if not rivals:
        yield box
        return
    lowest = {axis: mask & -mask for axis, mask in box.items()}
    highest = {axis: 1 << mask.bit_length() - 1 for axis, mask in box.items()}
    if all(axis.exact for axis in box):
        yield from (corner for corner in (lowest, highest) if not local.grid.touching(corner) & rivals)
    yield from local.grid.uncovered(box, rivals, local.deadline)


def _wins(local: LocalTable, row: int, ahead: list[int], example: Example) -> bool:
    matching, failing = local.rule_matches(example) or ([], [])
    if row not in matching or local.table.hit_policy != "PRIORITY" or local.order:
        return row in matching and set(ahead).isdisjoint(matching + failing)
    outcome = local.model.evaluate(local.signature.read(example), local.part, time_of(example))
    return any((rule.decision, rule.id) == (local.part.id, local.table.rules[row].id) for rule in outcome.rules)


def _claim(local: LocalTable, row: int, ahead: list[int]) -> Claim:
    id, rules = local.part.id, local.table.rules
    if local.table.hit_policy == "PRIORITY" and not local.order:
        return Fires(id, rules[row].id)
    return AllOf([Matches(id, rules[row].id), *(RuledOut(id, rules[other].id) for other in ahead)])


def matched_by(local: LocalTable, row: int, box: Box) -> SearchResult:
    """Facts for which a rule matches."""
    claim = partial(Matches, local.part.id, local.table.rules[row].id)
    return local.search.find(local.traced(box), lambda example: row in local.matching(example), claim)


def _never_wins(local: LocalTable, collector: Collector, row: int, box: Box, rivals: int) -> None:
    example = matched_by(local, row, box).example
    if example is None:
        message = f"{say_rules([row])} can never win: no valid facts lead to it."
        collector.add("unreachable", message, [row], example=_nearest(local, row))
        return
    reason = "comes first" if local.table.hit_policy == "FIRST" else "has priority"
    covering = local.grid.covering(box) & rivals
    winners = sorted(local.rules.rows[one] for one in islice(bits(covering & -covering or rivals), _MARKED))
    who = say_rules(winners) if len(winners) == 1 else f"one of {say_rules(winners)}"
    who = who if 0 < len(winners) < _MARKED else "another rule"
    message = f"{say_rules([row])} can never win: wherever it matches, {who} matches too and {reason}."
    collector.add("unreachable", message, [row], winners, example=example)


def _never_matches(local: LocalTable, collector: Collector, row: int) -> None:
    start, example = f"{say_rules([row])} can never win", _nearest(local, row)
    cells = [(column, matches[row]) for column, matches in zip(local.compiled.inputs, local.rules.matches, strict=True)]
    for column, match in cells:
        if match is None or intersection(local.domain, match) is None:
            message = f"{start}: no valid value of {column.title} matches `{column.cells[row].text.strip()}`."
            collector.add("unreachable", message, [row], column=column.id, example=example)
            return
    box = local.rules.boxes[local.rules.rows.index(row)]
    titles = [column.title for column, match in cells if any(not box[one] & local.domain[one] for one in match or ())]
    message = f"{start}: its cells for {listed(titles)} rule each other out."
    collector.add("unreachable", message, [row], example=example)


def _nearest(local: LocalTable, row: int) -> Example | None:
    """Valid facts that fit as many of a rule's cells as they can."""
    box = {axis: mask for axis, mask in local.domain.items() if axis.exact and mask}
    for matches in local.rules.matches:
        box = intersection(box, matches[row] or {}) or box
    return local.search.sample(box, lambda example: local.signature.read(example) is not None)


def find_dead_values(local: LocalTable, collector: Collector) -> None:
    """Items of a list such as `"gold", "sliver"` that match nothing, in a rule that can match."""
    alive = [row for row, box in zip(local.rules.rows, local.boxes, strict=True) if box is not None]
    for position, column in enumerate(local.compiled.inputs):
        dead: dict[str, list[str]] = {}
        for row in sorted(alive):
            text = column.cells[row].text
            if text not in dead:
                local.deadline.check()
                dead[text] = _dead_items(local, position, text) if "," in text and not column.cells[row].test else []
            if items := dead[text]:
                message = f"In {say_rules([row])}, no valid value of {column.title} matches {listed(items)}."
                collector.add("dead_value", message, [row], column=column.id, example=_nearest(local, row))


def _dead_items(local: LocalTable, position: int, text: str) -> list[str]:
    column, term = local.compiled.inputs[position], local.values[position]
    tests = try_parse_tests(text, column.site.names)
    if tests is None or tests.negated or type(term) is not Term:
        return []
    axis = local.search.space.axis(term, column.family)
    sets = [(item, value_set(syntax.Tests((item,), False, item.span))) for item in tests.items]
    masks = [(item, axis.mask(values)) for item, values in sets if values]
    possible = local.domain.get(axis, axis.full)
    return [f"`{text[slice(*item.span)]}`" for item, mask in masks if mask is not None and not mask & possible]
