"""An axis is a fact, or something computed from facts, cut into atoms at every value that a rule mentions.

No cell tells two values of one atom apart. So a set of values is an integer with a bit for each atom, and a box, which
has such a set on each axis, is a region of facts.
"""

from bisect import bisect_left
from collections.abc import Collection, Iterator
from itertools import accumulate, islice

from dmn import feel
from dmn.analysis.symbolic.scales import inside
from dmn.analysis.symbolic.terms import Term
from dmn.compiler.types import Allowed, constraints
from dmn.feel import Value
from dmn.tables.sets import EVERYTHING, Interval, ValueSet

# An axis that a box does not name is not restricted.
type Box = dict[Axis, int]


class Axis:
    """`atoms` are in order, and `samples` has a value for each. Null comes after them, as the bit `null`.

    On an `exact` axis every atom is a valid value of a fact, whatever the other axes say. A `tied` one is that of a
    required field, which is null only along with its whole structure. One that `is_formula` is computed from the facts,
    in a way that FEEL can state.
    """

    def __init__(
        self, term: Term, family: str | None, cuts: Collection[Value], *, nullable: bool, tied: bool = False
    ) -> None:
        self.term, self.family = term, family
        self.decimals = term.most_decimals if family == "number" else None
        limits = constraints(term.kind)
        allowed = [one for one in limits if all(feel.family(end) == family for end in allowed_bounds(one) or [None])]
        self.exact = bool(term.path) and len(allowed) == len(limits) and not (term.fields or tied)
        self.tied, self.is_formula = tied, term.closed and not term.path
        ends = {*cuts, *allowed_bounds(*allowed)}
        self._cuts = [False, True] if family == "boolean" else sorted(ends)
        self._slots = {cut: 2 * position + 1 for position, cut in enumerate(self._cuts)}
        slots = list(_between_and_at(self._cuts))
        samples = [inside(slot, family, decimals=self.decimals) for slot in slots]
        kept = [sample is not None and all(check(sample) for check in allowed) for sample in samples]
        self.atoms = [slot for slot, keep in zip(slots, kept, strict=True) if keep]
        self.samples = [sample for sample, keep in zip(samples, kept, strict=True) if keep]
        self._before = [0, *accumulate(kept)]
        self.null = 1 << len(self.atoms)
        self.values = self.null - 1
        self.full = self.values | (self.null if nullable else 0)
        self.points = int("".join("01"[atom.is_point] for atom in reversed(self.atoms)) or "0", 2)
        self.is_condition = family == "boolean" and not term.path and term.kind is feel.ANY and not term.title
        self._listed = family == "boolean" or any(one.listed for one in allowed)
        self.ordered = family not in (None, "string") and not self._listed

    def mask(self, values: ValueSet) -> int | None:
        """The atoms of a set. None if it is of another family, or cuts through an atom."""
        if values is EVERYTHING:
            return self.full
        if values.family not in (None, self.family):
            return None
        mask = self.null if values.null else 0
        try:
            for one in values.intervals:
                start = 0 if one.low is None else self._before[self._slots[one.low] + (not one.low_closed)]
                end = self._before[-1 if one.high is None else self._slots[one.high] + one.high_closed]
                mask |= (1 << end) - (1 << start)
        except KeyError:
            return None
        return mask & self.full

    def locate(self, value: Value) -> int:
        """The atom of a value, or 0 if it has none."""
        if value is None:
            return self.null & self.full
        if self.family is None:
            return self.values
        if feel.family(value) != self.family:
            return 0
        slot = self._slots.get(value) or 2 * bisect_left(self._cuts, value)
        return (1 << self._before[slot + 1]) - (1 << self._before[slot])

    def intervals(self, mask: int) -> list[Interval]:
        """The set's values, null aside. A range has no bound where the valid values end anyway."""
        if self._listed:
            return [self.atoms[atom] for atom in bits(mask & self.values)]
        return [self._interval(start, end) for start, end in runs(mask & self.values)]

    def _interval(self, start: int, end: int) -> Interval:
        first, last = self.atoms[start], self.atoms[end - 1]
        if end - start == 1 and first.is_point:
            return first
        low, high = None if start == 0 else first.low, None if end == len(self.atoms) else last.high
        return Interval(low, high, low is not None and first.low_closed, high is not None and last.high_closed)

    def value_set(self, mask: int) -> ValueSet:
        return ValueSet(self.family, tuple(self.intervals(mask)), bool(mask & self.null))

    def parts(self, mask: int) -> list[int]:
        """A set as the pieces that a reader takes for separate cases: each range, and null."""
        if self.is_condition:
            return [mask]
        values = [(1 << end) - (1 << start) for start, end in runs(mask & self.values)] if self.ordered else []
        return [part for part in (*(values or [mask & self.values]), mask & self.null) if part]

    def sample(self, mask: int) -> Value:
        """The value that reads best: not null, and if possible one that a rule mentions."""
        atoms = list(islice(bits(mask & self.values), 8))
        if self.family == "string":
            atoms.sort(key=lambda atom: (not self.atoms[atom].is_point, self.samples[atom] != "other"))
        elif self.family == "number":
            atoms.sort(key=lambda atom: (self.samples[atom] < 0, self.atoms[atom].low is None, self.samples[atom] == 0))
        return self.samples[atoms[0]] if atoms else None


def _between_and_at(cuts: list[Value]) -> Iterator[Interval]:
    low = None
    for cut in cuts:
        yield Interval(low, cut)
        yield Interval(cut, cut, True, True)
        low = cut
    yield Interval(low, None)


def bounds(values: ValueSet) -> list[Value]:
    return [end for one in values.intervals for end in (one.low, one.high) if end is not None]


def allowed_bounds(*allowed: Allowed) -> list[Value]:
    """The bounds of allowed values, as far as they are constant sets."""
    return [end for one in allowed for end in one.listed or (bounds(one.values) if one.values else ())]


def bits(mask: int) -> Iterator[int]:
    """The positions of the bits that are set, lowest first."""
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest


def runs(mask: int) -> Iterator[tuple[int, int]]:
    """The start and the end of each stretch of bits that are set."""
    edges = bits(mask ^ mask << 1)
    return zip(edges, edges, strict=True)


def intersection(one: Box, other: Box) -> Box | None:
    """What two boxes share, or None."""
    shared = dict(one)
    for axis, mask in other.items():
        shared[axis] = mask & one.get(axis, mask)
        if not shared[axis]:
            return None
    return shared


def difference(box: Box, other: Box) -> list[Box]:
    """The rest of a box, as boxes that lie apart."""
    if any(not mask & box.get(axis, mask) for axis, mask in other.items()):
        return [box]
    pieces = []
    for axis, mask in other.items():
        own = box.get(axis, axis.full)
        if own & ~mask:
            pieces.append({**box, axis: own & ~mask})
            box = {**box, axis: own & mask}
    return pieces


def is_exact(box: Box) -> bool:
    """Whether valid facts are sure to lie in the box, and its samples are such facts."""
    return all(axis.exact or mask == axis.full for axis, mask in box.items())
