"""Lists the shapes that a plain table may have, and asks where several fit."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import NamedTuple

from dmn.feel.messages import shortened
from dmn.formats.sheets.foreign import keywords
from dmn.formats.sheets.foreign.crosstab import Axes, keys_of, spread, unfolded
from dmn.formats.sheets.foreign.crosstab_candidates import CrosstabCandidate
from dmn.formats.sheets.foreign.headers import has_marks
from dmn.formats.sheets.foreign.plan import question
from dmn.formats.sheets.foreign.preview import first_rules
from dmn.formats.sheets.foreign.region import Region
from dmn.formats.sheets.foreign.transposed import ColumnwiseTable
from dmn.formats.sheets.grid import Position, normalize_heading
from dmn.formats.sheets.layout import TableLayout
from dmn.formats.sheets.questions import Choice, Questionnaire


class _Candidate(NamedTuple):
    id: str
    label: str
    whole: Callable[[], Region]
    # Where the whole takes long to make, a few rules are enough to show it.
    sample: Callable[[], Region] | None = None


def resolve_shape(region: Region, stated: TableLayout, questionnaire: Questionnaire) -> Region | None:
    """The table with one rule in each row, or None while that hangs on a question."""
    if region.standard or not region.rows or len(region.columns) < 2:
        return region
    readings = _readings(region, questionnaire)
    answered = len(readings) > 1 and region.question_id("shape") in questionnaire.answers
    if not answered and (stated.shape or any(column.role for column in stated.columns)):
        return _as_stated(region, stated, readings, questionnaire)
    if len(readings) == 1:
        return readings[0].whole()
    choices = [Choice(one.id, one.label, first_rules((one.sample or one.whole)())) for one in readings]
    cells = [(region.header, column) for column in region.columns]
    asked = question(region, "shape", "", "How is this table meant to be read?", cells, choices)
    chosen = questionnaire.ask(asked)
    return None if questionnaire.is_open(asked.id) else next(one for one in readings if one.id == chosen).whole()


def _as_stated(region: Region, stated: TableLayout, readings: list[_Candidate], questionnaire: Questionnaire) -> Region:
    if stated.shape == "crosstab":
        found = [one for one in readings if one.id.startswith("crosstab")]
        return (found[0] if found else _crosstab(region, CrosstabCandidate(region).forced(), questionnaire)).whole()
    return ColumnwiseTable(region).transpose() if stated.shape == "columns" else region


def _readings(region: Region, questionnaire: Questionnaire) -> list[_Candidate]:
    sheet, columnwise = region.sheet, ColumnwiseTable(region)
    top = [sheet.cell(region.header, column) for column in region.columns]
    headings = _listed(cell.text for cell in top)
    rows = _Candidate("rows", f"Each row is one rule, and {headings} are headings", lambda: region)
    labels = _listed(sheet.text(row, columnwise.labels) for row in columnwise.lines)
    columns = _Candidate("columns", f"Each column is one rule, and {labels} are headings", columnwise.transpose)
    if columnwise.is_stated() and columnwise.lines:
        return [columns]
    if has_marks(region):
        return [rows]
    grid = CrosstabCandidate(region)
    found = [] if keywords.is_id(sheet.text(region.header, grid.columns[0])) else grid.readings()
    if not found and questionnaire.answers.get(region.question_id("shape")) == "crosstab":
        # It was a grid at its last upload, though it may since have shrunk to one row.
        found = [grid.forced()]
    crosstabs = [_crosstab(region, axes, questionnaire) for axes in found]
    if found and (grid.is_stated() or (grid.is_bare(found[0]) and not columnwise.is_numbered)):
        return crosstabs
    headed = all(keywords.is_name(cell) or cell.fault for cell in top) and not columnwise.is_numbered
    headed &= not (found and grid.has_values_on_top(found[0]))
    turns = columnwise.fits() and not any(axes.top[0] < columnwise.top for axes in found)
    turns = turns and (not headed or _reads_across(region, columnwise))
    # A last column of conditions is no result, and a rule's name is no heading.
    headed &= not turns or not (columnwise.has_names or _has_tests(region, region.columns[-1]))
    return [*crosstabs, *[columns] * turns, *[rows] * headed] or [rows]


def _reads_across(region: Region, columnwise: ColumnwiseTable) -> bool:
    """Whether values of one kind lie side by side rather than under each other, or headings stand down the side."""
    sheet, lines = region.sheet, [row for row in columnwise.lines if row != region.header]
    top = [normalize_heading(cell.text) for cell in columnwise.cells(region.header)]
    if 2 * sum(keywords.is_heading(sheet.text(row, columnwise.labels)) for row in lines) > len(lines):
        return True
    if len(lines) == 1:
        return len(top) > 2 and all(keywords.kind(cell) == "figure" for cell in columnwise.cells(lines[0]))
    mixed = not all(keywords.is_uniform([sheet.cell(row, column) for row in lines]) for column in columnwise.rules)
    return mixed or _has_tests(region, region.columns[-1]) or (len(set(top)) < len(top) and not region.groups)


def _has_tests(region: Region, column: int) -> bool:
    return any(keywords.kind(region.sheet.cell(row, column)) == "test" for row in region.rows)


def _crosstab(region: Region, axes: Axes, questionnaire: Questionnaire) -> _Candidate:
    sheet = region.sheet
    side = _listed(sheet.text(row, axes.side[-1]) for row in axes.rows)
    top = _listed(sheet.text(axes.top[-1], column) for column in axes.columns)
    id, label = "crosstab", f"It is a grid: the result is where a row ({side}) meets a column ({top})"
    if axes.result_row is not None:
        id += "-lower-results" if axes.result_row > axes.top[-1] else "-upper-results"
        label = f"It is a grid with several results ({_listed(axes.results)}) for each row ({side}) and column ({top})"
    sample = partial(unfolded, region, replace(axes, rows=axes.rows[:3]))
    return _Candidate(id, label, lambda: unfolded(region, _with_names(region, axes, questionnaire)), sample)


def _with_names(region: Region, axes: Axes, questionnaire: Questionnaire) -> Axes:
    """A plain crosstab seldom names all of its facts, so the user is shown what they will be called."""
    sheet, keys = region.sheet, iter(keys_of(axes))
    full = [row for row in axes.rows if len(sheet.own_cells(row)) > 1] or axes.rows
    taken: set[str] = set()

    def ask(proposed: str, where: str, cells: list[Position]) -> str:
        text = f"What are {_listed(sheet.text(*place) for place in cells)} ({where})?"
        name = questionnaire.ask(question(region, "name", next(keys), text, cells, [], proposed))
        if normalize_heading(name) in taken:
            raise sheet.error("bad_layout", *cells[0], f"`{shortened(name)}` is given twice.", "Choose another name.")
        taken.add(normalize_heading(name))
        return name

    down = [[(row, column) for row in full] for column in axes.side]
    across = [[(row, column) for column in spread(sheet, row, axes.columns)] for row in axes.top]
    side = [ask(name, "down the side", cells) for name, cells in zip(axes.side_names, down, strict=True)]
    top = [ask(name, "across the top", cells) for name, cells in zip(axes.top_names, across, strict=True)]
    results = axes.results
    if axes.result_row is None:
        results = [ask(results[0], "inside the grid", [(full[0], column) for column in axes.columns])]
    return replace(axes, side_names=side, top_names=top, results=results)


def _listed(texts: Iterable[str]) -> str:
    first = list(islice(dict.fromkeys(filter(None, texts)), 4))
    return ", ".join([*(shortened(" ".join(text.split())) for text in first[:3]), *"…" * (len(first) > 3)])
