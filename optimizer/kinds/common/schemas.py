"""What problems are made of, and the inline JSON Schema of a Struct, which is what `validation` checks against."""

from decimal import Decimal
from functools import cached_property
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import msgspec

from optimizer.kinds.common.limits import MAX_NAME, MAX_NUMBER, MAX_SECONDS
from optimizer.kinds.common.numbers import Number

Schema = dict[str, Any]


class Meta:
    """JSON Schema keywords for a field. A `hidden` field is set by the server, and callers cannot send it."""

    def __init__(self, description: str = "", **keywords: object) -> None:
        self.keywords = {"description": description, **keywords} if description else keywords


class Part(msgspec.Struct, frozen=True, omit_defaults=True):
    """A problem, a plan, or a part of either."""


Cost = Annotated[Number, Meta(minimum=-MAX_NUMBER, maximum=MAX_NUMBER)]
Amount = Annotated[Number, Meta(minimum=0, maximum=MAX_NUMBER)]
Total = Annotated[Number, Meta(minimum=-(MAX_NUMBER * 10**6), maximum=MAX_NUMBER * 10**6)]
Count = Annotated[int, Meta(minimum=0, maximum=1_000_000)]
Name = Annotated[str, Meta(minLength=1, maxLength=MAX_NAME)]
Attributes = Annotated[dict[str, Any], Meta("Facts about it, for a rule set to judge.")]

_SCALARS = {str: "string", int: "integer", bool: "boolean", Decimal: "number"}


class PairConstraint(msgspec.Struct, frozen=True, array_like=True):
    """A rule set's answer. `cost` replaces the pair's own cost, and None keeps it. `rules` are the ids that fired."""

    who: str
    what: str
    allowed: bool = True
    cost: Number | None = None
    rules: list[str] = []


class PlanningProblem(Part, frozen=True, kw_only=True, dict=True):
    time_limit: Annotated[
        Number,
        Meta("Seconds to search for. The search ends early with a proof.", exclusiveMinimum=0, maximum=MAX_SECONDS),
    ] = 10
    # Stored problems have these under the key `verdicts`.
    constraints: Annotated[list[PairConstraint], Meta(hidden=True)] = msgspec.field(default=[], name="verdicts")

    @cached_property
    def bans(self) -> dict[tuple[str, str], list[str]]:
        return {(each.who, each.what): each.rules for each in self.constraints if not each.allowed}

    @cached_property
    def rule_costs(self) -> dict[tuple[str, str], Number]:
        return {(each.who, each.what): each.cost for each in self.constraints if each.allowed and each.cost is not None}

    def allows(self, who: str, what: str) -> bool:
        return (who, what) not in self.bans

    def rule_cost(self, who: str, what: str) -> Number:
        return self.rule_costs.get((who, what), 0)

    def banning_rules(self, who: str, what: str) -> list[str]:
        return self.bans.get((who, what), [])


def schema(shape: Any) -> Schema:
    origin, parts = get_origin(shape), get_args(shape)
    if origin is Annotated:
        return schema(parts[0]) | {key: value for meta in parts[1:] for key, value in meta.keywords.items()}
    if origin in (Union, UnionType):
        inner = schema(Decimal if Decimal in parts else parts[0])
        return inner | {"type": [inner["type"], "null"]} if NoneType in parts else inner
    if origin is Literal:
        return {"type": "string", "enum": list(parts)}
    if origin is list:
        return {"type": "array", "items": schema(parts[0])}
    if origin is dict:
        return {"type": "object", "additionalProperties": True if parts[1] is Any else schema(parts[1])}
    return {"type": _SCALARS[shape]} if shape in _SCALARS else _object(shape)


def _object(shape: type[msgspec.Struct]) -> Schema:
    properties: Schema = {}
    fields = msgspec.structs.fields(shape)
    # Inherited fields come first in a Struct, and matter least to a reader.
    for field in sorted(fields, key=lambda field: field.name not in shape.__annotations__):
        described = schema(field.type)
        if field.default not in (None, msgspec.NODEFAULT):
            described["default"] = field.default
        if not described.get("hidden"):
            properties[field.name] = described
    required = [field.name for field in fields if field.required]
    return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}
