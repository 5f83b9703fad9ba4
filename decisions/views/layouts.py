"""The part of the preview in which the user says how each table of a spreadsheet is read.

The controls are named `TABLE-field` and `TABLE-LETTER-field`. One that shows what the import worked out has that value
in `NAME-found` too. Only what differs from it is the user's word, which stops a question and is remembered.
"""

from typing import Any, NamedTuple

import msgspec
from django.http import QueryDict

from access.refusals import Invalid
from decisions.views.sheet_samples import SheetSample, sample_of
from dmn.formats.sheets import POLICIES, TYPES, ColumnLayout, Layout, Reading, Sheet, TableLayout, letter

ROLES = {"input": "Condition", "output": "Result", "reason": "Reason", "id": "Rule id", "ignore": "Leave out"}
SHAPES = {"rows": "A rule in each row", "columns": "A rule in each column", "crosstab": "A grid of results"}
CHOICES = {
    "roles": list(ROLES.items()),
    "shapes": [("", "Work it out"), *SHAPES.items()],
    "types": [("", "Work it out"), *TYPES.items()],
    "policies": [("", "Work it out"), *((name, f"{meaning} ({name})") for name, (_, meaning) in POLICIES.items())],
}
_ROWS_ABOVE, _ROWS_BELOW = 3, 6
_OF_A_TABLE = {"name": "name", "policy": "hit_policy", "shape": "shape"}
_OF_A_COLUMN = ("role", "name", "type")


class Excerpt(NamedTuple):
    """A table's layout and its first rows. `found` has the names and values of the controls that were worked out."""

    key: int
    layout: TableLayout
    columns: list[tuple[ColumnLayout, str]]
    cells: SheetSample
    more: bool
    unfolded: bool
    found: list[tuple[str, str]]


def excerpts(reading: Reading, stated: Layout) -> list[Excerpt]:
    """A table that could not even be planned stays on the page as it was stated, so that it can be put right."""
    sheets, waiting, tables = {sheet.name: sheet for sheet in reading.sheets}, list(stated.tables), []
    for table, grid in zip(reading.tables, reading.grids, strict=True):
        own = [one for one in waiting if one.sheet in ("", table.sheet)]
        said = next((one for one in own if one.header_row in (None, table.header_row)), own[0] if own else None)
        waiting = [one for one in waiting if one is not said]
        tables.append((table, grid, said or TableLayout()))
    if not tables and not waiting:
        waiting = [TableLayout(sheet=next(sheet.name for sheet in reading.sheets if sheet.rows))]
    tables += [(table, sheets.get(table.sheet, Sheet()), table) for table in waiting]
    return [_excerpt(key, *each) for key, each in enumerate(tables, 1)]


def _excerpt(key: int, table: TableLayout, grid: Sheet, stated: TableLayout) -> Excerpt:
    header = table.header_row or 0
    below = [row for row in grid.rows if row >= header]
    above = [] if grid.is_unfolded else [row for row in grid.rows if row < header][-_ROWS_ABOVE:]
    rows = above + below[: _ROWS_BELOW + 1]
    roles = {column.column: column.role or "" for column in table.columns if column.role}
    headings = {letter(at): cell.text for at, cell in grid.rows.get(header, {}).items()}
    said = {column.column.upper(): column for column in stated.columns}
    found = [
        (f"{key}-{name}", getattr(table, field)) for name, field in _OF_A_TABLE.items() if not getattr(stated, field)
    ]
    found += [
        (f"{key}-{column.column}-{field}", getattr(column, field))
        for column in table.columns
        for field in _OF_A_COLUMN
        if not getattr(said.get(column.column), field, "")
    ]
    return Excerpt(
        key=key,
        layout=table,
        columns=[(column, headings.get(column.column, "")) for column in table.columns if column.role],
        cells=sample_of(grid, rows, header=header, roles=roles),
        more=len(below) > _ROWS_BELOW + 1,
        unfolded=grid.is_unfolded,
        found=[(name, value) for name, value in found if value],
    )


def reads_nothing(form: QueryDict) -> bool:
    return "1-was-sheet" in form and not form.getlist("table") and not form.get("add")


def stated_tables(form: QueryDict, *, reshaped: bool) -> list[TableLayout]:
    """None are stated while the user has changed nothing, so that they are found anew after each answer.

    The form is `reshaped` if the question of a table's shape has got another answer.
    """
    keys, added = form.getlist("table"), [{"sheet": name} for name in form.getlist("add") if name]
    tables = [_table(form, key, reshaped=reshaped) for key in keys]
    shown = sum(name.endswith("-was-sheet") for name in form)
    if "lists-tables" not in form and not added and len(keys) == shown and not any(changed for _, changed in tables):
        return []
    try:
        return msgspec.convert({"tables": [*(table for table, _ in tables), *added]}, Layout, strict=False).tables
    except msgspec.ValidationError as error:
        raise Invalid.at("", "bad_layout", f"These choices cannot be used: {error}.") from None


def _table(form: QueryDict, key: str, *, reshaped: bool) -> tuple[dict[str, Any], bool]:
    """The table's layout, and whether any of it is the user's word."""

    def stated(name: str) -> str:
        text = form.get(f"{key}-{name}", "")
        return "" if text == form.get(f"{key}-{name}-found") else text

    def changed(name: str) -> bool:
        return form.get(f"{key}-{name}", "") != form.get(f"{key}-was-{name}", "")

    # What was chosen for another sheet, or for the columns of another header or shape, no longer applies.
    sheet = form.get(f"{key}-sheet", "")
    if changed("sheet"):
        return {"sheet": sheet}, True
    said = {field: text for name, field in _OF_A_TABLE.items() if (text := stated(name))}
    table = {"sheet": sheet, "header_row": form.get(f"{key}-header") or None, **said}
    if changed("header") or changed("shape"):
        return table, True
    if reshaped:
        return table | {"shape": None}, bool(said)
    columns = [
        {"column": at, **{field: text for field in _OF_A_COLUMN if (text := stated(f"{at}-{field}"))}}
        for at in form.getlist(f"{key}-column")
    ]
    if not any(len(column) > 1 for column in columns):
        return table | {"columns": columns}, bool(said)
    # The letters are those of the table in this shape.
    return table | {"columns": columns, "shape": form.get(f"{key}-shape") or None}, True
