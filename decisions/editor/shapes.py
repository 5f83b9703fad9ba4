"""A type as the editor's inputs need it."""

from collections.abc import Iterator, Mapping
from itertools import count
from typing import NotRequired, TypedDict

from dmn import feel, types

MOST_FIELDS = 300


class Shape(TypedDict):
    """With the `fields` of a structure, and the `item` of a list of structures, at any depth."""

    type: str
    allowed: str
    unit: NotRequired[str]
    fields: "list[Field]"
    item: NotRequired["Shape"]


class Field(Shape):
    name: str


def shape(kind: feel.Type) -> Shape:
    """A structure within itself has no fields, and is entered as a whole. So is one that comes after the most."""
    return _shape(kind, _fields_of(kind), (), count())


def _shape(
    kind: feel.Type, fields: Mapping[str, feel.Type], around: tuple[feel.Type, ...], counter: Iterator[int]
) -> Shape:
    found = plain_shape(kind)
    if next(counter) > MOST_FIELDS or kind.structure in around:
        return found
    around = (*around, kind.structure) if kind.structure is not feel.ANY else around
    if isinstance(kind.structure, feel.ListType):
        item = _shape(kind.structure.item, types.fields_of(kind.structure.item), around, counter)
        return {**found, "item": item} if item["fields"] else found
    found["fields"] = [{**_shape(one, _fields_of(one), around, counter), "name": name} for name, one in fields.items()]
    return found


def plain_shape(kind: feel.Type) -> Shape:
    """What one input needs to know of a type, and what reading its text needs."""
    allowed = ", ".join(feel.to_text(value) for value in types.enumeration(kind) or ())
    return {"type": types.base_name(kind), "allowed": allowed, "unit": types.measure_of(kind).unit, "fields": []}


def _fields_of(kind: feel.Type) -> Mapping[str, feel.Type]:
    """A value whose type says too little may as well be a list, so it has none."""
    return kind.structure.fields if isinstance(kind.structure, feel.ContextType) else {}
