"""Tables that have a rule in each column."""

from dataclasses import replace

from dmn.formats.sheets.foreign import keywords
from dmn.formats.sheets.foreign.region import Region, UnfoldedSheet
from dmn.formats.sheets.grid import Cell, Position, check_cells
from dmn.limits import MAX_COLUMNS


def transpose(region: Region, rows: list[int], columns: list[int]) -> Region:
    """The `rows` become columns and the `columns` rows, in the order given."""
    sheet, top, left = region.sheet, region.header, region.columns[0]
    check_cells(len(rows) * len(columns))
    across = {row: left + offset for offset, row in enumerate(rows)}
    down = {column: top + offset for offset, column in enumerate(columns)}

    def origin(row: int, column: int) -> Position:
        return rows[min(column - left, len(rows) - 1)], columns[min(row - top, len(columns) - 1)]

    view = UnfoldedSheet.of(sheet, top, origin, left)
    for column, new_row in down.items():
        for row, new_column in across.items():
            old, new = (row, column), (new_row, new_column)
            if (cell := sheet.cell(*old)).text:
                view.rows.setdefault(new_row, {})[new_column] = cell
            if (first := sheet.merged.get(old)) and first[0] in across and first[1] in down:
                view.merged[new] = down[first[1]], across[first[0]]
            if old in sheet.struck:
                view.struck.add(new)
            if old in sheet.double_under and across.get(row + 1) == new_column + 1:
                view.double_lines.add(new)
            if old in sheet.double_lines:
                view.double_under.add(new)
    view.hidden_rows = {down[column] for column in columns if column in sheet.hidden_columns}
    view.hidden_columns = {across[row] for row in rows if row in sheet.hidden_rows}
    below = [row for row in view.rows if row > top]
    return replace(region, sheet=view, rows=below, columns=list(across.values()), groups=[], shape="columns")


class ColumnwiseTable:
    """A plain table, seen as one that has its headings down the side."""

    def __init__(self, region: Region) -> None:
        self.region, sheet = region, region.sheet
        first, *others = region.columns
        # A first row with merged cells looks like headings over groups of columns.
        above = [row for row in reversed(region.groups) if first in sheet.own_cells(row)]
        self.rows = [*above, region.header, *region.rows]
        self.top = top = self.rows[0]
        side = [sheet.text(row, first) for row in self.rows]
        roles = {keywords.role_in(text) for text in side if text and not keywords.is_id(text)}
        # `Conditions` and `Actions` stand in a column of their own, or each alone in a row above what it marks.
        self.has_markers = len(others) > 1 and None not in roles and {"input", "output"} <= roles
        self.labels, self.rules = (others[0], others[1:]) if self.has_markers else (first, others)
        alone = [row for row in self.rows if row == top or len(sheet.own_cells(row)) == 1]
        self.markers = {row: role for row in alone if (role := keywords.role_in(sheet.text(row, self.labels)))}
        corner = sheet.text(top, self.labels)
        names = [sheet.text(top, column) for column in self.rules]
        self.is_numbered = keywords.is_numbering(names) and len(names) > 1
        self.has_names = not corner or keywords.is_id(corner) or top in self.markers
        self.has_names |= self.is_numbered and not names[0].isdecimal()
        self.lines = [row for row in self.rows[self.has_names :] if len(sheet.own_cells(row)) > 1]

    def cells(self, row: int) -> list[Cell]:
        return [self.region.sheet.cell(row, column) for column in self.rules]

    def is_stated(self) -> bool:
        return self.has_markers or {"input", "output"} <= set(self.markers.values())

    def fits(self) -> bool:
        """Whether each row has a heading and one kind of value, and the last could be a result."""
        if not 1 < len(self.lines) <= MAX_COLUMNS or len(self.rules) < 2:
            return False
        labels = [self.region.sheet.cell(row, self.labels) for row in self.lines]
        named = len({cell.text for cell in labels if keywords.kind(cell) == "text"}) == len(labels)
        alike = all(keywords.is_uniform(self.cells(row)) for row in self.lines)
        return named and alike and "test" not in map(keywords.kind, self.cells(self.lines[-1]))

    def transpose(self) -> Region:
        region, sheet = self.region, self.region.sheet
        if not self.lines:
            raise sheet.error("bad_layout", self.top, None, "This table cannot be read with a rule in each column.")
        rows = [self.top] * self.has_names + self.lines
        view = transpose(region, rows, [self.labels, *region.columns[: self.has_markers], *self.rules])
        role = None
        for row in self.rows if self.is_stated() and not self.has_markers else ():
            role = self.markers.get(row, role)
            if role and row in self.lines and not keywords.is_remark(sheet.text(row, self.labels)):
                view.roles = view.roles | {view.columns[rows.index(row)]: role}
        if self.has_names:
            view.roles = view.roles | {view.columns[0]: "id"}
        return view
