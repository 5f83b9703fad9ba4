"""Reads a file's cells, and then a model from those."""

import csv
from collections.abc import Iterable, Mapping, Sequence
from io import StringIO

from dmn.errors import Error
from dmn.formats.sheets import delimited, workbooks
from dmn.formats.sheets.foreign.read import read_foreign
from dmn.formats.sheets.grid import Sheet
from dmn.formats.sheets.layout import Layout, Reading
from dmn.formats.sheets.native.read import is_native, read_native
from dmn.limits import MAX_SHEET_BYTES

_MAX_ASSUMPTIONS = 100


def read(data: bytes, name: str, layout: Layout | None = None) -> Reading:
    """Raises `dmn.Error` for a file that is no spreadsheet. What is wrong with its content is in the reading."""
    return interpret(read_sheets(data, name), layout)


def read_sheets(data: bytes, name: str) -> list[Sheet]:
    """The bare cells."""
    if len(data) > MAX_SHEET_BYTES:
        raise Error("limit", f"A spreadsheet may be at most {MAX_SHEET_BYTES // 2**20} MB.", hint="Use a .dmn file.")
    return delimited.read_sheets(data) if name.lower().endswith(".csv") else workbooks.read_sheets(data)


def interpret(sheets: list[Sheet], layout: Layout | None = None) -> Reading:
    """A foreign file's cells stay as they are, so they can be read again with another layout."""
    if not any(sheet.rows for sheet in sheets):
        raise Error("bad_sheet", "The file is empty.")
    native, layout = is_native(sheets), layout or Layout()
    if native and layout.tables:
        raise Error("bad_layout", "This file was exported by Rulewright, and states its own layout.")
    reading = read_native(sheets, layout.answers) if native else read_foreign(sheets, layout)
    if (more := len(reading.assumptions) - _MAX_ASSUMPTIONS) > 1:
        reading.assumptions[_MAX_ASSUMPTIONS:] = [f"There are {more:,} more such notes."]
    return reading


def read_block(
    cells: Sequence[Sequence[str]], merged: Iterable[tuple[int, int, int, int]], answers: Mapping[str, str]
) -> Reading:
    """Pasted cells, read as a file of them would be.

    `merged` has the row and column, from 0, of each further cell of a merged range, and then those of its first.
    """
    text = StringIO()
    csv.writer(text, delimiter="\t", quoting=csv.QUOTE_ALL).writerows(cells)
    sheet = delimited.read_text(text.getvalue())
    sheet.merged = {(y + 1, x + 1): (top + 1, left + 1) for y, x, top, left in merged}
    return read_foreign([sheet], Layout(answers=dict(answers)))
