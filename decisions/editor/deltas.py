"""What makes one JSON value of another. frontend/sync/delta.ts writes it."""

from __future__ import annotations

from typing import Any

from msgspec import UNSET, Struct


class Delta(Struct, omit_defaults=True, forbid_unknown_fields=True):
    """One of: a whole new value; the changed `fields` of an object, where null removes one; all `items` of a list.

    An item is the old items from a start up to an end, or a delta. That applies to the old item `at` some place, or to
    nothing.
    """

    set: Any = UNSET
    fields: dict[str, Delta | None] | None = None
    items: list[tuple[int, int] | Delta] | None = None
    at: int | None = None


class MisfitError(ValueError):
    """The delta was not made for this value."""


def apply(old: Any, delta: Delta) -> Any:
    """An object or a list that is absent counts as empty, since a document's JSON form leaves those out."""
    match delta.set is not UNSET, delta.fields, delta.items, old:
        case True, None, None, _:
            return delta.set
        case False, dict(fields), None, dict() | None:
            fresh = dict(old or {})
            for name, change in fields.items():
                if change is None:
                    fresh.pop(name, None)
                else:
                    fresh[name] = apply(fresh.get(name), change)
            return fresh
        case False, None, list(items), list() | None:
            return _apply_items(old or [], items)
    raise MisfitError("a part of it must set a value, or change an object's fields or a list's items")


def _apply_items(old: list[Any], items: list[tuple[int, int] | Delta]) -> list[Any]:
    taken = bytearray(len(old))

    def take(start: int, end: int) -> list[Any]:
        # Were an item used twice, a short delta could make a document of any size.
        if not 0 <= start < end <= len(old) or any(taken[start:end]):
            raise MisfitError(f"a list has no item at {start}, or it is used twice")
        taken[start:end] = b"\1" * (end - start)
        return old[start:end]

    fresh = []
    for item in items:
        if isinstance(item, tuple):
            fresh += take(*item)
        else:
            fresh.append(apply(None if item.at is None else take(item.at, item.at + 1)[0], item))
    return fresh
