"""Writes decision tables and the other boxed expressions."""

from collections.abc import Sequence

from lxml import etree

from dmn import document as doc
from dmn.formats.xml.each import as_context
from dmn.formats.xml.kept import Element
from dmn.formats.xml.read_logic import LOGIC_TAGS, LOOP_BODIES
from dmn.formats.xml.target import Target, set_attributes
from dmn.formats.xml.vocabulary import CAMUNDA_INPUT_VARIABLE, RW


def write_logic(target: Target, parent: Element, logic: doc.Logic | None, tag: str = "") -> None:
    if logic is None:
        return
    if isinstance(logic, doc.Table) and logic.each:
        names = [part.name for part in doc.all_parts(target.model) if not isinstance(part, doc.Service)]
        logic = as_context(logic, logic.each, target.xml_id(logic.id), names)
    tag = tag or (logic.operator if isinstance(logic, doc.Loop) else LOGIC_TAGS[type(logic)])
    element = target.part(parent, tag, logic.id)
    target.type(element, logic.type)
    match logic:
        case doc.Table():
            _table(target, element, logic)
        case doc.LiteralExpression():
            if logic.text or element.find(target.prefix + "importedValues") is None:
                target.expression(element, logic.text, logic.id)
        case doc.Context():
            _entries(target, element, logic.id, logic.entries, "contextEntry", "variable")
        case doc.List():
            for item in logic.items:
                write_logic(target, element, item)
        case doc.Relation():
            write_variables(target, element, logic.id, logic.columns, "column")
            for row in logic.rows:
                write_logic(target, element, row, "row")
        case doc.Function():
            set_attributes(element, {"kind": logic.external})
            write_variables(target, element, logic.id, logic.parameters, "formalParameter")
            write_logic(target, element, logic.body)
        case doc.Invocation():
            write_logic(target, element, logic.function)
            _entries(target, element, logic.id, logic.arguments, "binding", "parameter")
        case doc.Conditional():
            for name, branch in (("if", logic.condition), ("then", logic.then), ("else", logic.otherwise)):
                _needed(target, target.inner(element, name), branch)
        case doc.Loop():
            element.attrib.update({"iteratorVariable": logic.variable} if logic.operator != "filter" else {})
            _needed(target, target.inner(element, "in"), logic.items)
            _needed(target, target.inner(element, LOOP_BODIES[logic.operator]), logic.body)
    target.arrange(element)


def _needed(target: Target, parent: Element, logic: doc.Logic | None) -> None:
    """Where the schema demands an expression, an empty box is an empty one."""
    if logic is None:
        target.expression(target.inner(parent, "literalExpression"), "")
    write_logic(target, parent, logic)


def _entries(target: Target, parent: Element, id: str, entries: list[doc.Entry], tag: str, variable_tag: str) -> None:
    for index, entry in enumerate(entries):
        element = target.add(parent, tag, f"{id}/{index}")
        if entry.name or entry.type or tag == "binding" or element.find(target.prefix + variable_tag) is not None:
            variable = target.inner(element, variable_tag)
            variable.set("name", entry.name)
            target.type(variable, entry.type)
        (write_logic if tag == "binding" else _needed)(target, element, entry.logic)
        target.arrange(element)


def write_variables(target: Target, parent: Element, id: str, variables: list[doc.Variable], tag: str) -> None:
    for index, variable in enumerate(variables):
        element = target.add(parent, tag, f"{id}/{index}")
        element.set("name", variable.name)
        target.type(element, variable.type)


def _table(target: Target, element: Element, table: doc.Table) -> None:
    element.set("hitPolicy", table.hit_policy)
    if table.aggregation and table.hit_policy == "COLLECT":
        element.set("aggregation", table.aggregation)
    for column in table.inputs:
        _input(target, target.part(element, "input", column.id), column)
    for output in table.outputs:
        _output(target, target.part(element, "output", output.id), output)
    target.arrange(element)
    for rule in table.rules:
        _rule(target, target.part(element, "rule", rule.id), rule, table)


def _input(target: Target, element: Element, column: doc.Input) -> None:
    set_attributes(element, {"label": column.label})
    expression = target.inner(element, "inputExpression")
    target.type(expression, column.type)
    target.expression(expression, column.expression, column.id)
    target.inner_text(element, "inputValues", column.allowed)
    kept_variable = element.get(CAMUNDA_INPUT_VARIABLE, "").strip()
    if kept_variable and kept_variable not in (column.variable, column.expression):
        del element.attrib[CAMUNDA_INPUT_VARIABLE]
    if column.variable and column.variable != kept_variable:
        element.set(f"{RW}variable", column.variable)
    target.note_retyped(element, column)
    target.arrange(element)


def _output(target: Target, element: Element, column: doc.Output) -> None:
    target.measure(element, column)
    set_attributes(element, {"label": column.label, "name": column.name})
    target.type(element, column.type)
    target.inner_text(element, "outputValues", column.allowed)
    target.inner_text(element, "defaultOutputEntry", column.default, column.id)
    target.note_retyped(element, column)
    target.arrange(element)


def _rule(target: Target, element: Element, rule: doc.Rule, table: doc.Table) -> None:
    was_kept = len(element) > 0
    annotation = next((child for child in element if child.attrib.pop(f"{RW}reason", "")), None)
    if annotation is not None:
        target.text(annotation, "text", rule.reason)
    elif rule.reason:
        etree.SubElement(element, target.prefix + "description").text = rule.reason
    _cells(target, element, rule.id, rule.when, table.inputs, "inputEntry")
    _cells(target, element, rule.id, rule.then, table.outputs, "outputEntry")
    if was_kept:
        target.arrange(element)


def _cells(
    target: Target, element: Element, rule: str, texts: list[str], columns: Sequence[doc.Input | doc.Output], tag: str
) -> None:
    for index, text in enumerate(texts):
        key = f"{rule}/{columns[index].id if index < len(columns) else index}"
        target.expression(target.add(element, tag, key), text, key)
