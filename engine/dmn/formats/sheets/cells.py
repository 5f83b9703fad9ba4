"""A cell as FEEL. This adds to plain typing what is found only in sheets: their notation, and other tools' syntax."""

import re
from dataclasses import dataclass

from dmn import feel, plain
from dmn.errors import Error
from dmn.feel import Names
from dmn.formats.sheets.figures import standardized
from dmn.formats.sheets.grid import Cell
from dmn.parsing import names_used, try_parse, try_parse_tests

_IN = re.compile(r"(not )?in ?\((.+)\)", re.S)
_OTHER_LANGUAGE = re.compile(r"[$#]\{.*\}", re.S)
_CELL_REFERENCE = re.compile(r'=[^"]*\b[A-Z]{1,2}\$?[0-9]+\b')
_SHEET_FUNCTION = re.compile(r'=[^"]*\b[A-Z]{2,}\(')


@dataclass(frozen=True, slots=True)
class CellReader:
    """Reads one column's cells: conditions if `test`, and else values."""

    test: bool
    type: str
    names: Names
    allowed: str = ""
    decimal_mark: str = ""
    unit: str = ""
    bare_formulas: bool = True

    def __call__(self, cell: Cell) -> str:
        text, type = cell.text, "" if self.type == "Any" else self.type
        # Where a formula starts with `=`, Excel's functions are translated.
        is_foreign = _CELL_REFERENCE.match(text) or (self.bare_formulas and _SHEET_FUNCTION.match(text))
        if is_foreign and not self._knows(text[1:]):
            raise Error("bad_cell", "It holds a spreadsheet formula as text.", hint="Put its value there instead.")
        if _OTHER_LANGUAGE.fullmatch(text):
            return text  # the engine names the language
        if self.test and (listed := _IN.fullmatch(text)) and not _IN.match(listed[2]):
            inner = self(Cell(listed[2]))
            return f"not({inner})" if listed[1] else inner
        if cell.typed and type in ("number", "integer"):
            text = standardized(text, self.decimal_mark, test=self.test)
        read = plain.read_test if self.test else plain.read_value
        found = read(
            text, type, allowed=self.allowed, names=self.names, unit=self.unit, bare_formulas=self.bare_formulas
        )
        # Taken as a text, `< limit` would quietly never match.
        is_comparison = self.test and text.startswith(("<", ">")) and found.startswith('"') and try_parse_tests(text)
        return text if is_comparison else found

    def _knows(self, text: str) -> bool:
        tree = try_parse(text, self.names)
        return tree is not None and all(name in self.names or name in feel.BUILTINS for name in names_used(tree))
