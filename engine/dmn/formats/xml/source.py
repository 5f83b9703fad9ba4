"""A parsed DMN file, from which the reader takes what it understands."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from typing import Any

import msgspec
from lxml import etree

from dmn.document import Foreign, Output, Retyped
from dmn.errors import Error
from dmn.formats.xml.kept import Element, Kept, drop_dangling, tag_of
from dmn.formats.xml.vocabulary import OURS, RW, TYPE_SPELLINGS, standard_prefix
from dmn.limits import MAX_XML_ELEMENTS
from dmn.naming import UniqueNames, normal_name

# These mean in JUEL, JavaScript, Groovy and Python what they mean in FEEL.
_SAME_IN_ANY_LANGUAGE = re.compile(r'"[^"\\$#]*"|-?\d+(\.\d+)?|(?!(None|True|False)$)[A-Za-z_]\w*')


def parse(data: bytes) -> Element:
    """The root of a DMN file. Nothing is fetched and no entity is expanded."""
    if data.count(b"<") > 2 * MAX_XML_ELEMENTS or data.count(b"/>") > MAX_XML_ELEMENTS:
        raise Error("limit", f"The file has more than {MAX_XML_ELEMENTS:,} elements.")
    parser = etree.XMLParser(
        resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True, remove_blank_text=True
    )
    try:
        root = etree.fromstring(data.lstrip(), parser)
    except etree.XMLSyntaxError as error:
        if b"<!ENTITY" in data:  # the parser gives up on those that multiply
            raise _entities() from None
        raise Error("bad_xml", f"This is not readable XML: {clean_name(error.msg)}.") from None
    doctype = root.getroottree().docinfo.internalDTD
    if doctype is not None and (doctype.entities() or doctype.system_url):
        raise _entities()
    if tag_of(root) != "definitions":
        name = etree.QName(root)
        message = f"This is not a DMN file: its root is <{name.localname}> in the namespace `{name.namespace or ''}`."
        raise Error("not_dmn", message, hint="Save it as DMN 1.1 to 1.5.")
    return root


def _entities() -> Error:
    return Error("xml_entities", "The file declares XML entities or a DTD.", hint="Remove its DOCTYPE.")


def opening_tag(data: bytes) -> Element:
    """The root with its attributes. Only the file's start is read."""
    _, root = next(etree.iterparse(BytesIO(data.lstrip()), events=("start",), resolve_entities=False, no_network=True))
    return root


def namespace_of(data: bytes) -> str | None:
    """The namespace that a DMN file declares for its model."""
    try:
        root = opening_tag(data)
    except etree.XMLSyntaxError:
        return None
    return root.get("namespace") if tag_of(root) == "definitions" else None


def clean_name(name: str) -> str:
    return " ".join(normal_name(name).split())


class Source:
    def __init__(self, root: Element) -> None:
        drop_dangling(root)
        self.root = root
        self.prefix = str(root.tag).removesuffix("definitions")
        self.namespace = root.get("namespace", "")
        self.kept = Kept()
        self.foreign: dict[str, Foreign] = {}
        self.retyped: dict[str, Retyped] = {}
        self._language = root.attrib.pop("expressionLanguage", "")
        self._own_types = {item.get("name") for item in self.children(root, "itemDefinition")}
        self._import_names = {item.get("namespace"): import_name(item) for item in self.children(root, "import")}
        self._new_ids = UniqueNames(root.xpath("//@id", smart_strings=False))
        self._given: set[str] = set()

    def children(self, element: Element, tag: str) -> list[Element]:
        return list(element.iterchildren(self.prefix + tag))

    def child(self, element: Element, tag: str) -> Element | None:
        return next(element.iterchildren(self.prefix + tag), None)

    def identify(self, element: Element, stem: str) -> str:
        """The element's id, or a new one where it has none or repeats an earlier part's."""
        written = element.attrib.pop("id", "")
        id = element.attrib.pop(f"{RW}id", "") or written
        while not id or id in self._given:
            id = self._new_ids.numbered(f"{stem}-")
        self._given.add(id)
        return id

    def finish(self, element: Element, key: str) -> None:
        """Keep what is left of an element, and take it out of its parent."""
        self.kept.keep(key, element)
        discard(element)

    def rest(self) -> Any:
        """All that has not been taken, as `Definitions.kept`."""
        self.kept.keep("", self.root)
        for prefix, uri in self.root.nsmap.items():
            if prefix and prefix not in ("rw", "dmndi", "dc", "di") and standard_prefix(uri) is None and uri != OURS:
                self.kept.prefixes[prefix] = uri
        return msgspec.to_builtins(self.kept)

    @contextmanager
    def inner(self, element: Element, tag: str) -> Iterator[Element]:
        """A child, or an empty stand-in. It stays in its parent only if something is left of it."""
        child = self.child(element, tag)
        if child is None:
            child = element.makeelement(self.prefix + tag)
        yield child
        if not len(child) and not child.attrib:
            discard(child)

    def text(self, element: Element, tag: str = "text") -> str:
        child = self.child(element, tag)
        if child is None:
            return ""
        text = "".join(child.itertext()).strip()
        discard(child)
        return text

    def inner_text(self, element: Element, tag: str) -> str:
        with self.inner(element, tag) as child:
            child.attrib.pop("expressionLanguage", "")
            return self.text(child)

    def expression(self, element: Element, key: str, *, test: bool = False) -> str:
        text = self.text(element)
        self.note_language(key, text, element.attrib.pop("expressionLanguage", ""), test=test)
        return text

    def note_language(self, key: str, text: str, language: str, *, test: bool) -> None:
        language = language or self._language
        if not language or "feel" in language.lower() or text in ("", "-"):
            return
        if test or not _SAME_IN_ANY_LANGUAGE.fullmatch(text):
            self.foreign[key] = Foreign(language=language, text=text)

    def type(self, element: Element, attribute: str = "typeRef") -> str:
        """Take a type. Another tool's spelling stays behind, so that the export suits that tool again."""
        written = element.get(attribute, "")
        if written not in TYPE_SPELLINGS or written in self._own_types:
            element.attrib.pop(attribute, "")
        return self.type_name(element, written)

    def type_name(self, element: Element, written: str) -> str:
        if element.attrib.pop(f"{RW}integer", "") and written == "number":
            return "integer"
        name = clean_name(written)
        if name not in self._own_types and (qualified := re.fullmatch(r"(?:\{(.*)\}|([\w.-]+):)(.+)", name)):
            # DMN 1.1 writes a type as an XML name with a prefix.
            model = self._import_names.get(qualified[1] or element.nsmap.get(qualified[2]))
            name = f"{model}.{qualified[3]}" if model else qualified[3]
        return name if name in self._own_types else TYPE_SPELLINGS.get(name, name)

    def note_retyped(self, element: Element, id: str, type: str) -> None:
        if declared := element.attrib.pop(f"{RW}declared", ""):
            self.retyped[id] = Retyped(declared=declared, used=type)

    def measure(self, element: Element) -> dict[str, Any]:
        """Take a part's unit and decimals, as its fields."""
        stated = {name: text for name in ("unit", "decimals") if (text := element.attrib.pop(RW + name, ""))}
        try:
            checked = msgspec.convert({"id": "", **stated}, Output, strict=False)
        except msgspec.ValidationError as error:
            message = f"Line {element.sourceline}: the unit or the decimals are not valid: {error}."
            raise Error("bad_setting", message) from None
        return {"unit": checked.unit, "decimals": checked.decimals}

    def settings(self, element: Element, tag: str) -> list[Element]:
        """Take this product's own extension elements."""
        with self.inner(element, "extensionElements") as extensions:
            found = list(extensions.iterchildren(RW + tag))
            for item in found:
                extensions.remove(item)
        return found


def import_name(element: Element) -> str:
    # DMN 1.1 has no name for an import, so KIE adds one in its own namespace.
    return next((clean_name(value) for key, value in element.items() if key.rpartition("}")[2] == "name"), "")


def discard(element: Element) -> None:
    parent = element.getparent()
    if parent is not None:
        element.clear()  # lxml would otherwise walk the whole subtree to move it
        parent.remove(element)
