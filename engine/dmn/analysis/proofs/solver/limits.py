"""Where a calculation passes one of the engine's limits, and so fails."""

from fractions import Fraction

import z3

from dmn import feel
from dmn.analysis.proofs.solver import symbols as s
from dmn.analysis.proofs.solver.formulas import Cond, Expr, both, either, real, size
from dmn.analysis.proofs.solver.symbols import Kind, Symbol
from dmn.feel.scope import CHARACTERS_PER_ITEM
from dmn.feel.temporal import DAY, FIRST_DAY, LAST_DAY, day_number
from dmn.limits import (
    MAX_EXPONENT,
    MAX_FACT_DAYS,
    MAX_FACT_EXPONENT,
    MAX_FACT_MONTHS,
    MAX_FACT_YEAR,
    MAX_ITEMS,
    MAX_STEPS,
    MAX_STRING_LENGTH,
)

_FACT_DAYS = day_number(-MAX_FACT_YEAR, 1, 1), day_number(MAX_FACT_YEAR, 12, 31)


def _range(kind: Kind, days: tuple[int, int], nanos: int, months: int) -> tuple[int, int] | None:
    first, last = days
    moments = first * DAY, (last + 1) * DAY - 1
    # The limit is on a moment's own clock, which lies less than a day from the term's.
    zoned = moments[0] - DAY, moments[1] + DAY
    ranges = {s.DATE: days, s.MOMENT: moments, s.ZONED_MOMENT: zoned, s.DAYS: (-nanos, nanos)}
    return (ranges | {s.YEARS: (-months, months)}).get(str(kind))


def fits_a_fact(kind: Kind, term: Expr) -> Cond:
    if kind == s.NUMBER:
        largest = Fraction(10) ** MAX_FACT_EXPONENT
        return either(term == 0, both(size(term) >= real(1 / largest), size(term) < real(largest)))
    ends = _range(kind, _FACT_DAYS, MAX_FACT_DAYS * DAY, MAX_FACT_MONTHS)
    return ends is None or both(term >= ends[0], term <= ends[1])


def temporal(kind: Kind, term: Expr) -> Symbol:
    """A calculated date, time or duration."""
    ends = _range(kind, (FIRST_DAY, LAST_DAY), feel.DaysDuration.LONGEST, feel.YearsDuration.LONGEST)
    if ends is None:
        return s.single(kind, term)
    beyond = either(term < ends[0], term > ends[1])
    if kind == s.ZONED_MOMENT:
        near = either(term < ends[0] + 2 * DAY, term > ends[1] - 2 * DAY)
        beyond = either(beyond, both(near, z3.Function("past the calendar", z3.IntSort(), z3.BoolSort())(term)))
    return s.single(kind, term).failing(beyond)


def number(term: Expr, places: int | None, span: float) -> Symbol:
    """A calculated number. One that is very close to zero fails only if it loses digits."""
    result = s.single(s.NUMBER, term, places, span)
    if span < MAX_EXPONENT - 1:
        return result
    tiny = both(term != 0, size(term) < real(Fraction(10) ** (1 - MAX_EXPONENT)))
    loses_digits = z3.Function("loses digits", z3.RealSort(), z3.BoolSort())(term)
    return result.failing(size(term) >= real(10 ** (MAX_EXPONENT + 1)), both(tiny, loses_digits))


def length(symbol: Symbol) -> float:
    """The most characters that it can have as a text."""
    return min(symbol.cases[s.STRING].span, MAX_STRING_LENGTH) if s.STRING in symbol.cases else 0


def items(symbol: Symbol) -> float:
    """The most items that it can count as, within a list or a context."""
    most = length(symbol) / CHARACTERS_PER_ITEM
    for kind, case in symbol.cases.items():
        if isinstance(kind, frozenset):
            most = max(most, sum(1 + len(name) + items(field) for name, field in case.term.items()))
        elif kind == s.LIST:
            most = max(most, sum(1 + items(item) for _, item in case.term))
        elif kind in s.OPAQUE:
            most = MAX_ITEMS
    return most


def has_items(symbol: Symbol) -> bool:
    return bool(symbol.cases.keys() - {s.NULL, s.BOOLEAN, *s.ORDERED})


def steps_to_visit(symbol: Symbol) -> float:
    """For building or comparing a list or a context. Too many items count as too many steps."""
    return items(symbol) * MAX_STEPS / MAX_ITEMS if has_items(symbol) else 0
