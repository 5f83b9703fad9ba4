"""What a file holds beyond the model: diagrams, inner ids, other tools' extensions.

The reader takes what it understands out of each part's element and keeps the rest under the part's id. The writer
starts each element from that rest. A key that no part claims any more is simply never asked for.
"""

from __future__ import annotations

from functools import lru_cache

import msgspec
from lxml import etree

from dmn.document import Definitions
from dmn.errors import Error
from dmn.formats.xml.vocabulary import rank, standard_prefix

type Element = etree._Element

_SCHEMA_INSTANCE = "{http://www.w3.org/2001/XMLSchema-instance}"


class Node(msgspec.Struct, omit_defaults=True):
    """An element as plain data. DMN's own tags carry no version, so that they can be written in any."""

    tag: str = ""
    attributes: dict[str, str] = {}
    text: str = ""
    children: list[Node] = []
    tail: str = ""


class Kept(msgspec.Struct, omit_defaults=True):
    """`Definitions.kept`. Where nothing but an element's id is left, `parts` holds that id alone."""

    prefixes: dict[str, str] = {}
    parts: dict[str, Node | str] = {}

    @classmethod
    def of(cls, definitions: Definitions) -> Kept:
        try:
            return msgspec.convert({key: definitions.kept.get(key, {}) for key in cls.__struct_fields__}, cls)
        except msgspec.ValidationError as error:
            raise Error("bad_document", f"What was kept from the model's file is damaged: {error}.") from None

    def keep(self, key: str, element: Element) -> None:
        node = _node(element)
        node.tag = node.tail = node.text = ""
        node.children.sort(key=lambda child: rank(child.tag))
        if not node.children and node.attributes.keys() == {"id"}:
            self.parts[key] = node.attributes["id"]
        elif node.children or node.attributes:
            self.parts[key] = node


@lru_cache(maxsize=1024)
def plain_tag(tag: str) -> str:
    """`decision` or `dmndi:DMNShape` for DMN's own tags, and `{namespace}name` for others."""
    namespace, _, name = tag.removeprefix("{").rpartition("}")
    prefix = standard_prefix(namespace)
    if prefix is None:
        return f"{{{namespace}}}{name}"
    return f"{prefix}:{name}" if prefix else name


def tag_of(element: Element) -> str:
    return plain_tag(str(element.tag))


def drop_dangling(root: Element) -> None:
    """Removes the shapes and edges of parts that are gone, at which modelers would stumble."""
    drawings = root.findall("{*}DMNDI/{*}DMNDiagram/*[@dmnElementRef]")
    ids = set(root.xpath("//@id", smart_strings=False)) if drawings else set()
    for drawing in drawings:
        reference = drawing.get("dmnElementRef", "")
        # A reference with a prefix leads into an imported model.
        if reference not in ids and ":" not in reference and (diagram := drawing.getparent()) is not None:
            diagram.remove(drawing)


def _node(element: Element) -> Node:
    tag = tag_of(element)
    attributes = dict(element.items())
    if not tag.startswith("{"):
        # These name the schema of one version of DMN, and the export may be in another.
        attributes = {name: value for name, value in attributes.items() if not name.startswith(_SCHEMA_INSTANCE)}
        if attributes.get("useAlternativeInputDataShape") == "false":
            del attributes["useAlternativeInputDataShape"]
    text, tail = (part if part and part.strip() else "" for part in (element.text, element.tail))
    return Node(tag, attributes, text, [_node(child) for child in element], tail)
