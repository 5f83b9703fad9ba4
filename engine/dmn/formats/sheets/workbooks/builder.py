"""Puts a workbook's cells into sheets, alike for every file format, and counts them against the limits."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import product
from typing import NamedTuple

from dmn.errors import Error
from dmn.formats.sheets.grid import Cell, Position, Sheet, check_cells, clean_text
from dmn.formats.sheets.workbooks.number_formats import NumberFormat
from dmn.limits import MAX_SHEETS

UNCALCULATED = Cell(
    "=…", fault="Its formula has no saved value. Open the workbook in a spreadsheet program, and save it again."
)
_PARTLY_STRUCK = "Part of its text is struck through. Delete that part, or take the line off."
SIDES = ("left", "right", "top", "bottom")
_LAST_ROW, _LAST_COLUMN = 16_777_216, 16_384


class TextRun(NamedTuple):
    """A stretch of a cell's text. With None, it is as the cell's style says."""

    text: str
    struck: bool | None = None
    underlined: bool | None = None


@dataclass(frozen=True, slots=True)
class Style:
    format: NumberFormat = field(default_factory=NumberFormat)
    struck: bool = False
    underlined: bool = False
    # The sides on which it has a double line.
    lines: frozenset[str] = frozenset()


PLAIN = Style()

# A finished cell, a text, a text with styles of its own, a truth value or a number.
type RawValue = Cell | str | Sequence[TextRun] | bool | float


class SheetBuilder:
    """Each sheet lies between a `start` and a `finish`. Time and memory follow the cells that the file really has."""

    def __init__(self, epoch: datetime) -> None:
        self.epoch = epoch
        self.sheets: list[Sheet] = []
        self._count = 0

    def start(self, name: str, *, hidden: bool) -> None:
        if len(self.sheets) == MAX_SHEETS:
            raise Error("limit", f"A workbook may have at most {MAX_SHEETS:,} sheets.")
        self.sheet = Sheet(name, hidden=hidden, epoch=self.epoch)
        self.sheets.append(self.sheet)
        self._ranges: list[tuple[Position, Position]] = []
        self._hidden_columns: list[tuple[int, int]] = []

    def spend(self, cells: int) -> None:
        self._count += cells
        check_cells(self._count)

    def add(self, row: int, column: int, value: RawValue, style: Style) -> None:
        if not (0 < row <= _LAST_ROW and 0 < column <= _LAST_COLUMN):
            raise ValueError("The cell lies outside the sheet.")
        struck = style.struck
        if isinstance(value, str):
            cell = Cell(clean_text(value))
        elif isinstance(value, Cell):
            cell = value
        elif isinstance(value, bool):
            cell = Cell(str(value).lower(), typed=False)
        elif isinstance(value, int | float):
            cell = style.format.cell(value, self.epoch)
        else:
            states = {style.struck if run.struck is None else run.struck for run in value if run.text.strip()}
            text, struck = clean_text(text_of(value)), states == {True}
            runs = [run for run in value if (style.underlined if run.underlined is None else run.underlined)]
            lined, fault = clean_text(text_of(runs)), _PARTLY_STRUCK if len(states) > 1 else ""
            cell = Cell(text, fault=fault, underlined="" if lined == text else lined)
        if cell.text:
            self.sheet.rows.setdefault(row, {})[column] = cell
            if struck:
                self.sheet.struck.add((row, column))

    def draw(self, first: Position, last: Position, style: Style) -> None:
        """The double lines around a cell, or around a range."""
        (top, left), (bottom, right), sheet = first, last, self.sheet
        for side, column in [("left", left - 1), ("right", right)]:
            if side in style.lines:
                sheet.double_lines.update((row, column) for row in range(top, bottom + 1))
        for side, row in [("top", top - 1), ("bottom", bottom)]:
            if side in style.lines:
                sheet.double_under.update((row, column) for column in range(left, right + 1))

    def merge(self, first: Position, last: Position) -> None:
        self.spend(1)
        self._ranges.append((first, last))

    def hide_columns(self, first: int, last: int) -> None:
        self.spend(1)
        self._hidden_columns.append((first, last))

    def finish(self) -> None:
        sheet = self.sheet
        last_row, last_column = max(sheet.rows, default=0), max(map(max, sheet.rows.values()), default=0)
        for first, (bottom, right) in self._ranges:
            self._spread(first, (min(bottom, last_row), min(right, last_column)))
        sheet.rows = {row: dict(sorted(cells.items())) for row, cells in sorted(sheet.rows.items())}
        sheet.hidden_rows &= sheet.rows.keys()
        reached = 0
        for start, end in sorted(self._hidden_columns):
            sheet.hidden_columns.update(range(max(start, reached + 1), min(end, last_column) + 1))
            reached = max(reached, end)

    def _spread(self, first: Position, last: Position) -> None:
        """An empty range may cover cells that still hold a value, which nobody sees."""
        sheet, cell = self.sheet, self.sheet.cell(*first)
        rows, columns = range(first[0], last[0] + 1), range(first[1], last[1] + 1)
        self.spend(len(rows) * len(columns))
        # Some programs give the lines around a range to its first cell.
        for lines, inner, edge in [
            (sheet.double_lines, list(product(rows, columns[:-1])), product(rows, columns[-1:])),
            (sheet.double_under, list(product(rows[:-1], columns)), product(rows[-1:], columns)),
        ]:
            if inner and first in lines:
                lines.update(edge)
            lines.difference_update(inner)
        for row, column in product(rows, columns):
            if cell.text and (row, column) != first:
                sheet.rows.setdefault(row, {})[column] = cell
                sheet.merged[row, column] = first
                if first in sheet.struck:
                    sheet.struck.add((row, column))
            elif not cell.text and column in sheet.rows.get(row, {}):
                del sheet.rows[row][column]
                if not sheet.rows[row]:
                    del sheet.rows[row]


def text_of(runs: Iterable[TextRun]) -> str:
    return "".join(run.text for run in runs)
