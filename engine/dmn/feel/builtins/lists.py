"""Functions of lists. Positions count from 1, or from -1 at the end."""

from collections.abc import Callable, Hashable
from decimal import Decimal
from functools import cmp_to_key

from dmn.errors import Error
from dmn.feel.builtins.registry import builtin
from dmn.feel.functions import Function
from dmn.feel.numbers import integer
from dmn.feel.operators import truth
from dmn.feel.scope import Scope, check_items
from dmn.feel.values import Value, check_ordered, identity, strings_of


def _index(items: list[Value], position: Decimal, *, past_end: bool = False) -> int:
    place = integer(position)
    if place == 0 or not -len(items) <= place <= len(items) + past_end:
        raise Error("invalid_value", f"A list of {len(items)} has no position {place}.")
    return place - 1 if place > 0 else len(items) + place


def identities(items: list[Value], scope: Scope) -> list[Hashable]:
    scope.spend_on(items)
    return [identity(item) for item in items]


@builtin("list contains(list: list, element: Any)", reads=False)
def list_contains(items: list[Value], element: Value, *, scope: Scope) -> bool:
    if type(element) is str:
        scope.spend(len(items) * (1 + len(element) // 256) // 8)
        return element in strings_of(items)
    return bool(index_of(items, element, scope=scope))


@builtin("index of(list: list, match: Any)")
def index_of(items: list[Value], match: Value, *, scope: Scope) -> list[Value]:
    [wanted] = identities([match], scope)
    return [Decimal(position) for position, key in enumerate(identities(items, scope), 1) if key == wanted]


@builtin("count(list: list)", reads=False)
def count(items: list[Value]) -> Decimal:
    return Decimal(len(items))


@builtin("is empty(list: list)", reads=False)
def is_empty(items: list[Value]) -> bool:
    return not items


def _ordered(items: list[Value], choose: Callable[[list[Value]], Value], scope: Scope) -> Value:
    scope.spend_on(items)
    present = [item for item in items if item is not None]
    for item in present:
        check_ordered(present[0], item)
    return choose(items) if len(present) == len(items) else None


@builtin("min(list: list*)")
def min_(items: list[Value], *, scope: Scope) -> Value:
    return _ordered(items, min, scope) if items else None


@builtin("max(list: list*)")
def max_(items: list[Value], *, scope: Scope) -> Value:
    return _ordered(items, max, scope) if items else None


@builtin("sort(list: list, precedes?: function)")
def sort(items: list[Value], precedes: Function | None = None, *, scope: Scope) -> Value:
    if precedes is None:
        return _ordered(items, sorted, scope)

    def order(one: Value, other: Value) -> int:
        return -1 if truth(precedes.call([one, other], scope), "The result of `precedes`") else 0

    return sorted(items, key=cmp_to_key(order))


@builtin("sublist(list: list, start position: number, length?: number?)")
def sublist(items: list[Value], start: Decimal, length: Decimal | None = None) -> list[Value]:
    rest = items[_index(items, start, past_end=True) :]
    if length is not None and length < 0:
        raise Error("invalid_value", "A length cannot be negative.")
    return rest if length is None else rest[: integer(length)]


@builtin("append(list: list, item: Any...)", "append(list: list, items: Any...)")
def append(items: list[Value], *more: Value) -> list[Value]:
    return [*items, *more]


@builtin("concatenate(list: list...)", "concatenate(lists: list...)")
def concatenate(*lists: list[Value]) -> list[Value]:
    check_items(sum(map(len, lists)))
    return [item for items in lists for item in items]


@builtin("insert before(list: list, position: number, newItem: Any)")
def insert_before(items: list[Value], position: Decimal, new: Value) -> list[Value]:
    index = _index(items, position, past_end=True)
    return [*items[:index], new, *items[index:]]


@builtin("remove(list: list, position: number)")
def remove(items: list[Value], position: Decimal) -> list[Value]:
    index = _index(items, position)
    return items[:index] + items[index + 1 :]


@builtin("list replace(list: list, position: number, newItem: Any)")
def replace_at(items: list[Value], position: Decimal, new: Value) -> list[Value]:
    index = _index(items, position)
    return [*items[:index], new, *items[index + 1 :]]


@builtin("list replace(list: list, match: function, newItem: Any)")
def replace_matching(items: list[Value], match: Function, new: Value, *, scope: Scope) -> list[Value]:
    return [new if truth(match.call([item, new], scope), "The result of `match`") else item for item in items]


@builtin("reverse(list: list)")
def reverse(items: list[Value]) -> list[Value]:
    return items[::-1]


@builtin("distinct values(list: list)", "union(list: list...)")
def distinct_values(*lists: list[Value], scope: Scope) -> list[Value]:
    items = concatenate(*lists)
    first: dict[Hashable, Value] = {}
    for key, item in zip(identities(items, scope), items, strict=True):
        first.setdefault(key, item)
    return list(first.values())


@builtin("duplicate values(list: list)")
def duplicate_values(items: list[Value], *, scope: Scope) -> list[Value]:
    groups: dict[Hashable, list[Value]] = {}
    for key, item in zip(identities(items, scope), items, strict=True):
        groups.setdefault(key, []).append(item)
    return [group[0] for group in groups.values() if len(group) > 1]


@builtin("flatten(list: list)")
def flatten(items: list[Value], *, scope: Scope) -> list[Value]:
    flat, waiting = [], items[::-1]
    while waiting:
        item = waiting.pop()
        if type(item) is list:
            scope.spend(len(item) + 1)
            waiting += reversed(item)
        else:
            flat.append(item)
    return flat


@builtin("partition(list: list, size: number)")
def partition(items: list[Value], size: Decimal) -> list[Value]:
    step = integer(size)
    if step < 1:
        raise Error("invalid_value", "The size of the parts must be at least 1.")
    return [items[start : start + step] for start in range(0, len(items), step)]
