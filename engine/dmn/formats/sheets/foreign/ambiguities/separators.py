"""How a table writes its numbers: their decimal mark, and commas that may mean "or"."""

import re
from functools import partial

from dmn.formats.sheets import figures
from dmn.formats.sheets.figures import COMPUTES, EITHER_WAY, INTERVAL, standardized
from dmn.formats.sheets.foreign.ambiguities.values import ColumnValues, Option
from dmn.formats.sheets.grid import Cell
from dmn.measures import is_currency

_INNER_COMMA = re.compile(r"(?<=[0-9]),(?=[0-9])")
# `2,5` and `100,200`. Nobody lists a number that starts with 0.
_DOUBTFUL = re.compile(r"[0-9],(?=[1-9])(?![0-9]{3}\b)|^[1-9][0-9]{2}(?:,[1-9][0-9]{2})+$")
_LISTED = re.compile(r"(?:not )?in ?\(")


def resolve_separators(table: list[ColumnValues]) -> None:
    columns = [values for values in table if values.are_numbers]
    for values in columns:
        _resolve_intervals(values)
        values.rewrite(partial(figures.unsigned, test=values.test))
    doubtful = [_doubtful_commas(values) for values in columns]
    proved = [_marks(values, cells) for values, cells in zip(columns, doubtful, strict=True)]
    in_table = set().union(*proved)
    for values, cells, own in zip(columns, doubtful, proved, strict=True):
        own |= _resolve_commas(values, cells, own, in_table)
        _resolve_mark(values, own, in_table)


def _resolve_intervals(values: ColumnValues) -> None:
    """Only a range has two unlike brackets."""
    cells = values.having(INTERVAL.fullmatch) if values.test else []
    is_range = any(values.texts[cell][0] + values.texts[cell][-1] in ("[)", "(]") for cell in cells)
    options = [
        Option("range", "A range", partial(INTERVAL.sub, r"between \2 and \3")),
        Option("list", "Just those two numbers", partial(INTERVAL.sub, r"\2 or \3")),
    ]
    if cells and not is_range and not values.is_feel:
        is_range = values.ask("brackets", f"What is meant by {values.name(cells[0])}?", cells, options) == "range"
    values.rewrite(partial(INTERVAL.sub, r"\1\2..\3\4" if is_range else r"\2; \3"), cells)


def _doubtful_commas(values: ColumnValues) -> list[Cell]:
    """A comparison, a percentage and an amount are one number each, and so is `1.000,5`."""

    def is_doubtful(text: str) -> bool:
        if not _DOUBTFUL.search(text) or COMPUTES.search(text) or figures.COMPARISON.match(text) or "%" in text:
            return False
        return _is_a_list(text) or not (figures.without_units(text)[1] or re.search(r"\.[0-9]{3},", text))

    return [cell for cell in values.having(is_doubtful) if cell.typed] if values.test else []


def _is_a_list(text: str) -> bool:
    return bool(_LISTED.match(text)) or not all(map(figures.is_one_number, figures.FIGURE.findall(text)))


def _marks(values: ColumnValues, doubtful: list[Cell]) -> set[str]:
    cells = set(values.having(lambda text: not COMPUTES.search(text))) - set(doubtful)
    return {mark for cell in cells if cell.typed for mark in figures.decimal_marks(values.texts[cell])}


def _resolve_commas(values: ColumnValues, cells: list[Cell], own: set[str], in_table: set[str]) -> set[str]:
    """Returns the decimal marks that the cells prove, once it is known what their commas are."""
    lists = {cell for cell in cells if _is_a_list(values.texts[cell])}
    short = {cell for cell in cells if figures.decimal_marks(values.texts[cell]) == {","}}
    if values.is_feel or (lists and own != {","}):
        lists.update(cells)
    elif values.type == "integer" or in_table == {"."}:
        lists |= short
    open_cells = [cell for cell in cells if cell not in lists and own != {","}]
    if open_cells:
        options = [
            Option("number", "One number", partial(standardized, mark="," if short else ".", test=True)),
            Option("list", "Several numbers, any of which matches", partial(_INNER_COMMA.sub, " or ")),
        ]
        text = f"Is {values.name(open_cells[0])} one number, or a list of numbers?"
        if values.ask("comma in numbers", text, open_cells, options) == "list":
            lists.update(open_cells)
        else:
            values.rewrite(lambda text: text.replace(",", ""), [one for one in open_cells if one not in short])
    values.rewrite(partial(_INNER_COMMA.sub, "; "), lists)
    return {","} if short - lists else set()


def _resolve_mark(values: ColumnValues, own: set[str], in_table: set[str]) -> None:
    cells = [cell for cell in values.having(EITHER_WAY.search) if cell.typed and not COMPUTES.search(cell.text)]
    written = {found[-4] for cell in cells for found in EITHER_WAY.findall(values.texts[cell])}
    units = {values.measure.unit, *(unit for cell in cells for unit in figures.without_units(values.texts[cell])[1])}
    marks, is_money = own or in_table, any(map(is_currency, units))
    if not own and marks == written == {"."} and is_money:
        marks = set()  # money seldom has three decimals
    is_english = written == {","} and values.plan.sheet.separator != ";" and "EUR" not in units
    if not marks and (is_english or (values.is_feel and not is_money)):
        marks = {"."}
    mark = min(marks) if len(marks) == 1 else ""
    if cells and not mark:
        figure = EITHER_WAY.findall(values.texts[cells[0]])[0]
        options = [
            Option(id, f"{_unmistakable(one, figure)}: the {id} is the decimal mark", partial(_unmistakable, one))
            for id, one in [("point", "."), ("comma", ",")]
        ]
        text = f"Which number is meant by {values.name(cells[0])}?"
        mark = "," if values.ask("decimal mark", text, cells, options, of_table=not own) == "comma" else "."
        values.rewrite(partial(_unmistakable, mark), cells)
    if mark == "," and values.having(figures.FIGURE.search):
        values.plan.note("The comma is taken as the decimal mark.")
    standard = partial(standardized, mark=mark, test=values.test)
    values.rewrite(standard, [cell for cell in values.texts if cell.typed and not COMPUTES.search(cell.text)])
    values.allowed = {column: standard(text) for column, text in values.allowed.items()}


def _unmistakable(mark: str, text: str) -> str:
    """`1.500` as `1500`, or as `1.5`."""

    def written(found: re.Match[str]) -> str:
        whole, rest = found[0][:-4], found[0][-3:]
        return whole + rest if found[0][-4] != mark else f"{whole}{mark}{rest}".rstrip("0").rstrip(mark)

    return EITHER_WAY.sub(written, text)
