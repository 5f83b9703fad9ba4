"""Compiles calls, and the definitions of functions."""

from dmn.errors import Error
from dmn.feel import syntax as s
from dmn.feel.builtins import CALLABLE
from dmn.feel.environment import Environment, located
from dmn.feel.functions import Function, Parameter, definition
from dmn.feel.scope import Evaluator, Scope
from dmn.feel.types import ANY
from dmn.feel.values import Value, described


def call(node: s.Call, environment: Environment) -> Evaluator:
    callee = _callee(node, environment)
    arguments = [_argument(node, position, environment) for position in range(len(node.arguments))]
    names = node.names

    def run(scope: Scope) -> Value:
        target = callee(scope)
        try:
            if not isinstance(target, Function):
                raise Error("type_mismatch", f"Only a function can be called, and this is {described(target)}.")
            values = [argument(scope) for argument in arguments]
            if names:
                return target.call_named(dict(zip(names, values, strict=True)), scope)
            return target.call(values, scope)
        except Error as error:
            raise located(error, node.span) from None

    return run


def _argument(node: s.Call, position: int, environment: Environment) -> Evaluator:
    """A built-in's name is an argument only where a function is wanted: in `day of week(date)`, a fact is missing."""
    argument = node.arguments[position]
    match node.function:
        case s.Name(name) if name in CALLABLE and not environment.knows(name):
            if not CALLABLE[name].takes_function:
                return environment.compile(argument)
    return environment.compile_passed(argument)


def _callee(node: s.Call, environment: Environment) -> Evaluator:
    if not isinstance(node.function, s.Name):
        return environment.compile(node.function)
    name = node.function.name
    builtin = CALLABLE.get(name)
    if builtin is None:
        if not environment.knows(name) and not environment.open:
            raise environment.unknown(node.function, called=True)
        return environment.compile(node.function)
    if environment.knows(name):
        # A fact called `date` or `count` does not hide the function of that name; only another function does.
        return lambda scope: own if isinstance(own := scope.get(name), Function) else builtin
    try:
        builtin.check_call(len(node.arguments), node.names)
    except Error as error:
        raise located(error, node.span) from None
    return lambda scope: builtin


def function(node: s.Lambda, environment: Environment) -> Evaluator:
    parameters = [
        Parameter(formal.name, environment.resolve(formal.type) if formal.type else ANY) for formal in node.parameters
    ]
    if len({parameter.name for parameter in parameters}) < len(parameters):
        raise Error("syntax", "Two parameters have the same name.", span=node.span)
    body = environment.inner({each.name: each.type for each in parameters}).compile(node.body)
    return definition(parameters, body, environment.counts(node.body).parts)
