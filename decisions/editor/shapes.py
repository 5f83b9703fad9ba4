"""A type as the editor's inputs need it. The shape is `Shape` in frontend/model/structures.ts."""

from collections.abc import Iterator, Mapping
from itertools import count
from typing import Any

from dmn import feel
from dmn.engine import types

MOST_FIELDS = 300


def shape(kind: feel.Type) -> dict[str, Any]:
    """With the `fields` of a structure, and the `item` of a list of structures, at any depth.

    A structure within itself has none, and is entered as a whole. So is one that comes after the most fields.
    """
    return _shape(kind, fields_of(kind), (), count())


def _shape(
    kind: feel.Type, fields: Mapping[str, feel.Type], around: tuple[feel.Type, ...], counter: Iterator[int]
) -> dict[str, Any]:
    found: dict[str, Any] = {**plain_shape(kind), "fields": []}
    if next(counter) > MOST_FIELDS or kind.structure in around:
        return found
    around = (*around, kind.structure) if kind.structure is not feel.ANY else around
    if isinstance(kind.structure, feel.ListType):
        item = _shape(kind.structure.item, types.fields_of(kind.structure.item), around, counter)
        return found | ({"item": item} if item["fields"] else {})
    inner = [{"name": name, **_shape(one, fields_of(one), around, counter)} for name, one in fields.items()]
    return found | {"fields": inner}


def plain_shape(kind: feel.Type) -> dict[str, str]:
    """What an input needs to know of a type, and what reading its text needs."""
    allowed = ", ".join(feel.to_text(value) for value in types.enumeration(kind) or ())
    return {"type": types.base_name(kind), "allowed": allowed, "unit": types.measure_of(kind).unit}


def fields_of(kind: feel.Type) -> Mapping[str, feel.Type]:
    """A value whose type says too little may as well be a list, so it has none."""
    return kind.structure.fields if isinstance(kind.structure, feel.ContextType) else {}
