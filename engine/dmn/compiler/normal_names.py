"""A document whose names are in the normal form that FEEL's parser gives to their uses."""

from typing import Any

from msgspec.structs import asdict, replace

from dmn.document import Part
from dmn.naming import normal_name

_NAMES = ("name", "type", "variable", "returns")


def with_normal_names[T: Part](part: T) -> T:
    """The part itself if none of its names changes, and else a copy. Ids and FEEL texts stay as they are."""
    fields = asdict(part)
    changed = {field: new for field, old in fields.items() if (new := _field(field, old)) is not old}
    return replace(part, **changed) if changed else part


def _field(field: str, value: Any) -> Any:
    if isinstance(value, Part):
        return with_normal_names(value)
    if field in _NAMES:
        return normal_name(value)
    if field == "aliases" and any(normal_name(name) is not name for name in value):
        return {normal_name(name): id for name, id in value.items()}
    if type(value) is list and field != "rules":
        items = [_field("", item) for item in value]
        return items if any(new is not old for new, old in zip(items, value, strict=True)) else value
    return value
