"""What a caller must send to one decision, and what comes back."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import msgspec

from dmn import document as doc
from dmn.compiler.measures import of_type
from dmn.compiler.parts import CompiledPart
from dmn.compiler.references import references
from dmn.compiler.types import base_name, description_of, enumeration
from dmn.errors import Error
from dmn.facts.faults import InvalidFacts, InvalidValue, fault
from dmn.facts.readers import Field, Readers, RecordReader, tolerant_reader
from dmn.facts.schema import Schema, SchemaWriter, plain_json
from dmn.feel import Scope, Type, Value
from dmn.measures import NO_MEASURES, CallMeasures, Measures
from dmn.naming import key_of


class FactSpec(msgspec.Struct, frozen=True, kw_only=True):
    """One fact as callers see it.

    `key` is its name in the schemas. `type` is one of FEEL's, or `integer`, and `feel_type` says the rest.
    `default` and `allowed` hold FEEL values; `allowed` is None unless the values are an enumeration.
    """

    id: str
    name: str
    key: str
    type: str
    required: bool
    default: Value
    allowed: list[Value] | None
    description: str
    feel_type: Type

    def as_field(self) -> Field:
        return Field(self.name, self.key, self.feel_type, self.required, self.default)

    def with_type(self, kind: Type) -> "FactSpec":
        return self if kind is self.feel_type else msgspec.structs.replace(self, type=base_name(kind), feel_type=kind)


def spec_of(part: CompiledPart) -> FactSpec:
    """A fact, or a decision whose value a service takes from its caller. A bad default is reported."""
    optional = isinstance(part.source, doc.Fact) and part.source.optional
    name = part.key if isinstance(part.source, doc.Fact) else part.source.name
    return FactSpec(
        id=part.id,
        name=name,
        key=key_of(name),
        type=base_name(part.type),
        required=not optional,
        default=_default(part, part.source) if isinstance(part.source, doc.Fact) else None,
        allowed=enumeration(part.type),
        description=part.source.description or description_of(part.type),
        feel_type=part.type,
    )


def _default(part: CompiledPart, fact: doc.Fact) -> Value:
    if not fact.default.strip():
        return None
    site = part.site().at("default", field="default")
    if not fact.optional:
        site.warn("unused_default", "The fact is required, so its default is never used.", "Make it optional.")
        return None
    try:
        tree, run = site.compile(fact.default)
        if {"now", "today"}.intersection(references(tree)):
            raise Error("bad_default", "A default cannot depend on the clock.", hint="Test for null in a rule instead.")
        value = run(Scope({}))
        return None if value is None else Readers(strict=True).of(part.type)(value)
    except Error as error:
        site.note(error)
    except InvalidValue as invalid:
        site.error("bad_default", f"The default {invalid.faults[0][1]}")
    return None


def with_distinct_keys(facts: dict[CompiledPart, FactSpec]) -> dict[CompiledPart, FactSpec]:
    """Names with no letter or digit, such as emoji, all give one key. Where there are several, each is its own key."""
    wordless = {part: fact for part, fact in facts.items() if fact.key == key_of("")}
    if len({fact.name for fact in wordless.values()}) < 2:
        return facts
    return facts | {part: msgspec.structs.replace(fact, key=fact.name) for part, fact in wordless.items()}


def check_keys(facts: Mapping[CompiledPart, FactSpec]) -> None:
    """Reports facts that a caller, a hold or a guarantee could not tell from something else."""
    owners: dict[str, FactSpec] = {}
    for part, fact in facts.items():
        site = part.site().at(field="name")
        if fact.name in ("result", "held"):
            message = f"Holds and guarantees know the outcome as `{fact.name}`, so no fact can have that name."
            site.remark(Error("reserved_name", message, hint="Rename the fact."))
        other = owners.setdefault(fact.key, fact)
        if other.name != fact.name:
            message = f"Callers would send both `{other.name}` and `{fact.name}` as `{fact.key}`."
            site.remark(Error("colliding_key", message, hint="Rename one of them."))


class Signature:
    def __init__(self, facts: Sequence[FactSpec], result: Type, result_measures: Measures = NO_MEASURES) -> None:
        self.facts = list(facts)
        # A fact's DMN name, by either way of sending it.
        self.names = {spelling: fact.name for fact in facts for spelling in (fact.key, fact.name)}
        self.result_type = result
        fact_measures = Measures.of_fields({one.name: of_type(one.feel_type) for one in facts})
        self.measures = CallMeasures(fact_measures, result_measures)
        self._read = Readers(strict=True).facts([fact.as_field() for fact in facts])

    def read(self, raw: dict[str, Any]) -> dict[str, Value]:
        """Decoded JSON as FEEL values by DMN name, defaults included. Raises `InvalidFacts`, with every fault."""
        if not isinstance(raw, dict):
            raise InvalidFacts([fault((), "must be one JSON object, with a member for each fact.")])
        try:
            return self._read(raw)
        except InvalidValue as invalid:
            raise InvalidFacts([fault(*one) for one in invalid.faults]) from None

    def restore(self, recorded: Mapping[str, Any]) -> dict[str, Value]:
        """As `read`, for facts that were accepted once, perhaps under other terms. This never raises."""
        return self._restore(recorded)

    @cached_property
    def _restore(self) -> RecordReader:
        return tolerant_reader([fact.as_field() for fact in self.facts])

    def facts_schema(self) -> Schema:
        writer = SchemaWriter(result=False)
        properties = {fact.key: self._fact_schema(fact, writer) for fact in self.facts}
        required = [fact.key for fact in self.facts if fact.required]
        return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}

    def _fact_schema(self, fact: FactSpec, writer: SchemaWriter) -> Schema:
        schema = writer.of(fact.feel_type, self.measures.facts.at(fact.name))
        notes = [fact.description, schema.get("description", "").removeprefix(fact.description).strip()]
        if description := " ".join(filter(None, notes)):
            schema["description"] = description
        if fact.key != fact.name:
            schema["title"] = fact.name
        if fact.default is not None:
            schema["default"] = plain_json(fact.default)
        return schema

    def result_schema(self) -> Schema:
        return SchemaWriter(result=True).of(self.result_type, self.measures.result)
