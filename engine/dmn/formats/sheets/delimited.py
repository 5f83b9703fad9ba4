"""CSV files, in and out."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from io import StringIO
from itertools import islice

from ftfy import guess_bytes

from dmn.errors import Error
from dmn.formats.sheets.grid import Cell, Sheet, check_cells, clean_text, error_cell
from dmn.limits import MAX_COLUMNS

# In a tie the earlier wins: commas are the likeliest to stand inside cells.
_SEPARATORS = "\t;|,"
_STATED = re.compile(r'"?sep=(.)"?(?=[\r\n])', re.I)
_ERROR_VALUE = re.compile(r"#(?:N/A|NAME\?|(?:REF|VALUE|DIV/0|NUM|NULL|SPILL)!|#{2,})")
_ROUNDED = re.compile(r"[0-9][.,][0-9]{4,5}E\+(?:1[1-9]|[2-9][0-9])")
_MONTH = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
# What a spreadsheet program would run, or turn into a number or a date. It saves only 11 characters of a number.
_AT_RISK = re.compile(rf"[=+\-@'#\uff1d\uff0b\uff0d\uff20]|[($€£.,]? ?[0-9]|(?:{_MONTH})[a-z]*\W*[0-9]", re.I)
_HARMLESS = re.compile(r"-|(?=.{1,11}$)-?(?:0|[1-9][0-9]*)(?:\.[0-9]*[1-9])?")


def read_sheets(data: bytes) -> list[Sheet]:
    try:
        text = guess_bytes(data)[0]
    except UnicodeDecodeError:
        raise _not_text() from None
    return [read_text(text)]


def _not_text() -> Error:
    return Error("bad_sheet", "This is not a CSV file: it is not text.", hint="Save it as “CSV UTF-8”.")


def read_text(text: str) -> Sheet:
    if "\0" in text:
        raise _not_text()
    text = text.removeprefix("\ufeff")
    stated = _STATED.match(text)
    separator = stated[1] if stated else max(_SEPARATORS, key=lambda one: _evenness(text[:200_000], one))
    check_cells(text.count("\n"))
    sheet, count, row = Sheet(separator=separator), 0, 0
    try:
        for row, fields in enumerate(_rows(text[stated.end() :] if stated else text, separator, strict=True), 1):
            count += len(fields) or 1
            check_cells(count)
            if cells := {column: _cell(field) for column, field in enumerate(map(clean_text, fields), 1) if field}:
                sheet.rows[row], sheet.widths[row] = cells, len(fields)
                if max(cells) > 2 * MAX_COLUMNS:
                    raise sheet.error("limit", row, None, f"A table may have at most {MAX_COLUMNS} columns.")
    except (csv.Error, ValueError) as error:
        if "limit" in str(error):
            message = f"A cell is longer than {csv.field_size_limit():,} characters, or its quote is never closed."
            raise sheet.error("limit", row + 1, None, message) from None
        hint = 'A cell that starts with a quote must end with one, and a quote inside it is doubled: """a"", ""b""".'
        raise sheet.error("bad_sheet", row + 1, None, "Its double quotes do not pair up.", hint) from None
    return sheet


def _rows(text: str, separator: str, *, strict: bool) -> Iterator[list[str]]:
    return csv.reader(StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=strict)


def _evenness(text: str, separator: str) -> int:
    """How many of the first rows this separator parts into equally many cells."""
    widths: Counter[int] = Counter()
    with suppress(csv.Error):
        for fields in islice(filter(None, _rows(text, separator, strict=False)), 200):
            widths[len(fields)] += len(fields) > 1
    return max(widths.values(), default=0)


def _cell(text: str) -> Cell:
    if _ERROR_VALUE.fullmatch(text):
        return error_cell(text)
    if _ROUNDED.fullmatch(text):
        return Cell(text, fault=f"A spreadsheet program has shortened a number to {text}. Write it out in full.")
    return Cell(text)


def write_rows(rows: Sequence[Sequence[str]]) -> bytes:
    """An apostrophe goes before each text at risk. The byte order mark tells Excel that the file is UTF-8."""
    width, out = max(map(len, rows)), StringIO()
    csv.writer(out).writerows([*map(_guarded, row), *[""] * (width - len(row))] for row in rows)
    return out.getvalue().encode("utf-8-sig")


def _guarded(text: str) -> str:
    return f"'{text}" if _AT_RISK.match(text) and not _HARMLESS.fullmatch(text) else text


def unguard(sheet: Sheet) -> None:
    """Takes the apostrophes of `write_rows` off again, also where the file has since been saved as a workbook."""
    for cells in sheet.rows.values():
        for column, cell in cells.items():
            if cell.text.startswith("'") and _AT_RISK.match(cell.text, 1):
                cells[column] = Cell(cell.text[1:])
