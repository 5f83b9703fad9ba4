"""A table's columns, as types and FEEL."""

import re
from collections.abc import Callable
from functools import cache

from dmn import document as doc
from dmn.errors import Error
from dmn.feel import Names
from dmn.feel.wording import shortened
from dmn.formats.sheets.cells import Notation, Reader, guess_type
from dmn.formats.sheets.foreign.plan import Column, Plan
from dmn.formats.sheets.grid import Cell, letter
from dmn.formats.sheets.layout import TYPES

_MAX_ERRORS = 20
_ABOUT_DATES = re.compile(r"(?<![a-z])dates?(?![a-z])", re.I)
# A spreadsheet's count of days, from 1982 to 2064.
_DAY_NUMBER = re.compile(r"\b[345][0-9]{4}\b")
_COMPARED = re.compile(r"(?:[<>≤≥]=?|over|under|above|below|up to|(?:more|less) than) ?[$€£]?[0-9]", re.I)
_PERCENT = re.compile("[0-9] ?%")


class Columns:
    def __init__(self, plan: Plan, names: Names, errors: list[Error]) -> None:
        self.plan, self.names, self.errors = plan, names, errors
        tests, values = ([cell for one in plan.having(role) for cell in one.cells] for role in ("input", "output"))
        self.notation = Notation.of(tests, values, plan.sheet.separator)
        if self.notation.mark == ",":
            plan.note("The comma is taken as the decimal mark.")

    def read(self, column: Column, part: doc.Input | doc.Output) -> list[str]:
        """The column's cells as FEEL. What they show about the whole column is written into `part`."""
        plan, names, notation = self.plan, self.names, self.notation
        self._type(plan, column, names, notation)
        read_list = Reader(True, column.type, names, "", notation)
        allowed = self._read(plan, plan.allowed_row, column, column.allowed, read_list)
        part.type, part.allowed = "" if column.type == "Any" else column.type, "" if allowed == "-" else allowed
        read = cache(Reader(column.role == "input", column.type, names, part.allowed, notation))
        return [self._read(plan, row, column, cell, read) for row, cell in zip(plan.rows, column.cells, strict=True)]

    def _type(self, plan: Plan, column: Column, names: Names, notation: Notation) -> None:
        if not column.type:
            cells = [*column.cells, column.allowed] if column.role == "input" else column.cells
            column.type, odd = guess_type(cells, test=column.role == "input", names=names, notation=notation)
            if odd:
                place = f"{letter(column.at)}{plan.rows[cells.index(odd)]}" if odd in column.cells else "its header"
                plan.note(f"Column {column.title} is taken as {TYPES[column.type].lower()}, because of {place}.")
        compared = next((cell.text for cell in column.cells if _COMPARED.match(cell.text)), "")
        if column.type == "string" and column.role == "input" and compared:
            plan.note(
                f"Column {column.title} is text, so “{shortened(compared)}” matches only those very words. "
                "To compare numbers, leave units and other words out of its cells."
            )
        if column.type == "number" and _ABOUT_DATES.search(column.heading) and _has_day_numbers(column):
            plan.note(f"Column {column.title} is taken as numbers. If they are dates, format them so in the sheet.")
        if column.type == "number" and any(_PERCENT.search(cell.text) for cell in column.cells):
            plan.note(f"In column {column.title}, a percentage is a fraction: 15% is 0.15.")

    def _read(self, plan: Plan, row: int, column: Column, cell: Cell, read: Callable[[Cell], str]) -> str:
        try:
            if cell.fault:
                raise Error("bad_cell", cell.fault)
            return read(cell)
        except Error as error:
            if len(self.errors) < _MAX_ERRORS:
                self.errors.append(plan.sheet.error(error.code, row, column.at, error.message, error.hint))
            return "null"


def _has_day_numbers(column: Column) -> bool:
    return any(_DAY_NUMBER.search(cell.text) for cell in column.cells)
