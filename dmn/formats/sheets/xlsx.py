"""Reads the cells of a workbook.

openpyxl's usual ways either make an object for every cell of a merged or empty range, or drop merged ranges. Its
sheet parser does neither, so time and memory follow the cells that the file really has.
"""

import re
import warnings
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from io import BytesIO
from itertools import product
from typing import Any
from zipfile import ZipFile

from openpyxl.reader.excel import ExcelReader
from openpyxl.styles.numbers import BUILTIN_FORMATS, BUILTIN_FORMATS_MAX_SIZE
from openpyxl.styles.stylesheet import apply_stylesheet
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

from dmn.errors import Error
from dmn.formats.sheets.grid import Cell, Sheet, check_cells, tidy
from dmn.limits import MAX_FILE_BYTES, MAX_PACKING, MAX_SHEETS

_OLD_OR_LOCKED = b"\xd0\xcf\x11\xe0"
_SMALL = 4 * 1024 * 1024
_LAST_COLUMN = 16_384
_ESCAPED_CONTROL = re.compile("_x(00[01][0-9A-F])_")
_UNCALCULATED = "Its formula has no saved value. Open the workbook in a spreadsheet program, and save it again."


def read_sheets(data: bytes) -> list[Sheet]:
    if data.startswith(_OLD_OR_LOCKED):
        message = "This is an old .xls workbook, or one with a password."
        raise Error("bad_sheet", message, hint="Save it as .xlsx, with no password.")
    try:
        _check_packing(data)
        # openpyxl warns of every feature that it would lose in saving.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            return _Workbook(data).sheets()
    except Error:
        raise
    except Exception as error:  # a damaged file raises anything, from zipfile, zlib, the XML parser or openpyxl
        hint = "Open it in a spreadsheet program, and save it as .xlsx."
        raise Error("bad_sheet", "This is no .xlsx workbook, or it is damaged.", hint=hint) from error


def _check_packing(data: bytes) -> None:
    """zipfile never unpacks more than a part declares."""
    with ZipFile(BytesIO(data)) as archive:
        size = sum(part.file_size for part in archive.infolist())
    if size > MAX_FILE_BYTES:
        raise Error("limit", f"The workbook is larger than {MAX_FILE_BYTES // 2**20} MB when it is unpacked.")
    if size > max(_SMALL, MAX_PACKING * len(data)):
        raise Error("limit", f"The workbook unpacks to more than {MAX_PACKING} times its size.")


class _Parser(WorkSheetParser):
    def parse_cell(self, element: Any) -> Any:
        return {**super().parse_cell(element), "formula": element.find(FORMULA_TAG) is not None}


class _Workbook:
    def __init__(self, data: bytes) -> None:
        self.reader: Any = ExcelReader(BytesIO(data), read_only=True, data_only=True, keep_links=False)
        self.reader.read_manifest()
        self.reader.read_strings()
        self.reader.read_workbook()
        self.book: Any = self.reader.wb
        apply_stylesheet(self.reader.archive, self.book)
        # Libraries that cannot calculate save 0 for every formula, and ask for a calculation on opening.
        settings = self.reader.archive.read(self.reader.parser.workbook_part_name)
        self.uncalculated = b'fullCalcOnLoad="1"' in settings
        self.styles = self._styles()
        self.count = 0

    def _styles(self) -> list[tuple[str, list[int], Any]]:
        return [self._style(style) for style in self.book._cell_styles]

    def _style(self, style: Any) -> tuple[str, list[int], Any]:
        """The number format, and the columns, counted from the cell's, that have a double line on their right."""
        own = style.numFmtId - BUILTIN_FORMATS_MAX_SIZE
        form = self.book._number_formats[own] if own >= 0 else BUILTIN_FORMATS.get(style.numFmtId, "")
        border = self.book._borders[style.borderId]
        lines = [at for at, side in [(-1, border.left), (0, border.right)] if side and side.style == "double"]
        return form, lines, self.book._fonts[style.fontId]

    def sheets(self) -> list[Sheet]:
        parts = [(entry, link.target) for entry, link in self.reader.parser.find_sheets() if "chart" not in link.Type]
        if len(parts) > MAX_SHEETS:
            raise Error("limit", f"A workbook may have at most {MAX_SHEETS:,} sheets.")
        if len({path for _, path in parts}) < len(parts):
            raise ValueError("Two sheets share their cells.")
        return [self._fill(Sheet(entry.name, hidden=entry.state != "visible"), path) for entry, path in parts]

    def _fill(self, sheet: Sheet, path: str) -> Sheet:
        formats = {"date_formats": self.book._date_formats, "timedelta_formats": self.book._timedelta_formats}
        with self.reader.archive.open(path) as source:
            parser: Any = _Parser(source, self.reader.shared_strings, True, self.book.epoch, **formats)
            for row, cells in parser.parse():
                if parser.row_dimensions.get(str(row), {}).get("hidden") in ("1", "true"):
                    sheet.hidden_rows.add(row)
                self._spend(len(cells))
                parser.row_dimensions.clear()
                for found in cells:
                    self._add(sheet, found)
        hidden = [one for one in parser.column_dimensions.values() if one.get("hidden") in ("1", "true")]
        sheet.hidden_columns = {at for one in hidden for at in range(int(one["min"]), int(one["max"]) + 1)}
        self._spread(sheet, parser.merged_cells.mergeCell if parser.merged_cells else [])
        sheet.rows = {row: dict(sorted(cells.items())) for row, cells in sorted(sheet.rows.items())}
        return sheet

    def _spend(self, cells: int) -> None:
        self.count += cells
        check_cells(self.count)

    def _add(self, sheet: Sheet, found: dict[str, Any]) -> None:
        row, column, value, style = found["row"], found["column"], found["value"], found["style_id"] or 0
        if column > _LAST_COLUMN:
            raise ValueError("The cell lies outside the sheet.")
        form, lines, font = self.styles[style] if style < len(self.styles) else ("", [], None)
        for offset in lines:
            sheet.double_lines.add((row, column + offset))
        unsaved = (value is None and found["data_type"] != "str") or (self.uncalculated and value == 0)
        if found["formula"] and unsaved:
            cell = Cell("=…", fault=_UNCALCULATED)
        elif found["data_type"] == "e":
            cell = Cell(str(value), fault=f"It shows the error {value}. Mend it in the spreadsheet.")
        else:
            cell = Cell(_text(value, form), isinstance(value, str))
        if cell.text:
            sheet.rows.setdefault(row, {})[column] = cell
            if font and font.strike:
                sheet.struck.add((row, column))
            if font and font.b:
                sheet.bold.add((row, column))

    def _spread(self, sheet: Sheet, ranges: list[Any]) -> None:
        last_row, last_column = max(sheet.rows, default=0), max(map(max, sheet.rows.values()), default=0)
        for merged in ranges:
            left, top, right, bottom = merged.bounds
            if (cell := sheet.cell(top, left)).text:
                rows, columns = range(top, min(bottom, last_row) + 1), range(left, min(right, last_column) + 1)
                self._spend(len(rows) * len(columns))
                for row, column in product(rows, columns):
                    sheet.rows.setdefault(row, {})[column] = cell
                    sheet.merged[row, column] = (top, left)
                del sheet.merged[top, left]


def _text(value: object, form: str) -> str:
    match value:
        case str():
            return tidy(_ESCAPED_CONTROL.sub(lambda found: chr(int(found[1], 16)), value))
        case bool():
            return str(value).lower()
        case int():
            # A postcode is often a number that is shown with leading zeros.
            return str(value).zfill(len(form) if set(form) == {"0"} else 0)
        case float():
            # Spreadsheets show 15 digits. What lies beyond is the noise of binary arithmetic.
            return format(Decimal(f"{value:.15g}"), "f")
        case datetime():
            return value.isoformat().removesuffix("T00:00:00")
        case date() | time():
            return value.isoformat()
        case timedelta():
            return f"PT{round(value.total_seconds())}S"
    return ""
