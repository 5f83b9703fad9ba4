"""Settles each column's use and name: by what the user stated, then by the sheet's marks, then by habit."""

import re

from openpyxl.utils import column_index_from_string

from dmn.errors import Error
from dmn.formats.sheets.foreign import words
from dmn.formats.sheets.foreign.plan import Column, Plan
from dmn.formats.sheets.grid import word
from dmn.formats.sheets.layout import POLICIES, TYPES, TableLayout, policy_named, type_named
from dmn.formats.sheets.naming import is_expression, name_from

_UNNAMED_SHEET = re.compile(r"(?:sheet|tabelle|feuil(?:le)?|hoja|foglio|blad|planilha)? ?[0-9]*", re.I)


def settle_roles(plan: Plan, stated: TableLayout) -> None:
    _state(plan, stated)
    _edges(plan)
    _by_lines(plan)
    _remarks(plan)
    _results(plan)
    _one_reason(plan)
    _name(plan, stated)


def _state(plan: Plan, stated: TableLayout) -> None:
    by_place = {column.at: column for column in plan.columns}
    for one in stated.columns:
        column = by_place.get(column_index_from_string(one.column.upper()))
        if column is None:
            raise plan.sheet.error("bad_layout", plan.header, None, f"The table has no column {one.column}.")
        if one.type and not type_named(one.type):
            raise Error("bad_layout", f"`{one.type}` is no type.", hint=f"Use one of: {', '.join(TYPES)}.")
        column.role, column.name = one.role or column.role, one.name.strip() or column.name
        column.type = type_named(one.type) or column.type
    if stated.hit_policy and not policy_named(stated.hit_policy):
        hint = f"Use one of: {', '.join(POLICIES)}."
        raise Error("bad_layout", f"`{stated.hit_policy}` is no hit policy.", hint=hint)
    plan.policy = policy_named(stated.hit_policy) or plan.policy
    plan.stated = {column_index_from_string(one.column.upper()) for one in stated.columns if one.role}


def _edges(plan: Plan) -> None:
    """The rules' numbers, and columns that have no heading."""
    first = plan.columns[0]
    texts = [cell.text for cell in first.cells]
    is_id = words.RULE_ID.fullmatch(word(first.heading)) and len(set(filter(None, texts))) == len(texts) - texts.count(
        ""
    )
    is_count = not first.heading and (words.is_numbering(texts) or plan.having("input"))
    if first.role is None and len(plan.columns) > 2 and (is_id or is_count):
        first.role = "id"
    last_headed = max((column.at for column in plan.columns if column.heading), default=0)
    for column in plan.having(None, "input", "output", "reason"):
        spans = (plan.header, column.at) in plan.sheet.merged
        if spans and all(
            (row, column.at) in plan.sheet.merged or not plan.sheet.text(row, column.at) for row in plan.rows
        ):
            column.role = column.role if column.at in plan.stated else "ignore"
        elif column.role is None and not column.heading and column.at > last_headed:
            column.role = "reason"


def _by_lines(plan: Plan) -> None:
    """Double lines part inputs from outputs, and those from annotations."""
    open_columns = plan.having(None)
    lines = [one.at for one in open_columns[:-1] if (plan.header, one.at) in plan.sheet.double_lines]
    if lines and not plan.having("output"):
        for column in open_columns:
            passed = sum(at < column.at for at in lines)
            column.role = "input" if passed == 0 else "output" if passed == 1 else "reason"


def _remarks(plan: Plan) -> None:
    """A column headed Reason or Description may be a condition too, so its place and its texts count."""
    for column in reversed(plan.having(None)):
        is_last = column is plan.having(None)[-1] and all(one.at < column.at for one in plan.having("output"))
        prose = not word(column.heading).startswith("reason") and (
            not word(column.heading).startswith("description") or all(" " in cell.text for cell in column.cells)
        )
        others = len(plan.having(None, "input", "output")) - 1
        if words.REMARK.fullmatch(word(column.heading)) and (is_last or prose) and others >= 2:
            column.role = "reason"


def _results(plan: Plan) -> None:
    unsure = plan.having(None)
    if unsure and not plan.having("output"):
        named = [one for one in unsure[1:] if _is_headed_result(plan, one)]
        named = [one for one in named if not any(later.has_tests for later in unsure if later.at >= one.at)]
        start = (named or unsure[-1:])[0]
        for column in unsure:
            column.role = "output" if column.at >= start.at else "input"
        titles = " and ".join(column.title for column in plan.having("output"))
        plan.note(f"Nothing marks the results, so they are taken to be in column {titles}, after the conditions.")
    for column in plan.having(None):
        column.role = "input" if column.has_tests or column.at < plan.having("output")[-1].at else "output"


def _is_headed_result(plan: Plan, column: Column) -> bool:
    """By its own heading, or by one over a group of columns that the first is not part of."""
    first, group = (plan.sheet.text(plan.header - 1, one.at) for one in (plan.columns[0], column))
    return any(words.RESULT.fullmatch(word(text)) for text in (column.heading, "" if group == first else group))


def _one_reason(plan: Plan) -> None:
    reasons = [one for one in plan.having("reason") if one.at in plan.stated] or plan.having("reason")[:1]
    for column in plan.having("reason"):
        if column not in reasons:
            column.role = "ignore"
            plan.note(f"Column {column.title} is left out.")
        elif column.at not in plan.stated:
            plan.note(f"Column {column.title} is taken as the rules' reasons.")


def _name(plan: Plan, stated: TableLayout) -> None:
    for column in plan.columns:
        name = column.name or column.heading
        column.name = name if column.role == "input" and is_expression(name) else name_from(name)
    sheet_name = "" if _UNNAMED_SHEET.fullmatch(plan.sheet.name) else plan.sheet.name
    names = (plan.title, sheet_name) if plan.region.corner else (sheet_name, plan.title)
    plan.name = name_from(stated.name) or name_from(names[0]) or name_from(names[1])
