"""Many boxes, indexed: which of them touch or cover a box, and how they cut it up.

As in the engine's own index, a set of boxes is the bits of an integer.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from itertools import accumulate
from operator import and_, or_
from typing import Literal

from dmn.analysis.deadline import Deadline, Unfinished
from dmn.analysis.symbolic.axes import Axis, Box, bits, runs
from dmn.limits import MAX_ANALYSIS_BITS

# What tells the pieces of a box apart: all boxes that cover them, the first, the first two, or whether there is any.
type Mode = Literal["all", "first", "two", "any"]

_FAN = 16
_REMEMBERED_BITS = 100_000_000


class _Folds:
    """The AND or the OR of any stretch of a list, in few steps."""

    def __init__(self, items: list[int], join: Callable[[int, int], int]) -> None:
        self._join, self._levels = join, [items]
        while len(items) > 2 * _FAN:
            items = [reduce(join, items[start : start + _FAN]) for start in range(0, len(items), _FAN)]
            self._levels.append(items)

    def over(self, start: int, end: int, result: int) -> int:
        for items in self._levels:
            if end - start <= 2 * _FAN:
                return reduce(self._join, items[start:end], result)
            low, high = -(-start // _FAN), end // _FAN
            result = reduce(self._join, items[start : low * _FAN] + items[high * _FAN : end], result)
            start, end = low, high
        return result


class Dimension:
    """One axis of a grid. `cells` gives the boxes for each set; those that it leaves out span the axis."""

    def __init__(self, axis: Axis, cells: dict[int, list[int]], everyone: int) -> None:
        self.axis, self._everyone = axis, everyone
        flips = [0] * (axis.null.bit_length() + 1)
        flips[0] = everyone
        for mask, rows in cells.items():
            boxes = sum(1 << row for row in rows)
            flips[0] ^= boxes
            for edge in bits(mask ^ mask << 1):
                flips[edge] ^= boxes
        at = list(accumulate(flips[:-1], _flipped))
        self._some, self._all = _Folds(at, or_), _Folds(at, and_)
        self._known: dict[int, tuple[int, int]] = {}
        self._room = _REMEMBERED_BITS // (2 * everyone.bit_length() + len(at) + 2000)

    def look(self, mask: int) -> tuple[int, int]:
        """The boxes that touch a set, and those that cover it."""
        if found := self._known.get(mask):
            return found
        touching, covering = 0, self._everyone
        for start, end in runs(mask):
            touching, covering = self._some.over(start, end, touching), self._all.over(start, end, covering)
        if len(self._known) > self._room:
            self._known.clear()
        self._known[mask] = touching, covering
        return touching, covering


class Grid:
    def __init__(self, boxes: Sequence[Box], deadline: Deadline) -> None:
        self.boxes, self.everyone = boxes, (1 << len(boxes)) - 1
        cells: dict[Axis, dict[int, list[int]]] = {}
        for row, box in enumerate(boxes):
            for axis, mask in box.items():
                cells.setdefault(axis, {}).setdefault(mask, []).append(row)
        if len(boxes) * sum(min(len(axis.atoms), 2 * len(sets)) for axis, sets in cells.items()) > MAX_ANALYSIS_BITS:
            raise Unfinished("there are too many rules with different bounds")
        self.dimensions = []
        for axis, sets in cells.items():
            deadline.check()
            self.dimensions.append(Dimension(axis, sets, self.everyone))

    def touching(self, box: Box, *, ignoring: Sequence[Axis] = ()) -> int:
        found = self.everyone
        for dimension in self.dimensions:
            if (axis := dimension.axis) not in ignoring:
                found &= dimension.look(box.get(axis, axis.full))[0]
        return found

    def covering(self, box: Box) -> int:
        return reduce(and_, (one.look(box.get(one.axis, one.axis.full))[1] for one in self.dimensions), self.everyone)

    def pieces(self, box: Box, among: int, mode: Mode, deadline: Deadline) -> Iterator[tuple[Box, int]]:
        """Cuts a box into pieces, and gives each with the boxes that cover it, as far as the mode cares."""
        dimensions = self.dimensions
        waiting = [[box.get(one.axis, one.axis.full) for one in dimensions]]
        while waiting:
            deadline.check()
            masks = waiting.pop()
            looks = [one.look(mask) for one, mask in zip(dimensions, masks, strict=True)]
            touching, covering, nearly = among, among, 0
            for touches, covers in looks:
                touching &= touches
                nearly = (nearly & covers) | (covering & ~covers)
                covering &= covers
            touching, covering = _that_count(touching, covering & touching, mode)
            if touching == covering:
                yield box | {one.axis: mask for one, mask in zip(dimensions, masks, strict=True)}, covering
                continue
            position, sides = self._best_cut(masks, touching, covering, nearly & touching, mode)
            waiting += [[*masks[:position], side, *masks[position + 1 :]] for side in sides]

    def uncovered(self, box: Box, among: int, deadline: Deadline) -> Iterator[Box]:
        return (piece for piece, covering in self.pieces(box, among, "any", deadline) if not covering)

    def _best_cut(
        self, masks: list[int], touching: int, covering: int, nearly: int, mode: Mode
    ) -> tuple[int, tuple[int, int]]:
        """Tries the faces of a few boxes, and takes the one that leaves least to do. The easier side comes last.

        The boxes in `nearly` cover the piece on all axes but one, so a cut along their face may settle one side.
        """
        open_boxes = touching ^ covering
        rows = {(open_boxes & -open_boxes).bit_length() - 1, (nearly or open_boxes).bit_length() - 1}
        best: tuple[int, int, tuple[int, int]] | None = None
        for position, (dimension, mask) in enumerate(zip(self.dimensions, masks, strict=True)):
            look, axis = dimension.look, dimension.axis
            settled = nearly & ~look(mask)[1]
            faces = {part for row in rows for part in _faces(self.boxes[row].get(axis, mask) & mask, mask, axis)}
            if faces and not axis.ordered and (named := mask & axis.points).bit_count() > _FAN:
                # Taking many names off one at a time would cost the square of their number.
                faces = {named & ((1 << ((named & -named).bit_length() + named.bit_length() - 1) // 2) - 1)}
            for part in faces:
                costs = []
                for side in (part, mask ^ part):
                    touches, covers = look(side)
                    left, done = _that_count(touching & touches, covering | (settled & covers), mode)
                    costs.append((left ^ done).bit_count())
                cost = costs[0] ** 2 + costs[1] ** 2
                if best is None or cost < best[0]:
                    best = cost, position, (part, mask ^ part) if costs[0] > costs[1] else (mask ^ part, part)
        assert best is not None  # noqa: S101 - a box that touches without covering has a face in the piece
        return best[1], best[2]


def _flipped(boxes: int, flip: int) -> int:
    """Where nothing flips, an atom shares its neighbour's integer."""
    return boxes ^ flip if flip else boxes


def _faces(cell: int, mask: int, axis: Axis) -> tuple[int, ...]:
    if cell == mask:
        return ()
    below = mask & ((cell & -cell) - 1)
    if not axis.ordered or not below or below | cell == mask:
        return (cell,)
    return below, mask & ((1 << cell.bit_length()) - 1) if mask >> cell.bit_length() else cell


def _that_count(touching: int, covering: int, mode: Mode) -> tuple[int, int]:
    if not covering or mode == "all":
        return touching, covering
    first = covering & -covering
    if mode == "first":
        return touching & (2 * first - 1), first
    return (covering, covering) if mode == "any" or covering != first else (touching, covering)
