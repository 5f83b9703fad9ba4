"""FEEL, the expression language of DMN: text becomes a syntax tree, and the tree becomes closures.

    names = Names({"amount": NUMBER, "customer": None})       # once per model; a plain list of names will do
    run = compile_expression(parse("amount * 2", names), names)
    test = compile_tests(parse_tests("[1..5], > 10", names), names)

    scope = Scope({"amount": Decimal(3)}, now)                # once per call; holds FEEL values (see `to_feel`)
    run(scope)                                                # Decimal(6)
    test(Decimal(4), scope)                                   # True or False

Errors. Every stage raises `dmn.errors.Error` with a code, a span and often a hint. Parsing accepts unknown names, so
that `free_names` can list them; compiling refuses them. A name that is known but absent from the scope is null.

Values (`values`, `temporal`) are None, bool, Decimal, str, list, dict, Date, Time, DateTime, DaysDuration,
YearsDuration, Range and Function. None is ever changed in place, and every string and key is `normal`.
Scalars hash and sort as FEEL compares them, within one `family`; mind that Python takes True for Decimal(1). Do
arithmetic with `operators`, never with Python's operators, which use the caller's decimal context.

Unary tests (`syntax.Tests`) match when one of their items does. An index of constant tests must agree on this:

    item                 the value is null      the value is of another `family`
    -                    match                  match
    null                 match                  no
    5, = 5               no                     error
    != 5                 match                  error
    < 5, [1..5]          unknown                error

`not(...)` matches when every item says no: so null matches `not(5)`, but not `not(< 5)`. An item's error is raised
only if no other item matches. An item that is no literal and gives a boolean is a condition of its own, unless it
lacks `?` and the value is a boolean too.

For boxed expressions: `Scope.child`, `Scope.spend` and `Scope.checked`; `Function`; `truth`; `coerce`.
"""

# The engine uses all that is imported here. Only what `__all__` names is public.
# mypy: implicit-reexport
# ruff: noqa: F401

from collections.abc import Mapping
from datetime import datetime

from dmn.feel import syntax
from dmn.feel.builtins import BUILTINS
from dmn.feel.cells import parse_tests
from dmn.feel.compiler import compile_expression, compile_tests
from dmn.feel.convert import to_feel, to_json, to_python, to_text
from dmn.feel.functions import Function, Parameter
from dmn.feel.iso import read_date, read_date_time, read_duration, read_temporal, read_time
from dmn.feel.messages import near_name_hint
from dmn.feel.names import Names
from dmn.feel.operators import add, truth
from dmn.feel.parser import parse
from dmn.feel.scope import Evaluator, Scope, Test
from dmn.feel.temporal import Date, DateTime, DaysDuration, Time, YearsDuration
from dmn.feel.text import normal
from dmn.feel.types import (
    ANY,
    BOOLEAN,
    DATE,
    DATE_TIME,
    DAYS_DURATION,
    NUMBER,
    STRING,
    TIME,
    TYPES,
    YEARS_DURATION,
    ContextType,
    FunctionType,
    ListType,
    NamedType,
    Type,
    coerce,
)
from dmn.feel.values import Range, Value, compare, equal, family, same, type_name
from dmn.feel.walk import free_names, is_condition, uses_input, walk

__all__ = [
    "ANY",
    "BOOLEAN",
    "BUILTINS",
    "DATE",
    "DATE_TIME",
    "DAYS_DURATION",
    "NUMBER",
    "STRING",
    "TIME",
    "YEARS_DURATION",
    "ContextType",
    "Date",
    "DateTime",
    "DaysDuration",
    "Function",
    "ListType",
    "Names",
    "Range",
    "Scope",
    "Time",
    "Type",
    "Value",
    "YearsDuration",
    "compile_expression",
    "compile_tests",
    "evaluate",
    "near_name_hint",
    "parse",
    "parse_tests",
    "read_duration",
    "same",
    "syntax",
    "to_feel",
    "to_json",
    "to_python",
    "to_text",
]


def evaluate(text: str, variables: Mapping[str, object] | None = None, *, now: datetime | None = None) -> Value:
    """The value of one expression over plain Python values. Raises `dmn.Error` if it has none."""
    values = to_feel(variables or {})
    names = Names.of_values(values)
    return compile_expression(parse(text, names), names)(Scope(values, now))
