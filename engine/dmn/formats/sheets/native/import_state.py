"""What the readers of tables and of lists share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from dataclasses import replace as changed

from dmn import document as doc
from dmn.document import all_ids
from dmn.errors import Error
from dmn.feel.messages import quoted
from dmn.feel.names import NO_NAMES
from dmn.formats.sheets.cells import CellReader
from dmn.formats.sheets.grid import Sheet
from dmn.formats.sheets.layout import type_named
from dmn.formats.sheets.native.hidden_data import HiddenData, Read, as_text, as_unit, try_read
from dmn.limits import MAX_DECIMALS
from dmn.naming import UniqueNames


@dataclass(slots=True)
class SheetBlock:
    """A block in a sheet: its title, its first column, and its filled rows from the title's on."""

    sheet: Sheet
    title: str
    left: int
    rows: list[int]


class ImportState:
    """The model from the hidden data, while what is in sight is written into it."""

    def __init__(self, hidden: HiddenData, notes: list[str], *, has_data: bool) -> None:
        self.has_data = has_data
        self.hidden, self.model, self.notes = hidden, hidden.model, notes
        self.shown = set(hidden.shown)
        self.ids = UniqueNames([*all_ids(self.model), *hidden.rules])
        self.rule_ids: set[str] = set()
        self.were_tested: set[str] = set()
        # As they were exported, by the ids of facts and fields.
        parts: list[doc.Fact | doc.ItemDefinition] = [*self.model.facts, *doc.all_types(self.model)]
        self.measures = {part.id: {"unit": part.unit, "decimals": part.decimals} for part in parts}

    def type_named(self, text: str) -> str:
        """A type that was typed in: one of the model's, or a built-in one in any of its spellings."""
        return text if any(item.name == text for item in self.model.types) else type_named(text) or text

    def reading(self, reader: CellReader) -> Read:
        """Text stays text unless it starts with `=`, but a file that does not mark its formulas keeps them."""
        strict, bare = changed(reader, bare_formulas=False), changed(reader, bare_formulas=True)
        if self.hidden.marks_formulas or not self.has_data:
            return strict if self.has_data else bare
        nameless = changed(bare, names=NO_NAMES)
        # Such a file spells out each cell whose meaning hangs on a name, so any other of that kind was typed in.
        return lambda cell: (bare if try_read(bare, cell.text) == try_read(nameless, cell.text) else strict)(cell)

    def take(self, sheet: Sheet, row: int, column: int, key: str, row_key: str = "", read: Read = as_text) -> str:
        cell = sheet.checked_cell(row, column)
        try:
            return self.hidden.exact(key, row_key, cell, read)
        except Error as error:
            raise sheet.error(error.code, row, column, error.message, error.hint) from None

    def measure(self, sheet: Sheet, row: int, column: int, key: str, field: str, row_key: str = "") -> str | int | None:
        """The `unit` or the `decimals` in a cell. A currency's sign that was typed in gives its code."""
        text = self.take(sheet, row, column, key, row_key, as_unit if field == "unit" else as_text)
        if field == "unit":
            return text
        if text and not (text.isascii() and text.isdecimal() and len(text) < 3 and int(text) <= MAX_DECIMALS):
            message = f"{quoted(text)} is no count of decimals."
            raise sheet.error("invalid_value", row, column, message, f"Write a whole number up to {MAX_DECIMALS}.")
        return int(text) if text else None

    def remove(self, parts: Sequence[doc.Decision | doc.Fact]) -> None:
        """Whatever still uses a removed part by name gets a located problem from the engine."""
        gone, model = {part.id for part in parts}, self.model
        model.decisions = [decision for decision in model.decisions if decision.id not in gone]
        model.facts = [fact for fact in model.facts if fact.id not in gone]
        model.entry = "" if model.entry in gone else model.entry
        for decision in model.decisions:
            decision.requires = [id for id in decision.requires if id not in gone]
        self.notes += [f"`{part.name}` is no longer in the file, so it is removed." for part in parts]


def pair[New, Old](
    news: Sequence[New], olds: Sequence[Old], tests: Sequence[Callable[[New, Old], bool]]
) -> list[Old | None]:
    """For each thing in sight, what it was at the export. Those that no test pairs are renamed, if they are as many."""
    partners: dict[int, Old] = {}
    free = dict(enumerate(olds))
    for test in tests:
        for at, new in enumerate(news):
            match = None if at in partners else next((key for key, old in free.items() if test(new, old)), None)
            if match is not None:
                partners[at] = free.pop(match)
    lone = [at for at in range(len(news)) if at not in partners]
    if len(lone) == len(free):
        partners |= dict(zip(lone, free.values(), strict=True))
    return [partners.get(at) for at in range(len(news))]
