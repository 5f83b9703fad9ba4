"""What stands for a value while the facts are followed through the logic."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from msgspec import Struct

from dmn.facts.usage.kinds import ALL, Kinds, Side, Variable, is_local, kinds_of_classes
from dmn.facts.usage.places import FactPlace
from dmn.feel import Value
from dmn.feel.temporal import Clocked


class Ref(NamedTuple):
    """A part of the facts or, with `item`, one of its items."""

    place: FactPlace
    item: bool = False


class Computed(Variable):
    """A single value that the logic makes. It is null if one of its `sources` is."""

    def __init__(self, kinds: Kinds = ALL, sources: Flow = frozenset(), *, fixed: bool = False) -> None:
        super().__init__(kinds, fixed=fixed)
        self.sources = sources


class ListValue(Struct, eq=False):
    """A list that the logic makes. It is null if one of its `sources` is."""

    items: Flow
    sources: Flow = frozenset()


class ContextValue(Struct, eq=False):
    """A context that the logic makes. Any further fields are those of `rest`."""

    fields: Mapping[str, Flow]
    rest: Flow = frozenset()


class Closure(Struct, eq=False):
    parameters: Sequence[str]
    body: Callable[[Sequence[Flow]], Flow]


# None is a null that the logic makes itself, as a table does where no rule matches.
type Possible = Ref | Computed | ListValue | ContextValue | Closure | None
# All that an expression may stand for, as far as that is known.
type Flow = frozenset[Possible]

NOTHING: Flow = frozenset()
NULL: Flow = frozenset([None])


def union(flows: Iterable[Flow]) -> Flow:
    return NOTHING.union(*flows)


def only(value: Possible) -> Flow:
    return frozenset([value])


def constant(value: Value) -> Flow:
    if value is None:
        return NULL
    kind: type = type(value)
    if not isinstance(value, Clocked):
        return of_class(kind)
    time = Computed(kinds_of_classes([kind]), fixed=True)
    time.local = is_local(value)
    return only(time)


@cache
def of_class(kind: type) -> Flow:
    """Not for times, since it is shared."""
    return only(Computed(kinds_of_classes([kind]), fixed=True))


def side(flow: Flow) -> Side:
    """The single values among them."""
    places = [one.place for one in flow if isinstance(one, Ref) and (one.item or not one.place.is_list)]
    return frozenset([*places, *(one for one in flow if isinstance(one, Computed))])


def items_of(flow: Flow, *, visited: bool = False) -> Flow:
    """As in FEEL, what is no list counts as a list of one."""
    items: set[Possible] = set()
    for one in flow:
        if isinstance(one, Ref):
            one.place.listed = True
            one.place.visited |= visited
            items.add(Ref(one.place, item=True))
        else:
            items |= one.items if isinstance(one, ListValue) else {one}
    return frozenset(items)
