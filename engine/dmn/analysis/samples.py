"""A few values of any type, such as a caller could send."""

from collections.abc import Iterator, Sequence

from dmn import feel
from dmn.analysis.symbolic.axes import Axis
from dmn.analysis.symbolic.scales import families_of
from dmn.analysis.symbolic.terms import Term
from dmn.compiler.types import Structure, enumeration, fields_of, required_fields, undeclared
from dmn.feel import ANY, ContextType, ListType, Type, Value

_DEEPEST = 3  # levels at which optional fields are filled in, since a type may contain itself
_OBJECTS = 4


def values_of(kind: Type, known: Sequence[Value], depth: int = 0) -> list[Value]:
    """Those of the `known` values that suit the type come first. Objects have all their required fields."""
    structure, needs = kind.structure, undeclared(kind)
    if depth > 4 * _DEEPEST:
        return []
    if isinstance(structure, ListType):
        items = values_of(item_of(kind), known, depth + 1) if depth < _DEEPEST else []
        return [one for one in ([], *([item] for item in items[:_OBJECTS])) if kind.conforms(one)]
    if fields_of(kind) or isinstance(structure, ContextType):
        return _objects(kind, known, depth)
    if needs and needs.leaf:
        return values_of(needs.leaf, known, depth)
    return [value for value in enumeration(kind) or [*known, *around(kind, [])] if kind.conforms(value)]


def around(kind: Type, ends: Sequence[Value]) -> Iterator[Value]:
    """Single values of a type: at these bounds and its own, and between them."""
    for family in families_of(kind):
        cuts = [end for end in ends if feel.family(end) == family]
        yield from Axis(Term.fact(("",), kind), family, cuts, nullable=False).samples


def item_of(kind: Type) -> Type:
    """What an array must hold, where a caller sends one for this type."""
    needs = undeclared(kind)
    if needs is None:
        return kind.structure.item if isinstance(kind.structure, ListType) else ANY
    return needs.leaf or (Structure(needs.fields, needs.required) if needs.fields else ANY)


def _objects(kind: Type, known: Sequence[Value], depth: int) -> list[Value]:
    wanted = fields_of(kind) if depth < _DEEPEST else required_fields(kind)
    columns = {
        name: (values_of(one, known, depth + 1) if name in wanted else []) or [None]
        for name, one in fields_of(kind).items()
    }
    return [{name: found[at % len(found)] for name, found in columns.items()} for at in range(_OBJECTS)]
