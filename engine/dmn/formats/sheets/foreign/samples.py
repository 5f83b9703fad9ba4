"""The first rules of a table in words, before anything about it is settled."""

from dataclasses import replace

from dmn.errors import Error
from dmn.formats.sheets.foreign.margins import read_margins
from dmn.formats.sheets.foreign.plan import Plan
from dmn.formats.sheets.foreign.region import Region
from dmn.formats.sheets.foreign.roles import settle_roles
from dmn.formats.sheets.layout import TableLayout
from dmn.formats.sheets.questions import Interview

_ROWS = 12


def first_rules(region: Region) -> list[str]:
    try:
        plan = Plan(replace(region, rows=region.rows[:_ROWS]), [], Interview({}))
        read_margins(plan)
        settle_roles(plan, TableLayout())
    except Error:
        return []  # it is raised again if this reading is chosen
    return plan.in_words((index, {}) for index in range(len(plan.rows)))
