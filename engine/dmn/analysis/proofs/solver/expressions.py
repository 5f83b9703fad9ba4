"""FEEL's syntax as symbols. It follows `feel.compiler` and `feel.conditions`, node by node."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from dmn import feel
from dmn.analysis.proofs.solver import arithmetic, functions, limits
from dmn.analysis.proofs.solver import symbols as s
from dmn.analysis.proofs.solver.clocks import Clock
from dmn.analysis.proofs.solver.comparisons import compare, same
from dmn.analysis.proofs.solver.environment import Environment
from dmn.analysis.proofs.solver.formulas import Cond, agree, all_of, any_of, both, either, no
from dmn.analysis.proofs.solver.symbols import Symbol, Truth
from dmn.compiler.references import references
from dmn.compiler.site import Site
from dmn.feel import Function, Names, Value
from dmn.feel import syntax as x
from dmn.feel.builtins import CALLABLE
from dmn.feel.environment import INPUT
from dmn.feel.scope import STEPS_PER_ITEM

NODE_STEPS = 30  # the most that one operator or test costs, on small values
_SHORT = 256  # characters: such a text is found in a list quickly

# Translates a call of one of the model's own functions, or gives None if it cannot.
type Inliner = Callable[[Function, Mapping[str, Symbol]], Symbol | None]
# A test's truth value, whose error is a mismatch of types that another item may make up for, and any other error.
type Item = tuple[Truth, Cond]


@dataclass(frozen=True)
class ExpressionEncoder:
    """Encodes the texts that see these `values`. A name without a value is null.

    `library` is equal in two models in which the same names mean the same functions and types.
    """

    env: Environment
    site: Site
    values: Mapping[str, Symbol]
    inline: Inliner
    library: Hashable
    clock: Clock
    reads_clock: bool

    def at(self, site: Site) -> ExpressionEncoder:
        return replace(self, site=site)

    def seeing(self, values: Mapping[str, Symbol], fields: Sequence[str] = ()) -> ExpressionEncoder:
        site = self.site.seeing(dict.fromkeys(values), fields)
        return replace(self, site=site, values={**self.values, **values})

    def text(self, text: str) -> Symbol:
        return self.value(feel.parse("null" if text.strip() in ("", "-") else text, self.site.names))

    def value(self, node: x.Node) -> Symbol:
        env, value = self.env, self.value
        env.site = self.site
        env.spend(0 if isinstance(node, x.Literal | x.Name | x.Input) else NODE_STEPS)
        match node:
            case x.Literal(constant):
                return env.constant(constant)
            case x.Name() | x.Input():
                name = node.name if isinstance(node, x.Name) else INPUT
                if name in self.values or name not in CALLABLE:
                    return self.values.get(name, s.NOTHING)
            case x.Negation(operand):
                return arithmetic.negate(env, value(operand))
            case x.Arithmetic("-", left, right):
                one, other = value(left), value(right)
                return arithmetic.calculate(env, "-", self.clock.beside(other, one), self.clock.beside(one, other))
            case x.Arithmetic(operator, left, right):
                return arithmetic.calculate(env, operator, value(left), value(right))
            case x.Comparison(operator, left, right):
                return compare(env, operator, value(left), value(right)).symbol()
            case x.And(operands) | x.Or(operands):
                return _junction([value(operand) for operand in operands], isinstance(node, x.Or)).symbol()
            case x.Between(subject, low, high):
                return self._within(value(subject), ">=", value(low), "<=", value(high)).symbol()
            case x.In(subject, tests):
                return self._membership(value(subject), tests).symbol()
            case x.If(condition, then, otherwise):
                truth = Truth.of(value(condition))
                return s.branch(truth.yes, value(then), value(otherwise)).failing(truth.error)
            case x.Path(source, name):
                return arithmetic.field(env, value(source), name)
            case x.ListOf(items):
                return self.visited(s.listing((True, value(item)) for item in items))
            case x.ContextOf(entries) if not any(isinstance(entry.value, x.Lambda) for entry in entries):
                fields: dict[str, Symbol] = {}
                for entry in entries:
                    fields[entry.key] = self.seeing(fields).value(entry.value)
                return self.visited(s.context(fields))
            case x.Call(x.Name(name), arguments, names) if called := self._call(name, arguments, names):
                return called
        return self._untranslated(node)

    def visited(self, value: Symbol) -> Symbol:
        self.env.spend(limits.steps_to_visit(value))
        return value

    def function(self, name: str) -> Function | None:
        value = self.values.get(name, s.NOTHING).constant
        return value if isinstance(value, Function) else None

    def _call(self, name: str, arguments: Sequence[x.Node], names: Sequence[str]) -> Symbol | None:
        if function := self.function(name):
            if not names and len(arguments) != len(function.parameters):
                return s.FAILURE
            names = names or [parameter.name for parameter in function.parameters]
            return self.inline(function, dict(zip(names, map(self.value, arguments), strict=True)))
        hidden = s.SOMETHING in self.values.get(name, s.NOTHING).cases
        if name not in CALLABLE or names or hidden or CALLABLE[name].takes_function:
            return None
        if not any(form.takes(len(arguments)) for form in CALLABLE[name].forms):
            return s.FAILURE
        if name in ("now", "today"):
            return self.clock.now if name == "now" else self.clock.today
        return functions.call(self.env, name, [self.value(argument) for argument in arguments])

    def _untranslated(self, node: x.Node) -> Symbol:
        names = [name for name in (*references(node), *[INPUT] * feel.uses_input(node)) if name in self.values]
        known = self.site.names
        run = feel.compile_expression(node, known, function=True)
        called = {part.name for part in feel.walk(node) if isinstance(part, x.Name)}
        # The same text means the same in another model, unless it names a type.
        types = self.library if any(isinstance(part, x.TypeName) for part in feel.walk(node)) else None
        is_condition = feel.is_condition(node) and not isinstance(node, x.Call)
        kinds = [s.NULL, s.BOOLEAN] if is_condition else s.EVERY_KIND
        return self.opaque((repr(node), types), run, names, kinds, by_value=called.isdisjoint(functions.SPELLERS))

    def opaque(
        self, key: object, run: feel.Evaluator, names: Sequence[str], kinds: Sequence[s.Kind], *, by_value: bool
    ) -> Symbol:
        """Whatever a closure of the evaluator gives, which reads only these names and perhaps the clock."""
        inputs = [self.values[name] for name in names]

        def evaluate(*values: Value) -> Value:
            return run(self.env.scope(dict(zip(names, values, strict=False)), self.clock.given))

        timed = self.reads_clock and self.env.now is None
        inputs += [self.env.clock] * timed
        key = (key, self.clock.zone, *names)
        return self.env.unknown(key, evaluate, inputs, kinds, by_value=by_value and not timed)

    def _within(self, value: Symbol, above: str, low: Symbol, below: str, high: Symbol) -> Truth:
        first, second = compare(self.env, above, value, low), compare(self.env, below, value, high)
        inside = both(first.yes, second.yes)
        return Truth(inside, both(s.present([value, low, high]), no(inside)), either(first.error, second.error))

    def _membership(self, subject: Symbol, tests: Sequence[x.Node]) -> Truth:
        value = subject.unfailing()
        inner = self if INPUT in self.values else self.seeing({INPUT: value})
        items = [
            inner._condition(test) if inner is not self and feel.uses_input(test) else inner._test(value, test)
            for test in tests
        ]
        return _any_item(items).failing(subject.error)

    def cell(self, value: Symbol, tests: x.Tests) -> Truth:
        """Whether a value matches unary tests. This encoder must see it as `?`."""
        if not tests.items:
            return Truth(True, False)
        self.env.site = self.site
        self.env.spend(NODE_STEPS * len(tests.items))
        truth = _any_item([self._cell_item(value, item) for item in tests.items])
        matches = truth.no if tests.negated else truth.yes
        return Truth(matches, no(matches), truth.error)

    def _condition(self, node: x.Node) -> Item:
        truth = Truth.of(self.value(node))
        return Truth(truth.yes, truth.no), truth.error

    def _cell_item(self, value: Symbol, node: x.Node) -> Item:
        if isinstance(node, x.Literal | x.UnaryComparison | x.Interval | x.ListOf):
            return self._test(value, node)
        if feel.uses_input(node):
            return self._condition(node)
        found = self.value(node)
        own, other = Truth.of(found), Truth.of(value)
        truth = either(both(value.of(s.BOOLEAN), agree(own.yes, other.yes)), both(no(value.of(s.BOOLEAN)), own.yes))
        undecided = feel.is_condition(node) and found.of(s.NULL)
        rest = both(no(found.of(s.BOOLEAN)), no(undecided))
        branches = [(found.of(s.BOOLEAN), Truth.plain(truth)), (rest, self._satisfies(value, found.unfailing()))]
        return Truth.choose(branches), found.error

    def _test(self, value: Symbol, node: x.Node) -> Item:
        env = self.env
        if isinstance(node, x.Literal):
            return compare(env, "=", value, env.constant(node.value)), False
        if isinstance(node, x.UnaryComparison):
            operand = self.value(node.operand)
            unordered = node.operator not in ("=", "!=") and compare(env, "<", operand, operand).error
            truth = compare(env, node.operator, value, operand.unfailing())
            return self._unless_range(value, truth, node), either(operand.error, unordered)
        if isinstance(node, x.Interval):
            low, high = self.value(node.low), self.value(node.high)
            above, below = ">=" if node.low_closed else ">", "<=" if node.high_closed else "<"
            truth = self._within(value, above, low.unfailing(), below, high.unfailing())
            truth = truth._replace(error=both(truth.error, s.present([low, high])))
            faults = [compare(env, "<", one, other).error for one, other in ((low, low), (high, high), (low, high))]
            return self._unless_range(value, truth, node), any_of(faults)
        found = self.value(node)
        return self._satisfies(value, found.unfailing()), found.error

    def _unless_range(self, value: Symbol, truth: Truth, node: x.Node) -> Truth:
        """A range that is tested against a range is compared with it. No caller can send one."""
        if s.SOMETHING not in value.cases or value.cases[s.SOMETHING].term.get_id() in self.env.sent:
            return truth
        odd = value.of(s.SOMETHING)
        return Truth.choose([(no(odd), truth), (odd, self._ask_evaluator(value, self.value(node).unfailing()))])

    def _satisfies(self, value: Symbol, test: Symbol) -> Truth:
        if lifted := self.env.lift(partial(_is_in, self.env), [value, test]):
            return Truth.of(lifted)
        branches = []
        for when, kind, one in test.split():
            if kind == s.NULL:
                truth = Truth(False, s.present([value]))
            elif kind == s.LIST and not any(s.SOMETHING in item.cases for _, item in one.only.term):
                self.visited(one)
                among = any_of(both(there, same(self.env, value, item)) for there, item in one.only.term)
                truth = Truth.plain(either(same(self.env, value, one), among))
            elif kind in (s.LIST, *s.OPAQUE):
                truth = self._ask_evaluator(value, test)
            else:
                truth = compare(self.env, "=", value, one)
            branches.append((when, truth))
        return Truth.choose(branches)

    def _ask_evaluator(self, value: Symbol, test: Symbol) -> Truth:
        is_list = set(test.cases) <= {s.NULL, s.LIST, s.SOME_LIST}
        is_short = set(value.cases) == {s.STRING} and limits.length(value) <= _SHORT
        steps = limits.items(test) * (1 / 4 if is_short else STEPS_PER_ITEM) * is_list
        run = partial(_is_in, self.env)
        return Truth.of(self.env.unknown("in", run, [value, test], [s.NULL, s.BOOLEAN], fails=not is_list, steps=steps))


_PAIR = Names(["value", "test"])
_MEMBERSHIP = feel.compile_expression(feel.parse("value in test", _PAIR), _PAIR)


def _is_in(env: Environment, value: Value, test: Value) -> Value:
    return _MEMBERSHIP(env.scope({"value": value, "test": test}))


def _any_item(items: Sequence[Item]) -> Truth:
    matched, failed = False, False
    for truth, error in items:
        failed = either(failed, both(no(matched), error))
        matched = either(matched, truth.surely)
    mismatch = both(no(matched), any_of(truth.error for truth, _ in items))
    return Truth(matched, all_of(truth.no for truth, _ in items), either(failed, mismatch))


def _junction(operands: Sequence[Symbol], is_or: bool) -> Truth:
    decided, neutral, failed, stray = False, True, False, False
    for operand in operands:
        truth = Truth.of(operand.unfailing())
        deciding, other = (truth.yes, truth.no) if is_or else (truth.no, truth.yes)
        failed = either(failed, both(no(decided), operand.error))
        decided, neutral, stray = either(decided, deciding), both(neutral, other), either(stray, truth.error)
    truth = Truth(decided, neutral, either(failed, both(stray, no(decided))))
    return truth if is_or else truth.negated()
