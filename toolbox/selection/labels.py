"""Reading labelled requests from a spreadsheet with the columns `request` and `tool`."""

from collections.abc import Collection

from dmn import Error
from dmn.formats import sheets
from dmn.formats.sheets import Sheet, normalize_heading
from toolbox.models import ASK_HUMAN
from toolbox.selection.report import Labelled

_HEADINGS = ("request", "tool")


def read(data: bytes, name: str, tools: Collection[str]) -> list[Labelled]:
    """Raises `dmn.Error`, which names the cell."""
    if not sheets.is_sheet(name):
        raise Error("bad_sheet", "Choose an .xlsx or a .csv file.")
    for sheet in sheets.read_sheets(data, name):
        for row, cells in sheet.rows.items():
            columns = {normalize_heading(cell.text): column for column, cell in cells.items()}
            if all(each in columns for each in _HEADINGS):
                return _below(sheet, row, columns["request"], columns["tool"], tools)
    raise Error("bad_sheet", "No row has the two headings “request” and “tool”.")


def _below(sheet: Sheet, header: int, requests: int, labels: int, tools: Collection[str]) -> list[Labelled]:
    # A name as it is spelled wins over one that differs in letter case or spacing.
    names = {normalize_heading(name): name for name in (*tools, ASK_HUMAN)} | {name: name for name in tools}
    labelled = []
    for row in (each for each in sheet.rows if each > header):
        request, label = sheet.checked_cell(row, requests).text, sheet.checked_cell(row, labels).text
        if (normalize_heading(request), normalize_heading(label)) in (("", ""), _HEADINGS):
            continue
        sheet.check_width(row, header)
        if not request:
            raise sheet.error("bad_cell", row, requests, "The request is missing.")
        if (tool := names.get(label) or names.get(normalize_heading(label))) is None:
            fault = f"There is no tool “{label[:100]}”." if label else "The tool is missing."
            raise sheet.error("bad_cell", row, labels, f"{fault} Where none fits, write {ASK_HUMAN}.")
        labelled.append(Labelled(request, tool))
    if not labelled:
        raise Error("bad_sheet", "There are no requests under the headings.")
    return labelled
