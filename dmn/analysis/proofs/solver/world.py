"""What all the formulas of one question share: constants, the clock, and the values that are not translated."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from datetime import datetime
from decimal import Decimal
from fractions import Fraction
from itertools import product
from math import prod
from typing import NamedTuple

import z3

from dmn import feel
from dmn.analysis.proofs.solver import symbols as s
from dmn.analysis.proofs.solver.formulas import Cond, Term, all_of, firsts, real
from dmn.analysis.proofs.solver.rounding import Rounding
from dmn.analysis.proofs.solver.strings import Strings
from dmn.analysis.proofs.solver.symbols import Kind, Symbol
from dmn.engine.site import Site
from dmn.errors import Error
from dmn.feel import Value
from dmn.feel.temporal import DAY, Clocked, Temporal


class Unknown(NamedTuple):
    """`result` stands for `run` of the `inputs`. Its variables' names begin with `name`.

    `run` is None where equal inputs may give different results, as 1 and 1.0 do when they become text.
    """

    name: str
    result: Symbol
    inputs: Sequence[Symbol]
    run: Callable[..., Value] | None
    site: Site | None


class World:
    """`axioms` only define variables, so they rule out no facts. `site` is the text that is being translated."""

    def __init__(self, now: datetime | None) -> None:
        self.axioms: list[Cond] = []
        self.rounded = Rounding(self.axioms)
        self.strings = Strings()
        self.unknowns: dict[Hashable, Unknown] = {}
        self.site: Site | None = None
        self._objects: dict[int, tuple[Value, Term]] = {}
        self._spare_lifts = 5 * s.MAX_OPTIONS
        self._scalars: dict[str, Symbol] = {}
        self.clock = self.constant(feel.to_feel(now)) if now else s.single(s.ZONED_MOMENT, z3.FreshInt() * 1000)
        self.today = self.constant(feel.Date(now.toordinal())) if now else s.single(s.DATE, self.clock.only.term / DAY)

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
                return s.single(kind, real(value), max(0, -int(value.as_tuple().exponent)))
            case str():
                return s.single(kind, real(self.strings.place(value)))
            case Temporal():
                return s.single(kind, z3.IntVal(value.instant if isinstance(value, Clocked) else value.key))
            case list():
                return s.listing((True, self.constant(item)) for item in value)
            case dict():
                return s.context({name: self.constant(field) for name, field in value.items()})
        return s.single(s.SOMETHING, self._objects.setdefault(id(value), (value, z3.FreshInt()))[1])

    def one_of(self, symbols: Sequence[Symbol], name: str = "fact") -> Symbol:
        choices = firsts([*(z3.FreshBool(name) for _ in symbols[1:]), True])
        return s.choose(zip(choices, symbols, strict=True))

    def any_value(self, kind: Kind, name: str = "fact") -> Symbol:
        if kind in (s.NULL, s.BOOLEAN):
            return s.NOTHING if kind == s.NULL else s.Truth.plain(z3.FreshBool(name)).symbol()
        term = z3.FreshReal(name) if kind in (s.NUMBER, s.STRING) else z3.FreshInt(name)
        if kind == s.NUMBER:
            self.rounded.numbers.append(term)
        self.axioms += [term >= 0] if kind == s.STRING else [term >= 0, term < DAY] if kind == s.TIME else []
        return s.single(kind, term)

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
        branches = []
        for combination in product(*options):
            try:
                result = self.constant(run(*(value for _, value in combination)))
            except Error:
                result = s.FAILURE
            branches.append((all_of(when for when, _ in combination), result))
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
    ) -> Symbol:
        """Any value of these kinds, but the same one for the same `key` and inputs."""
        if lifted := self.lift(run, inputs):
            return lifted
        key = (key, *(symbol.fingerprint() for symbol in inputs))
        if key not in self.unknowns:
            name = f"unknown{len(self.unknowns)}_"
            result = self.one_of([self.any_value(kind, name) for kind in kinds], name)
            result = result.failing(fails and z3.FreshBool(name))
            self.unknowns[key] = Unknown(name, result, inputs, run if by_value else None, self.site)
        return self.unknowns[key].result.failing(*(symbol.error for symbol in inputs))
