"""Reads a decision table."""

import re
from collections.abc import Sequence
from typing import cast, get_args

from dmn import limits
from dmn.document import Aggregation, HitPolicy, Input, Output, Rule, Table
from dmn.errors import Error
from dmn.formats.xml.kept import Element
from dmn.formats.xml.source import Source, clean_name, discard
from dmn.formats.xml.vocabulary import CAMUNDA_INPUT_VARIABLE, RW

_SIGNAVIO_REASON = re.compile(r'string\((?:-|"([^"\\]*)")\)')


def read_table(source: Source, element: Element, id: str) -> Table:
    rules = source.children(element, "rule")
    if len(rules) > limits.MAX_RULES:
        raise Error("limit", f"A table has {len(rules):,} rules, and the limit is {limits.MAX_RULES:,}.")
    table = Table(
        id=id,
        hit_policy=cast(HitPolicy, _choice(element, "hitPolicy", get_args(HitPolicy.__value__)) or "UNIQUE"),
        aggregation=cast(Aggregation | None, _choice(element, "aggregation", get_args(Aggregation.__value__))),
        inputs=[_input(source, child) for child in source.children(element, "input")],
        outputs=[_output(source, child) for child in source.children(element, "output")],
    )
    if table.hit_policy != "COLLECT":
        table.aggregation = None  # modelers leave it behind when the policy changes
    table.rules = [_rule(source, child, table) for child in rules]
    for index, column in enumerate(table.inputs):
        # Camunda's default name for the column's value.
        if not column.variable and any("cellInput" in "".join(rule.when[index : index + 1]) for rule in table.rules):
            column.variable = "cellInput"
    return table


def _choice(element: Element, attribute: str, choices: Sequence[str]) -> str | None:
    written = element.attrib.pop(attribute, "")
    choice = clean_name(written.upper().replace("_", " "))
    if choice and choice not in choices:
        message = f"Line {element.sourceline}: `{written}` is not a valid {attribute}."
        raise Error("bad_hit_policy", message, hint=f"Use one of {', '.join(choices)}.")
    return choice or None


def _input(source: Source, element: Element) -> Input:
    column = Input(id=source.identify(element, "input"), label=element.attrib.pop("label", ""))
    with source.inner(element, "inputExpression") as expression:
        column.type = source.type(expression)
        column.expression = source.expression(expression, column.id)
    column.allowed = source.inner_text(element, "inputValues")
    variable = element.attrib.pop(f"{RW}variable", "") or element.get(CAMUNDA_INPUT_VARIABLE, "").strip()
    column.expression = column.expression or variable
    column.variable = "" if variable == column.expression else variable
    source.note_retyped(element, column.id, column.type)
    source.finish(element, column.id)
    return column


def _output(source: Source, element: Element) -> Output:
    column = Output(
        id=source.identify(element, "output"),
        name=clean_name(element.attrib.pop("name", "")),
        label=element.attrib.pop("label", ""),
        type=source.type(element),
        allowed=source.inner_text(element, "outputValues"),
        **source.measure(element),
    )
    with source.inner(element, "defaultOutputEntry") as default:
        column.default = source.expression(default, column.id)
    source.note_retyped(element, column.id, column.type)
    source.finish(element, column.id)
    return column


def _rule(source: Source, element: Element, table: Table) -> Rule:
    id = source.identify(element, "rule")
    when = _cells(source, id, source.children(element, "inputEntry"), table.inputs, test=True)
    then = _cells(source, id, source.children(element, "outputEntry"), table.outputs, test=False)
    rule = Rule(id=id, when=when, then=then, reason=_reason(source, element) if len(element) else "")
    if len(element) or element.attrib:
        source.kept.keep(id, element)
    discard(element)
    return rule


def _cells(
    source: Source, rule: str, cells: list[Element], columns: Sequence[Input | Output], *, test: bool
) -> list[str]:
    texts = []
    text_tag = source.prefix + "text"
    for index, cell in enumerate(cells):
        key = f"{rule}/{columns[index].id if index < len(columns) else index}"
        attributes = cell.keys()
        # Nearly every cell is an id and a text, and a table may have a million of them.
        if attributes in ([], ["id"]) and len(cell) == 1 and (only := cell[0]).tag == text_tag:
            text = (only.text or "").strip()
            source.note_language(key, text, "", test=test)
            if attributes:
                source.kept.parts[key] = cell.attrib["id"]
        else:
            text = source.expression(cell, key, test=test)
            source.kept.keep(key, cell)
        texts.append(text)
        discard(cell)
    return texts


def _reason(source: Source, element: Element) -> str:
    """The description or else the first annotation, which is marked so that the export puts the reason back there."""
    if description := source.text(element, "description"):
        signavio = _SIGNAVIO_REASON.fullmatch(description)
        return (signavio[1] or "") if signavio else description
    for annotation in source.children(element, "annotationEntry"):
        if "".join(annotation.itertext()).strip():
            annotation.set(f"{RW}reason", "true")
            return source.text(annotation)
    return ""
