"""A crosstab has conditions across its top and down its side. Each of its cells is a rule."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import accumulate, product

from dmn.formats.sheets.column_types import DASHES
from dmn.formats.sheets.foreign import keywords
from dmn.formats.sheets.foreign.pydmnrules.book import EXECUTE
from dmn.formats.sheets.foreign.region import Region, UnfoldedSheet
from dmn.formats.sheets.grid import Cell, Position, Sheet, check_cells
from dmn.formats.sheets.layout import Role
from dmn.limits import MAX_RULES

_NOT_OFFERED = {"", *DASHES}
_PART = re.compile(r'(?:"[^"]*"|[^,"])+')


@dataclass(slots=True)
class Axes:
    """The rows `top` and the columns `side` hold conditions, and the results lie in `rows` and `columns`.

    With several `results`, either the row `result_row` says which one a column holds, or each cell lists them all.
    """

    top: list[int]
    side: list[int]
    rows: list[int]
    columns: list[int]
    top_names: list[str] = field(default_factory=list)
    side_names: list[str] = field(default_factory=list)
    results: list[str] = field(default_factory=list)
    result_row: int | None = None
    notes: int | None = None


def spread(sheet: Sheet, row: int, columns: list[int]) -> list[int]:
    """For each column, the one that has its heading in this row: a heading reaches up to the next."""
    headed: Iterator[int] = accumulate(columns, lambda before, at: at if sheet.text(row, at) else before)
    return list(headed)


def unfolded(region: Region, axes: Axes) -> Region:
    """The same rules, one in each row."""
    sheet, top, left = region.sheet, region.header, region.columns[0]
    names = [*axes.side_names, *axes.top_names, *axes.results, *["Notes"] * bool(axes.notes)]
    if len(axes.rows) * len(axes.columns) > MAX_RULES:
        raise sheet.error("limit", top, None, f"A crosstab may have at most {MAX_RULES:,} results.")
    check_cells(len(axes.rows) * len(axes.columns) * len(names))
    first_result = len(axes.side) + len(axes.top)
    places = [_heading_places(region, axes), *(_cell_places if region.standard else _rule_places)(sheet, axes)]

    def origin(row: int, column: int) -> Position:
        line = places[min(row - top, len(places) - 1)]
        return line[min(column - left, len(line) - 1)]

    view = UnfoldedSheet.of(sheet, top, origin, left + first_result)
    view.rows[top] = {column: Cell(name) for column, name in enumerate(names, left)}
    for row, line in enumerate(places[1:], top + 1):
        cells = [sheet.cell(*place) for place in line]
        if axes.result_row is None and len(axes.results) > 1 and len(line) > first_result:
            cells[first_result : first_result + len(axes.results)] = _parted(sheet, line[first_result], axes.results)
        view.rows[row] = {column: cell for column, cell in enumerate(cells, left) if cell.text}
        view.struck.update((row, column) for column, place in enumerate(line, left) if place in sheet.struck)
        at_row, at_column = line[min(first_result, len(line) - 1)]
        if at_row in sheet.hidden_rows or at_column in sheet.hidden_columns:
            view.hidden_rows.add(row)
    columns = list(range(left, left + len(names)))
    roles: list[Role] = ["input" if offset < first_result else "output" for offset in range(len(names))]
    if axes.notes:
        roles[-1] = "reason"
    return replace(
        region,
        sheet=view,
        rows=[row for row in view.rows if row > top],
        columns=columns,
        groups=[],
        shape="crosstab",
        roles=dict(zip(columns, roles, strict=True)),
        keys=dict(zip(columns, keys_of(axes), strict=False)),
    )


def keys_of(axes: Axes) -> list[str]:
    """What stands for each condition and result, in the order of the unfolded columns."""
    counts = [("side", len(axes.side)), ("top", len(axes.top)), ("result", len(axes.results))]
    return [f"{stem} {number}" if number > 1 else stem for stem, count in counts for number in range(1, count + 1)]


def _heading_places(region: Region, axes: Axes) -> list[Position]:
    row, column = axes.rows[0], axes.columns[0]
    side, top = [(row, at) for at in axes.side], [(at, column) for at in axes.top]
    return [*side, *top, *[(row, column)] * len(axes.results), (region.header, axes.notes or column)]


def _cell_places(sheet: Sheet, axes: Axes) -> Iterator[list[Position]]:
    """Where each rule of a standard crosstab has its cells. To execute no table is a rule too."""
    for row, column in product(axes.rows, axes.columns):
        if sheet.text(row, column) not in _NOT_OFFERED or axes.results == [EXECUTE]:
            conditions = [*product([row], axes.side), *product(axes.top, [column])]
            yield [*conditions, *[(row, column)] * len(axes.results)]


def _rule_places(sheet: Sheet, axes: Axes) -> Iterator[list[Position]]:
    """Where each rule of a plain crosstab has its cells. A row that only heads a section stays one."""
    levels = [[(row, at) for at in spread(sheet, row, axes.columns)] for row in axes.top]
    heads = [list(head) for head in zip(*levels, strict=True)]
    groups = [(head, [column] * len(axes.results)) for head, column in zip(heads, axes.columns, strict=True)]
    if axes.result_row is not None:
        groups = _by_result(sheet, axes, axes.result_row, heads)
    # Among ticks, an empty cell is a no.
    are_ticks = all(keywords.TICK.fullmatch(sheet.text(row, at) or "x") for row in axes.rows for at in axes.columns)
    for row in axes.rows:
        side = [(row, column) for column in axes.side]
        if list(sheet.own_cells(row)) == axes.side[:1] and keywords.kind(sheet.cell(*side[0])) == "text":
            merged = (row, axes.columns[0]) in sheet.merged
            if merged or not (are_ticks or any(sheet.text(row, column) for column in axes.columns)):
                yield side[:1]
                continue
        for head, columns in groups:
            if are_ticks or any(sheet.text(row, column) not in _NOT_OFFERED for column in columns):
                yield [*side, *head, *((row, column) for column in [*columns, axes.notes] if column)]


def _by_result(
    sheet: Sheet, axes: Axes, row: int, heads: list[list[Position]]
) -> list[tuple[list[Position], list[int]]]:
    """The columns that are under the same conditions, each with those."""
    groups: dict[tuple[str, ...], tuple[list[Position], list[int]]] = {}
    order = list(dict.fromkeys(sheet.text(row, at) for at in spread(sheet, row, axes.columns)))
    for head, column, at in zip(heads, axes.columns, spread(sheet, row, axes.columns), strict=True):
        _, columns = groups.setdefault(tuple(sheet.text(*place) for place in head), (head, [0] * len(order)))
        columns[order.index(sheet.text(row, at))] = column
    return list(groups.values())


def _parted(sheet: Sheet, place: Position, results: list[str]) -> list[Cell]:
    parts = [Cell(part.strip()) for part in _PART.findall(sheet.checked_cell(*place).text)]
    if len(parts) != len(results):
        message = f"It needs {len(results)} values with commas between them, one for each result."
        raise sheet.error("bad_cell", *place, message)
    return parts
