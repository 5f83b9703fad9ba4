"""A cost matrix as people paste it from a spreadsheet, or type it. Free of Django."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from dmn import Error, plain
from dmn.formats.sheets import Cell, Sheet, normalize_heading, read_text, unguard
from dmn.plain import shortened

# Whether the first row names the tasks, and whether the first column names the resources.
LAYOUTS = {"both": (True, True), "row": (True, False), "column": (False, True), "none": (False, False)}

_FORBIDDEN = {"", "-", "--", "\N{EN DASH}", "\N{EM DASH}", "x", "n/a", "na", "no", "null", "none", "inf", "∞"}
_TOTALS = {"total", "totals", "sum", "grand total"}
_RULED_LINE = re.compile(r":?-{3,}:?")
_TWO_WAYS = re.compile(r"\D*[1-9]\d{0,2}([.,])\d{3}\D*")
_DECIMAL_MARK = re.compile(r"([.,])\d+\D*$")
_SPACES = str.maketrans({"\N{NO-BREAK SPACE}": " ", "\N{NARROW NO-BREAK SPACE}": " ", "\N{MINUS SIGN}": "-"})


@dataclass
class _Layout:
    rows: list[int]
    columns: list[int]
    # The row of the tasks' names, and the column of the resources' names.
    header: int | None = None
    names: int | None = None
    # 1 where the header has no cell above the names, so that it starts a column early.
    shift: int = 0


def read_matrix(text: str, layout: str = "") -> dict[str, Any]:
    """The `resources`, `tasks` and `costs` of an assignment. Raises dmn.Error, which names the cell at fault."""
    sheet = _sheet(text)
    found = _layout(sheet, layout)
    mark = _decimal_mark(sheet.text(row, column) for row in found.rows for column in found.columns)
    return {
        "resources": [
            _name(sheet, row, found.names) if found.names else f"Resource {number}"
            for number, row in enumerate(found.rows, 1)
        ],
        "tasks": [
            _name(sheet, found.header, column - found.shift) if found.header else f"Task {number}"
            for number, column in enumerate(found.columns, 1)
        ],
        "costs": [[_cost(sheet, row, column, mark) for column in found.columns] for row in found.rows],
    }


def _sheet(text: str) -> Sheet:
    sheet = read_text(text)
    unguard(sheet)
    if all(width == 1 for width in sheet.widths.values()):
        _split_at_spaces(sheet)
    # The line under the header of a Markdown table.
    rows = sheet.rows.items()
    sheet.rows = {row: cells for row, cells in rows if not all(_RULED_LINE.fullmatch(c.text) for c in cells.values())}
    if not sheet.rows:
        raise Error("bad_matrix", "Paste the costs: a row for each resource, and a column for each task.")
    return sheet


def _split_at_spaces(sheet: Sheet) -> None:
    """Two spaces part the cells where that gives even rows, so that a name may have one."""
    lines = {row: cells[1].text for row, cells in sheet.rows.items()}
    wide = {row: re.split(r"\s{2,}", line) for row, line in lines.items()}
    is_even = len({len(cells) for cells in list(wide.values())[1:]}) == 1 and min(map(len, wide.values())) > 1
    for row, line in lines.items():
        parts = wide[row] if is_even else line.split()
        sheet.rows[row], sheet.widths[row] = dict(enumerate(map(Cell, parts), 1)), len(parts)


def _number(text: str) -> Decimal | None:
    if re.fullmatch(r"-?\d+(\.\d+)?[eE][-+]?\d\d?", text):
        return Decimal(text)
    return plain.read_number(text.translate(_SPACES))


def _is_text(text: str) -> bool:
    return text.lower() not in _FORBIDDEN and _number(text) is None


def _are_names(texts: Iterable[str]) -> bool:
    """One slip of the finger among numbers does not make them names."""
    filled = [text for text in texts if text.lower() not in _FORBIDDEN]
    return 2 * sum(map(_is_text, filled)) > len(filled)


def _table_rows(sheet: Sheet) -> list[int]:
    """Without a title above the table, or a note below it."""
    rows = list(sheet.rows)
    left = min(min(cells) for cells in sheet.rows.values())
    if max(map(len, sheet.rows.values())) > 1:
        for end in (0, -1):
            while list(sheet.rows[rows[end]]) == [left] and _is_text(sheet.text(rows[end], left)):
                rows.pop(end)
    return rows


def _layout(sheet: Sheet, stated: str) -> _Layout:
    rows = _table_rows(sheet)
    used = {column for row in rows for column in sheet.rows[row]}
    found = _Layout(rows, list(range(min(used), max(used) + 1)))
    has_header, has_names = LAYOUTS.get(stated) or _find_names(sheet, found)
    if has_header:
        found.header = rows.pop(0)
    if has_names:
        found.names = found.columns.pop(0)
        found.rows = [row for row in rows if normalize_heading(sheet.text(row, found.names)) not in _TOTALS]
    if not found.rows or not found.columns:
        raise Error("bad_matrix", "There are names here, but no costs.")
    _check_widths(sheet, found)
    if header := found.header:
        named = {column: normalize_heading(sheet.text(header, column - found.shift)) for column in found.columns}
        found.columns = [column for column, name in named.items() if name not in _TOTALS and (name or column in used)]
    return found


def _find_names(sheet: Sheet, found: _Layout) -> tuple[bool, bool]:
    top, left = found.rows[0], found.columns[0]
    corner = sheet.text(top, left)
    across = [sheet.text(top, column) for column in found.columns[1:]]
    down = [sheet.text(row, left) for row in found.rows[1:]]
    has_header, has_names = _are_names(across), _are_names(down)
    if not (across and down):
        # In a single row or column, a name in the corner is that line's own, unless all of the line is names.
        is_named = _is_text(corner)
        return (has_header, is_named and not has_header) if across else (is_named and not has_names, has_names)
    if not corner and (has_header or has_names):
        return True, True
    if not has_header and not has_names and (_is_text(corner) or (not corner and _are_ids(across) and _are_ids(down))):
        message = "It is not clear whether the first row and column are names or costs."
        raise sheet.error("bad_matrix", top, left, message, "Mend this cell, or choose where the names are.")
    if has_header and not has_names and len(down) > 2 and _are_ids(down):
        message = "It is not clear whether the numbers below this are names or costs."
        raise sheet.error("bad_matrix", top, left, message, "Choose where the names are.")
    return has_header, has_names


def _are_ids(texts: list[str]) -> bool:
    """Whether they are whole numbers in a row, as ids are."""
    start = int(texts[0]) if re.fullmatch(r"[0-9]{1,9}", texts[0]) else 0
    return texts == [str(start + step) for step in range(len(texts))]


def _check_widths(sheet: Sheet, found: _Layout) -> None:
    """An empty cell forbids a pair, so a missing cell must not pass for one."""
    last, usual = found.columns[-1], Counter(sheet.widths[row] for row in found.rows).most_common(1)[0][0]
    if found.header and found.names in sheet.rows[found.header] and sheet.widths[found.header] == usual - 1:
        found.shift = 1
    width = sheet.widths[found.header] + found.shift if found.header else usual
    for row in found.rows:
        if max(sheet.rows[row]) > width or sheet.widths[row] < min(width, last):
            message = f"It has {sheet.widths[row]} cells, where {width} are expected."
            raise sheet.error("bad_matrix", row, None, message, "Write - for a pair that is forbidden.")


def _name(sheet: Sheet, row: int, column: int) -> str:
    if not (name := " ".join(sheet.text(row, column).split())):
        raise sheet.error("bad_matrix", row, column, "A name is missing here.")
    return name


def _decimal_mark(texts: Iterable[str]) -> str:
    """The one that the cells which can be read in one way only agree on."""
    marks = set()
    for text in texts:
        if (found := _DECIMAL_MARK.search(text)) and not _TWO_WAYS.fullmatch(text):
            marks.add(found[1] if text.count(found[1]) == 1 else {".": ",", ",": "."}[found[1]])
    return marks.pop() if len(marks) == 1 else ""


def _cost(sheet: Sheet, row: int, column: int, mark: str) -> Decimal | None:
    text = sheet.checked_cell(row, column).text
    if text.lower() in _FORBIDDEN:
        return None
    if found := _TWO_WAYS.fullmatch(text):
        # Commas part the cells only where the decimal mark is a point.
        if not (mark := mark or ("." if sheet.separator == "," else "")):
            whole = text.replace(found[1], "")
            hint = f"Write {whole} for thousands, or add a decimal place, as in {text}0."
            raise sheet.error("bad_matrix", row, column, f"{text} can be read in two ways.", hint)
        text = text.replace(found[1], "." if found[1] == mark else "")
    if (cost := _number(text)) is None:
        hint = "Write a number, or leave the cell empty to forbid the pair."
        raise sheet.error("bad_matrix", row, column, f"“{shortened(text)}” is not a cost.", hint)
    return cost
