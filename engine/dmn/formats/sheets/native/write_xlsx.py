"""Blocks as a workbook that is pleasant to work in. Every cell is text, so none is run, rounded or made a date."""

import re
from datetime import UTC, datetime
from io import BytesIO
from typing import Any

from xlsxwriter import Workbook

from dmn.document import Definitions
from dmn.errors import Error
from dmn.formats.sheets.layout import POLICIES
from dmn.formats.sheets.native import blocks
from dmn.formats.sheets.native.blocks import Block
from dmn.formats.sheets.native.hidden_data import DATA, printable
from dmn.formats.sheets.native.write import Export, policy_label
from dmn.limits import MAX_SHEETS

_INK, _MUTED, _LINE = "#1B2230", "#565F70", "#C9CFDA"
# For each role of a column, a strong colour and a soft one.
_COLOURS = {blocks.WHEN: ("#2450C8", "#E7EDFD"), blocks.THEN: ("#14683A", "#E1F4E8")}
_NEUTRAL = (_MUTED, "#EEF0F4")
_NOT_IN_A_TITLE = re.compile(r"[\[\]:*?/\\'\s]+")
_POLICY_LIST = f"='{DATA}'!$B$1:$B${len(POLICIES)}"
_SPARE_ROWS = 500
# The same model always gives the same bytes.
_CREATED = datetime(2000, 1, 1, tzinfo=UTC)


def write_xlsx(model: Definitions) -> bytes:
    export, out = Export(model, lists=True), BytesIO()
    if len(export.blocks) >= MAX_SHEETS:
        raise Error("limit", f"A workbook may have at most {MAX_SHEETS:,} sheets.", hint="Use a .dmn file.")
    with Workbook(out, {"in_memory": True}) as book:
        book.set_properties({"created": _CREATED})
        writer = _BlockWriter(book)
        for block in export.blocks:
            writer.write(block)
        data = book.add_worksheet(DATA)
        for row, texts in enumerate([*([DATA, policy_label(name)] for name in POLICIES), *export.hidden.rows()]):
            data.write_row(row, 0, texts)
        if export.blocks:
            data.hide()
    return out.getvalue()


class _BlockWriter:
    def __init__(self, book: Any) -> None:
        self.book = book
        self.titles = {DATA.lower(), "history"}

    def _format(self, **look: object) -> Any:
        return self.book.add_format({"num_format": "@", "valign": "top", "font_color": _INK, **look})

    def _title(self, name: str) -> str:
        stem = _NOT_IN_A_TITLE.sub(" ", printable(name)).strip()[:26].strip() or "Decision"
        titles = (stem if number == 1 else f"{stem} {number}" for number in range(1, MAX_SHEETS + 3))
        title = next(title for title in titles if title.lower() not in self.titles)
        self.titles.add(title.lower())
        return title

    def write(self, block: Block) -> None:
        sheet = self.book.add_worksheet(self._title(block.name))
        top, last = len(block.above), len(block.header) - 1
        bottom = top + len(block.body)
        self._above(sheet, block)
        for column, role in enumerate(block.roles):
            self._column(sheet, block, column, role)
            choices = block.choices.get(column, [])
            # Excel takes such a list as one text of at most 255 characters, parted by commas.
            if choices and len(",".join(choices)) < 250 and not any(re.search('[",=\n]', one) for one in choices):
                offer = {"validate": "list", "source": choices, "show_error": False}
                sheet.data_validation(top + 1, column, bottom + _SPARE_ROWS, column, offer)
        _fit_rows(sheet, block)
        sheet.autofilter(top, 0, bottom, last)
        sheet.freeze_panes(top + 1, 1)
        sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
        sheet.repeat_rows(top)

    def _above(self, sheet: Any, block: Block) -> None:
        """The title and the settings of the whole table. Those of a column are written with it."""
        title, muted, plain = self._format(bold=True, font_size=15), self._format(font_color=_MUTED), self._format()
        sheet.set_row(0, 24)
        for row, texts in enumerate(block.above[: _first_setting(block)]):
            _write(sheet, row, 0, texts[0], muted if texts[1:] else title)
            for text in texts[1:]:
                _write(sheet, row, 1, text, plain if row else title)
            if texts[0] == blocks.POLICY:
                sheet.data_validation(row, 1, row, 1, {"validate": "list", "source": _POLICY_LIST, "show_error": False})

    def _column(self, sheet: Any, block: Block, column: int, role: str) -> None:
        strong, soft = _COLOURS.get(role, _NEUTRAL)
        # DMN draws a double line where the results start, and where they end.
        starts = column > 1 and role != block.roles[column - 1]
        lines = {"border": 1, "border_color": _LINE, "text_wrap": True}
        lines |= {"left": 6, "left_color": _MUTED} if starts else {}
        first, top = _first_setting(block), len(block.above)
        setting = self._format(**lines, bg_color=soft, font_color=_MUTED)
        marker = self._format(**lines, bg_color=soft, font_color=strong, bold=True)
        for row in range(first, top):
            _write(sheet, row, column, block.above[row][column], marker if row == first else setting)
        header = self._format(**lines, bg_color=strong, font_color="#FFFFFF", bold=True)
        _write(sheet, top, column, block.header[column], header)
        body = self._format(**lines, font_color=_MUTED if role == blocks.RULE else _INK)
        for row, texts in enumerate(block.body, top + 1):
            _write(sheet, row, column, texts[column], body)
        # The column's own format keeps what is typed into a new row as text too.
        sheet.set_column(column, column, _width(block, column), self._format())


def _width(block: Block, column: int) -> int:
    rows = (*block.above[_first_setting(block) :], block.header, *block.body[:500])
    least, most = (30, 60) if block.roles[column] == blocks.REASON else (15, 36)
    return min(max(least, *(len(texts[column]) + 4 for texts in rows)), most)


def _fit_rows(sheet: Any, block: Block) -> None:
    """Not every program makes a row as high as its wrapped text."""
    widths = [_width(block, column) - 2 for column in range(len(block.header))]
    for row, texts in enumerate(block.body, len(block.above) + 1):
        lines = max(text.count("\n") + len(text) // width + 1 for text, width in zip(texts, widths, strict=True))
        if lines > 1:
            sheet.set_row(row, 15 * min(lines, 12))


def _first_setting(block: Block) -> int:
    return next((row for row, texts in enumerate(block.above) if texts[0] == blocks.COLUMN), len(block.above))


def _write(sheet: Any, row: int, column: int, text: str, look: Any) -> None:
    if text:
        # XlsxWriter takes a text between <r> and </r> for markup of its own. The reader drops the space.
        sheet.write_string(row, column, f"{text} " if text.endswith("</r>") else text, look)
    else:
        sheet.write_blank(row, column, None, look)
