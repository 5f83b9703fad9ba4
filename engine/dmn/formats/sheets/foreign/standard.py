"""Finds the tables that are drawn as in the DMN standard: with rules as rows, as columns, or as a crosstab."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import replace
from itertools import count, product, takewhile

from dmn.formats.sheets.foreign import keywords
from dmn.formats.sheets.foreign.crosstab import Axes, unfolded
from dmn.formats.sheets.foreign.find import check_count, title_above
from dmn.formats.sheets.foreign.region import Region
from dmn.formats.sheets.foreign.transposed import transpose
from dmn.formats.sheets.grid import Cell, Position, Sheet
from dmn.formats.sheets.layout import policy_named
from dmn.limits import MAX_COLUMNS

# Below the first row of headings there may be the names of a compound result, and the allowed values.
_HEADER_ROWS = 3
_LONGEST_POLICY = 40
_ALSO_HEADINGS = ("priority", "any", "first")


def standard_tables(sheet: Sheet) -> list[Region]:
    return _Finder(sheet).tables()


class _Finder:
    def __init__(self, sheet: Sheet) -> None:
        self.sheet, self.filled = sheet, list(sheet.rows)
        self.blocks = {first for (row, column), first in sheet.merged.items() if first == (row - 1, column - 1)}
        # The left edges of the tables that were found, where a rule may look like the start of another.
        self.edges: set[Position] = set()

    def tables(self) -> list[Region]:
        found = []
        for row, cells in self.sheet.rows.items():
            for column in cells:
                starts = column - 1 not in cells and (row, column) not in self.sheet.merged
                if starts and (row, column) not in self.edges and (region := self._table_at(row, column)):
                    found.append(region)
                    check_count(found)
        return found

    def _table_at(self, row: int, column: int) -> Region | None:
        text = self.sheet.text(row, column)
        if (row, column) in self.blocks:
            return self._crosstab(row, column)
        region = None
        if len(text) <= _LONGEST_POLICY and policy_named(text):
            region = self._columns(row, column) or self._rows(row, column)
        return region or self._with_no_policy(row, column)

    def _with_no_policy(self, row: int, column: int) -> Region | None:
        """UNIQUE may be left out. Numbered rules and both double lines then tell the table."""
        sheet = self.sheet
        if column == 1 or not sheet.double_under or not sheet.double_lines:
            return None
        if keywords.number_in(sheet.text(row, column)) == 1:
            corners = (at for at in range(column - _HEADER_ROWS, column) if sheet.text(row - 1, at))
            return self._columns(row, corner) if (corner := next(corners, None)) else None
        near = range(row + 1, row + _HEADER_ROWS + 1)
        first = next((at for at in near if keywords.number_in(sheet.text(at, column - 1)) == 1), None)
        return self._rows(row, column - 1) if first and (first - 1, column) in sheet.double_under else None

    def _region(self, top: int, rows: list[int], columns: list[int]) -> Region:
        sheet, left = self.sheet, columns[0]
        self.edges.update(product(rows, columns[:2]))
        named = not keywords.is_marker_row(sheet, top - 1)
        title = (sheet.text(top - 1, left) if named else "") or title_above(sheet, top, columns)
        return Region(sheet, top, rows, columns, title=title, standard=True, corner=left)

    def _is_on_top(self, row: int, column: int) -> bool:
        """Whether there is at most a name or a row of markers above. A remark may stand beside the name."""
        sheet = self.sheet
        is_ruled = (row, column) in sheet.double_under and not sheet.text(row - 2, column)
        return not self._has_own(row - 1, column + 1) or is_ruled or keywords.is_marker_row(sheet, row - 1)

    def _has_own(self, row: int, column: int) -> bool:
        return bool(self.sheet.text(row, column)) and (row, column) not in self.sheet.merged

    def _rows(self, header: int, corner: int) -> Region | None:
        """`A`, `any` and `Priority` are also headings. Double lines tell a policy, or capitals above numbered rules."""
        if not self._is_on_top(header, corner) or not self._has_own(header, corner + 1):
            return None
        sheet, columns = self.sheet, [corner, *self.sheet.filled_from(header, corner + 1)]
        text, beside = sheet.text(header, corner), sheet.cell(header, corner + 1)
        near = range(header + 1, header + _HEADER_ROWS + 1)
        drawn = any(place in sheet.double_lines for place in product((header, *near), columns[:-1]))
        numbered = any(keywords.number_in(sheet.text(row, corner)) == 1 for row in near)
        stands_out = text.isupper() and len(beside.text) > 1 and (len(text) <= 2 or not beside.text.isupper())
        is_named = (text.isupper() or text.lower() not in _ALSO_HEADINGS) and (text, beside.text) != ("A", "B")
        is_named &= not any(keywords.kind(sheet.cell(row, corner)) == "test" for row in near)
        if not keywords.is_name(beside) or not ((drawn and (numbered or is_named)) or (numbered and stands_out)):
            return None
        rows = self._rules_below(header, columns)
        unheaded = columns[-1] + 1
        return self._region(header, rows, columns + [unheaded] * any(sheet.text(row, unheaded) for row in rows))

    def _rules_below(self, header: int, columns: list[int]) -> list[int]:
        sheet, last = self.sheet, header
        rows: list[int] = []
        for position in range(bisect_right(self.filled, header), len(self.filled)):
            row = self.filled[position]
            if own := [column for column in columns if self._has_own(row, column)]:
                if row > last + 1 and rows and not self._goes_on(row, rows[-1], columns, own):
                    break
                rows.append(row)
            last = row if any(sheet.text(row, column) for column in columns) else last
        return rows

    def _goes_on(self, row: int, before: int, columns: list[int], own: list[int]) -> bool:
        """After a gap, a row is still a rule if it has its number, or only lacks that and is drawn like the last."""
        sheet = self.sheet
        if own[0] == columns[0]:
            return len(own) > 1 and keywords.number_in(sheet.text(row, own[0])) is not None
        lines = (at for at in columns if (before, at) in sheet.double_lines)
        return len(own) > 1 and all((row, at) in sheet.double_lines for at in lines)

    def _columns(self, row: int, corner: int) -> Region | None:
        """The hit policy and the rules' numbers are in the last row, or in the first."""
        sheet = self.sheet
        start = next((at for at in range(corner + 1, corner + _HEADER_ROWS + 1) if self._has_own(row, at)), None)
        if start is None:
            return None
        near = range(corner + 1, start + 2)
        has_above = all(sheet.text(row - up, corner) for up in (1, 2))
        at_foot = has_above and not any(self._has_own(row + 1, at) for at in near)
        if not at_foot and not self._is_on_top(row, corner):
            return None
        columns = [*range(corner, start), *sheet.filled_from(row, start)]
        names = [sheet.text(row, at) for at in columns if at >= start and self._has_own(row, at)]
        step = -1 if at_foot else 1
        rows = [row + step]
        while len(rows) <= MAX_COLUMNS and sheet.text(rows[-1] + step, corner):
            if at_foot and self._is_name_box(rows[-1] + step, columns):
                break
            rows.append(rows[-1] + step)
        rows.sort()
        if not self._are_columns((row, corner), rows, start, names, at_foot=at_foot):
            return None
        region = transpose(self._region(min(row, rows[0]), rows, columns), [row, *rows], columns)
        # With no conditions, the double line above the results is the table's upper edge.
        if at_foot and not region.sheet.double_lines and (rows[0] - 1, corner) in sheet.double_under:
            region.sheet.double_lines.add((region.header, corner))
        return region

    def _are_columns(self, policy: Position, rows: list[int], start: int, names: list[str], *, at_foot: bool) -> bool:
        """The last row of a plain table may well be `C | 1 | 2`, but then others are named by letters too."""
        sheet, corner = self.sheet, policy[1]
        labels, text = [sheet.cell(row, corner) for row in rows], sheet.text(*policy)
        if text.lower() in _ALSO_HEADINGS and not text.isupper():
            return False
        across = any((row, corner) in sheet.double_under for row in rows[:-1])
        down = any((row, start - 1) in sheet.double_lines for row in rows)
        numbered = keywords.is_numbering(names)
        if not all(map(keywords.is_name, labels)):
            return False
        if not text:
            return at_foot and numbered and across and down
        are_distinct = across and len(set(names)) == len(names)
        named = are_distinct and (at_foot or down) and all(keywords.is_name(Cell(one)) for one in names)
        in_words = not any(len(cell.text) == 1 and cell.text.isupper() for cell in labels)
        is_plain = numbered and len(text) <= 2 and len(names) > 1 and len(rows) > 1
        if across and down:
            return numbered or named or (at_foot and in_words and are_distinct)
        return in_words and (is_plain or ((numbered or named) and (across or down)))

    def _is_name_box(self, row: int, columns: list[int]) -> bool:
        is_topmost = not self.sheet.text(row - 1, columns[0]) or (row, columns[-1]) in self.sheet.merged
        return is_topmost and not any(self._has_own(row, at) for at in columns[1:])

    def _crosstab(self, top: int, left: int) -> Region | None:
        """The result's name fills the corner. Each axis names its facts in one cell, and has a line for each."""
        sheet, right, bottom = self.sheet, left + 1, top + 1
        while sheet.merged.get((top, right + 1)) == (top, left):
            right += 1
        while sheet.merged.get((bottom + 1, left)) == (top, left):
            bottom += 1
        top_names, side_names = (_listed(sheet.text(*place)) for place in [(top, right + 1), (bottom + 1, left)])
        if (len(top_names), len(side_names)) != (bottom - top, right - left):
            return None
        levels, side = list(range(top + 1, bottom + 1)), list(range(left + 1, right + 1))
        columns = list(takewhile(lambda at: self._is_in_axis((top, at), product(levels, [at])), count(right + 1)))
        rows = list(takewhile(lambda row: self._is_in_axis((row, left), product([row], side)), count(bottom + 1)))
        strays = [*product([top], columns[1:]), *product(rows[1:], [left])]
        if not columns or not rows or any(self._has_own(*place) for place in strays):
            return None
        axes = Axes(levels, side, rows, columns, top_names, side_names, _listed(sheet.text(top, left)))
        region = self._region(top, rows, list(range(left, columns[-1] + 1)))
        return unfolded(replace(region, corner=None), axes)

    def _is_in_axis(self, name: Position, conditions: Iterable[Position]) -> bool:
        """A condition may be empty. Where all are, the axis' name still reaches over the line."""
        return name in self.sheet.merged or any(self.sheet.text(*place) for place in conditions)


def _listed(text: str) -> list[str]:
    return [name for part in text.replace("\n", ",").split(",") if (name := part.strip())]
