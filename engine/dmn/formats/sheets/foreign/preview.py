"""The first rules of a table in words, before anything about it is settled."""

from dataclasses import replace

from dmn.errors import Error
from dmn.formats.sheets.foreign.headers import read_headers
from dmn.formats.sheets.foreign.plan import TablePlan
from dmn.formats.sheets.foreign.region import Region
from dmn.formats.sheets.foreign.roles import resolve_roles
from dmn.formats.sheets.layout import TableLayout
from dmn.formats.sheets.questions import Questionnaire

_ROWS = 12


def first_rules(region: Region) -> list[str]:
    try:
        plan = TablePlan(replace(region, rows=region.rows[:_ROWS]), [], Questionnaire({}))
        read_headers(plan)
        resolve_roles(plan, TableLayout())
    except Error:
        return []  # it is raised again if this reading is chosen
    return plan.as_written(plan.indexes)
