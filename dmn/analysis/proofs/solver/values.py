"""From a solution back to FEEL values, and what the evaluator can teach the formulas about unknown ones."""

from collections.abc import Iterator
from decimal import Decimal

import z3

from dmn import feel
from dmn.analysis.proofs.solver import symbols as s
from dmn.analysis.proofs.solver.formulas import Cond, agree, all_of, both, implies, no, true_in, value_in
from dmn.analysis.proofs.solver.rounding import nearest
from dmn.analysis.proofs.solver.symbols import Kind, Symbol
from dmn.analysis.proofs.solver.world import Unknown, World
from dmn.engine.types import enumeration
from dmn.errors import Error
from dmn.feel import ANY, ContextType, ListType, Type, Value
from dmn.feel.temporal import DAY, HOUR

_COUNTED = {
    s.DATE: feel.Date,
    s.TIME: feel.Time,
    s.MOMENT: feel.DateTime,
    s.DAYS: feel.DaysDuration,
    s.YEARS: feel.YearsDuration,
}


class Reading:
    """Reads one solution. `pinned` gathers what it takes for the symbols read so far to have just those values.

    Where a solution does not say what a value is, a guess stands in, and the reading is not `exact` any more.
    Readings with another `attempt` guess differently.
    """

    def __init__(self, world: World, model: z3.ModelRef, attempt: int = 0) -> None:
        self.world, self.model, self.attempt = world, model, attempt
        self.pinned: list[Cond] = []
        self.exact = True

    def value(self, symbol: Symbol, expected: Type = ANY) -> Value:
        for when, value in symbol.options or ():
            if true_in(self.model, when):
                self.pinned.append(when)
                return value
        for kind, case in symbol.cases.items():
            if true_in(self.model, case.when):
                self.pinned.append(case.when)
                return self._of_kind(kind, case, expected.structure)
        self.exact = False
        return None

    def _of_kind(self, kind: Kind, case: s.Case, structure: Type) -> Value:
        term = case.term
        if kind == s.NULL:
            return None
        if isinstance(kind, frozenset):
            types = structure.fields if isinstance(structure, ContextType) else {}
            self.exact &= s.REST not in kind
            return {name: self.value(one, types.get(name, ANY)) for name, one in term.items() if name != s.REST}
        if kind == s.LIST:
            return [self.value(item) for there, item in term if self._truth(there)]
        if kind == s.BOOLEAN:
            return self._truth(term)
        if kind in s.OPAQUE:
            self.exact = False
            return self._guess(kind, structure)
        value = self._scalar(kind, term)
        self.pinned.append(term == self.world.constant(value).only.term)
        return value

    def _truth(self, condition: Cond) -> bool:
        found = true_in(self.model, condition)
        self.pinned.append(agree(condition, found))
        return found

    def _scalar(self, kind: Kind, term: object) -> Value:
        amount = value_in(self.model, term)
        if kind == s.NUMBER:
            return nearest(amount)
        if kind == s.STRING:
            return self.world.strings.text(amount)
        if kind in _COUNTED:
            return _COUNTED[str(kind)](int(amount))
        self.exact = False  # The formulas know the moment, but not its zone.
        if kind == s.ZONED_MOMENT:
            return feel.DateTime(int(amount), 0)
        offset = 0 if 0 <= amount < DAY else 14 * HOUR if amount < 0 else -14 * HOUR
        return feel.Time(int(amount) + offset, offset // 10**9)

    def _guess(self, kind: Kind, structure: Type) -> Value:
        if kind != s.SOME_LIST:
            return {}
        item = structure.item if isinstance(structure, ListType) else ANY
        samples = list(self._samples(item))
        lists = [[], *([sample] for sample in samples), samples, *([sample] * 12 for sample in samples[:1])]
        return lists[self.attempt % len(lists)]

    def _samples(self, kind: Type, depth: int = 0) -> Iterator[Value]:
        structure = kind.structure
        if isinstance(structure, ContextType) and depth < 2:
            columns = {name: list(self._samples(one, depth + 1)) or [None] for name, one in structure.fields.items()}
            yield from ({name: found[at % len(found)] for name, found in columns.items()} for at in range(4))
            return
        numbers = [nearest(one + 1) for one in sorted(self.world.rounded.constants, reverse=True)[:3]]
        plain = [*self.world.strings.texts[1:8], *numbers, Decimal(1), Decimal(-1), True, False]
        yield from (value for value in enumeration(kind) or plain if kind.conforms(value))


def lesson(world: World, model: z3.ModelRef, unknown: Unknown) -> Cond:
    """What the evaluator gives for the inputs of this solution, or True if that is unknown or no news."""
    reading = Reading(world, model)
    try:
        inputs = [reading.value(symbol) for symbol in unknown.inputs]
    except Error:
        return True
    if unknown.run is None or not reading.exact:
        return True
    result = unknown.result
    try:
        truth = both(no(result.error), _is(world, result, unknown.run(*inputs)))
    except Error:
        truth = result.error
    # A result that the symbol cannot have arises only for inputs with which it is never used.
    learnt = truth is False or implies(all_of(reading.pinned), truth)
    return True if true_in(model, learnt) else learnt


def _is(world: World, symbol: Symbol, value: Value) -> Cond:
    [(kind, constant)] = world.constant(value).cases.items()
    if kind == s.LIST or kind == s.SOMETHING or isinstance(kind, frozenset):
        return symbol.of(s.SOME_LIST if kind == s.LIST else s.SOMETHING)
    if kind not in symbol.cases or kind == s.NULL:
        return symbol.of(kind)
    when, term, _ = symbol.cases[kind]
    return both(when, agree(term, constant.term) if kind == s.BOOLEAN else term == constant.term)
