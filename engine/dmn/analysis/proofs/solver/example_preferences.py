"""What makes an example easy to read. Each preference is met if it still can be, the earlier ones first."""

from collections.abc import Iterator
from datetime import UTC, datetime
from fractions import Fraction

import z3

from dmn.analysis.proofs.solver import symbols as s
from dmn.analysis.proofs.solver.environment import Environment
from dmn.analysis.proofs.solver.formulas import Cond, Expr, any_of, both, real
from dmn.analysis.proofs.solver.symbols import Kind, Symbol
from dmn.feel.temporal import DAY, HOUR, MILLISECOND, MINUTE, SECOND, day_number

_FIRST_DAY = day_number(2025, 1, 1)
_CLOCK_STEPS = (MILLISECOND, SECOND, MINUTE, HOUR)
_TRIED_STRINGS = 200


def preferences(env: Environment, symbol: Symbol) -> Iterator[Cond]:
    yield s.present([symbol])
    for kind, case in symbol.cases.items():
        if isinstance(kind, frozenset):
            for field in case.term.values():
                yield from preferences(env, field)
        elif symbol.options is None:
            yield from _of_kind(env, kind, case.term)


def clock_preferences(env: Environment) -> Iterator[Cond]:
    """For the clock."""
    term, tomorrow = env.clock.only.term, datetime.now(UTC).toordinal() + 1
    yield term >= tomorrow * DAY
    yield from (term < (tomorrow + days) * DAY for days in (40_000, 800, 8))
    yield from (term % step == 0 for step in _CLOCK_STEPS)


def _between(term: Expr, low: int, high: int) -> Cond:
    return both(term >= low, term <= high)


def _of_kind(env: Environment, kind: Kind, term: Expr) -> Iterator[Cond]:
    if kind == s.NUMBER:
        yield from (z3.IsInt(term * scale) for scale in (10**12, 10**4, 100, 1))
        yield from (term >= 0, term >= 1, _between(term, -(10**9), 10**9), _between(term, -(10**4), 10**4))
    elif kind == s.STRING:
        other = real(env.strings.place("other"))
        yield term == other
        yield any_of(term == real(place) for place in env.strings.places[1:_TRIED_STRINGS])
    elif kind in (s.DATE, s.MOMENT, s.ZONED_MOMENT):
        unit = 1 if kind == s.DATE else DAY
        yield _between(term, 2 * unit, day_number(9999, 1, 1) * unit)
        yield from (_between(term, (_FIRST_DAY - days) * unit, (_FIRST_DAY + days) * unit) for days in (40_000, 730))
        yield term >= _FIRST_DAY * unit
    elif kind in (s.ZONED_TIME, s.DAYS, s.YEARS):
        yield _between(term, 0, {s.ZONED_TIME: DAY - 1, s.DAYS: 1000 * DAY, s.YEARS: 1200}[str(kind)])
    if kind in (*s.CLOCKED, s.DAYS):
        yield from (term % step == 0 for step in (*_CLOCK_STEPS, *[DAY] * (kind == s.DAYS)))


def steps(kind: Kind, case: s.Case) -> list[Fraction]:
    """The steps in which people would change a value of this kind, the usual one first."""
    if kind == s.NUMBER and case.places is None:
        return [Fraction(1, 100), Fraction(1, 10**6)]
    if kind == s.NUMBER and case.places:
        return [Fraction(1, 10**places) for places in sorted({min(case.places, 2), case.places})]
    if kind in (*s.CLOCKED, s.DAYS):
        return [Fraction(MINUTE), Fraction(SECOND), Fraction(MILLISECOND)]
    return [Fraction(1)] if kind in (s.NUMBER, s.DATE, s.YEARS) else []
