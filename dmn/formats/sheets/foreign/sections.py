"""Rows that hold one text. Above some rules, such a row may say whom those are for."""

from itertools import chain

from dmn import feel
from dmn.feel.wording import shortened
from dmn.formats.sheets.foreign import words
from dmn.formats.sheets.foreign.plan import Column, Plan, question
from dmn.formats.sheets.grid import EMPTY, Cell, Position
from dmn.formats.sheets.naming import name_from
from dmn.formats.sheets.questions import Choice


def read_sections(plan: Plan) -> None:
    sheet, last = plan.sheet, max(plan.rows, default=0)
    heads = [at for at in plan.asides if at[0] < last and not sheet.text(*at).startswith(words.COMMENT)]
    for row, _ in sorted(set(plan.asides) - set(heads)):
        plan.note(f"{plan.row_title(row)} is left out: it is no rule.")
    if not heads:
        return
    above = plan.header - 1
    if sheet.rows.get(heads[0][0] + 1) == sheet.rows[plan.header] and len(sheet.own_cells(above)) == 1:
        # Where each section repeats the header, the first one's name stands above that.
        heads.insert(0, (above, min(sheet.own_cells(above))))
    levels = [_column(plan, -depth, places) for depth, places in enumerate(_levels(plan, heads))]
    # In an outline, the rules leave the sections' column empty.
    outline = [
        one for one in plan.having("input") if one.at == heads[0][1] and not any(cell.text for cell in one.cells)
    ]
    for level, column in zip(reversed(levels), outline, strict=False):
        level.heading = level.name = column.heading
    answer = _ask(plan, heads, levels)
    if answer == "rules":
        plan.take_rows(sorted([*plan.rows, *(row for row, _ in heads if row > plan.header)]))
    elif answer == "condition":
        if outline:
            level = levels.pop()
            outline[0].cells, outline[0].places = level.cells, level.places
        for level in levels:
            asked = question(plan.region, "name", level.key, f"What is “{_first(level)}”?", heads, [], level.heading)
            level.heading = plan.interview.ask(asked)
            level.name = name_from(level.heading)
        plan.columns[:0] = levels


def _ask(plan: Plan, heads: list[Position], levels: list[Column]) -> str:
    sheet = plan.sheet
    # The first rule of each section shows the difference best.
    places = levels[-1].places or []
    shown = [index for index, place in enumerate(places) if not index or place != places[index - 1]]
    plain = plan.in_words((index, {}) for index in shown)
    plan.columns[:0] = levels
    limited = plan.in_words((index, {}) for index in shown)
    del plan.columns[: len(levels)]
    name = shortened(sheet.text(*heads[0]))
    choices = [
        Choice(id="condition", label=f"Yes, the rules under “{name}” are only for that", rules=limited),
        Choice(id="headings", label="No, such rows are only headings, and every rule is for all", rules=plain),
    ]
    first = next((one for one in plan.having("input") if one.at == heads[0][1]), None)
    if first and any(cell.text for cell in first.cells) and not any((row, at + 1) in sheet.merged for row, at in heads):
        rules = [f"If {first.heading} is {shortened(sheet.text(*at))}, then there is no result." for at in heads[:3]]
        choices.append(Choice(id="rules", label="No, such rows are rules that have no result yet", rules=rules))
    return plan.ask("sections", None, f"“{name}” stands alone in its row. Is it a condition?", heads, choices)


def _levels(plan: Plan, heads: list[Position]) -> list[list[Position | None]]:
    """For each depth, the section that each rule is in. Sections in a row with no rule between them are nested."""
    paths: list[list[Position]] = []
    path: list[Position] = []
    run: list[Position] = []
    by_row = {place[0]: place for place in heads}
    for row in sorted(chain(plan.rows, by_row)):
        if row in by_row:
            run.append(by_row[row])
        else:
            path, run = [*path[: max(0, len(path) - len(run))], *run], []
            paths.append(path)
    depth = max(map(len, paths))
    return [[one[level] if level < len(one) else None for one in paths] for level in range(depth)]


def _column(plan: Plan, at: int, places: list[Position | None]) -> Column:
    def cell(place: Position | None) -> Cell:
        found = plan.sheet.sound(*place) if place else EMPTY
        return Cell(feel.to_text(found.text.removesuffix(":"))) if words.kind(found) == "text" else found

    name = f"Section {1 - at}" if at else "Section"
    first = next(filter(None, places))
    cells, places_or_first = list(map(cell, places)), [place or first for place in places]
    return Column(at, name, name, role="input", name=name, cells=cells, places=places_or_first, is_added=True)


def _first(level: Column) -> str:
    return shortened(next(cell.text for cell in level.cells if cell.text).strip('"'))
