"""Compiles comparisons, logic and unary tests. Each gives true, false, or null for "unknown"."""

from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import partial

from dmn.errors import Error
from dmn.feel import syntax as s
from dmn.feel.environment import INPUT, Environment, located, locating
from dmn.feel.operators import truth
from dmn.feel.scope import Evaluator, Scope, Test
from dmn.feel.values import ORDERINGS, Range, Value, apply_comparison, equal, family, same, strings_of
from dmn.feel.walk import is_condition

type ItemTest = Callable[[Value, Scope], bool | None]

_ON_NUMBERS = {**ORDERINGS, "=": Decimal.__eq__, "!=": Decimal.__ne__}
_SHORT = 256
_MISMATCH_STEPS = 25


def _spend_on_comparing(one: Value, other: Value, scope: Scope) -> None:
    kind = type(one)
    if kind is str:
        if len(one) > _SHORT and type(other) is str:
            scope.spend_on(min(one, other, key=len))
    elif kind is type(other) and (kind is Range or ((kind is list or kind is dict) and len(one) == len(other))):
        scope.spend_on(other)


def boolean(node: s.Node, environment: Environment) -> Evaluator:
    """An expression that must give true, false or null."""
    run = environment.compile(node)
    return run if is_condition(node) else locating(lambda scope: truth(run(scope)), node.span)


def comparison(node: s.Comparison, environment: Environment) -> Evaluator:
    left, right = environment.compile(node.left), environment.compile(node.right)
    operator = node.operator
    on_numbers = _ON_NUMBERS[operator]

    def run(scope: Scope) -> Value:
        a, b = left(scope), right(scope)
        if type(a) is Decimal and type(b) is Decimal:
            return on_numbers(a, b)
        try:
            _spend_on_comparing(a, b, scope)
            return apply_comparison(operator, a, b)
        except Error as error:
            raise located(error, node.span) from None

    return run


def junction(node: s.And | s.Or, environment: Environment) -> Evaluator:
    """An operand that is no boolean is an error only where it would have mattered: `1 or true` is true."""
    operands = [(environment.compile(operand), operand.span) for operand in node.operands]
    deciding = isinstance(node, s.Or)
    neutral = not deciding

    def run(scope: Scope) -> Value:
        result: bool | None = neutral
        non_boolean = None
        for operand, span in operands:
            value = operand(scope)
            if value is deciding:
                return deciding
            if value is not neutral:
                result = None
                if value is not None:
                    non_boolean = non_boolean or (value, span)
        if non_boolean:
            try:
                truth(non_boolean[0], f"Each side of `{'or' if deciding else 'and'}`")
            except Error as error:
                raise located(error, non_boolean[1]) from None
        return result

    return run


def between(node: s.Between, environment: Environment) -> Evaluator:
    subject, low, high = (environment.compile(part) for part in (node.value, node.low, node.high))

    def run(scope: Scope) -> Value:
        value, first, last = subject(scope), low(scope), high(scope)
        _spend_on_comparing(value, first, scope)
        _spend_on_comparing(value, last, scope)
        above, below = apply_comparison(">=", value, first), apply_comparison("<=", value, last)
        return None if above is None or below is None else above and below

    return locating(run, node.span)


def instance_of(node: s.InstanceOf, environment: Environment) -> Evaluator:
    subject, kind = environment.compile_passed(node.value), environment.resolve(node.type)

    def run(scope: Scope) -> Value:
        value = subject(scope)
        scope.spend_on(value)
        return kind.name == "Null" if value is None else kind.conforms(value, constraints=False)

    return run


def range_of(node: s.Interval | s.UnaryComparison, environment: Environment) -> Evaluator:
    build: Callable[..., Range]
    if isinstance(node, s.Interval):
        ends = [node.low, node.high]
        build = partial(Range.between, low_closed=node.low_closed, high_closed=node.high_closed)
    else:
        ends, build = [node.operand], partial(Range.of_comparison, node.operator)
    parts = [environment.compile(end) for end in ends]
    # `= x` takes any value, so a range can nest as a list can.
    run = locating(lambda scope: build(*scope.checked([part(scope) for part in parts])), node.span)
    if all(isinstance(end, s.Literal) for end in ends):
        constant = run(Scope({}))
        return lambda scope: constant
    return run


def membership(node: s.In, environment: Environment) -> Evaluator:
    subject = environment.compile(node.value)
    # Within a cell, `?` stays the column's value, so that `"a" in ?` looks in it.
    binds_input = not environment.knows(INPUT)
    inner = environment.inner({INPUT: None}) if binds_input else environment

    def compile_test(test: s.Node) -> ItemTest:
        return _of_input(test, inner) if binds_input and inner.counts(test).inputs else _test(test, inner)

    matches = _any_of(node.tests, compile_test)
    return lambda scope: matches(subject(scope), scope)


def cell(tree: s.Tests, environment: Environment) -> Test:
    if not tree.items:
        return lambda value, scope: True
    matches = _any_of(tree.items, partial(_cell_item, environment=environment))
    wanted = not tree.negated
    return lambda value, scope: matches(value, scope) is wanted


def _any_of(nodes: Sequence[s.Node], compile_test: Callable[[s.Node], ItemTest]) -> ItemTest:
    tests = [(compile_test(node), node.span) for node in nodes]

    def run(value: Value, scope: Scope) -> bool | None:
        result: bool | None = False
        mismatch = None
        for matches, span in tests:
            try:
                found = matches(value, scope)
            except Error as error:
                # A cell like `0, "none"` has items for values of either type.
                if error.code != "type_mismatch" or error.span:
                    raise located(error, span) from None
                scope.spend(_MISMATCH_STEPS)
                mismatch = mismatch or located(error, span)
                continue
            if found:
                return True
            if found is None:
                result = None
        if mismatch:
            raise mismatch
        return result

    return run


def _test(node: s.Node, environment: Environment) -> ItemTest:
    if isinstance(node, s.Literal):
        constant = node.value
        return lambda value, scope: equal(value, constant)
    run = environment.compile(node)
    return lambda value, scope: _satisfies(value, run(scope), scope)


def _of_input(node: s.Node, environment: Environment) -> ItemTest:
    """A test that uses `?`."""
    condition = boolean(node, environment)
    return lambda value, scope: condition(scope.child({INPUT: value}))


def _cell_item(node: s.Node, environment: Environment) -> ItemTest:
    uses_input = environment.counts(node).inputs
    if isinstance(node, s.Literal | s.UnaryComparison | s.Interval | s.ListOf):
        test = _test(node, environment)
        return (lambda value, scope: test(value, scope.child({INPUT: value}))) if uses_input else test
    if uses_input:
        return _of_input(node, environment)
    run, surely_condition = environment.compile(node), is_condition(node)

    def matches(value: Value, scope: Scope) -> bool | None:
        found = run(scope)
        if type(found) is bool:
            return found is value if type(value) is bool else found
        return None if found is None and surely_condition else _satisfies(value, found, scope)

    return matches


def _satisfies(value: Value, test: Value, scope: Scope) -> bool | None:
    if test is None:
        # Two absent facts are not known to be equal: only the literal `null` matches null.
        return None if value is None else False
    if type(test) is Range and type(value) is not Range:
        _spend_on_comparing(value, test.operand, scope)
        return test.includes(value)
    if type(test) is not list:
        _spend_on_comparing(value, test, scope)
        return equal(value, test)
    if type(value) is str and len(value) <= _SHORT and Range not in map(type, test):
        scope.spend(len(test) // 4)
        return value in strings_of(test)
    scope.spend_on(test)
    return same(value, test) or any(same(value, item) or _in_range(value, item) for item in test)


def _in_range(value: Value, item: Value) -> bool:
    if type(item) is not Range or family(value) != family(item.operand):
        return False
    return bool(item.includes(value))
