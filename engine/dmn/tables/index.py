"""For each column, a look-up from a value to the rules that it satisfies, held as the bits of an integer.

A column keeps one such integer for each of its bounds, which grows with the square of the rules. So a table is cut
into blocks with a limited number of bounds, and memory stays linear. A call may pass through every block, so the
limit is as high as memory allows.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence

import msgspec

from dmn.feel import Value
from dmn.feel.temporal import Temporal
from dmn.tables.sets import EVERYTHING, ValueSet

BLOCK_RULES = 16_384
BLOCK_BOUNDS = 22_000  # in all columns together, which makes at most 5.9 kB for each rule

type Lookup = Callable[[Value], int]


class Incomparable(Exception):
    """The value is of another family than the column's cells, so the index knows nothing about it."""


class ColumnIndex(msgspec.Struct, frozen=True):
    """`masks` has the rules for each slot: below the first bound, at it, between it and the next, and so on."""

    position: int
    find: Lookup
    bounds: list[Value]
    masks: list[int]


class Block(msgspec.Struct, frozen=True):
    """The rules before `end`, the first of them as the highest bit, which Python finds at no cost.

    Of the `indexes`, the cheap ones come first, since they may settle it.
    """

    end: int
    all_rules: int
    indexes: list[ColumnIndex]


def build_blocks(columns: Sequence[Sequence[ValueSet]], count: int) -> list[Block]:
    """Each column has a set for each of `count` rules, and all its sets that have a family have the same."""
    blocks = []
    for start, end in _cuts(columns, count):
        cells = [column[start:end][::-1] for column in columns]
        used = [position for position, sets in enumerate(cells) if any(one is not EVERYTHING for one in sets)]
        used.sort(key=lambda position: next((one.family for one in cells[position] if one.family), "") != "string")
        indexes = [_column_index(position, cells[position]) for position in used]
        blocks.append(Block(end, (1 << end - start) - 1, indexes))
    return blocks


def _cuts(columns: Sequence[Sequence[ValueSet]], count: int) -> Iterator[tuple[int, int]]:
    start = 0
    bounds: list[set[Value]] = [set() for _ in columns]
    for row in range(count):
        for column, seen in zip(columns, bounds, strict=True):
            for interval in column[row].intervals:
                seen.add(interval.low)
                seen.add(interval.high)
        if row + 1 in (count, start + BLOCK_RULES) or sum(map(len, bounds)) > BLOCK_BOUNDS:
            yield start, row + 1
            start, bounds = row + 1, [set() for _ in columns]


def _column_index(position: int, cells: Sequence[ValueSet]) -> ColumnIndex:
    # Equal cells share one set, which is then entered once for all its rules.
    rules: dict[int, int] = {}
    for bit, cell in enumerate(cells):
        rules[id(cell)] = rules.get(id(cell), 0) | 1 << bit
    distinct = [(cell, rules[key]) for key, cell in {id(cell): cell for cell in cells}.items()]
    nulls = sum(mask for cell, mask in distinct if cell.null)
    bounds = sorted({end for cell, _ in distinct for one in cell.intervals for end in (one.low, one.high)} - {None})
    masks = _sweep(distinct, bounds)
    return ColumnIndex(position, _lookup(cells, bounds, masks, nulls), bounds, masks)


def _lookup(cells: Sequence[ValueSet], bounds: list[Value], masks: list[int], nulls: int) -> Lookup:
    between, at = masks[0::2], masks[1::2]
    if not bounds:
        if any(cell.family for cell in cells):  # only empty ranges, which a value must still be comparable with
            return lambda value: nulls if value is None else _incomparable()
        return lambda value: nulls if value is None else between[0]
    if isinstance(bounds[0], Temporal):
        return _temporal(bounds, between, at, nulls)
    if len(set(between)) == 1:
        return _equality(bounds, between[0], at, nulls)
    return _ranges(bounds, between, at, nulls)


def _sweep(cells: Sequence[tuple[ValueSet, int]], bounds: Sequence[Value]) -> list[int]:
    slots = {bound: 2 * position + 1 for position, bound in enumerate(bounds)}
    flips = [0] * (2 * len(bounds) + 2)
    for cell, mask in cells:
        for one in cell.intervals:
            flips[0 if one.low is None else slots[one.low] + (not one.low_closed)] ^= mask
            flips[-1 if one.high is None else slots[one.high] + one.high_closed] ^= mask
    for slot in range(1, len(flips)):
        # Where nothing flips, the slot shares its neighbour's integer.
        flips[slot] = flips[slot - 1] ^ flips[slot] if flips[slot] else flips[slot - 1]
    return flips[:-1]


def _incomparable() -> int:
    raise Incomparable


def _equality(bounds: list[Value], others: int, at: list[int], nulls: int) -> Lookup:
    kind, find = type(bounds[0]), dict(zip(bounds, at, strict=True)).get

    def lookup(value: Value) -> int:
        if type(value) is kind:
            return find(value, others)
        return nulls if value is None else _incomparable()

    return lookup


def _ranges(bounds: list[Value], between: list[int], at: list[int], nulls: int) -> Lookup:
    kind, padded = type(bounds[0]), [*bounds, bounds[-1]]

    def lookup(value: Value) -> int:
        if type(value) is kind:
            position = bisect_left(bounds, value)
            return at[position] if padded[position] == value else between[position]
        return nulls if value is None else _incomparable()

    return lookup


def _temporal(bounds: list[Temporal], between: list[int], at: list[int], nulls: int) -> Lookup:
    family, by_key = bounds[0].family, _ranges([bound.key for bound in bounds], between, at, nulls)

    def lookup(value: Value) -> int:
        if isinstance(value, Temporal) and value.family == family:
            return by_key(value.key)
        return nulls if value is None else _incomparable()

    return lookup
