"""What an editor needs: reading what the author types, renaming a part, repeating a table for a list, and merging.

A function that changes a document gives a new `Definitions`, and leaves those that it was given as they are.
"""

from dmn.formats.origin import origin_in_xml, with_origin
from dmn.merge import follow_renames, merge
from dmn.merge.conflicts import MergeConflict, Side
from dmn.merge.ids import with_ids_of
from dmn.naming import UniqueNames
from dmn.plain.headings import Heading, Vocabulary
from dmn.plain.parsed import ParsedText, parse_texts
from dmn.plain.typed import Preview, TypedText, with_cause
from dmn.rename import rename, rename_output
from dmn.repeat import repeat

__all__ = [
    "Heading",
    "MergeConflict",
    "ParsedText",
    "Preview",
    "Side",
    "TypedText",
    "UniqueNames",
    "Vocabulary",
    "follow_renames",
    "merge",
    "origin_in_xml",
    "parse_texts",
    "rename",
    "rename_output",
    "repeat",
    "with_cause",
    "with_ids_of",
    "with_origin",
]
