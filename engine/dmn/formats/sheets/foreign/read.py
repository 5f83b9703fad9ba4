"""The tables of a foreign file, as one model: they are found, each is planned, and the plans are built."""

from dmn.errors import Error
from dmn.feel.messages import shortened
from dmn.formats.sheets.foreign import find
from dmn.formats.sheets.foreign.blanks import read_blanks
from dmn.formats.sheets.foreign.build import build_model
from dmn.formats.sheets.foreign.columns import resolve_notation
from dmn.formats.sheets.foreign.conditions import expand_conditions, limit_pairs
from dmn.formats.sheets.foreign.headers import read_headers
from dmn.formats.sheets.foreign.hidden import drop_unused_rules, unused_columns
from dmn.formats.sheets.foreign.plan import TablePlan
from dmn.formats.sheets.foreign.pydmnrules.book import Book, executes, say_unused
from dmn.formats.sheets.foreign.pydmnrules.sequence import model_of
from dmn.formats.sheets.foreign.region import Region
from dmn.formats.sheets.foreign.roles import resolve_roles
from dmn.formats.sheets.foreign.sections import read_sections
from dmn.formats.sheets.foreign.shapes import resolve_shape
from dmn.formats.sheets.foreign.standard import standard_tables
from dmn.formats.sheets.grid import Sheet, letter
from dmn.formats.sheets.layout import Layout, Reading, TableLayout
from dmn.formats.sheets.questions import Questionnaire

type Wanted = list[tuple[Region, TableLayout]]

_NO_TABLE = "A table needs a row of headings, with at least one condition and one result, and a rule in each row below."


def read_foreign(sheets: list[Sheet], layout: Layout) -> Reading:
    reading, questionnaire, book = Reading(sheets), Questionnaire(layout.answers), Book.of(sheets)
    try:
        wanted = _stated(layout, reading) if layout.tables else _found(reading, book)
    except Error as error:
        return Reading(sheets, errors=[error])
    is_sequenced = book.runs([region for region, _ in wanted])
    for region, _ in wanted:
        region.is_sequenced = is_sequenced
    if not wanted and not reading.errors:
        reading.errors.append(Error("no_table", "No decision table was found.", hint=_NO_TABLE))
    tables = [_planned(region, stated, reading, questionnaire) for region, stated in wanted]
    plans = [table for table in tables if isinstance(table, TablePlan)]
    try:
        if len(plans) == len(tables) and not reading.errors and is_sequenced:
            reading.definitions = model_of(plans, book, reading.assumptions, partial=bool(layout.tables))
        elif plans and not reading.errors:
            reading.definitions, reading.errors = build_model(plans, reading.assumptions)
    except Error as error:
        reading.errors.append(error)
    reading.grids = [table.sheet for table in tables]
    reading.tables = [
        table.layout() if isinstance(table, TablePlan) else TableLayout(sheet=table.sheet.name, header_row=table.header)
        for table in tables
    ]
    reading.questions, reading.answered = questionnaire.having(answer=False), questionnaire.having(answer=True)
    if reading.questions:
        # Other errors may only come of a choice that stood in for an answer.
        reading.definitions = None
        reading.errors = [*questionnaire.errors, *(error for error in reading.errors if error.code == "bad_layout")]
    return reading


def _planned(region: Region, stated: TableLayout, reading: Reading, questionnaire: Questionnaire) -> TablePlan | Region:
    """As far as it can be planned: the bare region, if even its shape is not settled."""
    found: TablePlan | Region = region
    try:
        if shaped := resolve_shape(region, stated, questionnaire):
            found = plan = TablePlan(shaped, reading.assumptions, questionnaire)
            unused = unused_columns(shaped, stated, questionnaire)
            read_headers(plan)
            for column in plan.columns:
                column.role = "ignore" if column.at in unused else column.role
            resolve_roles(plan, stated)
            if not shaped.standard and shaped.shape == "rows" and not plan.stated:
                find.check_header(shaped)
            plan.check()
            read_sections(plan)
            # A rule may take a value from one above it that is then left out.
            read_blanks(plan, limit_pairs(plan))
            drop_unused_rules(plan)
            if not shaped.is_sequenced:
                resolve_notation(plan)
                expand_conditions(plan)
    except Error as error:
        reading.errors.append(error)
    return found


def _keyed(regions: list[Region]) -> list[Region]:
    """A sheet's only table needs no key, so that a new title does not make its questions new."""
    titles = [region.title for region in regions]
    for number, region in enumerate(regions if len(regions) > 1 else (), 1):
        region.key = region.title if region.title and titles.count(region.title) == 1 else f"table {number}"
    return regions


def _found(reading: Reading, book: Book) -> Wanted:
    """Where some table is drawn as in the standard, sheets with none hold something else, such as test data."""
    sheets = [sheet for sheet in reading.sheets if sheet.rows]
    candidates = [sheet for sheet in sheets if sheet.name not in book.sheets and (book.order or not sheet.hidden)]
    regions = _needed([region for sheet in candidates for region in _keyed(standard_tables(sheet))], book, reading)
    candidates = [sheet for sheet in candidates if not sheet.hidden]
    for sheet in () if regions else candidates:
        try:
            find.refuse_drools(sheet)
            regions += _keyed(find.plain(sheet))
        except Error as error:
            reading.errors.append(error)
    # Beside real tables, a sheet whose header has nothing under it is a cover or a note.
    regions = [region for region in regions if region.rows] or regions
    used = {region.sheet.name for region in regions} | (book.sheets if book.runs(regions) else set())
    for sheet in sheets:
        if sheet.name and sheet.name not in used:
            why = "it is hidden" if sheet.hidden else "no decision table was found in it"
            reading.assumptions.append(f"Sheet “{sheet.name}” is left out: {why}.")
    for region in regions:
        if not region.standard and region.header != next(iter(region.sheet.rows)):
            reading.assumptions.append(f"{region.sheet.where(region.header)} is taken as the header.")
    return [(region, TableLayout()) for region in regions]


def _needed(regions: list[Region], book: Book, reading: Reading) -> list[Region]:
    """Where the workbook lists the tables to run, those and any that a table could execute."""
    listed = {title for _, title in book.listed()}
    if not listed or any(map(executes, regions)):
        return regions
    needed = [region for region in regions if (region.title or region.sheet.name) in listed]
    reading.assumptions += [say_unused(region) for region in regions if needed and region not in needed]
    return needed or regions


def _stated(layout: Layout, reading: Reading) -> Wanted:
    wanted = []
    found: dict[str, list[Region]] = {}
    for table in layout.tables:
        try:
            sheet = _sheet(table, reading.sheets)
            if sheet.name not in found:
                found[sheet.name] = _keyed(standard_tables(sheet) or find.plain(sheet))
            wanted.append((_region(table, sheet, found[sheet.name]), table))
        except Error as error:
            reading.errors.append(error)
    return wanted


def _sheet(table: TableLayout, sheets: list[Sheet]) -> Sheet:
    named = [sheet for sheet in sheets if sheet.name == table.sheet or (not table.sheet and sheet.rows)]
    if len(named) != 1:
        names = ", ".join(f"“{sheet.name}”" for sheet in sheets[:20])
        message = f"There is no sheet “{shortened(table.sheet)}”." if table.sheet else "The layout must name a sheet."
        raise Error("bad_layout", message, hint=f"The file has {names}." if sheets[0].name else "A CSV file has none.")
    return named[0]


def _region(table: TableLayout, sheet: Sheet, regions: list[Region]) -> Region:
    if table.header_row is None:
        find.refuse_drools(sheet)
    regions = [region for region in regions if table.header_row in (None, region.header)]
    stated = {column.column.upper() for column in table.columns}
    if regions:
        # Tables side by side share their header row.
        return max(regions, key=lambda region: len(stated & set(map(letter, region.columns))))
    if table.header_row is None:
        raise sheet.error("no_table", 1, None, "No decision table was found.", "Say which row is the header.")
    return find.at_row(sheet, table.header_row)
