"""From a solution back to FEEL values, and the lemmas that the evaluator gives about unknown ones."""

from decimal import Decimal

import z3

from dmn import feel
from dmn.analysis.proofs.solver import symbols as s
from dmn.analysis.proofs.solver.environment import UNKNOWN_STEPS, Environment, Unknown
from dmn.analysis.proofs.solver.formulas import Cond, Expr, agree, all_of, both, implies, no, true_in, value_in
from dmn.analysis.proofs.solver.functions import KINDS
from dmn.analysis.proofs.solver.rounding import nearest
from dmn.analysis.proofs.solver.symbols import Kind, Symbol
from dmn.analysis.samples import item_of, values_of
from dmn.analysis.symbolic.scales import zoned_time
from dmn.compiler.types import fields_of
from dmn.errors import Error
from dmn.feel import ANY, Type, Value
from dmn.feel.temporal import SECOND, Temporal

# The class of each temporal kind that has no time zone.
_COUNTED: dict[Kind, type] = {kinds[0]: one for one, kinds in KINDS.items() if issubclass(one, Temporal)}


class SolutionReader:
    """Reads one solution. `pinned` gathers what it takes for the symbols read so far to have just those values.

    Where a solution does not say what a value is, a guess stands in, and the reading is not `exact` any more.
    Readings with another `attempt` guess differently.
    """

    def __init__(self, env: Environment, model: z3.ModelRef, attempt: int = 0) -> None:
        self.env, self.model, self.attempt = env, model, attempt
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
                return self._of_kind(kind, case, expected)
        self.exact = False
        return None

    def _of_kind(self, kind: Kind, case: s.Case, expected: Type) -> Value:
        term = case.term
        if kind == s.NULL:
            return None
        if isinstance(kind, frozenset):
            types = fields_of(expected)
            self.exact &= s.REST not in kind
            return {name: self.value(one, types.get(name, ANY)) for name, one in term.items() if name != s.REST}
        if kind == s.LIST:
            return [self.value(item) for there, item in term if self._truth(there)]
        if kind == s.BOOLEAN:
            return self._truth(term)
        if kind in s.OPAQUE:
            self.exact = False
            return self._guess(kind, expected)
        value = self._scalar(kind, term)
        self.pinned.append(term == self.env.constant(value).only.term)
        return value

    def _truth(self, condition: Cond) -> bool:
        found = true_in(self.model, condition)
        self.pinned.append(agree(condition, found))
        return found

    def _scalar(self, kind: Kind, term: Expr) -> Value:
        amount = value_in(self.model, term)
        if kind == s.NUMBER:
            return nearest(amount)
        if kind == s.STRING:
            return self.env.strings.text(amount)
        if kind in _COUNTED:
            return _COUNTED[kind](int(amount))
        self.exact = False  # The formulas know the moment, but not its zone's name.
        if kind == s.ZONED_MOMENT:
            known = self.env.offsets.get(term.get_id())
            offset = int(value_in(self.model, known[1])) if known else 0
            return feel.DateTime(int(amount) + offset, offset // SECOND)
        return zoned_time(int(amount))

    def _guess(self, kind: Kind, expected: Type) -> Value:
        numbers = [nearest(one + 1) for one in sorted(self.env.rounded.constants, reverse=True)[:3]]
        known = [*self.env.strings.texts[1:8], *numbers, Decimal(1), Decimal(-1), True, False]
        if kind != s.SOME_LIST:
            return next((one for one in values_of(expected, known) if type(one) is dict), {})
        samples = values_of(item_of(expected), known)
        lists = [[], *([sample] for sample in samples), samples, *([sample] * 12 for sample in samples[:1])]
        return lists[self.attempt % len(lists)]


def lemma(env: Environment, model: z3.ModelRef, unknown: Unknown) -> Cond:
    """What the evaluator gives for the inputs of this solution, or True if that is unknown or no news."""
    reader = SolutionReader(env, model)
    try:
        inputs = [reader.value(symbol) for symbol in unknown.inputs]
    except Error:
        return True
    if unknown.run is None or not reader.exact:
        return True
    result = unknown.result
    try:
        truth = both(no(result.error), _is(env, result, unknown.run(*inputs)))
    except Error:
        truth = result.error
    if env.steps_taken() > UNKNOWN_STEPS:
        return True  # Whether it fails may depend on what the rest of the call has spent.
    # A result that the symbol cannot have arises only for inputs with which it is never used.
    learnt = truth is False or implies(all_of(reader.pinned), truth)
    return True if true_in(model, learnt) else learnt


def _is(env: Environment, symbol: Symbol, value: Value) -> Cond:
    [(kind, constant)] = env.constant(value).cases.items()
    if kind == s.LIST or kind == s.SOMETHING or isinstance(kind, frozenset):
        return symbol.of(s.SOME_LIST if kind == s.LIST else s.SOMETHING)
    if kind not in symbol.cases or kind == s.NULL:
        return symbol.of(kind)
    when, term, *_ = symbol.cases[kind]
    return both(when, agree(term, constant.term) if kind == s.BOOLEAN else term == constant.term)
