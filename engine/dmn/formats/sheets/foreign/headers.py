"""What a sheet itself says about a table: above its header, in it, and right below it."""

import re
from collections import Counter
from decimal import Decimal
from itertools import pairwise

from dmn.formats.sheets.foreign import keywords
from dmn.formats.sheets.foreign.crosstab import spread
from dmn.formats.sheets.foreign.plan import TablePlan
from dmn.formats.sheets.foreign.region import Region, rows_above
from dmn.formats.sheets.grid import EMPTY, normalize_heading
from dmn.formats.sheets.layout import POLICIES, policy_named, type_named
from dmn.measures import unit_of
from dmn.naming import is_expression
from dmn.plain.values import read_number

_UNIT = re.compile(r"[(\[][^0-9,.]{1,15}[)\]]|[$€£%]|EUR|USD|GBP|CHF|k?g|[kcm]?m|years|months|days|hours")
_ALLOWED = ("allowed", "allowed values", "values")
_WITH_TIME = re.compile("[0-9]T[0-9]{2}:")
_PREFIXED = re.compile(r"(\w+) ?: ?(.+)", re.S)
_SUFFIXED = re.compile(r"(.+?) ?[(\[:,] ?([a-zA-Z ]+)[)\]]?", re.S)


def has_marks(region: Region) -> bool:
    """Whether the sheet says which of a plain table's columns are results."""
    sheet, header = region.sheet, region.header
    headings = [sheet.text(row, at) for row in (header, *region.groups) for at in region.columns[1:]]
    prefixed = (found[1] for found in map(_PREFIXED.fullmatch, headings) if found)
    drawn = any((header, at) in sheet.double_lines for at in region.columns[1:-1])
    return (
        any(keywords.is_marker_row(sheet, row) for row in (header - 1, header, *region.rows[:1]))
        or any(keywords.is_result(text) for text in headings)
        or any(map(keywords.role_in, prefixed))
        or (drawn and all(keywords.is_name(sheet.cell(header, at)) for at in region.columns))
    )


def read_headers(plan: TablePlan) -> None:
    _read_above(plan)
    _read_corner(plan)
    is_crosstab = plan.region.shape == "crosstab"
    if not plan.region.is_sequenced:
        _join_headings(plan)
        _read_headings(plan)
        if not is_crosstab:
            _read_settings(plan)
    _take_lone_cells(plan)
    units = {} if is_crosstab or plan.region.standard else _drop_units_and_total(plan)
    plan.take_rows(plan.rows)
    for column in plan.columns:
        # To Camunda, a date has a time.
        if column.type == "date" and any(_WITH_TIME.search(cell.text) for cell in column.cells):
            column.type = "date and time"
        if (unit := unit_of(units.get(column.at, "").strip("()[]"))) not in ("", "%"):
            column.cells = [cell._replace(unit=cell.unit or unit) for cell in column.cells]


def _read_above(plan: TablePlan) -> None:
    """A stated hit policy and a marker row. Above a standard table are its name, and other tables."""
    sheet, span = plan.sheet, range(plan.columns[0].at, plan.columns[-1].at + 1)
    for row in [plan.header - 1] if plan.region.standard else rows_above(plan.header):
        texts = [cell.text for at, cell in sheet.own_cells(row).items() if at in span]
        for text, following in () if plan.region.standard else pairwise([*texts, ""]):
            if normalize_heading(text).replace(" ", "").startswith("hitpolicy") and not keywords.role_in(following):
                plan.policy = policy_named(text.partition(":")[2].strip() or following or text)
                if not plan.policy:
                    raise sheet.error("bad_cell", row, None, "This is no hit policy.", f"Use: {', '.join(POLICIES)}.")
        if texts and plan.region.shape == "rows" and keywords.is_marker_row(sheet, row):
            _mark(plan, row)
            plan.policy = plan.policy or policy_named(texts[0])


def _read_corner(plan: TablePlan) -> None:
    """A hit policy, and under it the rules' numbers or names."""
    sheet, first = plan.sheet, plan.columns[0]
    if plan.region.corner:
        plan.policy, first.role, first.heading = policy_named(first.heading), "id", ""
        named = next((depth for depth, row in enumerate(plan.rows[:3]) if first.at in sheet.own_cells(row)), 0)
        named = named or _ruled_off(plan)
        if named and _names_components(plan, plan.rows[0]):
            row, named = plan.rows.pop(0), named - 1
            for column in plan.columns[1:]:
                column.heading = " ".join(sheet.text(row, column.at).split()) or column.heading
        if named or (len(plan.rows) > 1 and (plan.rows[0], first.at) in sheet.merged):
            _take_allowed(plan)


def _ruled_off(plan: TablePlan) -> int:
    """How many rows lie between the header and the double line above the rules."""
    sheet, rows = plan.sheet, [plan.header, *plan.rows[:-1][:2]]
    ruled = (any((row, one.at) in sheet.double_under for one in plan.columns[1:]) for row in rows)
    depth = next((depth for depth, is_ruled in enumerate(ruled) if is_ruled), 0)
    names = [sheet.text(row, plan.columns[0].at) for row in plan.rows[:depth]]
    return depth if all(normalize_heading(name) in ("", *_ALLOWED) for name in names) else 0


def _names_components(plan: TablePlan, row: int) -> bool:
    """Whether a heading is merged over the names of a compound result."""
    own = plan.sheet.own_cells(row)
    under = [one.at for one in plan.columns[1:] if (plan.header, one.at) in plan.sheet.merged]
    return any(at in own and at - 1 in own and "," not in own[at].text and keywords.is_name(own[at]) for at in under)


def _join_headings(plan: TablePlan) -> None:
    """A heading that says too little alone, as `From` does, takes the one above it too."""
    for row in plan.region.groups:
        counts = Counter(column.heading for column in plan.columns)
        over = spread(plan.sheet, row, [column.at for column in plan.columns])
        for column, at in zip(plan.columns, over, strict=True):
            group = " ".join(plan.sheet.text(row, at).split())
            is_bare = keywords.is_bare_limit(column.heading) or counts[column.heading] > 1
            if group != column.heading and (is_bare if column.heading else at == column.at):
                column.heading = f"{group} {column.heading}".strip()


def _mark(plan: TablePlan, row: int) -> None:
    """A marker holds until the next one, unless every column has its own."""
    marks = [keywords.role_in(plan.sheet.text(row, column.at)) for column in plan.columns]
    if "input" not in marks:
        return
    each = any(one is not None and one == other for one, other in pairwise(marks))
    role = None
    for column, mark in zip(plan.columns, marks, strict=True):
        remark = role == "output" and (not column.heading or keywords.is_remark(column.heading))
        role = mark or (None if each or remark else role)
        if column.role == "id":
            continue
        column.role = role if role or column.at < plan.columns[marks.index("input")].at else "reason"


def _read_headings(plan: TablePlan) -> None:
    """`Input: amount`, `amount (number)`, and `Amount,amount,number`."""
    for column in plan.columns:
        plan.sheet.checked_cell(plan.header, column.at)
        if (found := _PREFIXED.fullmatch(column.heading)) and keywords.role_in(found[1]):
            column.role, column.heading = keywords.role_in(found[1]), found[2]
        if (found := _SUFFIXED.fullmatch(column.heading)) and type_named(found[2]) and not is_expression(found[0]):
            column.type, column.heading = type_named(found[2]), found[1]
            if "," in column.heading:
                plan.is_formal = True
                column.heading, _, column.name = (part.strip() for part in column.heading.rpartition(","))


def _read_settings(plan: TablePlan) -> None:
    """Takes off the rows under the header that are no rules: markers, expressions, types and allowed values."""
    if plan.rows and keywords.is_marker_row(plan.sheet, plan.rows[0]):
        _mark(plan, plan.rows.pop(0))
    for depth, row in enumerate(plan.rows[: 3 if plan.having("output") else 1]):
        cells = {one.at: text for one in plan.columns if one.heading and (text := plan.sheet.text(row, one.at))}
        first = plan.columns[0]
        types = {at: type_named(text) for at, text in cells.items() if not policy_named(text) or at != first.at}
        known = [type for type in types.values() if type not in ("", "Any")]
        # Under markers and a row of names, some types may be the tool's own.
        if len(types) > 1 and known and (all(types.values()) or (depth and 2 * len(known) >= len(types))):
            for column in plan.columns:
                column.type = types.get(column.at, "")
                column.name = plan.sheet.text(row - 1, column.at) if depth else column.name
            if first.at not in types and (policy := policy_named(plan.sheet.text(row, first.at))):
                plan.policy, first.role = policy, "ignore"
            del plan.rows[: depth + 1]
            plan.is_formal = bool(plan.having("output"))
            break
    if len(plan.rows) > 1 and not plan.allowed_row and _lists_values(plan, plan.rows[0]):
        _take_allowed(plan)


def _take_allowed(plan: TablePlan) -> None:
    plan.allowed_row = plan.rows.pop(0)
    plan.note(f"{plan.row_title(plan.allowed_row)} is taken as the allowed values.")
    own = plan.sheet.own_cells(plan.allowed_row)
    for column in plan.columns:
        column.allowed = own.get(column.at, EMPTY)


def _lists_values(plan: TablePlan, row: int) -> bool:
    sheet, first = plan.sheet, plan.columns[0].at
    if normalize_heading(sheet.text(row, first)) in _ALLOWED:
        return True
    if plan.region.corner:
        return False
    if policy_named(plan.columns[0].heading) and not sheet.text(row, first) and plan.columns[0].heading.isupper():
        return all("," in cell.text for cell in sheet.own_cells(row).values())
    named = [one for one in plan.columns if one.heading and not keywords.is_remark(one.heading)]
    at = (plan.having("output") or named or plan.columns)[-1].at
    listed = {item.strip(' "') for item in sheet.text(row, at).split(",")}
    below = {sheet.text(other, at).strip('"') for other in plan.rows[1:]} - {""}
    if len(listed) < 2 or len(below) < 2:
        return False
    return below <= listed or set(map(read_number, below)) <= set(map(read_number, listed)) - {None}


def _take_lone_cells(plan: TablePlan) -> None:
    """A lone text heads a section, or is a footnote."""
    sheet, first, last = plan.sheet, plan.columns[0], plan.columns[-1].at
    starts = [one.at for one in plan.columns[: 2 if first.role == "id" or keywords.is_id(first.heading) else 1]]
    is_plain = plan.region.shape == "rows" and not plan.region.standard
    notes = {one.at for one in plan.columns[2:] if is_plain and keywords.is_remark(one.heading)}
    kept: list[int] = []
    for row in plan.rows:
        own = [at for at in sheet.own_cells(row) if first.at <= at <= last]
        filled = [at for at in sheet.rows[row] if first.at <= at <= last]
        if is_plain and row != plan.rows[-1] and (at := _section_in(plan, row, own, notes)):
            plan.lone_cells.append((row, at))
            continue
        if len(own) != 1 or own[0] not in starts or len({sheet.text(row, at) for at in filled}) > 1:
            kept += [row] if own else []
            continue
        cell = sheet.cell(row, own[0])
        is_marked = cell.text.startswith(("#", "*", "//"))
        apart = row - 1 not in sheet.rows or is_marked or " " in cell.text
        is_text = keywords.kind(cell) == "text" or is_marked
        # `2027` or `Under 18` heads a section only where the rules have words in that column.
        is_unlike = bool(keywords.kind(cell)) and keywords.kind(sheet.cell(row + 1, own[0])) == "text"
        if len(filled) > 1 or (is_text and apart) or ((is_text or is_unlike) and row != plan.rows[-1]):
            plan.lone_cells.append((row, own[0]))
        elif first.role == "id" and own[0] == first.at:
            plan.note(f"{plan.row_title(row)} is left out: it is no rule.")
        else:
            kept.append(row)
    plan.rows = kept


def _section_in(plan: TablePlan, row: int, filled: list[int], notes: set[int]) -> int | None:
    """The column of a section's name that has a label before it or a note after it, or stands over figures."""
    own = [at for at in filled if at not in notes]
    if not 0 < len(own) < 3 or keywords.kind(plan.sheet.cell(row, own[-1])) != "text":
        return None
    if len(own) == 2:
        has_label = own[1] == own[0] + 1 < plan.columns[-1].at and plan.sheet.text(row, own[0]).endswith(":")
        return own[1] if has_label else None
    if own[0] == plan.columns[0].at:
        return own[0] if own != filled else None
    is_over_figures = keywords.kind(plan.sheet.cell(row + 1, own[0])) in ("figure", "test")
    return own[0] if is_over_figures and own[0] < max(one.at for one in plan.columns if one.at not in notes) else None


def _drop_units_and_total(plan: TablePlan) -> dict[int, str]:
    """Gives the units by column."""
    units = {}
    if len(plan.rows) > 2 and _is_units(plan, row := plan.rows[0]):
        units = plan.texts(row)
        plan.note(f"{plan.row_title(plan.rows.pop(0))} is no rule: it gives units.")
    if len(plan.rows) > 2 and _is_total(plan, plan.rows[-1]):
        plan.note(f"{plan.row_title(plan.rows.pop())} is left out: it is a total.")
    return units


def _is_units(plan: TablePlan, row: int) -> bool:
    """Nothing but units, each above figures."""
    cells = plan.texts(row)
    figures = all(re.search("[0-9]", plan.sheet.text(plan.rows[1], at)) for at in cells)
    return figures and all(map(_UNIT.fullmatch, cells.values()))


def _is_total(plan: TablePlan, row: int) -> bool:
    """The word, and beside it only sums of the columns above."""
    cells = plan.texts(row)
    first, *others = cells

    def amount(text: str) -> Decimal:
        return read_number(text) or Decimal(0)

    sums = (sum(amount(plan.sheet.text(one, at)) for one in plan.rows[:-1]) == amount(cells[at]) != 0 for at in others)
    return keywords.is_total(cells[first]) and all(sums)
