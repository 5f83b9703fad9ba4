"""Changing a document: renaming a part, making a table run for each item of a list, and merging two edits.

Each function gives a new `Definitions`, and leaves those that it was given as they are.
"""

from dmn.formats.origin import origin_in_xml, with_origin
from dmn.merge import Clash, Side, follow_renames, merge, with_ids_of
from dmn.naming import Unique
from dmn.rename import rename, rename_output
from dmn.repeat import repeat

__all__ = [
    "Clash",
    "Side",
    "Unique",
    "follow_renames",
    "merge",
    "origin_in_xml",
    "rename",
    "rename_output",
    "repeat",
    "with_ids_of",
    "with_origin",
]
