"""The mark by which a server knows its own export again.

It belongs to the file, and is no part of the model that is read from it. In a DMN file it is an attribute of the root,
which other tools' modelers leave in place. A spreadsheet carries it among what is kept of that root.
"""

import msgspec
from msgspec.structs import replace

from dmn.document import Definitions
from dmn.formats.xml.kept import Kept, Node
from dmn.formats.xml.source import opening_tag
from dmn.formats.xml.vocabulary import RW

_ORIGIN = f"{RW}origin"


def origin_in_xml(data: bytes) -> str:
    """Of a readable DMN file. Only its start is read."""
    return opening_tag(data).get(_ORIGIN, "")


def with_origin(model: Definitions, origin: str) -> Definitions:
    """A copy to write, whose file will bear the mark."""
    if not origin:
        return model
    root = _root(model)
    root.attributes = root.attributes | {_ORIGIN: origin}
    return _with_root(model, root)


def without_origin(model: Definitions) -> tuple[Definitions, str]:
    """The model and the mark that `with_origin` put together."""
    root = _root(model)
    origin = root.attributes.pop(_ORIGIN, "")
    return _with_root(model, root) if origin else model, origin


def _root(model: Definitions) -> Node:
    root = Kept.of(model).parts.get("", Node())
    return Node(attributes={"id": root}) if isinstance(root, str) else root


def _with_root(model: Definitions, root: Node) -> Definitions:
    parts = model.kept.get("parts", {}) | {"": msgspec.to_builtins(root)}
    kept = model.kept | {"parts": {key: value for key, value in parts.items() if value or key}}
    return replace(model, kept={key: value for key, value in kept.items() if value or key != "parts"})
