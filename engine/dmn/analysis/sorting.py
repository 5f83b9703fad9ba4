"""A table's rules in the order of a column, with and without regard to the answers."""

import unicodedata
from collections.abc import Callable
from functools import cache
from itertools import accumulate
from operator import or_
from typing import Any, NamedTuple

from dmn.analysis.deadline import Deadline, Unfinished
from dmn.analysis.symbolic.axes import Axis, Box, bounds
from dmn.analysis.symbolic.grid import Grid
from dmn.analysis.symbolic.terms import Term
from dmn.document import Table
from dmn.errors import Error
from dmn.limits import MAX_ANALYSIS_BITS
from dmn.parsing import constant_values
from dmn.tables.policies import aggregates
from dmn.tables.sets import EVERYTHING, ValueSet

# Gives the values of a cell, or None if it calculates or cannot be read.
type Reader = Callable[[str], ValueSet | None]


class Sorting(NamedTuple):
    """`full` and `safe` are the rules' positions, in their new order.

    In `safe`, any two rules that may match the same facts keep their order, if the hit policy goes by that. So it
    changes no answer. It is None if that is too much to work out. `swapped` is two such rules that `full` swaps.
    """

    full: list[int]
    safe: list[int] | None
    swapped: tuple[int, int] | None = None


def sort_rules(table: Table, column: str | None, *, descending: bool = False, seconds: float = 10) -> Sorting:
    """`column` is an id, or None for the reasons. Formulas come after plain values, and blanks last, either way."""
    read = cache(lambda text: constant_values(text or "-"))
    texts = [text.strip() for text in _cells(table, column)]
    keys = [_key(text, None if column is None else read(text)) for text in texts]
    full = sorted(range(len(keys)), key=keys.__getitem__, reverse=descending)
    full.sort(key=lambda row: keys[row][0])
    if table.hit_policy in ("UNIQUE", "ANY") or aggregates(table):
        return Sorting(full, full)
    try:
        return _keeping_answers(table, full, read, Deadline(seconds))
    except Unfinished:
        return Sorting(full, None)


def _cells(table: Table, column: str | None) -> list[str]:
    if not table.is_rectangular:
        raise Error("missing_cell", "A rule does not have one cell for each column.", hint="Mend it first.")
    if column is None:
        return [rule.reason for rule in table.rules]
    ids = [one.id for one in table.columns]
    if column not in ids:
        raise Error("unknown_name", "The table has no such column.")
    position = ids.index(column)
    return [(*rule.when, *rule.then)[position] for rule in table.rules]


def _key(text: str, values: ValueSet | None) -> tuple[Any, ...]:
    """It starts with the cell's group. A range goes by where it starts, and then by where it ends."""
    if text in ("", "-"):
        return (2,)
    if values is None or values.family is None or not values.intervals:
        return 1, _folded(text)
    if values.family == "string":
        listed = all(one.is_point for one in values.intervals)
        return (0, "string", sorted(_folded(one.low) for one in values.intervals)) if listed else (1, _folded(text))
    spans = [
        (one.low is not None, one.low, not one.low_closed, one.high is None, one.high, one.high_closed)
        for one in values.intervals
    ]
    return 0, values.family, spans


def _folded(text: str) -> str:
    """So that `école` stands among the words with E."""
    return "".join(one for one in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(one))


def _keeping_answers(table: Table, order: list[int], read: Reader, deadline: Deadline) -> Sorting:
    """Places the rules in this order, but each only after those above it that it overlaps.

    A set of rules is the bits of an integer, by their places in `order`.
    """
    boxes = _boxes(table, read, deadline)
    grid = Grid([boxes[row] for row in order], deadline)
    places = sorted(range(len(order)), key=order.__getitem__)
    above = list(accumulate((1 << place for place in places), or_, initial=0))
    placed, left, waiting = list[int](), grid.everyone, list[int]()
    swapped = None
    while left:
        deadline.check()
        before = left & above[order[waiting[-1]]] & grid.touching(grid.boxes[waiting[-1]]) if waiting else left
        if before:
            waiting.append((before & -before).bit_length() - 1)
            if len(waiting) > 1 and swapped is None:
                swapped = order[waiting[1]], order[waiting[0]]
        else:
            left ^= 1 << waiting[-1]
            placed.append(order[waiting.pop()])
    return Sorting(order, placed, swapped)


def _boxes(table: Table, read: Reader, deadline: Deadline) -> list[Box]:
    """For each rule, all that it may match. Columns that test the same thing, such as From and To, share an axis."""
    tested: dict[str, list[int]] = {}
    for position, column in enumerate(table.inputs):
        tested.setdefault(column.expression.strip() or column.id, []).append(position)
    boxes: list[Box] = [{} for _ in table.rules]
    bits = len(boxes) ** 2
    for text, positions in tested.items():
        deadline.check()
        cells = {rule.when[at]: read(rule.when[at]) or EVERYTHING for rule in table.rules for at in positions}
        families = {values.family for values in cells.values()} - {None}
        if len(families) > 1:
            continue  # Cells of several types tell no rules apart for sure.
        cuts = {end for values in cells.values() for end in bounds(values)}
        axis = Axis(Term(text, text), next(iter(families), None), cuts, nullable=True)
        if (bits := bits + len(boxes) * len(axis.atoms)) > MAX_ANALYSIS_BITS:
            raise Unfinished("there are too many rules with different bounds")
        masks = {cell: axis.full if (mask := axis.mask(values)) is None else mask for cell, values in cells.items()}
        for box, rule in zip(boxes, table.rules, strict=True):
            for at in positions:
                box[axis] = box.get(axis, axis.full) & masks[rule.when[at]]
    if bits > MAX_ANALYSIS_BITS:
        raise Unfinished("there are too many rules")
    return boxes
