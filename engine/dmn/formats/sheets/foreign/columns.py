"""A table's columns, as types, units and FEEL. A cell that does not fit its column is named."""

import re
from collections.abc import Mapping
from functools import cache, partial

from dmn import document as doc
from dmn import feel
from dmn.errors import Error
from dmn.feel import Names, syntax
from dmn.feel.messages import quoted, shortened
from dmn.formats.sheets import figures
from dmn.formats.sheets.cells import CellReader
from dmn.formats.sheets.column_types import DASHES
from dmn.formats.sheets.foreign.ambiguities.codes import resolve_codes
from dmn.formats.sheets.foreign.ambiguities.dates import resolve_dates, resolve_day_numbers
from dmn.formats.sheets.foreign.ambiguities.placeholders import resolve_placeholders
from dmn.formats.sheets.foreign.ambiguities.ranges import resolve_ranges
from dmn.formats.sheets.foreign.ambiguities.separators import resolve_separators
from dmn.formats.sheets.foreign.ambiguities.texts import resolve_texts
from dmn.formats.sheets.foreign.ambiguities.units import resolve_unit, take_units
from dmn.formats.sheets.foreign.ambiguities.values import ColumnValues
from dmn.formats.sheets.foreign.plan import Column, TablePlan
from dmn.formats.sheets.grid import Cell, grouped
from dmn.measures import Measure
from dmn.naming import is_expression
from dmn.parsing import names_used, try_parse_cell, try_parse_tests

_MAX_ERRORS = 20
_QUOTED = re.compile(r'"(?:[^"\\]|\\.)*+"')
_COMPARISON = re.compile(r"[<>≤≥][^>]*|[^<>≤≥\"]* [<>≤≥]=? ?[-$€£]?[0-9].*|[0-9.,]+ ?[<≤].*")
_LETTER = re.compile(r"[^\W\d]")


def resolve_notation(plan: TablePlan) -> None:
    """Rewrites a table's numbers and dates so that each reads one way. This comes before any two are compared."""
    names = Names([column.name for column in plan.having("input")])
    table = [ColumnValues(plan, [column], names) for column in plan.having("input", "output")]
    resolve_separators(table)
    resolve_dates(table)
    for values in table:
        if values.are_numbers:
            take_units(values)
        values.write_back()


class Columns:
    """Rules that the user's answers leave out are taken from the plan. Units are written into `facts`."""

    def __init__(self, plan: TablePlan, names: Names, errors: list[Error], facts: Mapping[str, doc.Fact]) -> None:
        self.plan, self.errors, self.facts = plan, errors, facts
        self.names = Names([*names.all(), *_names_in_headings(plan)])
        used = plan.having("input", "output")
        # A row of nothing but dashes is a line, and no rule.
        plan.keep([at for at in plan.indexes if any(one.cells[at].text not in DASHES for one in used)])
        groups = grouped(((column.role, column.name), column) for column in used)
        table = [ColumnValues(plan, columns, self.names) for columns in groups.values()]
        for values in table:
            resolve_day_numbers(values)
            resolve_codes(values)
            resolve_texts(values, self.names)
            resolve_placeholders(values)
            resolve_unit(values)
        self.values = {column: values for values in table for column in values.columns}
        left_out = {index for one in table if one.left_out for _, index in one.places(one.left_out)}
        plan.keep([index for index in plan.indexes if index not in left_out])

    def read(self, column: Column, part: doc.Input | doc.Output) -> list[str]:
        """The column's cells as FEEL. What they show about the whole column is written into `part`."""
        values = self.values[column]
        column.type, part.type = values.type, "" if values.type == "Any" else values.type
        part.allowed = self._allowed(column, values)
        self._measure(column, part, values.measure)
        reader = CellReader(values.test, values.type, self.names, part.allowed, bare_formulas=False)
        read, texts = cache(partial(self._cell, values, reader)), []
        for index, cell in enumerate(column.cells):
            try:
                texts.append(read(cell))
            except Error as error:
                self._fail(self.plan.error(error.code, column, index, error.message, error.hint))
                texts.append("null")
        return resolve_ranges(self.plan, column, texts) if values.test else texts

    def _fail(self, error: Error) -> None:
        if len(self.errors) < _MAX_ERRORS:
            self.errors.append(error)

    def _allowed(self, column: Column, values: ColumnValues) -> str:
        try:
            if column.allowed.fault:
                raise Error("bad_cell", column.allowed.fault)
            text = CellReader(True, values.type, Names())(Cell(values.allowed[column]))
            self._check_names(text, test=True)
        except Error as error:
            self._fail(self.plan.sheet.error(error.code, self.plan.allowed_row, column.at, error.message, error.hint))
            return ""
        return "" if text == "-" else text

    def _measure(self, column: Column, part: doc.Input | doc.Output, measure: Measure) -> None:
        if column.type not in ("number", "integer") or not measure:
            return
        if isinstance(part, doc.Output):
            part.unit, part.decimals = measure.unit, measure.decimals
        elif fact := self.facts.get(column.name):
            if fact.unit and not figures.is_same_unit(fact.unit, measure.unit):
                message = f"This column is in {measure.unit}, but another table has `{fact.name}` in {fact.unit}."
                self._fail(self.plan.error("bad_cell", column, None, message, "Give them one unit, or two names."))
            counts = [one for one in (fact.decimals, measure.decimals) if one is not None]
            fact.unit, fact.decimals = max(fact.unit, measure.unit, key=len), max(counts, default=None)

    def _cell(self, values: ColumnValues, reader: CellReader, cell: Cell) -> str:
        if fault := cell.fault or values.faults.get(cell):
            raise Error("bad_cell", fault)
        text = values.texts.get(cell, "")
        if values.test and self._compares_with_a_fact(text, values.columns[0].name):
            return text
        if not values.test and text in DASHES and values.type != "string":
            return "null"
        try:
            found = reader(Cell(text, typed=False))
        except Error as error:
            is_misfit = error.hint.startswith("Write it like") and not values.is_stated
            hint = f"{error.hint} If the column holds words, set its type to Text." if is_misfit else error.hint
            raise Error(error.code, error.message, hint=hint) from None
        self._check_names(found, test=values.test)
        if values.type == "string" and not values.is_stated and re.match("[<>]=? -?[0-9]", found):
            raise Error("bad_cell", f"{quoted(cell.text)} compares numbers, but its column holds words.")
        if values.test and not values.is_stated and _COMPARISON.fullmatch(text) and found.startswith('"'):
            hint = "Leave only a number and its unit after the sign. For these very words, put them in quotes."
            raise Error("bad_cell", f"{quoted(cell.text)} is no comparison that can be read.", hint=hint)
        return found

    def _compares_with_a_fact(self, text: str, own: str) -> bool:
        """`amount < limit` under another heading is a whole condition in FEEL, in which both names are facts."""
        match try_parse_tests(text, self.names) if re.search(r"\w *[<>]", text) else None:
            case syntax.Tests(items=(syntax.Comparison(_, syntax.Name(left), syntax.Name()),)):
                return left != own and left in self.names
        return False

    def _check_names(self, text: str, *, test: bool) -> None:
        """A name that no heading gives would become a fact. What is no FEEL at all, the engine marks."""
        if not _LETTER.search(_QUOTED.sub("", text)):
            return
        used = names_used(try_parse_cell(text, self.names, tests=test), filters=False)
        for name in (one for one in used if one not in self.names and one not in feel.BUILTINS):
            hint = feel.near_name_hint(name, self.names.all()) or "If it is a fact, add a condition with that heading."
            raise Error("unknown_name", f"`{shortened(name)}` is not the name of any column.", hint=hint)


def _names_in_headings(plan: TablePlan) -> list[str]:
    """`order.total` and `count(items)` name the facts `order` and `items`."""
    names = []
    for column in plan.having("input"):
        if is_expression(column.name) and not column.name.startswith(("${", "#{")):
            names += [one.name for one in feel.free_names(feel.parse(column.name)) if one.name not in feel.BUILTINS]
    return names
