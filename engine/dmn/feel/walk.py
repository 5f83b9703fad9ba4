"""Questions about a syntax tree."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import astuple

from dmn.feel import syntax as s
from dmn.feel.builtins import CALLABLE

_CONDITIONS = (s.Comparison, s.And, s.Or, s.Between, s.In, s.Quantified, s.InstanceOf)


def children(part: s.Part) -> list[s.Part]:
    found: list[s.Part] = []
    for field in astuple(part)[:-1]:
        if isinstance(field, s.Part):
            found.append(field)
        elif type(field) is tuple:
            found += [item for item in field if isinstance(item, s.Part)]
    return found


def walk(tree: s.Part) -> Iterator[s.Part]:
    """Every part of the tree, in the order of the text."""
    waiting = [tree]
    while waiting:
        part = waiting.pop()
        yield part
        waiting += reversed(children(part))


class Counts(NamedTuple):
    """How many parts a tree has, in all and of the kinds that change how it is compiled."""

    parts: int
    inputs: int
    functions: int
    partials: int
    partial_items: int  # Those of `partials` that are like `partial[-1]`.


def _is_partial(part: s.Part) -> bool:
    return type(part) is s.Name and part.name == "partial"


_ONE_PART = Counts(1, 0, 0, 0, 0)


def counts(part: s.Part, known: dict[int, Counts]) -> Counts:
    """`known` keeps the answers by id, so that asking at every level of a tree still visits each part once."""
    if type(part) is s.Literal:
        return _ONE_PART
    if id(part) not in known:
        is_item = type(part) is s.Filter and _is_partial(part.source) and type(part.condition) is s.Literal
        own = (1, type(part) is s.Input, type(part) is s.Lambda, _is_partial(part), is_item)
        known[id(part)] = Counts(*map(sum, zip(own, *[counts(child, known) for child in children(part)], strict=True)))
    return known[id(part)]


def height(tree: s.Part) -> int:
    levels, parts = 0, [tree]
    while parts:
        levels += 1
        parts = [child for part in parts for child in children(part)]
    return levels


def uses_input(tree: s.Part) -> bool:
    """Whether `?` appears."""
    return any(type(part) is s.Input for part in walk(tree))


def is_condition(node: s.Node) -> bool:
    """Whether its form alone shows that the node gives true, false or null."""
    if isinstance(node, s.Call) and isinstance(node.function, s.Name):
        return node.function.name in CALLABLE and CALLABLE[node.function.name].is_condition
    return isinstance(node, _CONDITIONS)


def free_names(tree: s.Node | s.Tests, *, filters: bool = True) -> list[s.Name]:
    """Each use of a name that the tree does not bind itself, in the order of the text.

    A built-in function that is being called is left out. A name in a filter, such as `price` in `items[price > 5]`,
    may be a field of the items; `filters=False` leaves those out.
    """
    return list(_free(tree, frozenset(), filters))


def _free(part: s.Part, bound: frozenset[str], filters: bool) -> Iterator[s.Name]:
    match part:
        case s.Name(name):
            if name not in bound:
                yield part
        case s.Call(s.Name(name), arguments) if name in CALLABLE:
            for argument in arguments:
                yield from _free(argument, bound, filters)
        case s.Filter(source, condition):
            yield from _free(source, bound, filters)
            if filters:
                yield from _free(condition, bound | {"item"}, filters)
        case s.For(loops, body) | s.Quantified(_, loops, body):
            for loop in loops:
                yield from _free(loop, bound, filters)
                bound |= {loop.name}
            yield from _free(body, bound | {"partial"} if isinstance(part, s.For) else bound, filters)
        case s.Lambda(parameters, body):
            yield from _free(body, bound | {parameter.name for parameter in parameters}, filters)
        case s.ContextOf(entries):
            yield from _free_in_context(entries, bound, filters)
        case _:
            for child in children(part):
                yield from _free(child, bound, filters)


def _free_in_context(entries: tuple[s.Entry, ...], bound: frozenset[str], filters: bool) -> Iterator[s.Name]:
    """An entry sees those before it. A function sees them all, since it runs later."""
    keys = {entry.key for entry in entries}
    earlier: set[str] = set()
    for entry in entries:
        visible = keys if isinstance(entry.value, s.Lambda) else earlier
        yield from (name for name in _free(entry.value, bound, filters) if name.name not in visible)
        earlier.add(entry.key)
