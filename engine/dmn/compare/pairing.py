"""Finds which item of an old list is which item of a new one."""

from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any

type Key = Callable[[Any], Hashable]


class Pairing:
    """Works on positions. Each round pairs some of those that earlier rounds have left."""

    def __init__(self, old: Sequence[Any], new: Sequence[Any], keys: Sequence[Key] = ()) -> None:
        """It begins with one round for each key of the items."""
        self._old, self._new = old, new
        self.old_of: dict[int, int] = {}
        self.old_left = dict.fromkeys(range(len(old)))
        self.new_left = dict.fromkeys(range(len(new)))
        for key in keys:
            self.by(lambda at: key(old[at]), lambda at: key(new[at]))  # noqa: B023 - called at once

    def join(self, old: int, new: int) -> None:
        self.old_of[new] = old
        del self.old_left[old], self.new_left[new]

    def by(self, old_key: Callable[[int], Hashable], new_key: Callable[[int], Hashable]) -> None:
        """Pairs equal keys, in order. None and the empty text are no keys."""
        if not self.old_left or not self.new_left:
            return
        waiting: defaultdict[Hashable, deque[int]] = defaultdict(deque)
        for old in self.old_left:
            waiting[old_key(old)].append(old)
        for new in list(self.new_left):
            if (key := new_key(new)) not in (None, "") and waiting.get(key):
                self.join(waiting[key].popleft(), new)

    def items(self, old: int | None, new: int | None) -> tuple[Any, Any]:
        return None if old is None else self._old[old], None if new is None else self._new[new]

    def moved(self) -> set[int]:
        """The fewest new positions whose moving explains the new order: those outside a longest rising run."""
        ends: list[int] = []
        last: list[int] = []
        previous: dict[int, int | None] = {}
        for new, old in sorted(self.old_of.items()):
            length = bisect_left(ends, old)
            previous[new] = last[length - 1] if length else None
            ends[length : length + 1], last[length : length + 1] = [old], [new]
        moved, stayed = set(self.old_of), last[-1] if last else None
        while stayed is not None:
            moved.remove(stayed)
            stayed = previous[stayed]
        return moved

    def in_order(self) -> Iterator[tuple[int | None, int | None, bool]]:
        """Old position, new position and whether it moved, in the new order. What is removed stands where it stood."""
        moved, removed = self.moved(), deque(self.old_left)
        for new in range(len(self._new)):
            old = self.old_of.get(new)
            while removed and old is not None and new not in moved and removed[0] < old:
                yield removed.popleft(), None, False
            yield old, new, new in moved
        yield from ((old, None, False) for old in removed)
