"""The sheets that are no decision tables: the glossary, the list of tables to run, and the tests."""

import re
from dataclasses import dataclass, field
from itertools import count

from dmn.formats.sheets.foreign.region import Region
from dmn.formats.sheets.grid import Cell, Position, Sheet, filled_down, normalize_heading

EXECUTE = "Execute"
_DATA = re.compile(r'(?<![\w".])Data\.[^\W\d]')
_TESTS = "DMNrulesTests"
_ABOUT = ("decisions", "decision")
_NEAR_THE_TOP = 20


@dataclass(slots=True)
class SmallTable:
    """A small table with one row of headings. It ends at the first gap. One that a workbook lacks has no columns."""

    sheet: Sheet = field(default_factory=Sheet)
    header: int = 0
    columns: dict[int, str] = field(default_factory=dict)
    rows: range = range(0)

    @classmethod
    def at(cls, sheet: Sheet, header: int, column: int) -> "SmallTable":
        """The one that has a heading in this cell."""
        while sheet.text(header, column - 1):
            column -= 1
        columns = {at: " ".join(sheet.text(header, at).split()) for at in sheet.filled_from(header, column)}
        end = next(row for row in count(header + 1) if not any(sheet.text(row, at) for at in columns))
        return cls(sheet, header, columns, range(header + 1, end))

    def __bool__(self) -> bool:
        return bool(self.columns)

    def column(self, start: str) -> int:
        """The first whose heading starts so, or else 0."""
        return next((at for at, heading in self.columns.items() if normalize_heading(heading).startswith(start)), 0)


@dataclass(slots=True)
class Book:
    glossary: SmallTable = field(default_factory=SmallTable)
    order: SmallTable = field(default_factory=SmallTable)
    tests: SmallTable = field(default_factory=SmallTable)
    # The names of the sheets that these are on.
    sheets: set[str] = field(default_factory=set)

    @classmethod
    def of(cls, sheets: list[Sheet]) -> "Book":
        book = cls()
        for sheet in sheets:
            if not book.glossary and (place := _heading(sheet, "business concept")):
                book.glossary = found if (found := SmallTable.at(sheet, *place)).column("variable") else SmallTable()
            elif not book.order and (place := _heading(sheet, "execute decision table", "execute decision tables")):
                book.order = SmallTable.at(sheet, *place)
            elif sheet.name == "Test" and (place := titles(sheet).get(_TESTS)):
                book.tests = SmallTable.at(sheet, place[0] + 1, place[1])
        book.sheets = {one.sheet.name for one in (book.glossary, book.order, book.tests) if one}
        return book

    def runs(self, regions: list[Region]) -> bool:
        """Whether these tables are to be read by the rules of pyDMNrules."""
        are_drawn = bool(regions) and all(region.standard for region in regions)
        return are_drawn and (bool(self.sheets) or any(executes(one) or _names_data(one) for one in regions))

    def variables(self) -> dict[str, str]:
        """Each variable of the glossary, with its other name: `Concept.attribute`."""
        listing = self.glossary
        variables, concepts, attributes = (
            [" ".join(listing.sheet.text(row, column).split()) for row in listing.rows]
            for column in map(listing.column, ("variable", "business concept", "attribute"))
        )
        rows = zip(variables, filled_down(concepts), attributes, strict=True)
        return {variable: f"{concept}.{attribute}" for variable, concept, attribute in rows if variable}

    def conditions(self) -> dict[int, str]:
        """The variables that say whether a listed table runs, by their columns."""
        columns, end = self.order.columns, self.order.column("execute decision table")
        end = next((at for at, text in columns.items() if at < end and normalize_heading(text) in _ABOUT), end)
        return {at: heading for at, heading in columns.items() if at < end}

    def guards(self) -> list[tuple[str, Cell]]:
        """The tests under those variables, each with its heading."""
        order = self.order
        return [(name, order.sheet.cell(row, at)) for at, name in self.conditions().items() for row in order.rows]

    def listed(self) -> list[tuple[int, str]]:
        """The names of the tables to run, each with its row."""
        column = self.order.column("execute decision table")
        return [(row, name) for row in self.order.rows if (name := self.order.sheet.text(row, column))]


def executes(region: Region) -> bool:
    return any(region.sheet.text(region.header, column) == EXECUTE for column in region.columns)


def say_unused(region: Region) -> str:
    return f"{region.sheet.where(region.header)}: the table is left out, as nothing runs it."


def _names_data(region: Region) -> bool:
    """With no glossary, the heading `Order size` is `Data.Order_size` in a formula."""
    sheet = region.sheet
    headings = [sheet.text(region.header, column) for column in region.columns]
    texts = {sheet.text(row, column) for row in region.rows for column in region.columns}
    return any(map(_DATA.search, texts)) and not any(heading.split(".")[0] == "Data" for heading in headings)


def dotted(heading: str) -> str:
    """The other name of a variable that no glossary lists."""
    return "Data." + re.sub(r"\W", "", heading.replace(" ", "_"))


def titles(sheet: Sheet) -> dict[str, Position]:
    """The cells that could be the name of a table below them."""
    return {
        cell.text: (row, column)
        for row in reversed(sheet.rows)
        for column, cell in sheet.own_cells(row).items()
        if not sheet.text(row - 1, column) and sheet.text(row + 1, column) and not sheet.text(row + 1, column - 1)
    }


def _heading(sheet: Sheet, *headings: str) -> Position | None:
    for row in list(sheet.rows)[:_NEAR_THE_TOP]:
        for column, cell in sheet.rows[row].items():
            if normalize_heading(cell.text) in headings:
                return row, column
    return None
