"""Rules and columns that are hidden or struck through. They may be out of use, or only out of the way."""

from collections.abc import Collection
from dataclasses import replace

from dmn.formats.sheets.foreign import keywords
from dmn.formats.sheets.foreign.plan import TablePlan, question
from dmn.formats.sheets.foreign.preview import first_rules
from dmn.formats.sheets.foreign.region import Region
from dmn.formats.sheets.grid import letter
from dmn.formats.sheets.layout import TableLayout
from dmn.formats.sheets.questions import Choice, Questionnaire, digest


def unused_columns(region: Region, stated: TableLayout, questionnaire: Questionnaire) -> set[int]:
    sheet, unused = region.sheet, set()
    settled = {one.column.upper() for one in stated.columns if one.role}
    for column in region.columns:
        heading = sheet.text(region.header, column)
        is_struck = (region.header, column) in sheet.struck
        is_aside = column == region.corner or keywords.is_id(heading) or keywords.is_remark(heading)
        if (is_struck or column in sheet.hidden_columns) and not is_aside and letter(column) not in settled:
            without = replace(region, columns=[one for one in region.columns if one != column] or [column])
            choices = [
                Choice("leave-out", "No, leave it out", first_rules(without)),
                Choice("use", "Yes, use it", first_rules(region)),
            ]
            text = f"“{heading or letter(column)}” is {'struck through' if is_struck else 'hidden'}. Does it count?"
            asked = question(region, "unused", heading or letter(column), text, [(region.header, column)], choices)
            if questionnaire.ask(asked) == "leave-out":
                unused.add(column)
    return unused


def drop_unused_rules(plan: TablePlan) -> None:
    sheet, used = plan.sheet, plan.having("id", "input", "output")
    _drop_if_unused(plan, "hidden", "hidden", {row for row in plan.rows if row in sheet.hidden_rows})
    if sheet.struck:
        places = ((row, sheet.merged.get((row, one.at), (row, one.at))) for row in plan.rows for one in used)
        _drop_if_unused(plan, "struck", "struck through", {row for row, place in places if place in sheet.struck})


def _drop_if_unused(plan: TablePlan, kind: str, how: str, rows: Collection[int]) -> None:
    if not rows:
        return
    marked = [index for index, row in enumerate(plan.rows) if row in rows]
    others = [index for index, row in enumerate(plan.rows) if row not in rows]
    one, them = len(rows) == 1, "it" if len(rows) == 1 else "them"
    choices = [
        Choice("leave-out", f"No, leave {them} out", plan.as_written(others)),
        Choice("use", f"Yes, use {them}", plan.as_written((*marked, *others))),
    ]
    text = f"One rule is {how}. Does it count?" if one else f"{len(rows):,} rules are {how}. Do they count?"
    column = (plan.having("output") or plan.columns)[0]
    # The next upload may hide other rules, if only because a filter was left on.
    kind += " " + digest(sorted("\t".join(one.cells[at].text for one in plan.having("input")) for at in marked))
    if plan.ask(kind, None, text, plan.positions(column, marked), choices) == "leave-out":
        plan.keep(others)
