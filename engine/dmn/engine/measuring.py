"""What the numbers in a fact or a result measure."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from typing import Any

from msgspec import Struct

from dmn import document as doc
from dmn.engine.checks import tables_in
from dmn.engine.types import innermost, measure_of
from dmn.engine.units import Unit
from dmn.facts.readers import key_of
from dmn.feel import ANY, ContextType, Type
from dmn.measures import NO_MEASURE, Measure, Quantity
from dmn.tables.policies import aggregates

# Types that refer to each other can spell out to a size that doubles with each level.
_MAX_FIELDS = 2_000
_MAX_LINKS = 20


class Measures(Struct, frozen=True):
    """The measure of a value, and those of its fields. A list has the measures of its items."""

    own: Measure = NO_MEASURE
    fields: dict[str, Measures] = {}

    @classmethod
    def of_fields(cls, fields: Mapping[str, Measures]) -> Measures:
        return cls(fields={name: inner for name, inner in fields.items() if inner})

    def __bool__(self) -> bool:
        return bool(self.own or self.fields)

    def __or__(self, other: Measures) -> Measures:
        """What these leave unsaid comes from the other."""
        return Measures(
            self.own | other.own, {name: self.at(name) | other.at(name) for name in self.fields | other.fields}
        )

    def at(self, *path: str) -> Measures:
        """Each field may go by its name or its key."""
        found = self
        for step in path:
            by_key = (inner for name, inner in found.fields.items() if key_of(name) == step)
            found = found.fields.get(step) or next(by_key, NO_MEASURES)
        return found

    def label(self, value: Any) -> Any:
        """The value for showing to people: each number that has a measure is a `Quantity`."""
        if not self:
            return value
        if isinstance(value, dict):
            return {name: self.at(name).label(item) for name, item in value.items()}
        if isinstance(value, list):
            return [self.label(item) for item in value]
        return Quantity(value, self.own) if self.own and type(value) in (int, Decimal) else value

    def beside(self, other: Measures, path: str = "") -> Iterator[tuple[str, Measure, Measure]]:
        """Each path, such as `lines.price`, at which either has a measure, with this one's and the other's."""
        if self.own or other.own:
            yield path, self.own, other.own
        for name in self.fields | other.fields:
            yield from self.at(name).beside(other.at(name), f"{path}.{name}" if path else name)

    def other_units(self, later: Measures) -> list[tuple[str, str, str]]:
        """The paths at which a number means something else than it did, each with both units."""
        units = ((path, was.unit, now.unit) for path, was, now in self.beside(later))
        return [(path, was, now) for path, was, now in units if was and now and was != now]

    def to_json(self) -> dict[str, Any]:
        fields = {name: inner.to_json() for name, inner in self.fields.items()}
        parts = {"unit": self.own.unit, "decimals": self.own.decimals, "fields": fields}
        return {key: part for key, part in parts.items() if part or part == 0}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Measures:
        own = Measure(data.get("unit", ""), int(data["decimals"]) if "decimals" in data else None)
        return cls(own, {name: cls.from_json(inner) for name, inner in data.get("fields", {}).items()})


NO_MEASURES = Measures()


class CallMeasures(Struct, frozen=True):
    """Those of a call's facts and of its result. What is stored has them under `measures`, if there are any."""

    facts: Measures = NO_MEASURES
    result: Measures = NO_MEASURES

    def say_other_unit(self, later: CallMeasures) -> str:
        """Such as "`amount` was in EUR, and is now in USD." It is empty if every number means what it did."""
        for path, was, now in self.facts.other_units(later.facts) or self.result.other_units(later.result):
            return f"{f'`{path}`' if path else 'The result'} was in {was}, and is now in {now}."
        return ""

    def stored(self) -> dict[str, Any]:
        both = {"facts": self.facts.to_json(), "result": self.result.to_json()}
        return {"measures": both} if self.facts or self.result else {}

    @classmethod
    def stored_in(cls, data: Mapping[str, Any]) -> CallMeasures:
        both = data.get("measures", {})
        return cls(Measures.from_json(both.get("facts", {})), Measures.from_json(both.get("result", {})))


NO_CALL_MEASURES = CallMeasures()


def of_type(kind: Type) -> Measures:
    room = _MAX_FIELDS

    def walk(kind: Type, around: tuple[Type, ...]) -> Measures:
        nonlocal room
        item = innermost(kind)
        # A structure within itself, such as a part's parts, is followed twice.
        if not isinstance(structure := item.structure, ContextType) or around.count(structure) > 1 or room <= 0:
            return Measures(measure_of(kind))
        room -= len(structure.fields)
        return Measures.of_fields({name: walk(one, (*around, structure)) for name, one in structure.fields.items()})

    return walk(kind, ())


def of_part(unit: Unit, links: int = 0) -> Measures:
    """Those of a fact, or of what a decision or a service gives."""
    if links > _MAX_LINKS:
        return NO_MEASURES
    match source := unit.source:
        case doc.Service():
            outputs = {output.source.name: of_part(output, links + 1) for output in unit.links}
            return next(iter(outputs.values())) if len(outputs) == 1 else Measures.of_fields(outputs)
        case doc.Decision():
            stated = NO_MEASURE if isinstance(source.logic, doc.Table) else Measure(source.unit, source.decimals)
            return Measures(stated) | _of_logic(source.logic, unit, links) | of_type(unit.type)
    return of_type(unit.type)


def of_columns(units: Iterable[Unit]) -> dict[str, Measures]:
    """By column id, those that have any. A table inside other logic may see other names, so only its results count."""
    found: dict[str, Measures] = {}
    for unit in units:
        logic = unit.logic
        found |= {column.id: _of_output(column, unit) for table in tables_in(logic) for column in table.outputs}
        if isinstance(logic, doc.Table):
            found |= {column.id: _of_text(column.expression, unit, 0, logic.each) for column in logic.inputs}
    return {id: measures for id, measures in found.items() if measures}


def of_row(table: doc.Table, columns: Mapping[str, Measures]) -> Measures:
    """Those of a table's result, from those of its result columns by id."""
    if aggregates(table) and table.aggregation == "COUNT":
        return NO_MEASURES
    outputs = {column.name: columns.get(column.id, NO_MEASURES) for column in table.outputs}
    return next(iter(outputs.values())) if len(outputs) == 1 else Measures.of_fields(outputs)


def _of_output(column: doc.Output, unit: Unit) -> Measures:
    return Measures(Measure(column.unit, column.decimals)) | of_type(unit.module.types.get(column.type, ANY))


def _of_logic(logic: doc.Logic | None, unit: Unit, links: int) -> Measures:
    match logic:
        case doc.Table():
            return of_row(logic, {column.id: _of_output(column, unit) for column in logic.outputs})
        case doc.LiteralExpression():
            return _of_text(logic.text, unit, links)
    return NO_MEASURES


def _of_text(text: str, unit: Unit, links: int, each: doc.Each | None = None) -> Measures:
    """A formula that only passes a value on keeps its measure. What a calculation measures is for its author to say."""
    name, *fields = (step.strip() for step in text.split("."))
    if each and name == each.variable:
        return _of_text(each.items, unit, links).at(*fields)
    other, column = unit.bindings.get(name) or (unit.module.visible.get(name), None)
    return (
        of_part(other, links + 1).at(*filter(None, [column]), *fields)
        if other and not other.is_function
        else NO_MEASURES
    )
