"""The syntax tree. Nodes are immutable, match by position, and end in the span of their text.

Brackets leave no node. The parser folds `-5`, `@"P1D"` and `date("2024-01-31")` into a `Literal`.
"""

from __future__ import annotations

from typing import Any

import msgspec

type Span = tuple[int, int]


class Part(msgspec.Struct, frozen=True, gc=False):
    """Any piece of a tree."""


class Literal(Part, frozen=True):
    """Null, a boolean, a number, a string or a temporal value."""

    value: Any
    span: Span


class Name(Part, frozen=True):
    """`name` is spelled as it was declared, whatever the spacing in the text."""

    name: str
    span: Span


class Input(Part, frozen=True):
    """`?`, the value under test."""

    span: Span


class Negation(Part, frozen=True):
    """`-operand`. Logical `not(x)` is a `Call`."""

    operand: Node
    span: Span


class Arithmetic(Part, frozen=True):
    """`operator` is one of + - * / **."""

    operator: str
    left: Node
    right: Node
    span: Span


class Comparison(Part, frozen=True):
    """`operator` is one of = != < <= > >=."""

    operator: str
    left: Node
    right: Node
    span: Span


class And(Part, frozen=True):
    operands: tuple[Node, ...]
    span: Span


class Or(Part, frozen=True):
    operands: tuple[Node, ...]
    span: Span


class Between(Part, frozen=True):
    value: Node
    low: Node
    high: Node
    span: Span


class In(Part, frozen=True):
    """`value in (tests)`. The tests are as the items of `Tests`."""

    value: Node
    tests: tuple[Node, ...]
    span: Span


class UnaryComparison(Part, frozen=True):
    """`< 5`, with the operators of `Comparison`."""

    operator: str
    operand: Node
    span: Span


class Interval(Part, frozen=True):
    """`[1..5)`. A closed end belongs to the interval."""

    low: Node
    high: Node
    low_closed: bool
    high_closed: bool
    span: Span


class ListOf(Part, frozen=True):
    items: tuple[Node, ...]
    span: Span


class Entry(Part, frozen=True):
    """The span is that of the key."""

    key: str
    value: Node
    span: Span


class ContextOf(Part, frozen=True):
    entries: tuple[Entry, ...]
    span: Span


class Path(Part, frozen=True):
    """`source.name`."""

    source: Node
    name: str
    name_span: Span
    span: Span


class Filter(Part, frozen=True):
    """`source[condition]`, where the condition may turn out to be a position."""

    source: Node
    condition: Node
    span: Span


class Call(Part, frozen=True):
    """`names` is empty, or holds the parameter's name for each argument."""

    function: Node
    arguments: tuple[Node, ...]
    names: tuple[str, ...]
    span: Span


class If(Part, frozen=True):
    condition: Node
    then: Node
    otherwise: Node
    span: Span


class Loop(Part, frozen=True):
    """`name in source`, or `name in source..end`. The span is that of the name."""

    name: str
    source: Node
    end: Node | None
    span: Span


class For(Part, frozen=True):
    loops: tuple[Loop, ...]
    body: Node
    span: Span


class Quantified(Part, frozen=True):
    """`quantifier` is `some` or `every`."""

    quantifier: str
    loops: tuple[Loop, ...]
    condition: Node
    span: Span


class TypeName(Part, frozen=True):
    """`number`, `list<T>`, `range<T>`, `context<key: T>`, or `function<T> -> R` with R as its last argument."""

    name: str
    arguments: tuple[TypeName, ...]
    keys: tuple[str, ...]
    span: Span


class InstanceOf(Part, frozen=True):
    value: Node
    type: TypeName
    span: Span


class Formal(Part, frozen=True):
    """A parameter of a `Lambda`."""

    name: str
    type: TypeName | None
    span: Span


class Lambda(Part, frozen=True):
    """`function(parameters) body`."""

    parameters: tuple[Formal, ...]
    body: Node
    span: Span


class Tests(Part, frozen=True):
    """A cell of unary tests. With no items (`-`, or an empty cell) it matches anything.

    An item is a `Literal` to equal, a `UnaryComparison`, an `Interval`, or any other expression.
    """

    items: tuple[Node, ...]
    negated: bool
    span: Span


type Node = (
    Literal
    | Name
    | Input
    | Negation
    | Arithmetic
    | Comparison
    | And
    | Or
    | Between
    | In
    | UnaryComparison
    | Interval
    | ListOf
    | ContextOf
    | Path
    | Filter
    | Call
    | If
    | For
    | Quantified
    | InstanceOf
    | Lambda
)
