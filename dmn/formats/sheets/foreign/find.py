"""Finds the tables in a sheet, and names the layouts that are not read."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from statistics import median

from dmn.errors import Error
from dmn.formats.sheets.foreign import words
from dmn.formats.sheets.grid import Sheet, word
from dmn.formats.sheets.layout import policy_named
from dmn.limits import MAX_SHEETS

_NEAR_THE_TOP = 60
_AS_ROWS = "Only tables with one rule in each row are read."
_TRANSPOSE = f"{_AS_ROWS} Copy the table, and paste it with “Transpose”."


@dataclass(slots=True)
class Region:
    """A table's header row, and its filled rows below that. `corner` is the column of a hit policy in the header."""

    sheet: Sheet
    header: int
    rows: list[int]
    columns: list[int]
    corner: int | None = None


def glossary(sheet: Sheet) -> list[str] | None:
    """The names in a sheet that only declares variables or says which tables to run. None for any other sheet."""
    for row in list(sheet.rows)[:5]:
        headings = {word(cell.text): column for column, cell in sheet.rows[row].items()}
        if {"variable", "business concept"} <= headings.keys():
            return [sheet.text(below, headings["variable"]) for below in sheet.rows if below > row]
        if "execute decision tables" in headings:
            return []
    return None


def unread_layout(sheet: Sheet) -> Error | None:
    """Layouts that give themselves away wherever they stand in a sheet."""
    for row, cells in sheet.rows.items():
        texts = [cell.text for cell in cells.values()]
        if texts[0].startswith("RuleTable") and "CONDITION" in (
            cell.text for cell in sheet.rows.get(row + 1, {}).values()
        ):
            hint = "Its conditions are Java code. Write them into the cells, as in `>= 18`, under one row of headings."
            return sheet.error("unread_layout", row, None, "This is a Drools rule table, which is not read.", hint)
        for column, cell in cells.items():
            if len(cell.text) <= 2 and policy_named(cell.text) and _ends_columns(sheet, row, column):
                return sheet.error("unread_layout", row, column, "This table has its rules as columns.", _TRANSPOSE)
    for (row, column), (top, left) in sheet.merged.items():
        if (row, column) == (top + 1, left + 1) and _is_crosstab_corner(sheet, top, left):
            return _crosstab(sheet, top, left)
    return None


def _ends_columns(sheet: Sheet, row: int, column: int) -> bool:
    """Whether a hit policy has the numbers of rules beside it, at the head or the foot of a table."""
    texts = [cell.text for at, cell in sheet.own_cells(row).items() if at > column]
    at_edge = not sheet.text(row + 1, column) or not sheet.text(row - 1, column + 2)
    drawn = any((near, at) in sheet.double_lines for near in (row - 1, row + 1) for at in (column, column + 1))
    return at_edge and not sheet.text(row, column - 1) and words.is_numbering(texts) and (drawn or len(texts) > 2)


def _is_crosstab_corner(sheet: Sheet, top: int, left: int) -> bool:
    """A merged block with headings to its right, and with more right below it."""
    right, bottom = left, top
    while sheet.merged.get((top, right + 1)) == (top, left):
        right += 1
    while sheet.merged.get((bottom + 1, left)) == (top, left):
        bottom += 1
    in_a_table = sheet.text(top, left - 1) or right + 1 in sheet.own_cells(top - 1)
    return not in_a_table and all(sheet.text(*at) for at in [(top, right + 1), (bottom, right + 1), (bottom + 1, left)])


def _crosstab(sheet: Sheet, row: int, column: int) -> Error:
    message = "This is a crosstab, with one condition across the top and another down the side."
    return sheet.error("unread_layout", row, column, message, f"{_AS_ROWS} Make a row for each of its results.")


def cornered(sheet: Sheet) -> list[Region]:
    """The tables that are drawn as in the DMN standard: a hit policy in the corner, and numbered rules below it."""
    filled, found = list(sheet.rows), []
    for row, cells in sheet.rows.items():
        for column in cells:
            is_corner = column - 1 not in cells and column + 1 in cells and (row, column) not in sheet.merged
            if is_corner and _is_policy(sheet, row, column) and words.is_name(cells[column + 1]):
                start = bisect_right(filled, row)
                if any(words.counted(sheet.text(below, column)) == 1 for below in filled[start : start + 3]):
                    found.append(_from_corner(sheet, row, column, filled, start))
                    _check_count(found)
    return [region for region in found if len(region.columns) > 1]


def _is_policy(sheet: Sheet, row: int, column: int) -> bool:
    """`A`, `any` and `Priority` are also headings and values. Double lines tell a policy, or capitals in a top row."""
    text, beside = sheet.text(row, column), sheet.text(row, column + 1)
    if len(text) > 40 or not policy_named(text):
        return False
    drawn = any((row, at) in sheet.double_lines for at in sheet.rows[row])
    on_top = len(sheet.own_cells(row - 1)) < 2 or words.is_marker_row(sheet, row - 1)
    stands_out = len(beside) > 1 and (len(text) <= 2 or not beside.isupper())
    return drawn or (on_top and text.isupper() and stands_out)


def _check_count(regions: list[Region]) -> None:
    if len(regions) > MAX_SHEETS:
        raise Error("limit", f"A spreadsheet may have at most {MAX_SHEETS:,} tables.")


def _from_corner(sheet: Sheet, header: int, corner: int, filled: list[int], start: int) -> Region:
    columns, rows = [corner], []
    while sheet.text(header, columns[-1] + 1):
        columns.append(columns[-1] + 1)
    last = header
    for position in range(start, len(filled)):
        row = filled[position]
        if any(column in sheet.rows[row] for column in columns):
            if row > last + 1 and words.counted(sheet.text(row, corner)) is None and _is_new_start(sheet, row, columns):
                break
            rows.append(last := row)
    beside = columns[-1] + 1
    if any(sheet.text(row, beside) for row in rows):
        columns.append(beside)
    return Region(sheet, header, rows, columns, corner)


def _is_new_start(sheet: Sheet, row: int, columns: list[int]) -> bool:
    """After a gap, a row is still a rule if it has several cells and only lacks its number."""
    own = [column for column in sheet.own_cells(row) if column in columns]
    return len(own) < 2 or columns[0] in own


def plain(sheet: Sheet) -> list[Region]:
    """The tables that only have a row of headings. Further ones may follow below the first, after a gap."""
    filled, found = list(sheet.rows), []
    header = _header(sheet, filled[:_NEAR_THE_TOP])
    while header is not None:
        region, header = _below(sheet, header, filled)
        found.append(region)
        _check_count(found)
    return found


def at_row(sheet: Sheet, header: int) -> Region:
    if header not in sheet.rows:
        raise sheet.error("bad_layout", header, None, "It is empty, so it cannot be the header.")
    return _below(sheet, header, list(sheet.rows))[0]


def _header(sheet: Sheet, rows: list[int]) -> int | None:
    for position, row in enumerate(rows):
        cells, later = list(sheet.own_cells(row).values()), rows[position + 1 :]
        if words.is_marker_row(sheet, row) and later:
            if all(map(words.is_name, sheet.rows[later[0]].values())):
                return later[0]
            return row
        if len(cells) < 2 or cells[0].text.endswith(":") or word(cells[0].text).startswith("hit policy"):
            continue
        if not _is_caption(sheet, row, later):
            return row
    return None


def _is_caption(sheet: Sheet, row: int, later: list[int]) -> bool:
    """A note such as `Owner | Finance`, or headings over groups of columns, has fewer cells than the header below."""
    own = sheet.own_cells(row)
    for other in later[:8]:
        cells = sheet.own_cells(other)
        if any(words.TEST.match(cell.text) for cell in cells.values()):
            return False
        if len(cells) > len(own) and all(map(words.is_name, cells.values())):
            if other == row + 1 and len(sheet.rows[row]) > len(own):
                return True
            # With only its corner empty, the row heads a crosstab or a table of columns.
            if other == row + 1 and list(own) == list(cells)[1:]:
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
        if sheet.rows[row] != sheet.rows[header]:
            rows.append(row)
    columns = sorted({column for row in (header, *rows) for column in sheet.rows[row]})
    return Region(sheet, header, rows, columns), following


def _is_next_header(sheet: Sheet, row: int, header: int, above: list[int]) -> bool:
    """Only words, where the table has had only values so far, or with one of the header's own words."""
    cells = sheet.own_cells(row)
    if len(cells) < 2 or not all(map(words.is_name, cells.values())) or row == next(reversed(sheet.rows)):
        return False
    headings = {cell.text for cell in sheet.rows[header].values()}
    if sheet.rows[row] == sheet.rows[header]:
        return above[-1] < row - 2 and len(sheet.own_cells(row - 1)) == 1
    sample = above[:_NEAR_THE_TOP]
    values = [[cell for one in sample if (cell := sheet.cell(one, column)).text not in ("", "-")] for column in cells]
    figures = [column for column in values if column and not any(map(words.is_name, column))]
    has_figures = any(character.isdigit() for cell in cells.values() for character in cell.text)
    filler = any(word(cell.text) in ("any", "*", "null", "yes", "no") for cell in cells.values())
    return not filler and (
        (bool(figures) and not has_figures) or sum(cell.text in headings for cell in cells.values()) > 1
    )


def check_header(region: Region) -> None:
    """Raises where what was taken for a header shows that the rules do not run in rows."""
    sheet, header = region.sheet, region.header
    cells = sheet.own_cells(header)
    first, texts = region.columns[0], [cell.text for cell in cells.values()]
    if any(len(texts) > start + 1 and words.is_numbering(texts[start:]) for start in (0, 1, 2)):
        raise sheet.error("unread_layout", header, None, "This table has its rules as columns.", _TRANSPOSE)
    side = [sheet.text(row, first) for row in region.rows if len(sheet.own_cells(row)) > 1]
    unheaded = first not in cells and len(side) > 1 and all(side) and not words.is_numbering(side)
    if unheaded or "\\" in texts[0]:
        raise _crosstab(sheet, header, first)
    if values := [column for column, cell in cells.items() if not words.is_name(cell) and not cell.fault]:
        labels = [sheet.cell(row, first) for row in (header, *region.rows)]
        if all(map(words.is_name, labels)) and len(set(labels)) == len(labels) and len(values) == len(cells) - 1 > 1:
            message = (
                "This table has values across its top: it has its rules as columns, is a crosstab, or has no header."
            )
            raise sheet.error("unread_layout", header, None, message, _TRANSPOSE)
        if words.is_name(labels[0]) and labels[1:] and not any(map(words.is_name, labels[1:])) and len(values) > 1:
            raise _crosstab(sheet, header, first)
        hint = "Add a row that names each column, or say which row is the header."
        raise sheet.error("no_header", header, values[0], "A heading is expected here, but this is a value.", hint)
