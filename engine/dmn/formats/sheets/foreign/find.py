"""Finds the plain tables in a sheet: those that only have headings."""

from bisect import bisect_left
from itertools import groupby, pairwise
from statistics import median

from dmn.errors import Error
from dmn.formats.sheets.foreign import keywords
from dmn.formats.sheets.foreign.region import Region, rows_above
from dmn.formats.sheets.grid import Cell, Row, Sheet, normalize_heading
from dmn.formats.sheets.layout import policy_named
from dmn.limits import MAX_SHEETS

_NEAR_THE_TOP = 60
_MAX_GROUPS = 4
_MAX_TITLE = 60


def refuse_drools(sheet: Sheet) -> None:
    for row, cells in sheet.rows.items():
        is_start = next(iter(cells.values())).text.startswith("RuleTable")
        if is_start and any(cell.text == "CONDITION" for cell in sheet.rows.get(row + 1, {}).values()):
            hint = "Its conditions are Java code. Write them into the cells, as in `>= 18`, under one row of headings."
            raise sheet.error("unread_layout", row, None, "This is a Drools rule table, which is not read.", hint)


def check_count(regions: list[Region]) -> None:
    if len(regions) > MAX_SHEETS:
        raise Error("limit", f"A spreadsheet may have at most {MAX_SHEETS:,} tables.")


def title_above(sheet: Sheet, top: int, columns: list[int]) -> str:
    title = ""
    for row in rows_above(top):
        own = [at for at in sheet.own_cells(row) if columns[0] <= at <= columns[-1]]
        text = sheet.text(row, own[0]) if own else ""
        is_alone = len(own) == 1 and sheet.text(row, columns[0]) in ("", text)
        is_tall = own[:1] == columns[:1] and sheet.merged.get((row + 1, own[0] + 1)) == (row, own[0])
        if (is_alone or is_tall) and len(text) <= _MAX_TITLE and not normalize_heading(text).startswith("hit"):
            title = text if row == top - 1 or not title else title
    return title


def plain(sheet: Sheet) -> list[Region]:
    """The tables that only have a row of headings. Further ones may follow below the first, after a gap."""
    filled, found = _without_metadata(sheet), []
    header = _header(sheet, filled[:_NEAR_THE_TOP])
    while header is not None:
        region, header = _below(sheet, _lowest_heading(sheet, header), filled)
        found.append(region)
        check_count(found)
    return found


def at_row(sheet: Sheet, header: int) -> Region:
    if header not in sheet.rows:
        raise sheet.error("bad_layout", header, None, "It is empty, so it cannot be the header.")
    return _below(sheet, header, _without_metadata(sheet))[0]


def _without_metadata(sheet: Sheet) -> list[int]:
    """The filled rows, less each block that stands apart and only says such things as `Owner | Finance`."""
    blocks = [[row for _, row in run] for _, run in groupby(enumerate(sheet.rows), lambda one: one[1] - one[0])]

    def is_kept(block: list[int]) -> bool:
        rows = [[*cells.values()] for cells in map(sheet.own_cells, block[:_NEAR_THE_TOP]) if len(cells) > 1]
        return len(rows) < 2 or not all(len(row) == 2 and keywords.is_metadata(row[0].text) for row in rows)

    return [row for block in filter(is_kept, blocks) for row in block] or list(sheet.rows)


def _header(sheet: Sheet, rows: list[int]) -> int | None:
    for position, row in enumerate(rows):
        cells, later = list(sheet.own_cells(row).values()), rows[position + 1 :]
        if keywords.is_marker_row(sheet, row) and later:
            return later[0] if _are_names(sheet.rows[later[0]]) else row
        is_note = len(cells) < 2 or cells[0].text.endswith(":") or _is_policy_row(cells)
        if not is_note and not _is_caption(sheet, row, later):
            return row
    return None


def _are_names(cells: Row) -> bool:
    return all(map(keywords.is_name, cells.values()))


def _is_policy_row(cells: list[Cell]) -> bool:
    """`Hit policy: first` may also be the corner of the header."""
    first = cells[0].text
    return normalize_heading(first).startswith("hit policy") and (len(cells) < 3 or not policy_named(first))


def _lowest_heading(sheet: Sheet, header: int) -> int:
    for _ in range(_MAX_GROUPS):
        if header + 2 > next(reversed(sheet.rows)) or not _has_subheadings(sheet, header):
            break
        header += 1
    return header


def _has_subheadings(sheet: Sheet, row: int) -> bool:
    """Whether some heading reaches over several cells of the next row, and those are headings too."""
    own, below = sheet.own_cells(row), sheet.own_cells(row + 1)
    ends = pairwise([*own, max(below, default=0) + 1])
    spans = {start: [at for at in range(start, end) if at in below] for start, end in ends}
    groups = {start: [below[at].text for at in span] for start, span in spans.items() if len(span) > 1}
    if not groups or any(map(_is_operator_and_value, groups.values())):
        return False
    if all((row, start + 1) in sheet.merged for start in groups):
        return all(start in groups or start not in below for start in own)
    repeats = len(groups) > 1 and len(set(map(tuple, groups.values()))) == 1
    kinds = {(keywords.kind(below[at]), keywords.kind(sheet.cell(row + 2, at))) for one in groups for at in spans[one]}
    return repeats or kinds <= {("text", "figure"), ("text", "test")}


def _is_operator_and_value(texts: list[str]) -> bool:
    return bool(keywords.OPERATOR.fullmatch(texts[0])) and not keywords.SIGN.fullmatch(texts[1])


def _groups(sheet: Sheet, header: int, columns: list[int]) -> list[int]:
    """The rows right above the header that have headings over some of its columns."""
    found, left = [], columns[0]
    for row in range(header - 1, header - 1 - _MAX_GROUPS, -1):
        cells = {at: cell for at, cell in sheet.rows.get(row, {}).items() if left <= at <= columns[-1]}
        first = sheet.merged.get((row, left + 1), (row, left + 1))
        in_tall_title = first[0] < row and first[1] == left and sheet.merged.get((header, left)) != first
        is_title = {cell.text for cell in cells.values()} == {sheet.text(row, left)} and len(cells) in (1, len(columns))
        is_setting = keywords.is_marker_row(sheet, row) or normalize_heading(sheet.text(row, left)).startswith("hit")
        if not cells or is_title or in_tall_title or is_setting:
            break
        found.append(row)
    return found


def _is_caption(sheet: Sheet, row: int, later: list[int]) -> bool:
    """A note such as `Owner | Finance`, or headings over groups of columns, has fewer cells than the header below."""
    own = sheet.own_cells(row)
    for other in later[:8]:
        cells = sheet.own_cells(other)
        if any(keywords.TEST.match(cell.text) for cell in cells.values()):
            return False
        if len(cells) > len(own) and _are_names(cells):
            if other == row + 1 and len(sheet.rows[row]) > len(own):
                return True
            # With only its corner empty, the row heads a crosstab or a table of columns.
            if later[0] == row + 1 and list(own) == list(cells)[1:]:
                return False
            set_apart = len(own) == 2 or later[0] > row + 1
            return set_apart and median(len(sheet.rows[one]) for one in later) > len(own)
    return False


def _below(sheet: Sheet, header: int, filled: list[int]) -> tuple[Region, int | None]:
    """The table under a header, and the header of the next one."""
    rows: list[int] = []
    following = None
    for position in range(bisect_left(filled, header + 1), len(filled)):
        row = filled[position]
        if sheet.rows[row] == sheet.rows[header] and filled[position - 1] == row - 1:
            continue  # repeated for a new page
        titled = len(rows) > 1 and len(sheet.own_cells(rows[-1])) == 1 and rows[-2] < rows[-1] - 1
        if rows and (titled or rows[-1] < row - 1) and _is_next_header(sheet, row, header, rows[: len(rows) - titled]):
            rows, following = rows[: len(rows) - titled], row
            break
        if sheet.rows[row] != sheet.rows[header] and sheet.own_cells(row):
            rows.append(row)
    columns = sorted({column for row in (header, *rows) for column in sheet.rows[row]})
    groups = _groups(sheet, header, columns)
    # A name box over the first columns looks like a heading over them.
    top = min((row for row in groups if list(sheet.own_cells(row)) != columns[:1]), default=header)
    repeated = [row for row in rows if sheet.rows.get(row + 1) == sheet.rows[header]]
    region = Region(sheet, header, rows, columns, groups, title_above(sheet, top, columns))
    region.repeats_header = any(len(sheet.own_cells(row)) == 1 for row in repeated)
    return region, following


def _is_next_header(sheet: Sheet, row: int, header: int, above: list[int]) -> bool:
    """Only words, where the table has had only values so far, or with one of the header's own words."""
    cells = sheet.own_cells(row)
    if len(cells) < 2 or row == next(reversed(sheet.rows)):
        return False
    if not _are_names(cells):
        # A second crosstab has values on top, and the same corner as the first.
        corner = min(sheet.rows[above[0]])
        has_values = not _are_names(sheet.rows[header])
        return has_values and sheet.text(row, corner) == sheet.text(header, corner)
    headings = {cell.text for cell in sheet.rows[header].values()}
    if sheet.rows[row] == sheet.rows[header]:
        return above[-1] < row - 2 and len(sheet.own_cells(row - 1)) == 1
    sample = above[:_NEAR_THE_TOP]
    values = [[cell for one in sample if (cell := sheet.cell(one, column)).text not in ("", "-")] for column in cells]
    figures = [column for column in values if column and not any(map(keywords.is_name, column))]
    has_figures = any(character.isdigit() for cell in cells.values() for character in cell.text)
    filler = any(normalize_heading(cell.text) in ("any", "*", "null", "yes", "no") for cell in cells.values())
    shared = sum(cell.text in headings for cell in cells.values())
    return not filler and ((bool(figures) and not has_figures) or shared > 1)


def check_header(region: Region) -> None:
    """Raises where what was taken for a header has values in it."""
    for column, cell in region.sheet.own_cells(region.header).items():
        if column in region.columns and not keywords.is_name(cell) and not cell.fault:
            hint = "Add a row that names each column, or say which row is the header, or that this is a crosstab."
            message = "A heading is expected here, but this is a value."
            raise region.sheet.error("no_header", region.header, column, message, hint)
