"""What the numbers in a fact or a result measure."""

from collections.abc import Iterable, Mapping

from dmn import document as doc
from dmn.compiler.checks import tables_in
from dmn.compiler.parts import CompiledPart
from dmn.compiler.types import innermost, measure_of
from dmn.feel import ANY, ContextType, Type
from dmn.measures import NO_MEASURES, Measure, Measures
from dmn.tables.policies import aggregates

# Types that refer to each other can spell out to a size that doubles with each level.
_MAX_FIELDS = 2_000
_MAX_LINKS = 20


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


def of_part(part: CompiledPart, links: int = 0) -> Measures:
    """Those of a fact, or of what a decision or a service gives."""
    if links > _MAX_LINKS:
        return NO_MEASURES
    match source := part.source:
        case doc.Service():
            outputs = {output.source.name: of_part(output, links + 1) for output in part.links}
            return next(iter(outputs.values())) if len(outputs) == 1 else Measures.of_fields(outputs)
        case doc.Decision(logic=doc.Table() as table):
            return of_row(table, {one.id: _of_output(one, part) for one in table.outputs}) | of_type(part.type)
        case doc.Decision(logic=logic):
            passed_on = _of_text(logic.text, part, links) if isinstance(logic, doc.LiteralExpression) else NO_MEASURES
            return Measures(Measure(source.unit, source.decimals)) | passed_on | of_type(part.type)
    return of_type(part.type)


def of_columns(parts: Iterable[CompiledPart]) -> dict[str, Measures]:
    """By column id, those that have any. A table inside other logic may see other names, so only its results count."""
    found: dict[str, Measures] = {}
    for part in parts:
        logic = part.logic
        found |= {column.id: _of_output(column, part) for table in tables_in(logic) for column in table.outputs}
        if isinstance(logic, doc.Table):
            found |= {column.id: _of_text(column.expression, part, 0, logic.each) for column in logic.inputs}
    return {id: measures for id, measures in found.items() if measures}


def of_row(table: doc.Table, columns: Mapping[str, Measures]) -> Measures:
    """Those of a table's result, from those of its result columns by id."""
    if aggregates(table) and table.aggregation == "COUNT":
        return NO_MEASURES
    outputs = {column.name: columns.get(column.id, NO_MEASURES) for column in table.outputs}
    return next(iter(outputs.values())) if len(outputs) == 1 else Measures.of_fields(outputs)


def _of_output(column: doc.Output, part: CompiledPart) -> Measures:
    return Measures(Measure(column.unit, column.decimals)) | of_type(part.module.types.get(column.type, ANY))


def _of_text(text: str, part: CompiledPart, links: int, each: doc.Each | None = None) -> Measures:
    """A formula that only passes a value on keeps its measure. What a calculation measures is for its author to say."""
    name, *fields = (step.strip() for step in text.split("."))
    if each and name == each.variable:
        return _of_text(each.items, part, links).at(*fields)
    other, column = part.bindings.get(name) or (part.module.visible.get(name), None)
    if other is None or other.is_function:
        return NO_MEASURES
    return of_part(other, links + 1).at(*filter(None, [column]), *fields)
