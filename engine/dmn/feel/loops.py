"""Compiles what visits the items of a list: filters, `for`, `some` and `every`."""

from collections.abc import Callable, Generator, Iterable
from contextlib import closing, suppress
from decimal import Decimal

from dmn.errors import Error
from dmn.feel import syntax as s
from dmn.feel.conditions import boolean
from dmn.feel.environment import Environment, declared_fields, locating
from dmn.feel.numbers import integer, is_whole
from dmn.feel.operators import truth
from dmn.feel.scope import Evaluator, Item, Scope, check_items
from dmn.feel.temporal import Date
from dmn.feel.values import Range, Value, described
from dmn.feel.walk import is_condition

_ROUND_STEPS = 3

type Rounds = Callable[[Scope], Generator[Scope]]


def as_list(value: Value) -> list[Value]:
    return value if type(value) is list else [value]


def item_at(items: list[Value], position: Decimal) -> Value:
    """Counts from 1, or from -1 at the end. Null where there is no such item."""
    if not is_whole(position):
        raise Error("invalid_value", "A position in a list must be a whole number.")
    if not position or position.copy_abs() > len(items):
        return None
    return items[int(position) - (position > 0)]


def filter_of(node: s.Filter, environment: Environment) -> Evaluator:
    source = environment.compile(node.source)
    kind = environment.type_of(node.source)
    fields = declared_fields(kind)
    condition = environment.inner({"item": kind, **fields}, open=not fields).compile(node.condition)
    steps = environment.counts(node.condition).parts + _ROUND_STEPS
    may_be_position = not is_condition(node.condition)

    def test(item: Value, scope: Scope) -> Value:
        inside = scope.child({"item": item})
        return condition(inside.child(item) if type(item) is dict else inside)

    def run(scope: Scope) -> Value:
        if (value := source(scope)) is None:
            return None
        items = as_list(value)
        if may_be_position:
            first = test(items[0] if items else None, scope)
            if type(first) is Decimal:
                return item_at(items, first)
            # Testing the first item twice would double the work at each level of nested filters.
            scope.spend(steps * len(items))
            return items[: bool(truth(first))] + [item for item in items[1:] if truth(test(item, scope))]
        scope.spend(steps * len(items))
        return [item for item in items if test(item, scope)]

    return locating(run, node.span)


def count_through(first: Value, last: Value) -> Iterable[Value]:
    """The whole numbers or the dates of `first..last`, which may run downwards."""
    make: Callable[[int], Value]
    if type(first) is Date and type(last) is Date:
        make, start, end = Date, first.key, last.key
    elif type(first) is Decimal and type(last) is Decimal:
        if not (is_whole(first) and is_whole(last)):
            raise Error("invalid_value", "A loop counts only through whole numbers.")
        make, start, end = Decimal, integer(first), integer(last)
    else:
        message = f"A loop counts through numbers or dates, not from {described(first)} to {described(last)}."
        raise Error("type_mismatch", message)
    check_items(abs(end - start) + 1)
    return map(make, range(start, end + 1) if start <= end else range(start, end - 1, -1))


def _items_of(value: Value) -> Iterable[Value]:
    if type(value) is not Range:
        return as_list(value)
    items = count_through(value.low, value.high)
    if value.low > value.high:
        raise Error("invalid_value", "This range ends before it starts.", hint="To count down, write `in 5..1`.")
    return filter(value.includes, items)


def numbered(items: Iterable[Value], name: str, scope: Scope) -> closing[Generator[Value]]:
    """The items of the list `name`. While each is visited it is the call's item, unless an outer loop's is."""

    def visit() -> Generator[Value]:
        budget = scope.budget
        if budget.item or not name:
            yield from items
            return
        try:
            for position, item in enumerate(items, 1):
                budget.item = Item(name, position)
                yield item
        finally:
            budget.item = None

    return closing(visit())


def list_name(source: s.Node) -> str:
    """Such as `order.lines`. A list that is computed has none."""
    if isinstance(source, s.Path):
        return (outer := list_name(source.source)) and f"{outer}.{source.name}"
    return source.name if isinstance(source, s.Name) else ""


class _NullSource(Exception):
    """A loop met null in place of a list, so its result is null too."""


def _rounds(loops: tuple[s.Loop, ...], body: s.Node, environment: Environment) -> tuple[Rounds, Environment]:
    """A function that yields a scope for each combination of the loops' items, and what the body knows."""
    loop, *rest = loops
    source = environment.compile(loop.source)
    end = loop.end and environment.compile(loop.end)
    name, title = loop.name, "" if end else list_name(loop.source)
    inner = environment.inner({name: environment.type_of(loop.source)})
    further, innermost = _rounds(tuple(rest), body, inner) if rest else (None, inner)
    steps = environment.counts(rest[0] if rest else body).parts + _ROUND_STEPS

    def rounds(scope: Scope) -> Generator[Scope]:
        first = source(scope)
        last = end(scope) if end else first
        if first is None or last is None:
            raise _NullSource
        budget = scope.budget
        with numbered(count_through(first, last) if end else _items_of(first), title, scope) as items:
            for item in items:
                budget.spend(steps)
                inside = Scope({name: item}, None, scope, budget)
                if further:
                    yield from further(inside)
                else:
                    yield inside

    return rounds, innermost


def for_loop(node: s.For, environment: Environment) -> Evaluator:
    rounds, inner = _rounds(node.loops, node.body, environment)
    counts = environment.counts(node.body)
    wants_partial = counts.partials > 0 and all(loop.name != "partial" for loop in node.loops)
    # `partial[-1]` reads an item at once, and cannot keep the list to see it grow.
    shares = counts.partials == counts.partial_items and not counts.functions
    body = inner.inner({"partial": None} if wants_partial else {}).compile(node.body)

    def run(scope: Scope) -> Value:
        results: list[Value] = []
        with suppress(_NullSource), closing(rounds(scope)) as scopes:
            for inside in scopes:
                if wants_partial:
                    scope.spend(0 if shares else len(results) // 8)
                    inside.variables["partial"] = results if shares else results.copy()
                results.append(body(inside))
            return scope.checked(results)
        return None

    return locating(run, node.span)


def quantified(node: s.Quantified, environment: Environment) -> Evaluator:
    """`some` is an `or` over the items, and `every` an `and`."""
    rounds, inner = _rounds(node.loops, node.condition, environment)
    condition = boolean(node.condition, inner)
    deciding = node.quantifier == "some"

    def run(scope: Scope) -> Value:
        result: bool | None = not deciding
        with suppress(_NullSource), closing(rounds(scope)) as scopes:
            for inside in scopes:
                found = condition(inside)
                if found is deciding:
                    return deciding
                if found is None:
                    result = None
            return result
        return None

    return locating(run, node.span)
