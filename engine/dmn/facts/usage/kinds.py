"""Which types a value can have, going by what it is compared and calculated with."""

from collections.abc import Iterable

from dmn import feel
from dmn.feel import Type, Value
from dmn.feel.operators import PROPERTIES
from dmn.feel.temporal import Clocked

type Kinds = frozenset[Type]

TEMPORAL_IN_ORDER = (feel.DATE, feel.DATE_TIME, feel.TIME, feel.DAYS_DURATION, feel.YEARS_DURATION)
TEMPORAL: Kinds = frozenset(TEMPORAL_IN_ORDER)
CLOCKED: Kinds = frozenset({feel.TIME, feel.DATE_TIME})
# The last stands for lists, structures and all else.
ALL: Kinds = TEMPORAL | {feel.NUMBER, feel.STRING, feel.BOOLEAN, feel.ANY}

_N, _DAYS, _YEARS = feel.NUMBER, feel.DAYS_DURATION, feel.YEARS_DURATION
_SHIFTS = [(one, _DAYS, one) for one in (feel.DATE, feel.DATE_TIME, feel.TIME, _DAYS)]
_SHIFTS += [(one, _YEARS, one) for one in (feel.DATE, feel.DATE_TIME, _YEARS)]
_SCALINGS = [(one, _N, one) for one in (_N, _DAYS, _YEARS)]
_MIXED = [(feel.DATE, feel.DATE_TIME, _DAYS), (feel.DATE_TIME, feel.DATE, _DAYS)]
# For each operator, the types of its left side, its right side and its result.
_FORMS: dict[str, list[tuple[Type, Type, Type]]] = {
    "+": [(_N, _N, _N), (feel.STRING, feel.STRING, feel.STRING), *_SHIFTS, *[(b, a, c) for a, b, c in _SHIFTS]],
    "-": [(_N, _N, _N), *_SHIFTS, *[(one, one, _DAYS) for one in (feel.DATE, feel.DATE_TIME, feel.TIME)], *_MIXED],
    "*": [*_SCALINGS, *[(b, a, c) for a, b, c in _SCALINGS]],
    "/": [*_SCALINGS, (_DAYS, _DAYS, _N), (_YEARS, _YEARS, _N)],
    "**": [(_N, _N, _N)],
}
_MOST_ROUNDS = 20


def kinds_of(*types: Type) -> Kinds:
    return kinds_of_classes(each for kind in types for each in kind.structure.classes)


def kinds_of_classes(classes: Iterable[type]) -> Kinds:
    found = set(classes)
    return ALL if object in found else frozenset(kind for kind in ALL if kind.classes[0] in found) or ALL


def having(names: Iterable[str]) -> Kinds:
    """The dates, times and durations that have all these properties."""
    wanted = set(names)
    return frozenset(kind for kind in TEMPORAL if wanted <= PROPERTIES[kind.classes[0]].keys())


def is_local(value: Value) -> bool:
    return isinstance(value, Clocked) and value.offset is None


class Variable:
    """`kinds` shrinks as its uses become known, unless it is `fixed`. It ends empty if they contradict each other.

    A time is `local` if it has no time zone, or meets one that has none.
    """

    def __init__(self, kinds: Kinds = ALL, *, fixed: bool = False) -> None:
        self.kinds, self.fixed, self.local = kinds, fixed, False


# What an expression may stand for: none, if that is not known.
type Side = frozenset[Variable]


class Constraints:
    def __init__(self) -> None:
        self._pairs: dict[tuple[Side, Side], None] = {}
        self._calculations: list[tuple[str, tuple[Side, Side, Side]]] = []
        self._clocks: list[Side] = []

    def alike(self, one: Side, other: Side) -> None:
        self._pairs[one, other] = None

    def calculated(self, operator: str, left: Side, right: Side, result: Variable) -> None:
        self._calculations.append((operator, (left, right, frozenset([result]))))

    def on_one_clock(self, variables: Side) -> None:
        """The times among them all have a time zone, or none has."""
        self._clocks.append(variables)

    def solve(self) -> None:
        """A date can be taken from a date and time, but in `now() - x` that is not assumed unless `x` must be one."""
        for mixing in (True, False):
            for _ in range(_MOST_ROUNDS):
                changes = [narrow(a, _kinds(b)) | narrow(b, _kinds(a)) for a, b in self._pairs]
                changes += [_apply(*calculation, mixing=mixing) for calculation in self._calculations]
                if not any(changes):
                    break
        self._spread_local()

    def _spread_local(self) -> None:
        meetings = [*self._clocks, *(a | b for a, b in self._pairs)]
        meetings += [a | b | result for _, (a, b, result) in self._calculations]
        groups = [[one for one in meeting if one.kinds and one.kinds <= CLOCKED] for meeting in meetings]
        for _ in range(_MOST_ROUNDS):
            reached = [one for group in groups if any(one.local for one in group) for one in group if not one.local]
            if not reached:
                break
            for one in reached:
                one.local = True


def _apply(operator: str, sides: tuple[Side, Side, Side], *, mixing: bool) -> bool:
    left, right, result = map(_kinds, sides)
    forms = [(a, b, c) for a, b, c in _FORMS[operator] if a in left and b in right and c in result]
    if not mixing:
        forms = [form for form in forms if form not in _MIXED] or forms
    columns = zip(sides, *forms, strict=True)
    changes = [narrow(side, frozenset(kinds)) for side, *kinds in columns if kinds]
    return any(changes)


def _kinds(side: Side) -> Kinds:
    return frozenset(kind for variable in side for kind in variable.kinds or ALL) or ALL


def narrow(side: Side, kinds: Kinds) -> bool:
    """Says whether that has changed anything."""
    changing = [variable for variable in side if not variable.fixed and not variable.kinds <= kinds]
    for variable in changing:
        variable.kinds &= kinds
    return bool(changing)
