"""What a sheet itself says about a table: above its header, in it, and right below it."""

import re
from decimal import Decimal
from itertools import pairwise

from dmn.formats.sheets.foreign import words
from dmn.formats.sheets.foreign.plan import Plan
from dmn.formats.sheets.grid import EMPTY, word
from dmn.formats.sheets.layout import POLICIES, policy_named, type_named
from dmn.formats.sheets.naming import is_expression
from dmn.plain.values import number

_UNIT = re.compile(r"[(\[][^0-9,.]{1,15}[)\]]|[$€£%]|EUR|USD|GBP|CHF|k?g|[kcm]?m|years|months|days|hours")
_PREFIXED = re.compile(r"(\w+) ?: ?(.+)", re.S)
_SUFFIXED = re.compile(r"(.+?) ?[(\[:,] ?([a-zA-Z ]+)[)\]]?", re.S)


def read_margins(plan: Plan) -> None:
    _read_above(plan)
    _read_headings(plan)
    _read_settings(plan)
    _drop_remarks(plan)
    _drop_units_and_total(plan)
    for column in plan.columns:
        column.cells = [plan.sheet.cell(row, column.at) for row in plan.rows]


def _read_above(plan: Plan) -> None:
    """The title, a stated hit policy and a marker row."""
    sheet, span = plan.sheet, range(plan.columns[0].at, plan.columns[-1].at + 1)
    for row in range(max(1, plan.header - 6), plan.header):
        texts = [cell.text for at, cell in sheet.own_cells(row).items() if at in span]
        for text, following in pairwise([*texts, ""]):
            if word(text).replace(" ", "").startswith("hitpolicy"):
                _read_policy(plan, row, text.partition(":")[2].strip() or following or text)
        if words.is_marker_row(sheet, row):
            _mark(plan, row)
            plan.policy = plan.policy or policy_named(texts[0])
        elif len(texts) == 1 and len(texts[0]) <= 60 and not word(texts[0]).startswith("hit"):
            plan.title = texts[0] if row == plan.header - 1 or not plan.title else plan.title
    first = plan.columns[0]
    numbered = all(words.counted(sheet.text(row, first.at)) or not sheet.text(row, first.at) for row in plan.rows)
    if policy_named(first.heading) and (
        plan.region.corner or (numbered and len(first.heading) <= 2 and plan.is_drawn())
    ):
        plan.policy, first.role, first.heading = policy_named(first.heading), "id", ""


def _read_policy(plan: Plan, row: int, text: str) -> None:
    plan.policy = policy_named(text)
    if not plan.policy:
        raise plan.sheet.error("bad_cell", row, None, "This is no hit policy.", f"Use: {', '.join(POLICIES)}.")


def _mark(plan: Plan, row: int) -> None:
    """A marker holds until the next one, unless every column has its own."""
    marks = [words.marked(plan.sheet.text(row, column.at)) for column in plan.columns]
    each = any(one is not None and one == other for one, other in pairwise(marks))
    role = None
    for column, mark in zip(plan.columns, marks, strict=True):
        remark = role == "output" and (not column.heading or words.REMARK.fullmatch(word(column.heading)))
        role = mark or (None if each or remark else role)
        column.role = role if role or column.at < plan.columns[marks.index("input")].at else "reason"


def _read_headings(plan: Plan) -> None:
    """`Input: amount`, `amount (number)`, and `Amount,amount,number`."""
    for column in plan.columns:
        plan.sheet.sound(plan.header, column.at)
        if (found := _PREFIXED.fullmatch(column.heading)) and words.marked(found[1]):
            column.role, column.heading = words.marked(found[1]), found[2]
        if (found := _SUFFIXED.fullmatch(column.heading)) and type_named(found[2]) and not is_expression(found[0]):
            column.type, column.heading = type_named(found[2]), found[1]
            if "," in column.heading:
                column.heading, _, column.name = (part.strip() for part in column.heading.rpartition(","))


def _read_settings(plan: Plan) -> None:
    """Takes off the rows under the header that are no rules: markers, expressions, types and allowed values."""
    if plan.rows and words.is_marker_row(plan.sheet, plan.rows[0]):
        _mark(plan, plan.rows.pop(0))
    for depth, row in enumerate(plan.rows[: 3 if plan.having("output") else 1]):
        cells = {one.at: text for one in plan.columns if one.heading and (text := plan.sheet.text(row, one.at))}
        types = {
            at: type_named(text) for at, text in cells.items() if not policy_named(text) or at != plan.columns[0].at
        }
        if len(types) > 1 and all(types.values()) and set(types.values()) != {"Any"}:
            for column in plan.columns:
                column.type = types.get(column.at, "")
                column.name = plan.sheet.text(plan.rows[depth - 1], column.at) if depth else column.name
            if plan.columns[0].at not in types and (policy := policy_named(plan.sheet.text(row, plan.columns[0].at))):
                plan.policy, plan.columns[0].role = policy, "ignore"
            del plan.rows[: depth + 1]
            break
    if len(plan.rows) > 1 and _lists_values(plan, plan.rows[0]):
        plan.allowed_row = plan.rows.pop(0)
        plan.note(f"Row {plan.allowed_row} is taken as the allowed values.")
        for column in plan.columns:
            column.allowed = plan.sheet.own_cells(plan.allowed_row).get(column.at, EMPTY)


def _lists_values(plan: Plan, row: int) -> bool:
    sheet, first = plan.sheet, plan.columns[0].at
    if plan.columns[0].role == "id":
        return words.counted(sheet.text(row, first)) is None and words.counted(sheet.text(plan.rows[1], first)) == 1
    if word(sheet.text(row, first)) in ("allowed", "allowed values", "values"):
        return True
    named = [one for one in plan.columns if one.heading and not words.REMARK.fullmatch(word(one.heading))]
    at = (plan.having("output") or named or plan.columns)[-1].at
    listed = {item.strip(' "') for item in sheet.text(row, at).split(",")}
    below = {sheet.text(other, at).strip('"') for other in plan.rows[1:]} - {""}
    return len(listed) > 1 and len(below) > 1 and (below <= listed or _numbers(below) <= _numbers(listed) - {None})


def _drop_remarks(plan: Plan) -> None:
    """A lone text that is set apart from the rules is a caption or a footnote."""
    sheet, first, last = plan.sheet, plan.columns[0].at, plan.columns[-1].at
    kept: list[int] = []
    for row in plan.rows:
        own = {at: cell for at, cell in sheet.own_cells(row).items() if first <= at <= last}
        text, filled = sheet.text(row, first), [at for at in sheet.rows[row] if first <= at <= last]
        apart = row - 1 not in sheet.rows or len(filled) > 2 or text.startswith(("#", "*", "//")) or " " in text
        lone = list(own) == [first] and words.is_name(own[first]) and {sheet.text(row, at) for at in filled} == {text}
        if (lone and apart and not words.TEST.match(text)) or (filled == [first] and plan.columns[0].role == "id"):
            plan.note(f"Row {row} is left out: it is no rule.")
        else:
            kept.append(row)
    plan.rows = kept


def _drop_units_and_total(plan: Plan) -> None:
    if len(plan.rows) > 2 and _is_units(plan, plan.rows[0]):
        plan.note(f"Row {plan.rows.pop(0)} is left out: it gives units.")
    if len(plan.rows) > 2 and _is_total(plan, plan.rows[-1]):
        plan.note(f"Row {plan.rows.pop()} is left out: it is a total.")


def _is_units(plan: Plan, row: int) -> bool:
    """Nothing but units, each above figures."""
    cells = {one.at: text for one in plan.columns if (text := plan.sheet.text(row, one.at))}
    figures = all(re.search("[0-9]", plan.sheet.text(plan.rows[1], at)) for at in cells)
    return figures and all(map(_UNIT.fullmatch, cells.values()))


def _is_total(plan: Plan, row: int) -> bool:
    """The word, and beside it only sums of the columns above."""
    cells = {one.at: text for one in plan.columns if (text := plan.sheet.text(row, one.at))}
    first, *others = cells

    def amount(text: str) -> Decimal:
        return number(text) or Decimal(0)

    sums = (sum(amount(plan.sheet.text(one, at)) for one in plan.rows[:-1]) == amount(cells[at]) != 0 for at in others)
    return word(cells[first]) in ("total", "totals", "sum", "grand total") and all(sums)


def _numbers(texts: set[str]) -> set[object]:
    return {number(text) for text in texts}
