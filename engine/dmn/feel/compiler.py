"""A syntax tree to closures. Each kind of node has one function, here or in a module beside this one."""

from collections.abc import Callable
from decimal import Decimal
from typing import Any

from dmn.errors import Error
from dmn.feel import calls, conditions, loops, operators
from dmn.feel import syntax as s
from dmn.feel.environment import INPUT, Environment, located, locating
from dmn.feel.messages import shortened
from dmn.feel.names import NO_NAMES, Names
from dmn.feel.numbers import CONTEXT, failure
from dmn.feel.scope import Evaluator, Scope, Test
from dmn.feel.values import Value

# The operation on two numbers, where it has no special cases, and on any two values.
_ARITHMETIC: dict[str, tuple[Callable[[Decimal, Decimal], Decimal] | None, Callable[[Value, Value], Value]]] = {
    "+": (CONTEXT.add, operators.add),
    "-": (CONTEXT.subtract, operators.subtract),
    "*": (CONTEXT.multiply, operators.multiply),
    "/": (None, operators.divide),
    "**": (None, operators.power),
}
_SLOW_STEPS = 20
_POWER_STEPS = 400


def compile_expression(tree: s.Node, names: Names = NO_NAMES, *, function: bool = False) -> Evaluator:
    """A function from a scope to the expression's value.

    A bare `count` or `date` is taken for an unknown name. Pass `function=True` where the whole expression may name a
    built-in function, as that of a boxed invocation does.
    """
    environment = Environment(names, _compile)
    return environment.compile_passed(tree) if function else _compile(tree, environment)


def compile_tests(tree: s.Tests, names: Names = NO_NAMES) -> Test:
    """A function that says whether a value matches the cell. The package's docstring has the rules."""
    return conditions.cell(tree, Environment(names, _compile, {INPUT: None}))


def _compile(node: s.Node, environment: Environment) -> Evaluator:
    return _COMPILERS[type(node)](node, environment)


def _literal(node: s.Literal, environment: Environment) -> Evaluator:
    value = node.value
    return lambda scope: value


def _name(node: s.Name, environment: Environment) -> Evaluator:
    name = node.name
    if not environment.open and not environment.knows(name):
        raise environment.unknown(node)

    def read(scope: Scope) -> Value:
        variables = scope.variables
        return variables[name] if name in variables else scope.get(name)

    return read


def _input(node: s.Input, environment: Environment) -> Evaluator:
    if not environment.knows(INPUT):
        raise Error("unknown_name", "`?` stands for a column's value, and has no meaning here.", span=node.span)
    return lambda scope: scope.get(INPUT)


def _negation(node: s.Negation, environment: Environment) -> Evaluator:
    operand = environment.compile(node.operand)
    return locating(lambda scope: operators.negate(operand(scope)), node.span)


def _arithmetic(node: s.Arithmetic, environment: Environment) -> Evaluator:
    left, right = environment.compile(node.left), environment.compile(node.right)
    on_numbers, on_any = _ARITHMETIC[node.operator]
    is_power, is_difference = node.operator == "**", node.operator == "-"

    def run(scope: Scope) -> Value:
        a, b = left(scope), right(scope)
        try:
            if type(a) is Decimal and type(b) is Decimal:
                if on_numbers:
                    return on_numbers(a, b)
                if is_power:
                    scope.spend(_SLOW_STEPS if b.adjusted() < 4 and b == int(b) else _POWER_STEPS)
                return on_any(a, b)
            if is_difference and type(a) is not type(b):
                a, b = operators.on_one_clock(a, b, scope)
            result = on_any(a, b)
            if type(result) is str:
                return scope.checked_text(result)
            scope.spend(_SLOW_STEPS)
        except ArithmeticError as cause:
            raise located(failure(cause), node.span) from None
        except Error as error:
            raise located(error, node.span) from None
        return result

    return run


def _if(node: s.If, environment: Environment) -> Evaluator:
    condition = conditions.boolean(node.condition, environment)
    then, otherwise = environment.compile(node.then), environment.compile(node.otherwise)
    return lambda scope: then(scope) if condition(scope) else otherwise(scope)


def _list(node: s.ListOf, environment: Environment) -> Evaluator:
    values = [item.value for item in node.items if isinstance(item, s.Literal)]
    if len(values) == len(node.items):
        # A copy, since the caller may be handed it.
        return lambda scope: values.copy()
    items = [environment.compile_passed(item) for item in node.items]
    return locating(lambda scope: scope.checked([item(scope) for item in items]), node.span)


def _context(node: s.ContextOf, environment: Environment) -> Evaluator:
    inner = environment.inner({})
    whole = environment.inner(dict.fromkeys(entry.key for entry in node.entries))
    entries: dict[str, Evaluator] = {}
    for entry in node.entries:
        if entry.key in entries:
            raise Error("syntax", f"The key `{shortened(entry.key)}` appears twice.", span=entry.span)
        # A function runs later, so it may use any entry, itself included.
        entries[entry.key] = (whole if isinstance(entry.value, s.Lambda) else inner).compile_passed(entry.value)
        inner.local[entry.key] = inner.type_of(entry.value)

    def run(scope: Scope) -> Value:
        context: dict[str, Value] = {}
        inside = scope.child(context)
        for key, value in entries.items():
            context[key] = value(inside)
        return scope.checked(context)

    return locating(run, node.span)


def _path(node: s.Path, environment: Environment) -> Evaluator:
    source, name = environment.compile(node.source), node.name
    environment.check_field(node)

    def run(scope: Scope) -> Value:
        value = source(scope)
        if type(value) is dict:
            return value.get(name)
        try:
            return operators.field(value, name, scope)
        except Error as error:
            raise located(error, node.name_span) from None

    return run


_COMPILERS: dict[type, Callable[[Any, Environment], Evaluator]] = {
    s.Literal: _literal,
    s.Name: _name,
    s.Input: _input,
    s.Negation: _negation,
    s.Arithmetic: _arithmetic,
    s.If: _if,
    s.ListOf: _list,
    s.ContextOf: _context,
    s.Path: _path,
    s.Comparison: conditions.comparison,
    s.And: conditions.junction,
    s.Or: conditions.junction,
    s.Between: conditions.between,
    s.In: conditions.membership,
    s.InstanceOf: conditions.instance_of,
    s.UnaryComparison: conditions.range_of,
    s.Interval: conditions.range_of,
    s.Filter: loops.filter_of,
    s.For: loops.for_loop,
    s.Quantified: loops.quantified,
    s.Call: calls.call,
    s.Lambda: calls.function,
}
