"""Follows the facts through the logic: through decisions, loops, filters and calls, and down every branch."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cache, partial

from dmn import document as doc
from dmn import feel
from dmn.compiler.graph import Plan
from dmn.compiler.parts import CompiledPart
from dmn.compiler.types import BUILT_IN, innermost
from dmn.facts.usage.functions import Builtins, is_null
from dmn.facts.usage.kinds import ALL, TEMPORAL, Constraints, having, kinds_of, narrow
from dmn.facts.usage.places import HOLDS, Consumer, PathCondition
from dmn.facts.usage.trees import choices, operands, tree_of, typed
from dmn.facts.usage.values import (
    NOTHING,
    NULL,
    Closure,
    Computed,
    ContextValue,
    Flow,
    ListValue,
    Ref,
    constant,
    items_of,
    of_class,
    only,
    side,
    union,
)
from dmn.feel import Type
from dmn.feel import syntax as s
from dmn.feel.builtins import CALLABLE
from dmn.feel.environment import INPUT
from dmn.limits import MAX_FOLLOWED

_NUMBER, _BOOLEAN = of_class(Decimal), of_class(bool)
# How often a function is followed into itself with values that are not parts of those it already has.
_MOST_REENTRIES = 2


class TooComplex(Exception):
    """Following the logic would take more than `MAX_FOLLOWED` steps."""


@dataclass(slots=True)
class _Scope:
    """In a filter, the fields of `item` are names too."""

    values: Mapping[str, Flow]
    types: Mapping[str, Type]
    parent: _Scope | None = None
    item: Flow = NOTHING

    def child(self, values: Mapping[str, Flow], item: Flow = NOTHING) -> _Scope:
        return _Scope(values, self.types, self, item)

    def knows(self, name: str) -> bool:
        return name in self.values or (self.parent is not None and self.parent.knows(name))


class FlowAnalysis:
    """`results` holds what each part of the model stands for, at first only the facts."""

    def __init__(self, results: dict[CompiledPart, Flow]) -> None:
        self.results = results
        self.kinds = Constraints()
        self._builtins = Builtins(self.kinds, self._field, self._call, self._test_for_null)
        self._tree = cache(_tree_of)
        self._left = MAX_FOLLOWED
        self._consumer: Consumer = HOLDS
        self._assumed: PathCondition = frozenset()
        self._calls: dict[tuple[Closure, tuple[Flow, ...], PathCondition], Flow] = {}
        self._active: dict[Closure, list[Sequence[Flow]]] = {}

    def follow(self, part: CompiledPart) -> None:
        """What it needs must have been followed before."""
        if isinstance(part.source, doc.Decision):
            self._start(part)
            self.results[part] = self._decide(part, self.results)

    def follow_holds(
        self, trees: Sequence[s.Node], facts: Mapping[str, CompiledPart], entry: CompiledPart | None
    ) -> None:
        values = {name: self.results[part] for name, part in facts.items()}
        if entry:
            values["result"] = NULL | (_results_of(entry, self.results) if entry.is_function else self.results[entry])
        self._start(HOLDS)
        for tree in trees:
            self._of(tree, _Scope(values, {}))

    def _start(self, consumer: Consumer) -> None:
        self._consumer, self._calls, self._active = consumer, {}, {}

    def _decide(self, part: CompiledPart, results: Mapping[CompiledPart, Flow]) -> Flow:
        values = {}
        for name, (other, output) in part.bindings.items():
            value = self._function(other) if other.is_function else results.get(other, NOTHING)
            values[name] = value if output is None else self._field(value, output)
        return self._of(self._tree(part), _Scope(values, part.module.types))

    def _function(self, part: CompiledPart) -> Flow:
        if part not in self.results:
            self.results[part] = only(closure := Closure([other.source.name for other in part.given], union))
            if isinstance(part.source, doc.Service):
                closure.body = partial(self._serve, Plan(part))
            else:
                # The closure is known before its body is, since functions may call each other.
                for defined in self._decide(part, {}):
                    if isinstance(defined, Closure):
                        closure.parameters, closure.body = defined.parameters, defined.body
        return self.results[part]

    def _serve(self, plan: Plan, arguments: Sequence[Flow]) -> Flow:
        results = dict(zip(plan.target.given, arguments, strict=False))
        for part in plan.order:
            results[part] = self._decide(part, results)
        return _results_of(plan.target, results)

    def _spend(self, steps: int) -> None:
        self._left -= steps
        if self._left < 0:
            raise TooComplex

    def _of(self, node: s.Node, scope: _Scope) -> Flow:
        self._spend(1)
        match node:
            case s.Literal(value):
                return constant(value)
            case s.Name(name):
                return self._name(name, scope)
            case s.Input():
                return self._name(INPUT, scope)
            case s.Path(source, name):
                return self._field(self._of(source, scope), name)
            case s.Negation(operand):
                return self._calculate("*", _NUMBER, self._of(operand, scope))
            case s.Arithmetic(operator, left, right):
                return self._calculate(operator, self._of(left, scope), self._of(right, scope))
            case s.If(condition, then, otherwise):
                self._of(condition, scope)
                return self._if_true(condition, then, scope) | self._of(otherwise, scope)
            case s.ListOf(items):
                return only(ListValue(union(self._of(item, scope) for item in items)))
            case s.UnaryComparison() | s.Interval():
                return union(self._of(end, scope) for end in operands(node))
            case s.ContextOf(entries):
                fields: dict[str, Flow] = {}
                for entry in entries:
                    fields[entry.key] = self._of(entry.value, scope.child(fields))
                return only(ContextValue(fields))
            case s.Filter():
                return self._filter(node, scope)
            case s.For() | s.Quantified():
                return self._loop(node, scope)
            case s.Lambda():
                return only(Closure([one.name for one in node.parameters], partial(self._body, node, scope)))
            case s.Call():
                return self._invoke(node, scope)
        self._condition(node, scope)
        return _BOOLEAN

    def _if_true(self, condition: s.Node, node: s.Node, scope: _Scope) -> Flow:
        """Follows a node that runs only if a condition such as `order.kind = "card"` is true."""
        before = self._assumed
        for part in condition.operands if isinstance(condition, s.And) else (condition,):
            match part:
                case s.In(subject, tests) if values := choices(tests):
                    self._assume(self._of(subject, scope), values)
                case s.Comparison("=", subject, test) if values := choices([test]):
                    self._assume(self._of(subject, scope), values)
                case s.Path():
                    self._assume(self._of(part, scope), [True])
        found, self._assumed = self._of(node, scope), before
        return found

    def _assume(self, subject: Flow, values: Sequence[str | bool]) -> None:
        if len(subject) == 1 and isinstance(one := next(iter(subject)), Ref):
            self._assumed = frozenset((dict(self._assumed) | {one.place: frozenset(values)}).items())
            if any(type(value) is bool for value in values):
                one.place.named |= dict.fromkeys((True, False))

    def _condition(self, node: s.Node, scope: _Scope) -> None:
        match node:
            case s.Comparison(_, left, right):
                self._compare([left, right], scope)
            case s.Between(value, low, high):
                self._compare([value, low, high], scope)
            case s.In(value, tests):
                self._tests(self._of(value, scope), tests, scope)
            case s.InstanceOf(value):
                self._test_for_null(tested := self._of(value, scope))
                narrow(side(tested), frozenset())  # values of several types are expected
            case s.And(parts) | s.Or(parts):
                for operand in parts:
                    self._of(operand, scope)

    def _test_for_null(self, flow: Flow) -> None:
        """Where the logic can make the null itself, the test may be meant for that, and says nothing of the facts."""
        waiting, seen = list(flow), set(flow)
        for one in waiting:
            if isinstance(one, Computed | ListValue):
                waiting += one.sources - seen
                seen |= one.sources
        for one in waiting if seen.isdisjoint(NULL) else ():
            if isinstance(one, Ref):
                (one.place.item_testers if one.item else one.place.testers).add(self._consumer)

    def _compare(self, nodes: Sequence[s.Node], scope: _Scope) -> None:
        first, *others = [self._of(node, scope) for node in nodes]
        if any(map(is_null, nodes)):
            self._test_for_null(union(flow for flow in (first, *others) if flow != NULL))
        _note_literals(first, nodes[1:])
        _note_literals(others[0], nodes[:1])
        for other in others:
            self.kinds.alike(side(first), side(other))

    def _tests(self, value: Flow, tests: Sequence[s.Node], scope: _Scope) -> None:
        inner, compared = scope if scope.knows(INPUT) else scope.child({INPUT: value}), []
        _note_literals(value, tests)
        for test in tests:
            if any(map(is_null, operands(test))):
                self._test_for_null(value)
            found = self._of(test, inner)
            if not feel.is_condition(test):
                # A name may stand for one value, or for a list of them.
                compared.append(found if isinstance(test, s.UnaryComparison | s.Interval) else items_of(found))
        self.kinds.alike(side(value), side(union(compared)))

    def _calculate(self, operator: str, left: Flow, right: Flow) -> Flow:
        result = Computed(ALL, left | right)
        self.kinds.calculated(operator, side(left), side(right), result)
        return only(result)

    def _name(self, name: str, scope: _Scope) -> Flow:
        place: _Scope | None = scope
        while place is not None:
            if name in place.values and not (place.item and _has_field(place.item, name)):
                return place.values[name]
            if place.item and (_has_field(place.item, name) or (not scope.knows(name) and _is_open(place.item))):
                return self._field(place.item, name)
            place = place.parent
        return NOTHING

    def _field(self, flow: Flow, name: str) -> Flow:
        self._spend(len(flow))
        found = []
        for one in flow:
            if one is None:
                found.append(NULL)
            elif isinstance(one, ContextValue):
                found.append(one.fields[name] if name in one.fields else self._field(one.rest, name))
            elif isinstance(one, ListValue):
                found.append(only(ListValue(self._field(one.items, name), only(one))))
            elif isinstance(one, Ref) and (inner := one.place.field(name)):
                inner.note_read(self._consumer, self._assumed)
                is_list = one.place.is_list and not one.item
                found.append(only(ListValue(only(Ref(inner)), only(one))) if is_list else only(Ref(inner)))
            elif kinds := having([name]):
                narrow(side(only(one)), kinds)
                found.append(only(Computed(ALL, only(one))))
        return union(found)

    def _filter(self, node: s.Filter, scope: _Scope) -> Flow:
        source = self._of(node.source, scope)
        item = items_of(source, visited=feel.is_condition(node.condition))
        found = side(self._of(node.condition, scope.child({"item": item}, item)))
        is_position = not feel.is_condition(node.condition) and any(feel.BOOLEAN not in one.kinds for one in found)
        return item | NULL if is_position else only(ListValue(item, source))

    def _loop(self, node: s.For | s.Quantified, scope: _Scope) -> Flow:
        sources = []
        for loop in node.loops:
            sources.append(source := self._of(loop.source, scope))
            if loop.end:
                self.kinds.alike(side(source), side(self._of(loop.end, scope)))
            scope = scope.child({loop.name: source if loop.end else items_of(source, visited=True)})
        if isinstance(node, s.For):
            return only(ListValue(self._of(node.body, scope.child({"partial": NOTHING})), union(sources)))
        self._of(node.condition, scope)
        return _BOOLEAN

    def _invoke(self, node: s.Call, scope: _Scope) -> Flow:
        arguments = [self._of(argument, scope) for argument in node.arguments]
        if not isinstance(node.function, s.Name) or node.function.name not in CALLABLE:
            return self._call(self._of(node.function, scope), arguments, node.names)
        own = self._of(node.function, scope) if scope.knows(node.function.name) else NOTHING
        if any(isinstance(one, Closure) for one in own):
            return self._call(own, arguments, node.names)
        return self._builtins.result(node.function.name, node, arguments)

    def _call(self, functions: Flow, arguments: Sequence[Flow], names: Sequence[str] = ()) -> Flow:
        named, results = dict(zip(names, arguments, strict=False)), []
        for closure in (one for one in functions if isinstance(one, Closure)):
            given = tuple(named.get(name, NOTHING) for name in closure.parameters) if names else tuple(arguments)
            active, key = self._active.setdefault(closure, []), (closure, given, self._assumed)
            if key not in self._calls and not _recurs(active, given):
                self._calls[key] = NOTHING
                active.append(given)
                self._calls[key] = closure.body(given)
                active.pop()
            results.append(self._calls.get(key, NOTHING))
        return union(results)

    def _body(self, function: s.Lambda, home: _Scope, arguments: Sequence[Flow]) -> Flow:
        values = dict.fromkeys((one.name for one in function.parameters), NOTHING)
        for formal, value in zip(function.parameters, arguments, strict=False):
            values[formal.name] = value
            declared = formal.type and (home.types.get(formal.type.name) or BUILT_IN.get(formal.type.name))
            if declared and (kinds := kinds_of(innermost(declared))) <= TEMPORAL:
                narrow(side(value if innermost(declared) is declared else items_of(value)), kinds)
        return self._of(function.body, home.child(values))


def _tree_of(part: CompiledPart) -> s.Node:
    tree = tree_of(part.logic, part.names)
    return tree if part.is_function else typed(tree, part.source.type)


def _results_of(service: CompiledPart, results: Mapping[CompiledPart, Flow]) -> Flow:
    fields = {part.source.name: results.get(part, NOTHING) for part in service.links}
    return only(ContextValue(fields)) if len(fields) > 1 else union(fields.values())


def _note_literals(subject: Flow, tests: Sequence[s.Node]) -> None:
    for one in subject:
        if isinstance(one, Ref):
            one.place.named |= dict.fromkeys(choices(tests))


def _has_field(flow: Flow, name: str) -> bool:
    records = (one.fields for one in flow if isinstance(one, ContextValue))
    declared = (one.place.declared_fields for one in flow if isinstance(one, Ref))
    return any(name in fields for fields in (*records, *declared))


def _is_open(flow: Flow) -> bool:
    return any(one.place.takes_any_field if isinstance(one, Ref) else isinstance(one, ContextValue) for one in flow)


def _recurs(active: Sequence[Sequence[Flow]], given: Sequence[Flow]) -> bool:
    """Whether a call within the `active` ones is not to be followed. One that walks down a tree is noted on it."""
    pairs = [
        (new.place, old.place)
        for earlier in active
        for olds, news in zip(earlier, given, strict=False)
        for old in olds
        for new in news
        if isinstance(old, Ref) and isinstance(new, Ref) and new.place.lies_under(old.place)
    ]
    for below, above in pairs:
        below.like.append(above)
    return bool(pairs) or len(active) > _MOST_REENTRIES
