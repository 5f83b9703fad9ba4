"""Conditions that a cell does not spell out: limits under `Min` and `Max`, and words such as `Otherwise`."""

import re
from itertools import pairwise

from dmn import feel
from dmn.errors import Error
from dmn.formats.sheets.foreign import words
from dmn.formats.sheets.foreign.plan import Column, Plan
from dmn.formats.sheets.grid import EMPTY, Cell, letter, word
from dmn.formats.sheets.layout import TableLayout
from dmn.formats.sheets.naming import name_from
from dmn.plain.values import unmistakable

_LOWER = re.compile(r"\b(?:min(?:imum)?|from|start|low|lower(?: limit| bound)?|at least)\b", re.I)
_UPPER = re.compile(r"\b(?:max(?:imum)?|(?:up )?to|until|end|high|upper(?: limit| bound)?|at most)\b", re.I)
_NO_LIMIT = re.compile(
    r"|[-\N{EN DASH}\N{EM DASH}*+∞]|any|n/a|none|no limit|unlimited|(?:and|or) (?:above|over|up|more)"
)
_FIGURE = re.compile(r"-?[$€£¥]? ?[0-9]")
_ONE_FIGURE = re.compile(r"-?[$€£¥]?[0-9][0-9.,]*%?")
_THE_REST = re.compile(r"otherwise|(?:anything |everything )?else|(?:all|any) others?")
_CURRENCY_CODE = re.compile("[A-Z]{3}")


def spell_out(plan: Plan, stated: TableLayout) -> None:
    inputs = plan.having("input")
    named = {one.column.upper() for one in stated.columns if one.name.strip()}
    for column in inputs:
        _catch_alls(plan, column)
    for low, high in pairwise(inputs):
        lower, upper = _subject(low, _LOWER), _subject(high, _UPPER)
        if lower is not None and upper is not None and word(upper) in (word(lower), ""):
            _limits(plan, low, high, lower or "Value", named)
    for column in inputs:
        is_limit = _subject(column, _LOWER) is not None or _subject(column, _UPPER) is not None
        if is_limit and any(_ONE_FIGURE.fullmatch(cell.text) for cell in column.cells):
            plan.note(f"Column {column.title} matches only these exact values. Write a limit as `>= 5` or `<= 5`.")


def _catch_alls(plan: Plan, column: Column) -> None:
    if column.allowed.text:
        return
    # Among currencies, ALL is Albania's.
    are_codes = all(_CURRENCY_CODE.fullmatch(cell.text) for cell in column.cells if cell.text)
    found = {}
    for position, cell in enumerate(column.cells):
        is_rest = bool(_THE_REST.fullmatch(word(cell.text)))
        if is_rest or (word(cell.text) == "all" and not are_codes):
            column.cells[position], found[word(cell.text)] = EMPTY, cell.text
            plan.has_otherwise |= is_rest
    for text in found.values():
        plan.note(f"In column {column.title}, “{text}” matches any value. For the word itself, put it in quotes.")


def _subject(column: Column, end: re.Pattern[str]) -> str | None:
    """`Min sales` gives `sales`, and `Min` gives an empty text."""
    rest, count = end.subn(" ", column.heading.replace("_", " "), 1)
    return name_from(rest) if count else None


def _limits(plan: Plan, low: Column, high: Column, subject: str, named: set[str]) -> None:
    """Both columns then test one fact. The user parts them by giving them different names."""
    names = [one.name for one in (low, high) if letter(one.at) in named]
    texts = [cell.text for cell in (*low.cells, *high.cells) if not _NO_LIMIT.fullmatch(word(cell.text))]
    are_figures = texts and all(_FIGURE.match(text) or words.TEST.match(text) for text in texts)
    if len(set(names)) > 1 or not are_figures or any(map(_descends, low.cells, high.cells)):
        return
    for column, sign in [(low, ">="), (high, "<=")]:
        column.name = names[0] if names else subject
        column.cells = [_limit(cell, sign) for cell in column.cells]
    plan.note(
        f"Columns {low.title} and {high.title} are taken as the limits of one fact, `{low.name}`, both included. "
        "If they are two facts, give them different names."
    )


def _descends(low: Cell, high: Cell) -> bool:
    try:
        ends = [unmistakable(cell.text) for cell in (low, high)]
    except Error:
        return False
    return None not in ends and (feel.compare(*ends) or 0) > 0


def _limit(cell: Cell, sign: str) -> Cell:
    if _NO_LIMIT.fullmatch(word(cell.text)):
        return cell._replace(text="")
    return cell if words.TEST.match(cell.text) or cell.text.endswith("+") else cell._replace(text=f"{sign} {cell.text}")
