"""The cells of one fact or result, while their ambiguities are resolved."""

from collections.abc import Callable, Collection, Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

from dmn.feel import Names
from dmn.feel.messages import shortened
from dmn.formats.sheets.column_types import guess_type
from dmn.formats.sheets.figures import without_units
from dmn.formats.sheets.foreign.plan import Column, TablePlan
from dmn.formats.sheets.grid import Cell
from dmn.formats.sheets.questions import RULES_SHOWN, Choice
from dmn.measures import Measure, is_currency, split_heading
from dmn.plain.values import READERS


class Option(NamedTuple):
    """`say` puts a cell's text into words, as this choice reads it. With None, the cell's rule is left out."""

    id: str
    label: str
    say: Callable[[str], str] | None


class ColumnValues:
    """A fact has several columns where they are its limits. Like cells are settled once."""

    def __init__(self, plan: TablePlan, columns: list[Column], names: Names) -> None:
        self.plan, self.columns = plan, columns
        self.test = columns[0].role == "input"
        # Whether the layout says that cells are FEEL, in which a comma means "or" and a point parts decimals.
        self.is_feel = plan.is_formal
        self.is_stated = any(column.type for column in columns)
        self.measure = Measure(next(filter(None, (split_heading(column.heading)[1] for column in columns)), ""))
        # What each cell has come to say so far.
        self.texts = {cell: cell.text for column in columns for cell in column.cells if cell.text and not cell.fault}
        self.allowed = {column: column.allowed.text for column in columns}
        self.left_out: set[Cell] = set()
        self.units = {cell: cell.unit for cell in self.texts}
        # Why some cells cannot be used.
        self.faults: dict[Cell, str] = {}
        self.type = next((column.type for column in columns if column.type), "") or self._guess_type(names)

    def _guess_type(self, names: Names) -> str:
        """Allowed values count too, so a word that they list is no stray."""
        guess = partial(guess_type, names=names, unit=self.measure.unit)
        type = guess((cell for column in self.columns for cell in column.cells), test=self.test)
        if type not in READERS:  # a rewritten cell is not its writer's text
            type = next((cell.read_as for cell in self.texts if cell.read_as), type)
        listed = guess((column.allowed for column in self.columns), test=True)
        if listed == "string" or (type == "Any" and self.test):
            return listed
        if type == "number" and self.is_feel and not self.test:
            # In FEEL, `500mg` is no number.
            units = {unit for text in self.texts.values() for unit in without_units(text)[1]}
            return type if all(map(is_currency, units)) else "string"
        return type

    @property
    def are_numbers(self) -> bool:
        return self.type in ("number", "integer")

    @property
    def title(self) -> str:
        return self.columns[0].title

    def having(self, test: Callable[[str], object]) -> list[Cell]:
        return [cell for cell, text in self.texts.items() if test(text)]

    def rewrite(self, change: Callable[[str], str], cells: Collection[Cell] | None = None) -> None:
        """Changes some cells, or else all of them and the allowed values."""
        self.texts |= {cell: change(self.texts[cell]) for cell in (self.texts if cells is None else cells)}
        if cells is None:
            self.allowed = {column: change(text) for column, text in self.allowed.items()}

    def write_back(self) -> None:
        """Gives the columns their cells as they have come to be."""
        settled = {
            cell: cell._replace(text=text, unit=self.units[cell], fault=self.faults.get(cell, ""), read_as=self.type)
            for cell, text in self.texts.items()
            if text != cell.text or cell in self.faults
        }
        for column in self.columns:
            column.cells = [settled.get(cell, cell) for cell in column.cells]
            column.allowed = column.allowed._replace(text=self.allowed[column])

    def leave_out(self, cells: Collection[Cell]) -> None:
        self.left_out.update(cells)
        self.rewrite(lambda _: "", cells)

    def places(self, cells: Collection[Cell]) -> Iterator[tuple[Column, int]]:
        wanted = set(cells)
        for index in self.plan.indexes:
            yield from ((column, index) for column in self.columns if column.cells[index] in wanted)

    def name(self, cell: Cell) -> str:
        """Such as `“n/a” in B3`."""
        return f"“{shortened(cell.text)}” in {self.plan.address(*next(self.places([cell])))}"

    def ask(
        self, kind: str, text: str, cells: Collection[Cell], options: list[Option], *, of_table: bool = False
    ) -> str:
        """An answer `of_table` holds for its other columns too."""
        plan, first = self.plan, list(islice(self.places(cells), RULES_SHOWN))
        shared = plan.having("input", "output") if of_table else []

        def said(index: int, say: Callable[[str], str]) -> dict[int, str]:
            others = {one.at: say(one.cells[index].text) for one in shared if one.cells[index].typed}
            own = {one.at: say(self.texts[one.cells[index]]) for one in self.columns if one.cells[index] in cells}
            return others | own

        def rules(say: Callable[[str], str] | None) -> list[str]:
            if say is None:
                return [f"The rule with cell {plan.address(*place)} is left out." for place in first]
            return plan.in_words((index, said(index, say)) for index in dict.fromkeys(at for _, at in first))

        choices = [Choice(option.id, option.label, rules(option.say)) for option in options]
        positions = (plan.position(*place) for place in self.places(cells))
        return plan.ask(kind, None if of_table else self.columns[0], text, positions, choices)
