"""The ways in which a plain table could be a crosstab."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from dmn.formats.sheets.foreign import keywords
from dmn.formats.sheets.foreign.crosstab import Axes, spread
from dmn.formats.sheets.foreign.region import Region
from dmn.formats.sheets.grid import Cell, grouped, normalize_heading
from dmn.measures import split_heading

_MAX_SIDE = 6
_TWO_NAMES = re.compile(r"(.+?) ?(?:\\| / |\n) ?(.+)", re.S)
_BY = re.compile(r"(.+?) (?:by|per) (.+?)(?: and |, | & | x | \N{MULTIPLICATION SIGN} )(?:by )?([^(,]+)", re.I)
_DATE = re.compile(r"[0-9]+([-/. ])\w+\1[0-9]{2,4}(?![0-9]* ?[,€])")
# These stand among amounts of any sort.
_NO_PRICE = re.compile(r"[$€£]?0(?:[.,]0+)?|free|nil|incl(?:uded|\.)?|poa|tb[acd]|on request|call(?: us)?|ask|quote")
_ARROWS = " ↓→▼►"


class CrosstabCandidate:
    """A plain table, seen as a grid of results."""

    def __init__(self, region: Region) -> None:
        self.region, self.sheet, self.header = region, region.sheet, region.header
        self.columns, self.notes = list(region.columns), None
        while len(self.columns) > 2 and _is_aside(heading := self._heading(self.columns[-1])):
            column = self.columns.pop()
            self.notes = self.notes if keywords.is_total(heading) else column
        numbers = [self.sheet.text(row, self.columns[0]) for row in region.rows]
        if len(self.columns) > 3 and keywords.is_id(self._heading(self.columns[0])) and keywords.is_numbering(numbers):
            del self.columns[0]
        self.rows = [row for row in region.rows if not keywords.is_total(self.sheet.text(row, self.columns[0]))]
        self.full = [row for row in self.rows if len(self.sheet.own_cells(row)) > 1]
        texts = {self.sheet.text(row, self.columns[0]) for row in self.full} - {""}
        self.side_title = ""
        if len(texts) == 1 and len(self.columns) > 3 and not self.sheet.own_cells(self.header).get(self.columns[0]):
            self.side_title, self.columns = texts.pop(), self.columns[1:]

    def _heading(self, column: int) -> str:
        return self.sheet.text(self.header, column)

    def _kind(self, row: int, column: int) -> str:
        return keywords.kind(self.sheet.cell(row, column))

    def is_stated(self) -> bool:
        """Whether the corner names both axes, or the side has a title."""
        return "\\" in self._heading(self.columns[0]) or bool(self.side_title)

    def has_values_on_top(self, axes: Axes) -> bool:
        """Whether the top row cannot be headings."""
        cells = [self.sheet.cell(self.header, column) for column in axes.columns]
        return 2 * sum(not keywords.is_name(cell) or keywords.kind(cell) == "test" for cell in cells) > len(cells)

    def is_bare(self, axes: Axes) -> bool:
        """Whether the side has no heading, and could not be the names of rules that have conditions and results."""
        numbered = keywords.is_numbering([self.sheet.text(row, axes.side[0]) for row in self.full])
        return not self._heading(axes.side[0]) and not numbered and self._are_alike(axes.columns, strictly=True)

    def readings(self) -> list[Axes]:
        """The fewest columns at the side that tell the rows apart, with each way to read the headings."""
        for width in self._widths() if len(self.full) > 1 else ():
            found = [axes for axes in self._variants(width) if self._fits(axes)]
            if found and self._tell_apart(self.columns[:width]):
                return found
        return []

    def forced(self) -> Axes:
        if not self.rows or len(self.columns) < 2:
            raise self.sheet.error("bad_layout", self.header, None, "This table cannot be read as a crosstab.")
        return next(self._variants(next(iter(self._widths()), 1)))

    def _widths(self) -> range:
        cells = [self.sheet.cell(self.header, column) for column in self.columns]
        values = [at for at, cell in enumerate(cells) if at and cell.text and not keywords.is_name(cell)]
        limits = [at for at, cell in enumerate(cells) if keywords.is_limit(cell.text) and keywords.kind(cell) == "text"]
        least = max([1, *(at + 1 for at in limits), *(at + 1 for at, cell in enumerate(cells) if not cell.text)])
        return range(least, min(_MAX_SIDE, len(cells) - 2, *values) + 1)

    def _variants(self, width: int) -> Iterator[Axes]:
        side, body, top = self.columns[:width], self.columns[width:], [self.header]
        above = list(self.region.groups)
        while above and len(set(self._heads(top, body))) < len(body):
            top.insert(0, above.pop(0))
        axes = Axes(top, side, self.rows, body, notes=self.notes)
        yield self._named(axes, above)
        for row in dict.fromkeys([top[-1], top[0]] if len(top) > 1 else []):
            names = Counter(name for (name,) in self._heads([row], body))
            others = [one for one in top if one != row]
            is_full = len(names) * len(set(self._heads(others, body))) == len(body)
            if is_full and all(self._kind(row, at) == "text" for at in spread(self.sheet, row, body)):
                yield replace(self._named(replace(axes, top=others), above), results=list(names), result_row=row)

    def _heads(self, top: list[int], body: list[int]) -> list[tuple[str, ...]]:
        levels = [[self.sheet.text(row, at) for at in spread(self.sheet, row, body)] for row in top]
        return list(zip(*levels, strict=True))

    def _fits(self, axes: Axes) -> bool:
        heads = self._heads([*axes.top, *filter(None, [axes.result_row])], axes.columns)
        if len(set(heads)) < len(heads) or not all(map(all, heads)):
            return False
        if not self.is_stated() and any(keywords.is_heading(head[len(axes.top) - 1]) for head in heads):
            return False
        results = [head[-1] if axes.result_row else "" for head in heads]
        groups = grouped(zip(results, axes.columns, strict=True))
        is_likely = self.is_stated() or self.has_values_on_top(axes) or not self._heading(axes.side[0])
        is_likely |= len(axes.top) > 1 or bool(axes.result_row) or (len(axes.side) == 1 and len(axes.columns) > 2)
        sides = {self.sheet.text(row, column) for row in self.full for column in axes.side}
        # Bands down the side, or many values, leave no need for a second condition.
        are_bands = all(self._kind(row, axes.side[0]) == "test" for row in self.full)
        is_likely |= len(axes.side) == 1 and (are_bands or len(self.full) > 3)
        # Both edges may have the same values, as in a table of distances.
        strictly = not (is_likely or all(head[-1] in sides for head in heads))
        # In a table of yes and no, the first column is like the others.
        is_like_rest = strictly and self._kind(self.full[0], axes.side[0]) == "text"
        if is_like_rest and any(self.sheet.text(row, axes.columns[0]) in sides for row in self.full):
            return False
        return all(self._are_alike(columns, strictly=strictly) for columns in groups.values())

    def _are_alike(self, columns: list[int], *, strictly: bool) -> bool:
        """Whether the columns hold results of one kind. Strictly, texts must also recur from column to column."""
        kinds, figures, units, texts = set(), set(), set(), []
        has_figures = any(self._kind(row, at) == "figure" for row in self.full for at in columns)
        for column in columns:
            cells = {self.sheet.cell(row, column) for row in self.full}
            cells = {cell for cell in cells if not (has_figures and _NO_PRICE.fullmatch(cell.text.lower()))}
            found = Counter(map(keywords.kind, cells))
            if found["test"] or any(normalize_heading(cell.text) in ("any", "*") for cell in cells):
                return False
            kinds.add("figure" if found["figure"] or not cells else "text" if found["text"] else "")
            figures.add(frozenset(_kind_of_figure(cell) for cell in cells if keywords.kind(cell) == "figure"))
            units.add(split_heading(self._heading(column))[1])
            texts.append({cell.text for cell in cells if keywords.kind(cell)})
        first = [normalize_heading(self.sheet.text(self.full[0], column)) for column in columns]
        are_words = all(self._kind(self.full[0], column) == "text" for column in columns)
        if has_figures and are_words and not any(map(_NO_PRICE.fullmatch, first)):
            return False
        if kinds - {""} == {"text"} and strictly:
            counts = Counter(text for one in texts for text in one)
            return all(any(counts[text] > 1 for text in one) for one in texts)
        shared = not any(figures) or frozenset.intersection(*filter(None, figures))
        return len(kinds - {""}) == 1 and len(units - {""}) < 2 and bool(shared)

    def _tell_apart(self, side: list[int]) -> bool:
        keys, key, section = set(), ("",) * len(side), 0
        for row in self.rows:
            if len(self.sheet.own_cells(row)) == 1:
                section = row
            else:
                key = tuple(self.sheet.text(row, column) or above for column, above in zip(side, key, strict=True))
                keys.add((section, *key))
        return len(keys) >= len(self.full)

    def _named(self, axes: Axes, above: list[int]) -> Axes:
        """With the names that the sheet suggests: in its corner, above its top row, or as `Fee by zone and size`."""
        sheet, title = self.sheet, self.region.title
        side = [self._heading(column).strip(_ARROWS) for column in axes.side]
        for offset, at in enumerate(spread(sheet, above[0], axes.side) if above else ()):
            is_unnamed = not side[offset] and (above[0], axes.columns[0]) not in sheet.merged
            if is_unnamed or keywords.is_bare_limit(side[offset]):
                side[offset] = f"{sheet.text(above[0], at)} {side[offset]}".strip()
        top = [sheet.text(row, axes.side[-1]) if row != self.header else "" for row in axes.top]
        top = ["" if name in side else name for name in top]
        # `Courier price list 2027` gives prices.
        given = keywords.GIVEN.match(title) if title.count(" ") > 1 else None
        result = given[1].capitalize() if given else title
        if self.side_title:
            result, side = side[-1] or title, [self.side_title, *[""] * (len(side) - 1)]
        elif both := _TWO_NAMES.fullmatch(side[-1]):
            side[-1], top[-1] = both[1].strip(_ARROWS), both[2].strip(_ARROWS)
        over = {sheet.text(row, column) for row in above[:1] for column in axes.columns} - {""}
        if len(over) == 1 and sheet.text(above[0], axes.side[-1]) != min(over):
            top[0] = top[0] or min(over).strip(_ARROWS)
        if (found := _BY.match(title)) and len(side) == len(top) == 1:
            result, known = found[1], (normalize_heading(side[0]), normalize_heading(top[0]))
            unused = [name.strip() for name in found.groups()[1:] if normalize_heading(name) not in known]
            if len(unused) == known.count("") and self._has_words(axes):
                side, top = [side[0] or unused[0]], [top[0] or unused[-1]]
        # `Zone 1` and `Zone 2` are zones.
        stems = {sheet.text(axes.top[-1], column).rpartition(" ")[0] for column in axes.columns}
        if len(stems) == 1 and (stem := min(stems)).isalpha() and stem not in side and not self.has_values_on_top(axes):
            top[-1] = top[-1] or stem
        side, top = _or_numbered(side, "Row"), _or_numbered(top, "Column")
        result = result if result and result not in (*side, *top) else "Result"
        return replace(axes, side_names=side, top_names=top, results=[result])

    def _has_words(self, axes: Axes) -> bool:
        """Two axes of figures that got each other's names would give wrong results, where words give none."""
        kinds = (self._kind(self.full[0], axes.side[0]), self._kind(axes.top[0], axes.columns[0]))
        return "text" in kinds or bool(self._heading(axes.side[0]))


def _is_aside(heading: str) -> bool:
    return not heading or keywords.is_total(heading) or keywords.is_remark(heading)


def _kind_of_figure(cell: Cell) -> str:
    if _DATE.match(cell.text):
        return "date"
    return "percent" if cell.text.endswith("%") else "money" if re.search("[$€£¥]", cell.text) else "number"


def _or_numbered(names: list[str], stem: str) -> list[str]:
    return [name or (f"{stem} {number}" if len(names) > 1 else stem) for number, name in enumerate(names, 1)]
