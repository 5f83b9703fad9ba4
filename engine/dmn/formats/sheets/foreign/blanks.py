"""Empty cells under a filled one. Many people leave out what is the same as above."""

import re

from dmn.formats.sheets.foreign import keywords
from dmn.formats.sheets.foreign.plan import Column, TablePlan
from dmn.formats.sheets.grid import Cell, filled_down
from dmn.formats.sheets.questions import Choice

_TOOLS_ID = re.compile("(?:input|output)[0-9]+")


def read_blanks(plan: TablePlan, pairs: list[tuple[Column, Column]]) -> None:
    """`pairs` are the columns that hold limits, where one empty cell of the two means that there is no limit."""
    used = zip(*(column.cells for column in plan.having("input", "output") if not column.places), strict=True)
    plan.keep([index for index, cells in enumerate(used) if any(cell.text for cell in cells)])
    if plan.is_formal or _is_feel(plan):
        return
    for column in plan.having("input", "output"):
        if dittos := {cell for cell in set(column.cells) if keywords.DITTO.fullmatch(cell.text)}:
            _fill(column, [index for index, cell in enumerate(column.cells) if index and cell in dittos])
    for column in filter(_are_ticks, plan.having("output")):
        column.cells = [Cell("yes" if cell.text else "no") for cell in column.cells]
        plan.note(f"In column {column.title}, a mark is taken as yes, and an empty cell as no.")
    for column in filter(_are_ticks, plan.having("input")):
        empty = "no" if _ask_unticked(plan, column) == "no" else "-"
        column.cells = [Cell("yes" if cell.text else empty) for cell in column.cells]
    paired = {column.at for pair in pairs for column in pair}
    groups = [*pairs, *((one,) for one in plan.having("input", "output") if one.at not in paired and not one.places)]
    doubted = [(group, blanks) for group in groups if (blanks := _blanks(plan, group))]
    fitting = _fitting(plan) if doubted else set()
    for group, blanks in sorted(doubted, key=lambda one: one[0][0].at):
        if (group[0].role == "output" or fitting.intersection(blanks)) and _ask_blanks(plan, group, blanks) == "above":
            for column in group:
                _fill(column, blanks)


def _is_feel(plan: TablePlan) -> bool:
    """In a table from a DMN tool, an empty cell is any value. Its texts have quotes, or its columns the tool's ids."""
    if all(_TOOLS_ID.fullmatch(one.heading) for one in plan.having("input", "output")):
        return True
    cells = (cell for one in plan.having("input") if not one.places for cell in one.cells)
    texts = {cell.text for cell in cells if keywords.kind(cell) == "text"} - {"true", "false"}
    return bool(texts) and all(len(text) > 2 and '"' in text[1:] and text[-1] in '")' for text in texts)


def _are_ticks(column: Column) -> bool:
    """Whether it has marks and empty cells, and nothing else."""
    texts = {cell.text for cell in column.cells}
    return texts > {""} and all(map(keywords.TICK.fullmatch, texts - {""}))


def _ask_unticked(plan: TablePlan, column: Column) -> str:
    blanks = [index for index, cell in enumerate(column.cells) if not cell.text]
    choices = [
        Choice(id, label, plan.in_words((index, {column.at: said}) for index in blanks))
        for id, label, said in [("no", "No", "no"), ("any", "Either yes or no", "yes or no")]
    ]
    text = f"A mark under “{column.heading}” is a yes. What does an empty cell mean?"
    return plan.ask("marks", column, text, plan.positions(column, blanks), choices)


def _fill(column: Column, indexes: list[int]) -> None:
    for index in indexes:
        column.cells[index] = column.cells[index - 1]


def _blanks(plan: TablePlan, group: tuple[Column, ...]) -> list[int]:
    """Those that could mean "as above". One in the first rule cannot, and shows what the others mean."""
    if plan.region.shape == "crosstab" and group[0].role == "output":
        return []
    inputs = plan.having("input")
    blanks = [index for index, cell in enumerate(group[0].cells) if not cell.text and not group[-1].cells[index].text]
    bare = [index for index in blanks if not any(one.cells[index].text for one in inputs)]
    # A last rule that alone has no conditions is for everything else.
    if group[0].role == "input" and bare == [len(plan.rows) - 1]:
        blanks.pop()
    if blanks[:1] == [0] or (group[0].role == "input" and all(_needs_no_bands(plan, group[0], at) for at in blanks)):
        return []
    return blanks


def _needs_no_bands(plan: TablePlan, column: Column, index: int) -> bool:
    """Under `gold, <= 5` and `gold, > 5`, a lone rule for silver is for every amount, and not for gold's last band."""
    before = [one for one in plan.having("input") if one.at < column.at]
    keys = [[one.cells[at].text for one in before] for at in range(max(0, index - 2), min(index + 2, len(plan.rows)))]
    bands = {cell.text for cell in column.cells[max(0, index - 2) : index] if keywords.kind(cell) == "test"}
    return len(bands) == 2 and keys[0] == keys[1] != keys[2] and all(keys[2]) and keys[3:] != keys[2:3]


def _fitting(plan: TablePlan) -> set[int]:
    """The rules that, filled in from above, do not merely repeat the conditions of the one before."""
    texts = [[cell.text for cell in column.cells] for column in plan.having("input")]
    own, filled = list(zip(*texts, strict=True)), list(zip(*map(filled_down, texts), strict=True))
    return {index for index, key in enumerate(filled) if not index or key != filled[index - 1] or not any(own[index])}


def _ask_blanks(plan: TablePlan, group: tuple[Column, ...], blanks: list[int]) -> str:
    first, is_result, is_transposed = group[0], group[0].role == "output", plan.region.shape == "columns"
    above = {one.at: filled_down(cell.text for cell in one.cells) for one in group}
    filled = plan.in_words((index, {at: texts[index] for at, texts in above.items()}) for index in blanks)
    empty = plan.in_words((index, {one.at: "empty" if is_result else "anything" for one in group}) for index in blanks)
    same = Choice("above", f"The same as the cell {'to its left' if is_transposed else 'above'}", filled)
    blank = Choice("none", "No result", empty) if is_result else Choice("any", "Any value", empty)
    text = f"What does an empty cell {'beside' if is_transposed else 'under'} “{first.heading}” mean?"
    return plan.ask("blanks", first, text, plan.positions(first, blanks), [same, blank])
