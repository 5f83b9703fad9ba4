"""The tables of a foreign file, as one model."""

from dmn.errors import Error
from dmn.feel.wording import shortened
from dmn.formats.sheets.foreign import find
from dmn.formats.sheets.foreign.build import Builder
from dmn.formats.sheets.foreign.conditions import spell_out
from dmn.formats.sheets.foreign.margins import read_margins
from dmn.formats.sheets.foreign.plan import Plan
from dmn.formats.sheets.foreign.roles import settle_roles
from dmn.formats.sheets.grid import Sheet, letter
from dmn.formats.sheets.layout import Layout, Reading, TableLayout
from dmn.formats.sheets.questions import Interview


def read_foreign(sheets: list[Sheet], layout: Layout | None) -> Reading:
    reading = Reading(sheets)
    wanted = _stated(layout, reading) if layout and layout.tables else _found(reading)
    interview = Interview(layout.answers if layout else {})
    plans = []
    for region, stated in wanted:
        try:
            plans.append(plan := Plan(region, reading.assumptions, interview))
            read_margins(plan)
            settle_roles(plan, stated)
            if not region.corner and not any(column.role for column in stated.columns):
                find.check_header(region)
            plan.check()
            spell_out(plan, stated)
        except Error as error:
            reading.errors.append(error)
    if not wanted and not reading.errors:
        hint = (
            "A table needs a row of headings, with at least one condition and one result, and a rule in each row below."
        )
        reading.errors.append(Error("no_table", "No decision table was found.", hint=hint))
    builder = Builder(plans, [name for sheet in sheets for name in find.glossary(sheet) or []], reading.assumptions)
    if not reading.errors:
        model = builder.model()
        reading.errors = builder.errors
        reading.definitions = None if reading.errors else model
    reading.tables, reading.grids = [plan.layout() for plan in plans], [plan.sheet for plan in plans]
    reading.questions, reading.answered = interview.having(answer=False), interview.having(answer=True)
    if reading.questions:
        # Other errors may only come of a choice that stood in for an answer.
        reading.definitions = None
        reading.errors = [*interview.errors, *(error for error in reading.errors if error.code == "bad_layout")]
    return reading


def _found(reading: Reading) -> list[tuple[find.Region, TableLayout]]:
    """Where some table has a hit policy in its corner, sheets with none hold something else, such as test data."""
    sheets = [sheet for sheet in reading.sheets if sheet.rows]
    candidates = [sheet for sheet in sheets if not sheet.hidden and find.glossary(sheet) is None]
    drawn = {sheet.name: find.cornered(sheet) for sheet in candidates}
    unread = {sheet.name: error for sheet in candidates if (error := find.unread_layout(sheet))}
    reading.errors += unread.values()
    regions = [region for found in drawn.values() for region in found]
    if not regions:
        regions = [region for sheet in candidates if sheet.name not in unread for region in find.plain(sheet)]
        # Beside real tables, a sheet whose header has nothing under it is a cover or a note.
        regions = [region for region in regions if region.rows] or regions
    for sheet in sheets:
        if sheet.name and sheet.name not in unread and not any(region.sheet is sheet for region in regions):
            why = "it is hidden" if sheet.hidden else "no decision table was found in it"
            reading.assumptions.append(f"Sheet “{sheet.name}” is left out: {why}.")
    for region in regions:
        if region.header != next(iter(region.sheet.rows)) and not region.corner:
            reading.assumptions.append(f"{region.sheet.where(region.header)} is taken as the header.")
    return [(region, TableLayout()) for region in regions]


def _stated(layout: Layout, reading: Reading) -> list[tuple[find.Region, TableLayout]]:
    wanted = []
    for table in layout.tables:
        try:
            wanted.append((_region(table, reading.sheets), table))
        except Error as error:
            reading.errors.append(error)
    return wanted


def _region(table: TableLayout, sheets: list[Sheet]) -> find.Region:
    named = [sheet for sheet in sheets if sheet.name == table.sheet or (not table.sheet and sheet.rows)]
    if len(named) != 1:
        names = ", ".join(f"“{sheet.name}”" for sheet in sheets[:20])
        message = f"There is no sheet “{shortened(table.sheet)}”." if table.sheet else "The layout must name a sheet."
        raise Error("bad_layout", message, hint=f"The file has {names}." if sheets[0].name else "A CSV file has none.")
    sheet = named[0]
    regions = find.cornered(sheet)
    if not regions and table.header_row is None and (error := find.unread_layout(sheet)):
        raise error
    regions = [region for region in regions or find.plain(sheet) if table.header_row in (None, region.header)]
    stated = {column.column.upper() for column in table.columns}
    if regions:
        # Tables side by side share their header row.
        return max(regions, key=lambda region: len(stated & set(map(letter, region.columns))))
    if table.header_row is None:
        raise sheet.error("no_table", 1, None, "No decision table was found.", "Say which row is the header.")
    return find.at_row(sheet, table.header_row)
