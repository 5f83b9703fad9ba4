"""Where a table lies, and views that show a table of another shape with one rule in each row."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import ClassVar

from dmn.formats.sheets.grid import Position, Sheet
from dmn.formats.sheets.layout import Role, Shape

_ROWS_ABOVE = 6


@dataclass(slots=True, eq=False)
class Region:
    """A table's header row, and its filled rows below that. `groups` are the rows of headings above, lowest first."""

    sheet: Sheet
    header: int
    rows: list[int]
    columns: list[int]
    groups: list[int] = field(default_factory=list)
    title: str = ""
    shape: Shape = "rows"
    # Whether it is drawn as in the DMN standard, and then the column that has its hit policy.
    standard: bool = False
    corner: int | None = None
    # Whether it is one of the tables that a pyDMNrules workbook runs in turn.
    is_sequenced: bool = False
    # Whether the header stands again under a section's name.
    repeats_header: bool = False
    # What tells it from the other tables on its sheet.
    key: str = ""
    # For the columns of a crosstab: their uses, and what stands for each in a question's id, whatever its name.
    roles: dict[int, Role] = field(default_factory=dict)
    keys: dict[int, str] = field(default_factory=dict)

    def question_id(self, kind: str, column: str = "") -> str:
        return "/".join(filter(None, (self.sheet.name, self.key, column, kind)))


@dataclass(slots=True, kw_only=True)
class UnfoldedSheet(Sheet):
    """Messages name the cells of the user's sheet. A whole row is named by its cell in the column `anchor`."""

    is_unfolded: ClassVar[bool] = True

    origin: Callable[[int, int], Position]
    anchor: int

    @classmethod
    def of(cls, sheet: Sheet, top: int, origin: Callable[[int, int], Position], anchor: int) -> "UnfoldedSheet":
        """It starts with what stands above the table, such as its hit policy."""

        def anywhere(row: int, column: int) -> Position:
            return origin(row, column) if row >= top else (row, column)

        above = {row: sheet.own_cells(row) for row in rows_above(top) if sheet.own_cells(row)}
        return cls(sheet.name, above, epoch=sheet.epoch, separator=sheet.separator, origin=anywhere, anchor=anchor)

    def where(self, row: int, column: int | None = None) -> str:
        return Sheet.where(self, *self.origin(row, column or self.anchor))


def origin_of(sheet: Sheet, row: int, column: int) -> Position:
    return sheet.origin(row, column) if isinstance(sheet, UnfoldedSheet) else (row, column)


def rows_above(top: int) -> range:
    """Those that may hold a table's title or its hit policy."""
    return range(max(1, top - _ROWS_ABOVE), top)
