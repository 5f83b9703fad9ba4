"""What all the formulas of one question share: constants, the clock, and the values that are not translated."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from decimal import Decimal
from fractions import Fraction
from itertools import product
from math import inf, prod
from typing import NamedTuple

import z3

from dmn import feel
from dmn.analysis.proofs.solver import symbols as s
from dmn.analysis.proofs.solver.formulas import Cond, Expr, all_of, both, firsts, real, size
from dmn.analysis.proofs.solver.rounding import Rounding
from dmn.analysis.proofs.solver.strings import Strings
from dmn.analysis.proofs.solver.symbols import Kind, Symbol
from dmn.compiler.site import Site
from dmn.errors import Error
from dmn.feel import Scope, Value
from dmn.feel.temporal import DAY, HOUR, SECOND, STANDARD_DAYS, Clocked, Temporal, day_number
from dmn.limits import MAX_STEPS

# What one use of an unknown value is taken to cost. The formulas learn only of such runs as cost no more.
UNKNOWN_STEPS = 2_000
_FIRST_CLOCK = day_number(2000, 1, 1) * DAY


class Unknown(NamedTuple):
    """`result` stands for `run` of the `inputs`. Its variables' names begin with `name`.

    `run` is None where equal inputs may give different results, as 1 and 1.0 do when they become text.
    A `limit` is unknown only in whether it fails, by passing one of the engine's limits.
    """

    name: str
    result: Symbol
    inputs: Sequence[Symbol]
    run: Callable[..., Value] | None
    site: Site | None
    limit: bool = False


class Environment:
    """`axioms` only define variables, so they rule out no facts. `preferences` make an example plainer.

    `site` is the text that is being translated, and `budget` the part of a call whose steps that spends.
    `steps` holds the most that each may spend.
    """

    def __init__(self, now: datetime | None) -> None:
        self.axioms: list[Cond] = []
        self.preferences: list[Cond] = []
        self.now = now
        self.steps: Counter[Hashable] = Counter()
        self.budget: Hashable = None
        self.offsets: dict[int, tuple[Expr, Expr]] = {}
        # By a term's id: those of facts; the zone's name of constant times; the moment that a time was read off.
        self.sent: set[int] = set()
        self.time_zones: dict[int, tuple[Expr, str]] = {}
        self.read_off: dict[int, tuple[Expr, Expr]] = {}
        self._scope: Scope | None = None
        self.rounded = Rounding(self.axioms)
        self.strings = Strings()
        self.unknowns: dict[Hashable, Unknown] = {}
        self.site: Site | None = None
        self._objects: dict[int, tuple[Value, Expr]] = {}
        self._functions: dict[Hashable, Expr] = {}
        self._spare_lifts = 5 * s.MAX_OPTIONS
        self._scalars: dict[str, Symbol] = {}
        instant = z3.FreshInt() * 1000
        self.axioms += [instant >= _FIRST_CLOCK, instant < STANDARD_DAYS[-1] * DAY]
        self.clock = s.single(s.ZONED_MOMENT, instant)

    def zoned(self, local: Expr, offset: Expr) -> Symbol:
        """The moment at which a zone's clocks show `local`. Its term differs from that of the same in another zone."""
        instant = local - offset
        self.offsets[instant.get_id()] = instant, offset
        return s.single(s.ZONED_MOMENT, instant)

    def local(self, instant: Expr) -> Symbol:
        """What the clocks show in a moment's own zone, which may be any unless `zoned` has made it."""
        if instant.get_id() not in self.offsets:
            offset = z3.FreshInt() * SECOND
            self.axioms += [offset > -DAY, offset < DAY]
            self.preferences += [offset == 0, both(offset % HOUR == 0, size(offset) <= 12 * HOUR)]
            self.offsets[instant.get_id()] = instant, offset
        return s.single(s.MOMENT, instant + self.offsets[instant.get_id()][1])

    def time_of(self, instant: Expr) -> Symbol:
        """The time of day of a moment with a time zone."""
        local = self.local(instant).only.term
        term = instant - local / DAY * DAY
        self.read_off[term.get_id()] = term, instant
        return s.single(s.ZONED_TIME, term)

    @property
    def spent(self) -> int:
        return self.steps[self.budget]

    def spend(self, steps: float) -> None:
        self.steps[self.budget] += int(steps)

    def exhausted(self, work: Hashable, inputs: Iterable[Symbol]) -> Cond:
        """Whether the budget runs out of steps. It does so alike for the same `work` on the same inputs."""
        return self.spent > MAX_STEPS and self.limit(work, list(inputs), located=False)

    def limit(self, key: Hashable, inputs: Sequence[Symbol], *, located: bool = True) -> Cond:
        """Whether a limit is passed, where the formulas cannot tell."""
        key = ("limit", key, *(symbol.fingerprint() for symbol in inputs))
        if key not in self.unknowns:
            name = f"unknown{len(self.unknowns)}_"
            failing = s.NOTHING.failing(z3.FreshBool(name))
            self.unknowns[key] = Unknown(name, failing, inputs, None, self.site if located else None, limit=True)
        return self.unknowns[key].result.error

    def scope(self, variables: dict[str, Value], now: datetime | None = None) -> Scope:
        """For the evaluator to run in, so that `steps_taken` can tell what that cost."""
        self._scope = Scope(variables, now)
        return self._scope

    def steps_taken(self) -> int:
        scope, self._scope = self._scope, None
        return MAX_STEPS - scope.budget.steps if scope else 0

    def constant(self, value: Value) -> Symbol:
        if type(value) not in (Decimal, str):
            return replace(self._constant(value), options=[(True, value)])
        if (key := repr(value)) not in self._scalars:
            self._scalars[key] = replace(self._constant(value), options=[(True, value)])
        return self._scalars[key]

    def _constant(self, value: Value) -> Symbol:
        kind = feel.family(value)
        match value:
            case None | bool():
                return s.single(kind, value)
            case Decimal():
                self.rounded.constants.add(Fraction(value))
                places = max(0, -int(value.as_tuple().exponent))
                return s.single(kind, real(value), places, max(places, value.adjusted() + 1))
            case str():
                return s.single(kind, real(self.strings.place(value)), span=len(value))
            case feel.DateTime(offset=int(offset)):
                return self.zoned(z3.IntVal(value.nanos), z3.IntVal(offset * SECOND))
            case feel.Time(offset=int(), day=None):
                term = z3.IntVal(value.instant) + 0 * z3.Int(value.zone) if value.zone else z3.IntVal(value.instant)
                self.time_zones[term.get_id()] = term, value.zone or ""
                return s.single(kind, term)
            case feel.Time(offset=int(offset), day=int(day)):
                return self.time_of(self.zoned(z3.IntVal(day + value.nanos), z3.IntVal(offset * SECOND)).only.term)
            case Temporal():
                return s.single(kind, z3.IntVal(value.instant if isinstance(value, Clocked) else value.key))
            case list():
                return s.listing((True, self.constant(item)) for item in value)
            case dict():
                return s.context({name: self.constant(field) for name, field in value.items()})
        return s.single(s.SOMETHING, self._objects.setdefault(id(value), (value, z3.FreshInt()))[1])

    def function(self, value: Value, key: Hashable) -> Symbol:
        """One of a model's own. Another model's function with the same key does the same."""
        self._objects[id(value)] = value, self._functions.setdefault(key, z3.FreshInt())
        return self.constant(value)

    def one_of(self, symbols: Sequence[Symbol], name: str = "fact") -> Symbol:
        choices = firsts([*(z3.FreshBool(name) for _ in symbols[1:]), True])
        return s.choose(zip(choices, symbols, strict=True))

    def any_value(self, kind: Kind, name: str = "fact", span: float = inf) -> Symbol:
        if kind in (s.NULL, s.BOOLEAN):
            return s.NOTHING if kind == s.NULL else s.Truth.plain(z3.FreshBool(name)).symbol()
        term = z3.FreshReal(name) if kind in (s.NUMBER, s.STRING) else z3.FreshInt(name)
        if kind == s.NUMBER:
            self.rounded.numbers.append(term)
        self.axioms += [term >= 0] if kind == s.STRING else [term >= 0, term < DAY] if kind == s.TIME else []
        return s.single(kind, term, span=span)

    def lift(self, run: Callable[..., Value], inputs: Sequence[Symbol]) -> Symbol | None:
        """Has the evaluator work out every combination of the inputs' values, if they are few."""
        options = [symbol.options for symbol in inputs if symbol.options is not None]
        if len(options) < len(inputs):
            return None
        if (count := prod(map(len, options))) > s.FEW_OPTIONS:
            # That is still far easier to solve for a large table's result, but too slow to do in each cell of another.
            if count > min(max(map(len, options)), self._spare_lifts):
                return None
            self._spare_lifts -= count
        branches, most = [], 0
        for combination in product(*options):
            try:
                result = self.constant(run(*(value for _, value in combination)))
            except Error:
                result = s.FAILURE
            branches.append((all_of(when for when, _ in combination), result))
            steps = self.steps_taken()
            most = most if result is s.FAILURE else max(most, steps)
        self.spend(most)
        return s.choose(branches).failing(*(symbol.error for symbol in inputs))

    def unknown(
        self,
        key: Hashable,
        run: Callable[..., Value],
        inputs: Sequence[Symbol],
        kinds: Sequence[Kind] = s.EVERY_KIND,
        *,
        fails: bool = True,
        by_value: bool = True,
        span: float = inf,
        steps: float = 0,
    ) -> Symbol:
        """Any value of these kinds, but the same one for the same `key` and inputs.

        If it never `fails`, `steps` must be the most that it can cost on large inputs.
        """
        if lifted := self.lift(run, inputs):
            return lifted
        self.spend(UNKNOWN_STEPS + steps)
        key = (key, *(symbol.fingerprint() for symbol in inputs))
        if key not in self.unknowns:
            name = f"unknown{len(self.unknowns)}_"
            result = self.one_of([self.any_value(kind, name, span) for kind in kinds], name)
            result = result.failing(fails and z3.FreshBool(name))
            self.unknowns[key] = Unknown(name, result, inputs, run if by_value else None, self.site)
        return self.unknowns[key].result.failing(*(symbol.error for symbol in inputs))
