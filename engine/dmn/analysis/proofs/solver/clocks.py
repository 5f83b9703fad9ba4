"""`now()` and `today()` in a model's time zone."""

from collections.abc import Callable
from datetime import UTC, date, datetime
from functools import cache, cached_property, partial

import z3

from dmn import feel
from dmn.analysis.proofs.solver import symbols as s
from dmn.analysis.proofs.solver.environment import Environment
from dmn.analysis.proofs.solver.formulas import Expr, both, implies
from dmn.analysis.proofs.solver.symbols import Kind, Symbol
from dmn.compiler.zones import zone_named
from dmn.feel import Value
from dmn.feel.temporal import DAY, SECOND, day_number, from_clock, start_of, zone_offset

# Within these years of the present, the formulas know when summer time begins and ends. Elsewhere it may be any time.
_KNOWN_YEARS = 4
# A zone has no offset after these days that it does not have on one of them.
_MODERN_DAYS = range(day_number(1999, 1, 1), day_number(2040, 1, 1))


class Clock:
    """`zone` is an IANA name, or empty for UTC. `given` is the moment of the call, or else just any in the zone."""

    def __init__(self, env: Environment, zone: str) -> None:
        self._env, self.zone = env, "" if zone == "UTC" else zone
        self.given = (env.now or datetime.now(UTC)).astimezone(zone_named(zone))

    @cached_property
    def now(self) -> Symbol:
        if self._env.now:
            return self._env.constant(from_clock(self.given))
        instant = self._env.clock.only.term
        offset = self.offset_at(instant)
        return self._env.zoned(instant + offset, offset)

    @cached_property
    def today(self) -> Symbol:
        if self._env.now:
            return self._env.constant(feel.Date(self.given.toordinal()))
        return s.single(s.DATE, self._env.local(self.now.only.term).only.term / DAY)

    def beside(self, other: Symbol, value: Symbol) -> Symbol:
        """Beside a moment with a time zone, a date stands for the start of that day."""
        if not self.zone or s.DATE not in value.cases or s.ZONED_MOMENT not in other.cases:
            return value
        day = value.cases[s.DATE].term
        start = self._env.lift(self._start_of, [value])
        start = start or self._env.zoned(day * DAY, self._offset(_at_midnight, day, 1))
        return s.branch(both(value.of(s.DATE), other.of(s.ZONED_MOMENT)), start, value).failing(value.error)

    def offset_at(self, instant: Expr) -> Expr:
        return self._offset(_at_instant, instant, DAY)

    def _start_of(self, value: Value) -> Value:
        return start_of(value, self.given) if type(value) is feel.Date else value

    def _offset(self, offset_at: Callable[[str, int], int], term: Expr, day: int) -> Expr:
        """The zone's offset, for a term that counts `day` for each day."""
        if not self.zone:
            return z3.IntVal(0)
        stretches = _stretches(offset_at, self.zone, day, self.given.year)
        elsewhere = z3.Function(f"{offset_at.__name__} {self.zone}", z3.IntSort(), z3.IntSort())(term) * SECOND
        least, most = _extremes(self.zone)
        modern = both(elsewhere >= least, elsewhere <= most)
        self._env.axioms += [elsewhere > -DAY, elsewhere < DAY, implies(term >= _MODERN_DAYS[0] * day, modern)]
        self._env.preferences.append(elsewhere == stretches[0][1])
        offset = elsewhere
        for start, known in stretches[:-1]:
            offset = z3.If(term >= start, known, offset)
        return z3.If(term >= stretches[-1][0], elsewhere, offset)


def side_by_side(env: Environment, kind: Kind, one: Expr, other: Expr) -> tuple[Expr, Expr]:
    """Two terms of one kind, as they are compared or subtracted."""
    return (_shown(env, one, other), _shown(env, other, one)) if kind == s.ZONED_TIME else (one, other)


def _shown(env: Environment, time: Expr, other: Expr) -> Expr:
    """Beside a time in a named zone, one that was read off a moment counts as that zone's clocks then show it."""
    own, others = time.get_id(), other.get_id()
    zone = env.time_zones[others][1] if others in env.time_zones else None
    if own in env.sent or own in env.time_zones or others in env.read_off or zone == "":
        return time
    if zone is None or own not in env.read_off:
        env.axioms += [time == time, other == other]  # which keeps their ids from being used again
        return z3.Int(f"time {own} beside {zone or others}")
    instant = env.read_off[own][1]
    return (instant + Clock(env, zone).offset_at(instant)) % DAY - zone_offset(zone, feel.Time.ZONE_DAY) * SECOND


def _at_instant(zone: str, instant: int) -> int:
    return (feel.DateTime.in_zone(instant, zone).offset or 0) * SECOND


def _at_midnight(zone: str, day: int) -> int:
    return zone_offset(zone, day * DAY) * SECOND


@cache
def _extremes(zone: str) -> tuple[int, int]:
    offsets = {_at_midnight(zone, day) for day in (_MODERN_DAYS[0] - 1, *_MODERN_DAYS)}
    return min(offsets), max(offsets)


@cache
def _stretches(offset_at: Callable[[str, int], int], zone: str, day: int, year: int) -> list[tuple[int, int]]:
    """Where each offset begins, within the known years. The last entry marks their end."""
    offset = partial(offset_at, zone)
    first, last = (date(year + step, 1, 1).toordinal() * day for step in (-_KNOWN_YEARS, _KNOWN_YEARS + 1))
    found = [(first, offset(first))]
    for high in range(first + day, last + 1, day):
        if offset(high) != found[-1][1]:
            low = high - day
            while high - low > 1:
                middle = (low + high) // 2
                low, high = (middle, high) if offset(middle) == found[-1][1] else (low, middle)
            found.append((high, offset(high)))
    return [*found, (last, 0)]
