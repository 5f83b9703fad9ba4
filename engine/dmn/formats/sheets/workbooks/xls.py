"""Excel's binary workbooks, from before 2007."""

from io import StringIO
from itertools import pairwise
from typing import Any

import xlrd
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH

from dmn.formats.sheets.grid import Sheet, error_cell
from dmn.formats.sheets.workbooks.builder import PLAIN, SIDES, RawValue, SheetBuilder, Style, TextRun
from dmn.formats.sheets.workbooks.number_formats import excel_format

SIGNATURE = b"\xd0\xcf\x11\xe0"
_DOUBLE = 6


def read_sheets(data: bytes) -> list[Sheet]:
    """Sheets are loaded one by one, so that the limit on cells stops a file before it fills the memory."""
    options = {"formatting_info": True, "on_demand": True, "ragged_rows": True}
    with xlrd.open_workbook(file_contents=data, logfile=StringIO(), **options) as book:
        builder = SheetBuilder(MAC_EPOCH if book.datemode else WINDOWS_EPOCH)
        styles = {style.xf_index: _style(book, style) for style in book.xf_list}
        for index in range(book.nsheets):
            _read(book.sheet_by_index(index), builder, styles)
            book.unload_sheet(index)
    return builder.sheets


def _style(book: Any, style: Any) -> Style:
    form, font = book.format_map.get(style.format_key), book.font_list[style.font_index]
    lines = frozenset(side for side in SIDES if getattr(style.border, f"{side}_line_style") == _DOUBLE)
    number_format = excel_format(style.format_key, form.format_str if form else None)
    return Style(number_format, bool(font.struck_out), bool(font.underline_type), lines)


def _read(sheet: Any, builder: SheetBuilder, styles: dict[int, Style]) -> None:
    """xlrd counts rows and columns from 0."""
    builder.start(sheet.name, hidden=bool(sheet.visibility))
    builder.spend(sum(sheet.row_len(row) or 1 for row in range(sheet.nrows)))
    for row in range(sheet.nrows):
        for column, kind in enumerate(sheet.row_types(row)):
            if kind != xlrd.XL_CELL_EMPTY:
                style, position = styles.get(sheet.cell_xf_index(row, column), PLAIN), (row + 1, column + 1)
                builder.draw(position, position, style)
                builder.add(*position, _value(sheet, row, column, kind), style)
    builder.sheet.hidden_rows = {row + 1 for row, info in sheet.rowinfo_map.items() if info.hidden}
    for column, info in sheet.colinfo_map.items():
        if info.hidden or not info.width:
            builder.hide_columns(column + 1, column + 1)
    for top, bottom, left, right in sheet.merged_cells:
        builder.merge((top + 1, left + 1), (bottom, right))
    builder.finish()


def _value(sheet: Any, row: int, column: int, kind: int) -> RawValue:
    value: str | float = sheet.cell_value(row, column)
    if kind == xlrd.XL_CELL_BOOLEAN:
        return bool(value)
    if kind == xlrd.XL_CELL_ERROR:
        return error_cell(xlrd.error_text_from_code.get(value, "#ERROR"))
    if isinstance(value, str) and (changes := sheet.rich_text_runlist_map.get((row, column))):
        runs = [TextRun(value[: changes[0][0]])]
        for (start, number), (end, _) in pairwise([*changes, (len(value), None)]):
            font = sheet.book.font_list[number]
            runs.append(TextRun(value[start:end], bool(font.struck_out), bool(font.underline_type)))
        return runs
    return value
