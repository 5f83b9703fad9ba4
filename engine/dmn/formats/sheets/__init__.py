"""Spreadsheets. `own` writes a model as sheets and reads those back; `foreign` makes sense of anyone else's."""

from collections.abc import Mapping
from pathlib import PurePath

from dmn.document import Definitions
from dmn.errors import Error
from dmn.formats.sheets import delimited, workbooks
from dmn.formats.sheets.foreign.read import read_foreign
from dmn.formats.sheets.grid import Sheet
from dmn.formats.sheets.layout import ColumnLayout, Layout, Reading, TableLayout, decode_layout
from dmn.formats.sheets.own.paint import write_xlsx
from dmn.formats.sheets.own.read import is_own, read_own
from dmn.formats.sheets.own.write import write_csv
from dmn.limits import MAX_SHEET_BYTES

__all__ = [
    "ENDINGS",
    "ColumnLayout",
    "Layout",
    "Reading",
    "TableLayout",
    "decode_layout",
    "interpret",
    "is_sheet",
    "read",
    "read_csv",
    "read_workbook",
    "write_csv",
    "write_xlsx",
]

_MAX_ASSUMPTIONS = 100
_READERS = {".csv": delimited.read_sheets} | dict.fromkeys([".xlsx", ".xls", ".ods"], workbooks.read_sheets)
ENDINGS = tuple(_READERS)


def is_sheet(name: str) -> bool:
    return PurePath(name).suffix.lower() in _READERS


def read_sheets(data: bytes, name: str) -> list[Sheet]:
    """The bare cells."""
    if len(data) > MAX_SHEET_BYTES:
        raise Error("limit", f"A spreadsheet may be at most {MAX_SHEET_BYTES // 2**20} MB.", hint="Use a .dmn file.")
    return _READERS[PurePath(name).suffix.lower()](data)


def read(data: bytes, name: str, layout: Layout | None = None) -> Reading:
    """Raises `dmn.Error` for a file that is no spreadsheet. What is wrong with its content is in the reading."""
    return interpret(read_sheets(data, name), layout)


def interpret(sheets: list[Sheet], layout: Layout | None = None) -> Reading:
    """A foreign file's cells stay as they are, so they can be read again with another layout."""
    if not any(sheet.rows for sheet in sheets):
        raise Error("bad_sheet", "The file is empty.")
    own = is_own(sheets)
    if own and layout and layout.tables:
        raise Error("bad_layout", "This file was exported by Rulewright, and states its own layout.")
    reading = read_own(sheets, layout.answers if layout else {}) if own else read_foreign(sheets, layout)
    if (more := len(reading.assumptions) - _MAX_ASSUMPTIONS) > 1:
        reading.assumptions[_MAX_ASSUMPTIONS:] = [f"There are {more:,} more such notes."]
    return reading


def read_workbook(data: bytes, beside: Mapping[str, bytes]) -> Definitions:
    return read(data, "model.xlsx").model()


def read_csv(data: bytes, beside: Mapping[str, bytes]) -> Definitions:
    return read(data, "model.csv").model()
