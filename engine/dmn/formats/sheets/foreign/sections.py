"""Rows that hold one text. Above some rules, such a row may say whom those are for."""

import re
from itertools import chain

from dmn import feel
from dmn.feel.messages import shortened
from dmn.formats.sheets.foreign import keywords
from dmn.formats.sheets.foreign.plan import Column, TablePlan
from dmn.formats.sheets.foreign.region import origin_of
from dmn.formats.sheets.grid import EMPTY, Cell, Position, Sheet
from dmn.formats.sheets.questions import Choice
from dmn.naming import name_from

_MAX_DEPTH = 5
_ORNAMENTS = "-*=#/_~\N{EN DASH}\N{EM DASH}"
_ORNAMENT = re.compile(rf"^(?!-[0-9])[{_ORNAMENTS} ]+")


def read_sections(plan: TablePlan) -> None:
    sheet, last = plan.sheet, max(plan.rows, default=0)
    heads = [at for at in plan.lone_cells if at[0] < last and not keywords.COMMENT.match(sheet.text(*at))]
    for row, _ in sorted(set(plan.lone_cells) - set(heads)):
        plan.note(f"{plan.row_title(row)} is left out: it is no rule.")
    if not heads:
        return
    readings = {"condition": heads}
    above = sheet.own_cells(plan.header - 1)
    if len(above) == 1 and plan.rows[0] < heads[0][0]:
        # The first section's name may stand above the header. It does where each section repeats the header.
        id = "condition" if plan.region.repeats_header else "condition-with-title"
        readings[id] = [(plan.header - 1, min(above)), *heads]
    # In an outline, the rules leave the sections' column empty.
    own = next((one for one in plan.having("input") if one.at == heads[0][1]), None)
    outline = own if own and not any(cell.text for cell in own.cells) else None
    levels = {id: _columns(plan, places, outline) for id, places in readings.items()}
    answer = _ask_sections(plan, heads, levels, None if outline or plan.region.shape == "crosstab" else own)
    if answer == "rules":
        plan.take_rows(sorted([*plan.rows, *(row for row, _ in heads)]))
    elif added := levels.get(answer):
        if outline:
            level = added.pop()
            outline.cells, outline.places = level.cells, level.places
        for level in added:
            cells = plan.positions(level, plan.indexes)
            level.heading = plan.ask_name("name", level, f"What is “{_first(level)}”?", cells, level.heading)
            level.name = name_from(level.heading)
        plan.columns[:0] = added


def _ask_sections(plan: TablePlan, heads: list[Position], readings: dict[str, list[Column]], own: Column | None) -> str:
    """`own` is the condition in whose column the sections stand."""
    sheet, name = plan.sheet, shortened(plan.sheet.text(*heads[0]))
    # The first rule of each section shows the difference best.
    places = readings["condition"][-1].places or []
    texts = readings["condition"][-1].cells
    shown = [at for at in range(len(places)) if not at or (places[at], texts[at]) != (places[at - 1], texts[at - 1])]
    choices = []
    for id, levels in readings.items():
        plan.columns[:0] = levels
        label = f"Yes, the rules under “{name}” are only for that"
        label += "" if id == "condition" else f", and the first ones only for “{_first(levels[-1])}”"
        choices.append(Choice(id, label, plan.as_written(shown)))
        del plan.columns[: len(levels)]
    label = "No, such rows are only headings, and every rule is for all"
    choices.append(Choice("headings", label, plan.as_written(shown)))
    if own and not any((row, at + 1) in sheet.merged for row, at in heads):
        rules = [f"If {own.heading} is {shortened(sheet.text(*at))}, then there is no result." for at in heads[:3]]
        choices.append(Choice("rules", "No, such rows are rules that have no result yet", rules))
    cells = (origin_of(sheet, *place) for place in heads)
    return plan.ask("sections", None, f"“{name}” stands alone in its row. Is it a condition?", cells, choices)


def _columns(plan: TablePlan, heads: list[Position], outline: Column | None) -> list[Column]:
    levels = [_column(plan, -depth, places) for depth, places in enumerate(_levels(plan, heads))]
    if outline:
        levels[-1].heading = outline.heading
    return levels


def _levels(plan: TablePlan, heads: list[Position]) -> list[list[Position | None]]:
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
    if depth > _MAX_DEPTH:
        message = f"More than {_MAX_DEPTH} rows in a row hold one text each, and no result."
        raise plan.sheet.error("bad_sheet", *max(paths, key=len)[0], message, "Give them results, or remove them.")
    return [[one[level] if level < len(one) else None for one in paths] for level in range(depth)]


def _column(plan: TablePlan, at: int, places: list[Position | None]) -> Column:
    """Sections such as `Region: North` and `Region: South` give their fact its name."""
    sheet, key = plan.sheet, f"Section {1 - at}" if at else "Section"
    parts = {place: _parts(sheet, place) for place in dict.fromkeys(places) if place}
    labels = {label for label, _ in parts.values()}
    label = labels.pop() if len(labels) == 1 else ""

    def cell(place: Position) -> Cell:
        found = sheet.checked_cell(*place)
        found = found._replace(text=parts[place][1] if label else _plain(found.text))
        return Cell(feel.to_text(found.text)) if keywords.kind(found) == "text" else found

    by_place, name, first = {place: cell(place) for place in parts}, label or key, next(iter(parts))
    cells = [by_place[place] if place else EMPTY for place in places]
    places_or_first = [place or first for place in places]
    return Column(at, name, key, role="input", name=name, cells=cells, places=places_or_first, is_added=True)


def _parts(sheet: Sheet, place: Position) -> tuple[str, str]:
    """A section's label, if it has one, and its value. The label may have a cell of its own."""
    before, text = sheet.text(place[0], place[1] - 1), _plain(sheet.text(*place))
    label, _, value = (f"{before} {text}" if before.endswith(":") else text).partition(": ")
    return (label, value) if value else ("", text)


def _plain(text: str) -> str:
    """`--- North ---` and `North:` are `North`."""
    return _ORNAMENT.sub("", text).rstrip(_ORNAMENTS + ": ") or text


def _first(level: Column) -> str:
    return shortened(next(cell.text for cell in level.cells if cell.text).strip('"'))
