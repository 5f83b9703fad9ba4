"""A sheet as every file format gives it: its filled cells, by row and column from 1."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from itertools import accumulate, count, takewhile
from typing import ClassVar, NamedTuple

from openpyxl.utils import get_column_letter
from openpyxl.utils.datetime import WINDOWS_EPOCH

from dmn.errors import Error
from dmn.feel.messages import shortened
from dmn.limits import MAX_SHEET_CELLS
from dmn.naming import normal_name


class Cell(NamedTuple):
    """`typed` is false for a real number or date, whose text is ours. A cell with a `fault` cannot be used.

    `unit` and `decimals` are those of a real number's format. `read_as` is the type for which an import has
    rewritten the text. `underlined` is the part of the text that is, if not all of it.
    """

    text: str = ""
    typed: bool = True
    fault: str = ""
    unit: str = ""
    decimals: int | None = None
    read_as: str = ""
    underlined: str = ""


type Row = dict[int, Cell]
type Position = tuple[int, int]

EMPTY = Cell()
letter = get_column_letter


@dataclass(slots=True)
class Sheet:
    """`rows` is in order, and each cell of a merged range holds the range's value."""

    # Whether it shows a table of another shape with one rule in each row.
    is_unfolded: ClassVar[bool] = False

    name: str = ""
    rows: dict[int, Row] = field(default_factory=dict)
    hidden: bool = False
    # For each further cell of a merged range, the range's first cell.
    merged: dict[Position, Position] = field(default_factory=dict)
    # The cells that have a double line on their right.
    double_lines: set[Position] = field(default_factory=set)
    # The cells that have a double line below them.
    double_under: set[Position] = field(default_factory=set)
    # The rows and columns that have cells, but are hidden: by hand, by a filter or in a folded group.
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    # The filled cells whose text is struck through.
    struck: set[Position] = field(default_factory=set)
    # The day from which it counts its dates.
    epoch: datetime = WINDOWS_EPOCH
    # Of a CSV file: what parts its cells, and how many each row has.
    separator: str = ""
    widths: dict[int, int] = field(default_factory=dict)

    def cell(self, row: int, column: int) -> Cell:
        return self.rows.get(row, {}).get(column, EMPTY)

    def text(self, row: int, column: int) -> str:
        return self.cell(row, column).text

    def own_cells(self, row: int) -> Row:
        """The cells of a row, less those that only repeat a merged range."""
        return {column: cell for column, cell in self.rows.get(row, {}).items() if (row, column) not in self.merged}

    def filled_from(self, row: int, column: int) -> list[int]:
        """The filled columns from this one on, up to a gap."""
        return list(takewhile(lambda at: self.text(row, at), count(column)))

    def where(self, row: int, column: int | None = None) -> str:
        place = f"row {row}" if column is None else f"cell {letter(column)}{row}"
        return f"Sheet “{shortened(self.name)}”, {place}" if self.name else place[0].upper() + place[1:]

    def error(self, code: str, row: int, column: int | None, message: str, hint: str = "") -> Error:
        return Error(code, f"{self.where(row, column)}: {message}", hint=hint)

    def checked_cell(self, row: int, column: int) -> Cell:
        """A cell that is going to be used."""
        cell = self.cell(row, column)
        if cell.fault:
            raise self.error("bad_cell", row, column, cell.fault)
        return cell

    def check_width(self, row: int, header: int) -> None:
        """One stray separator would shift a row's cells under the wrong headings."""
        if self.widths and max(self.rows[row]) > self.widths[header]:
            message = f"It has more cells than the header in row {header}."
            hint = "Put a cell that holds the separator in double quotes, or give the last column a heading."
            raise self.error("bad_sheet", row, None, message, hint)


def error_cell(shown: str) -> Cell:
    return Cell(shown, fault=f"It shows the error {shortened(shown)}. Mend it in the spreadsheet.")


def check_cells(cells: int) -> None:
    if cells > MAX_SHEET_CELLS:
        raise Error("limit", f"A spreadsheet may have at most {MAX_SHEET_CELLS:,} cells.", hint="Use a .dmn file.")


def clean_text(text: str) -> str:
    return normal_name(text).replace("\r\n", "\n").replace("\r", "\n").strip().strip("\N{ZERO WIDTH SPACE}\ufeff")


def normalize_heading(text: str) -> str:
    """A heading, for comparing with known ones."""
    return " ".join(text.replace("_", " ").lower().split()).removesuffix(":").strip()


def grouped[Key, Item](pairs: Iterable[tuple[Key, Item]]) -> dict[Key, list[Item]]:
    groups: dict[Key, list[Item]] = {}
    for key, item in pairs:
        groups.setdefault(key, []).append(item)
    return groups


def filled_down(texts: Iterable[str]) -> list[str]:
    """Each empty text becomes the one above it."""
    filled: Iterable[str] = accumulate(texts, lambda above, text: text or above)
    return list(filled)
