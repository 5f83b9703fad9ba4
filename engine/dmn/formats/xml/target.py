"""A DMN file in the making. Each part's element starts from what was kept of it when it was read."""

import re
from collections.abc import Iterable, Mapping
from functools import partial

from lxml import etree

from dmn.document import Decision, Definitions, Fact, Input, ItemDefinition, Output
from dmn.formats.xml.kept import Element, Kept, Node, tag_of
from dmn.formats.xml.vocabulary import DC, DI, DIAGRAM, MODEL, OURS, RW, TYPE_SPELLINGS, rank
from dmn.naming import UniqueNames

_XML_ID = re.compile(r"[A-Za-z_\xc0-\xd6\xd8-\xf6\xf8-\xff][A-Za-z0-9_.\xc0-\xd6\xd8-\xf6\xf8-\xff-]*")


def set_attributes(element: Element, attributes: Mapping[str, str | bool | None]) -> None:
    """Leaves out those that are empty or false."""
    element.attrib.update({name: "true" if value is True else value for name, value in attributes.items() if value})


class Target:
    def __init__(self, model: Definitions, kept: Kept, version: str, ids: Iterable[str]) -> None:
        self.model = model
        self.kept = kept
        self.namespaces = {"": MODEL[version], "dmndi": DIAGRAM[version], "dc": DC, "di": DI}
        self.prefix = f"{{{MODEL[version]}}}"
        self._own_types = {item.name for item in model.types}
        self._reserved = set(ids)
        self._written: set[str] = set()
        self._spare_id = partial(UniqueNames(self._reserved).numbered, "part-")
        self._valid_ids = {id: self._spare_id() for id in sorted(self._reserved) if not _XML_ID.fullmatch(id)}
        prefixes = {prefix or None: uri for prefix, uri in (kept.prefixes | self.namespaces | {"rw": OURS}).items()}
        self.root = etree.Element(self.prefix + "definitions", nsmap=prefixes)
        self._restore(self.root, kept.parts.get(""))

    def xml_id(self, id: str) -> str:
        return self._valid_ids.get(id, id)

    def add(self, parent: Element, tag: str, key: str) -> Element:
        """A new child, with whatever was kept under the key."""
        element = etree.SubElement(parent, self.prefix + tag)
        self._restore(element, self.kept.parts.get(key))
        return element

    def part(self, parent: Element, tag: str, id: str) -> Element:
        element = self.add(parent, tag, id)
        self.identify(element, id)
        return element

    def identify(self, element: Element, id: str) -> None:
        """XML is particular about ids. One that it would refuse travels in an attribute of ours."""
        written = self._spare_id() if id in self._written else self.xml_id(id)
        self._written.add(id)
        element.set("id", written)
        if written != id:
            element.set(f"{RW}id", id)

    def inner(self, parent: Element, tag: str) -> Element:
        """The child that was kept, or else a new one."""
        child = next(parent.iterchildren(self.prefix + tag), None)
        return etree.SubElement(parent, self.prefix + tag) if child is None else child

    def text(self, parent: Element, tag: str, text: str) -> None:
        if text:
            self.inner(parent, tag).text = text

    def expression(self, element: Element, text: str, key: str = "") -> None:
        self.inner(element, "text").text = text
        if (foreign := self.model.foreign.get(key)) and foreign.text == text:
            element.set("expressionLanguage", foreign.language)

    def inner_text(self, parent: Element, tag: str, text: str, key: str = "") -> None:
        if text or parent.find(self.prefix + tag) is not None:
            self.expression(self.inner(parent, tag), text, key)

    def type(self, element: Element, name: str, attribute: str = "typeRef") -> None:
        if name and TYPE_SPELLINGS.get(element.get(attribute, "")) == name:
            return  # the spelling of the tool that the file came from
        element.attrib.pop(attribute, "")
        if name:
            element.set(attribute, self.type_name(element, name))

    def type_name(self, element: Element, name: str) -> str:
        if name != "integer" or name in self._own_types:
            return name
        element.set(f"{RW}integer", "true")  # FEEL has no such type
        return "number"

    def note_retyped(self, element: Element, column: Input | Output) -> None:
        if (change := self.model.retyped.get(column.id)) and change.used == column.type:
            element.set(f"{RW}declared", change.declared)

    def measure(self, element: Element, part: Fact | ItemDefinition | Output | Decision) -> None:
        decimals = "" if part.decimals is None else str(part.decimals)
        set_attributes(element, {f"{RW}unit": part.unit, f"{RW}decimals": decimals})

    def setting(self, parent: Element, tag: str, attributes: dict[str, object]) -> Element:
        """Adds one of this product's own extension elements."""
        texts = {name: str(value).lower() if type(value) is bool else str(value) for name, value in attributes.items()}
        return etree.SubElement(self.inner(parent, "extensionElements"), RW + tag, texts)

    def arrange(self, element: Element) -> None:
        """Puts the children in the order that the schema wants."""
        ranks = [rank(tag_of(child)) for child in element]
        if ranks != sorted(ranks):
            # Only those that are out of place move, since moving costs as much as the child is large.
            children = list(element)
            order = sorted(range(len(children)), key=ranks.__getitem__)
            largest = max(order, key=lambda position: len(children[position]))
            place = order.index(largest)
            for position in order[:place]:
                children[largest].addprevious(children[position])
            for position in reversed(order[place + 1 :]):
                children[largest].addnext(children[position])

    def _restore(self, element: Element, kept: Node | str | None) -> None:
        if kept is None:
            return
        node = Node(attributes={"id": kept}) if isinstance(kept, str) else kept
        is_foreign = node.tag.startswith("{")
        for name, value in node.attributes.items():
            if name != "id" or is_foreign or self._claim(value):
                element.set(name, value)
        if node.text or node.tail:
            element.text, element.tail = node.text or None, node.tail or None
        for child in node.children:
            self._restore(etree.SubElement(element, self._tag(child.tag)), child)

    def _claim(self, id: str) -> bool:
        free = id not in self._reserved and id not in self._written and _XML_ID.fullmatch(id) is not None
        if free:
            self._written.add(id)
        return free

    def _tag(self, tag: str) -> str:
        if tag.startswith("{"):
            return tag.removeprefix("{}")
        prefix, _, name = tag.rpartition(":")
        return f"{{{self.namespaces[prefix]}}}{name}"
