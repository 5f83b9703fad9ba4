"""What a form or a tool can learn of a type, such as a fact's `feel_type` or a signature's `result_type`."""

from collections.abc import Iterator

from dmn.compiler.types import base_name, enumeration, fields_of, innermost, measure_of, requirements, undeclared
from dmn.facts.faults import Flaw, InvalidValue, fault
from dmn.facts.readers import Field, Readers, field_keys
from dmn.facts.schema import UNLESS, Schema, SchemaWriter
from dmn.feel import ContextType, Type, Value
from dmn.feel.environment import item_type
from dmn.measures import Measures

__all__ = [
    "UNLESS",
    "Field",
    "Flaw",
    "Schema",
    "base_name",
    "enumeration",
    "fault",
    "field_paths",
    "fields_of",
    "item_type",
    "measure_of",
    "members",
    "read_json",
    "result_schema",
]


def members(kind: Type) -> list[Field]:
    """The fields of a value, or of a list's items. One with an `unless` is `required` only in some calls."""
    kind = kind if undeclared(kind) else innermost(kind)
    keys = field_keys(kind.structure) if isinstance(kind.structure, ContextType) else {}
    required = requirements(kind)
    return [
        Field(name, keys.get(name, name), inner, name in required, None, required.get(name))
        for name, inner in fields_of(kind).items()
    ]


def field_paths(kind: Type, around: tuple[Type, ...] = ()) -> Iterator[tuple[str, Field]]:
    """The `members` at any depth, by paths such as `lines.price`. A structure within itself is listed once."""
    item = innermost(kind)
    if (structure := undeclared(item) or item.structure) not in around:
        for field in members(item):
            yield field.name, field
            yield from ((f"{field.name}.{path}", one) for path, one in field_paths(field.type, (*around, structure)))


def read_json(kind: Type, data: object) -> tuple[Value, list[Flaw]]:
    """Decoded JSON as a value of the type, read as strictly as a call's facts. Or None, and all that is wrong."""
    try:
        return Readers(strict=True).of(kind)(data), []
    except InvalidValue as misfit:
        return None, list(misfit.faults)


def result_schema(kind: Type, measures: Measures) -> Schema:
    """As `Signature.result_schema`, for any type."""
    return SchemaWriter(result=True).of(kind, measures)
