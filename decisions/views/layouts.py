"""The part of the preview in which the user says how each table of a spreadsheet is read."""

from dataclasses import dataclass
from typing import Any

import msgspec
from django.http import QueryDict

from access.refusals import Invalid
from dmn.formats.sheets import ColumnLayout, Layout, Reading, TableLayout
from dmn.formats.sheets.grid import Sheet, letter
from dmn.formats.sheets.layout import POLICIES, TYPES

ROLES = {"input": "Condition", "output": "Result", "reason": "Reason", "id": "Rule id", "ignore": "Leave out"}
CHOICES = {
    "roles": list(ROLES.items()),
    "types": [("", "Work it out"), *TYPES.items()],
    "policies": [("", "Work it out"), *((name, f"{meaning} ({name})") for name, (_, meaning) in POLICIES.items())],
}
_ROWS_ABOVE, _ROWS_BELOW = 3, 6


@dataclass(frozen=True, slots=True)
class Excerpt:
    """A table's layout, with the rows of the sheet around its header: each one's number and texts."""

    layout: TableLayout
    columns: list[ColumnLayout]
    rows: list[tuple[int, list[str]]]
    more: bool


def excerpts(reading: Reading, stated: Layout | None) -> list[Excerpt]:
    """A table that could not even be planned stays on the page as it was stated, so that it can be put right."""
    planned = {(table.sheet, table.header_row) for table in reading.tables}
    planned |= {(table.sheet, None) for table in reading.tables}
    failed = [table for table in (stated.tables if stated else []) if (table.sheet, table.header_row) not in planned]
    if not reading.tables and not failed:
        failed = [TableLayout(sheet=next(sheet.name for sheet in reading.sheets if sheet.rows))]
    by_name = {sheet.name: sheet for sheet in reading.sheets}
    return [_excerpt(by_name.get(table.sheet, Sheet()), table) for table in (*reading.tables, *failed)]


def _excerpt(sheet: Sheet, table: TableLayout) -> Excerpt:
    header = table.header_row or 0
    below = [row for row in sheet.rows if row >= header]
    shown = [row for row in sheet.rows if row < header][-_ROWS_ABOVE:] + below[: _ROWS_BELOW + 1]
    places = {letter(at): at for row in shown for at in sheet.rows[row]}
    columns = table.columns or [ColumnLayout(column=name) for name in sorted(places, key=places.__getitem__)[:26]]
    rows = [(row, [sheet.text(row, places.get(one.column, 0)) for one in columns]) for row in shown]
    return Excerpt(table, columns, rows, len(below) > _ROWS_BELOW + 1)


def stated_layout(form: QueryDict) -> Layout | None:
    """What the preview's controls say. They are named `TABLE-field` and `TABLE-LETTER-field`."""
    tables = [_table(form, key) for key in form.getlist("table")]
    tables += [{"sheet": name} for name in form.getlist("add") if name]
    try:
        return msgspec.convert({"tables": tables}, Layout, strict=False) if tables else None
    except msgspec.ValidationError as error:
        raise Invalid.at("", "bad_layout", f"These choices cannot be used: {error}.") from None


def _table(form: QueryDict, key: str) -> dict[str, Any]:
    sheet, header = form.get(f"{key}-sheet", ""), form.get(f"{key}-header", "")
    # What was chosen for another sheet, or for another header's columns, no longer applies.
    if sheet != form.get(f"{key}-was-sheet", ""):
        return {"sheet": sheet}
    table: dict[str, Any] = {"sheet": sheet, "header_row": header or None, "hit_policy": form.get(f"{key}-policy", "")}
    if header == form.get(f"{key}-was-header", ""):
        fields = ("role", "name", "type")
        table["name"] = form.get(f"{key}-name", "")
        table["columns"] = [
            {"column": at, **{field: text for field in fields if (text := form.get(f"{key}-{at}-{field}"))}}
            for at in form.getlist(f"{key}-column")
        ]
    return table
