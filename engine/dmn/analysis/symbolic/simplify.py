"""Puts regions into a form that reads better."""

import re
from decimal import Decimal

from msgspec.structs import replace

from dmn.analysis.symbolic.axes import Axis, Box, bounds
from dmn.analysis.symbolic.space import Space
from dmn.feel import add
from dmn.tables.sets import ValueSet

_SHIFTED = re.compile(r"(.+?) ?([-+]) ?([0-9]+(?:\.[0-9]+)?)")


def merged(boxes: list[Box]) -> list[Box]:
    """The same region in fewer boxes: those that differ on one axis only become one."""
    axes: list[Axis] = list(dict.fromkeys(axis for box in boxes for axis in box))
    rows = [tuple(box.get(axis, axis.full) for axis in axes) for box in boxes]
    count = 0
    while count != (count := len(rows)):
        for at in range(len(axes)):
            joined: dict[tuple[int, ...], int] = {}
            for row in rows:
                rest = row[:at] + row[at + 1 :]
                joined[rest] = joined.get(rest, 0) | row[at]
            rows = [(*rest[:at], mask, *rest[at:]) for rest, mask in joined.items()]
    return [dict(zip(axes, row, strict=True)) for row in rows]


def unshifted(box: Box, space: Space) -> Box:
    """The same region, with "amount - 5 is more than 1000" put as "amount is more than 1005"."""
    sets: dict[Axis, list[ValueSet]] = {}
    rest = dict(box)
    for axis, mask in box.items():
        found = _SHIFTED.fullmatch(axis.term.text)
        term = space.terms.get(found[1]) if found and axis.family == "number" and not axis.term.path else None
        if found and term and (fact := space.axis(term)).family == "number":
            by = Decimal(("-" if found[2] == "+" else "") + found[3])
            sets.setdefault(fact, []).append(_moved(axis.value_set(mask), by))
            del rest[axis]
    for fact, parts in sets.items():
        parts.append(fact.value_set(rest.pop(fact, fact.full)))
        cuts = [end for part in parts for end in bounds(part)]
        finer = Axis(fact.term, "number", cuts, nullable=fact.full != fact.values)
        rest[finer] = finer.full
        for part in parts:
            rest[finer] &= finer.mask(part) or 0
    return rest if all(rest.values()) else box


def _moved(values: ValueSet, by: Decimal) -> ValueSet:
    intervals = tuple(replace(one, low=add(one.low, by), high=add(one.high, by)) for one in values.intervals)
    return replace(values, intervals=intervals)
