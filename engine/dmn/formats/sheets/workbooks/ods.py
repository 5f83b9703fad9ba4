"""OpenDocument spreadsheets. They state runs of like rows and cells once, with a count, up to the sheet's far edge."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from itertools import product

from openpyxl.utils.datetime import WINDOWS_EPOCH

from dmn import feel
from dmn.feel.temporal import DAY
from dmn.formats.sheets.grid import Sheet, error_cell
from dmn.formats.sheets.workbooks.archive import Archive, Element, name_of
from dmn.formats.sheets.workbooks.builder import PLAIN, UNCALCULATED, RawValue, SheetBuilder, Style, TextRun, text_of
from dmn.formats.sheets.workbooks.number_formats import NumberFormat, temporal_cell
from dmn.formats.sheets.workbooks.ods_styles import Properties, Styles, attributes

CONTENT = "content.xml"
# A longer run of empty cells or rows is the rest of the sheet, and its lines belong to no table.
_LONGEST_RUN = 200
_MAX_COLUMNS = 1_024
_MAX_SPACES = 100


def read_sheets(archive: Archive) -> list[Sheet]:
    styles, builder = Styles(), SheetBuilder(WINDOWS_EPOCH)
    for element in archive.elements("styles.xml", "styles") if "styles.xml" in archive else ():
        styles.add(element)
    reader = None
    for element in archive.elements(CONTENT, "automatic-styles", "null-date", "table-column", "table-row", "table"):
        name = name_of(element)
        if name == "automatic-styles":
            styles.add(element)
        elif name == "null-date":
            builder.epoch = datetime.fromisoformat(attributes(element).get("date-value", "1899-12-30"))
        elif (table := _sheet_of(element)) is not None:
            reader = reader or _SheetReader(builder, styles, attributes(table))
            if name == "table-column":
                reader.read_columns(element)
            elif name == "table-row":
                reader.read_rows(element)
            else:
                builder.finish()
                reader = None
    return builder.sheets


def _sheet_of(element: Element) -> Element | None:
    """Links to other files bring tables too, which are no sheets."""
    table = element if name_of(element) == "table" else next(element.iterancestors("{*}table"))
    return table if name_of(next(table.iterancestors())) == "spreadsheet" else None


def _is_hidden(element: Element) -> bool:
    folded = any(attributes(one).get("display") == "false" for one in element.iterancestors())
    return folded or attributes(element).get("visibility", "visible") != "visible"


def _count(own: Properties, name: str) -> int:
    return max(1, int(own.get(f"number-{name}", 1)))


class _SheetReader:
    def __init__(self, builder: SheetBuilder, styles: Styles, table: Properties) -> None:
        self.builder, self.styles = builder, styles
        self.row = self.column = 1
        # The style of a column's cells that name none.
        self.defaults: dict[int, Style] = {}
        builder.start(table.get("name", ""), hidden=styles.hides_sheet(table.get("style-name", "")))

    def read_columns(self, element: Element) -> None:
        own = attributes(element)
        first, self.column = self.column, self.column + _count(own, "columns-repeated")
        if _is_hidden(element):
            self.builder.hide_columns(first, self.column - 1)
        style = self.styles.of_cell(own.get("default-cell-style-name", ""))
        if style != PLAIN:
            self.defaults |= dict.fromkeys(range(first, min(self.column, _MAX_COLUMNS)), style)

    def read_rows(self, element: Element) -> None:
        row, column = attributes(element), 1
        rows = range(self.row, self.row + _count(row, "rows-repeated"))
        self.row, filled = rows.stop, False
        for cell in element.iterchildren("{*}table-cell", "{*}covered-table-cell"):
            own = attributes(cell)
            columns = range(column, column + _count(own, "columns-repeated"))
            column = columns.stop
            if name_of(cell) == "table-cell":
                named = own.get("style-name", row.get("default-cell-style-name"))
                filled |= self._cells(cell, own, rows, columns, None if named is None else self.styles.of_cell(named))
        if filled and _is_hidden(element):
            self.builder.sheet.hidden_rows.update(rows)

    def _cells(self, cell: Element, own: Properties, rows: range, columns: range, named: Style | None) -> bool:
        """Adds a block of like cells, and says whether they hold anything."""
        builder, filled = self.builder, bool(len(cell) or "value-type" in own or "formula" in own)
        height, width = _count(own, "rows-spanned"), _count(own, "columns-spanned")
        if not filled and max(len(rows), len(columns)) > _LONGEST_RUN:
            return False
        builder.spend(len(rows) * len(columns))
        runs = list(self._paragraphs(cell))
        for row, column in product(rows, columns):
            style, last = named or self.defaults.get(column, PLAIN), (row + height - 1, column + width - 1)
            if height * width > 1:
                builder.merge((row, column), last)
            if style.lines and max(height, width) <= _LONGEST_RUN:
                builder.spend(height + width - 2)
                builder.draw((row, column), last, style)
            if filled:
                builder.add(row, column, self._value(own, runs, style.format), style)
        return filled

    def _value(self, own: Properties, runs: list[TextRun], form: NumberFormat) -> RawValue:
        match own.get("value-type"):
            case "error":
                return error_cell(text_of(runs))
            case "float":
                return float(own["value"])
            case "percentage":
                return replace(form, kind="percentage").cell(float(own["value"]), self.builder.epoch)
            case "currency":
                unit = form.unit or own.get("currency", "")
                return replace(form, unit=unit).cell(float(own["value"]), self.builder.epoch)
            case "boolean":
                return own["boolean-value"] == "true"
            case "date":
                return temporal_cell(datetime.fromisoformat(own["date-value"]))
            case "time":
                form = NumberFormat("duration" if form.kind == "duration" else "time")
                return form.cell(_days(own["time-value"]), self.builder.epoch)
            case None if "formula" in own and not runs:
                return UNCALCULATED
        return runs or own.get("string-value", "")

    def _paragraphs(self, cell: Element) -> Iterator[TextRun]:
        """A comment has paragraphs too, but within an element of its own."""
        for number, paragraph in enumerate(cell.iterchildren("{*}p")):
            yield TextRun("\n" * bool(number))
            yield from self._runs(paragraph, TextRun(""))

    def _runs(self, element: Element, like: TextRun) -> Iterator[TextRun]:
        yield like._replace(text=element.text or "")
        for part in element:
            match name_of(part):
                case "s":
                    yield like._replace(text=" " * min(int(attributes(part).get("c", 1)), _MAX_SPACES))
                case "tab" | "line-break" as name:
                    yield like._replace(text="\t" if name == "tab" else "\n")
                case name if name != "annotation":
                    yield from self._runs(part, self.styles.of_text(attributes(part).get("style-name", ""), like))
            yield like._replace(text=part.tail or "")


def _days(text: str) -> float:
    duration = feel.read_duration(text)
    if not isinstance(duration, feel.DaysDuration):
        raise ValueError("The cell holds no time.")
    return duration.key / DAY
