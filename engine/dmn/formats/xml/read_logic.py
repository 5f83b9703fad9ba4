"""Reads boxed expressions."""

from typing import Literal

from dmn import document as doc
from dmn.formats.xml.each import folded
from dmn.formats.xml.kept import Element, tag_of
from dmn.formats.xml.read_table import read_table
from dmn.formats.xml.source import Source, clean_name

LOOP_BODIES: dict[Literal["for", "some", "every", "filter"], str] = {
    "for": "return",
    "some": "satisfies",
    "every": "satisfies",
    "filter": "match",
}
LOGIC_TAGS: dict[type, str] = {
    doc.Table: "decisionTable",
    doc.LiteralExpression: "literalExpression",
    doc.Context: "context",
    doc.List: "list",
    doc.Relation: "relation",
    doc.Function: "functionDefinition",
    doc.Invocation: "invocation",
    doc.Conditional: "conditional",
}
_TAGS = {*LOGIC_TAGS.values(), *LOOP_BODIES}


def logic_in(source: Source, parent: Element) -> doc.Logic | None:
    element = next((child for child in parent if tag_of(child) in _TAGS), None)
    return None if element is None else read_logic(source, element)


def read_logic(source: Source, element: Element) -> doc.Logic:
    tag = tag_of(element)
    id = source.identify(element, "table" if tag == "decisionTable" else "expression")
    logic = _content(source, element, tag, id)
    logic.type = source.type(element)
    source.finish(element, id)
    return folded(logic)


def _content(source: Source, element: Element, tag: str, id: str) -> doc.Logic:
    match tag:
        case "decisionTable":
            return read_table(source, element, id)
        case "context":
            return doc.Context(id=id, entries=_entries(source, element, id, "contextEntry", "variable"))
        case "list" | "row":
            return doc.List(id=id, items=[read_logic(source, item) for item in list(element) if tag_of(item) in _TAGS])
        case "relation":
            rows = [read_logic(source, row) for row in source.children(element, "row")]
            columns = variables(source, element, id, "column")
            return doc.Relation(id=id, columns=columns, rows=[row for row in rows if isinstance(row, doc.List)])
        case "functionDefinition" | "encapsulatedLogic":
            kind = next((value for key, value in element.items() if key.rpartition("}")[2] == "kind"), "F")
            element.attrib.pop("kind", "")
            external = {"J": "Java", "P": "PMML"}.get(kind[:1].upper(), "")
            parameters = variables(source, element, id, "formalParameter")
            return doc.Function(id=id, parameters=parameters, body=logic_in(source, element), external=external)
        case "invocation":
            function = logic_in(source, element)
            arguments = _entries(source, element, id, "binding", "parameter")
            return doc.Invocation(id=id, function=function, arguments=arguments)
        case "conditional":
            condition, then, otherwise = (_wrapped(source, element, part) for part in ("if", "then", "else"))
            return doc.Conditional(id=id, condition=condition, then=then, otherwise=otherwise)
        case "for" | "some" | "every" | "filter":
            variable = clean_name(element.attrib.pop("iteratorVariable", ""))
            items, body = _wrapped(source, element, "in"), _wrapped(source, element, LOOP_BODIES[tag])
            return doc.Loop(id=id, operator=tag, variable=variable, items=items, body=body)
        case _:
            return doc.LiteralExpression(id=id, text=source.expression(element, id))


def _wrapped(source: Source, element: Element, tag: str) -> doc.Logic | None:
    with source.inner(element, tag) as wrapper:
        return logic_in(source, wrapper)


def _entries(source: Source, element: Element, id: str, tag: str, variable_tag: str) -> list[doc.Entry]:
    entries = []
    for index, child in enumerate(source.children(element, tag)):
        with source.inner(child, variable_tag) as variable:
            name, type = clean_name(variable.attrib.pop("name", "")), source.type(variable)
        entries.append(doc.Entry(name=name, type=type, logic=logic_in(source, child)))
        source.finish(child, f"{id}/{index}")
    return entries


def variables(source: Source, element: Element, id: str, tag: str) -> list[doc.Variable]:
    found = []
    for index, child in enumerate(source.children(element, tag)):
        found.append(doc.Variable(name=clean_name(child.attrib.pop("name", "")), type=source.type(child)))
        source.finish(child, f"{id}/{index}")
    return found
