"""Cells as FEEL. This adds to plain typing what only a whole column or table can show: its type, and its notation."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from dmn import feel, plain
from dmn.errors import Error
from dmn.feel import Names, syntax
from dmn.formats.sheets.grid import Cell
from dmn.plain.values import READERS

_NOTHING = {"", "-", "\N{EN DASH}", "\N{EM DASH}", "*", "any", "null", "not(null)"}
_YES_OR_NO = {"true", "false", "yes", "no", "y", "n"}
_GUESSES = ["number", "date", "date and time", "time", "days and time duration", "years and months duration"]
_SAMPLE = 2_000
_COMPARISON = re.compile(r"[<>≤≥]|[\[(\]].*\.\.")
_FORMULA = re.compile(r"[<>=*+(?]| [-/] ")
_IN = re.compile(r"(not )?in ?\((.+)\)", re.S)
_OTHER_LANGUAGE = re.compile(r"[$#]\{.*\}", re.S)
_SHEET_FORMULA = re.compile(r'=[^"]*(?:\$?\b[A-Z]{1,2}\$?[0-9]+\b|\b[A-Z]{2,}\()')
_CODE = re.compile(r"0[0-9]+(?:, ?[0-9]+)*|\+?[0-9]+(?:-[0-9]+){3,}")
_FIGURE = re.compile(r"[0-9]+(?:[.,][0-9]+)+")
_SLASHED = re.compile(r"\b([0-9]{1,2})[-/]([0-9]{1,2})[-/]([0-9]{4})\b")
_WITH_COMMA = re.compile(r"(?:[1-9][0-9]{0,2}(?:\.[0-9]{3})+|[0-9]+)(?:,[0-9]+)?")
_EITHER_WAY = re.compile(r"[1-9][0-9]{0,2}[.,][0-9]{3}")
_EXPONENT = re.compile(r"-?[0-9.]+[eE][-+]?[0-9]{1,3}")
_ACCOUNTING = re.compile(r"^\(([$€£]?[0-9][0-9.,]*)\)$")
_TRAILING_MINUS = re.compile(r"^([0-9][0-9.,]*)-$")
_WIDE = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_CURRENCY = re.compile(r" ?\b(?:EUR|USD|GBP|CHF)\b ?")


@dataclass(frozen=True, slots=True)
class Notation:
    """The decimal mark and the order of dates, where some cell of a table shows them.

    The mark `?` is in doubt, and with `.,` both are decimal marks.
    """

    mark: str = ""
    day_first: bool | None = None

    @classmethod
    def of(cls, tests: Iterable[Cell], values: Iterable[Cell], separator: str) -> "Notation":
        texts = {(cell.text, test) for test, cells in [(True, tests), (False, values)] for cell in cells if cell.typed}
        marks, orders = set(), set()
        for text, test in texts:
            for first, second, _ in _SLASHED.findall(text):
                orders |= {order for order, day in [(True, first), (False, second)] if int(day) > 12}
            if not re.search(r'[^\W\d]{4}|"', text):
                # Alone in a condition, 1,5 is two numbers, unless semicolons part the file's cells.
                single = not test or separator == ";" or bool(_COMPARISON.fullmatch(text[:1])) or text[:2] == "0,"
                marks |= {_mark(figure, single) for figure in _FIGURE.findall(text)} - {""}
        mark = marks.pop() if len(marks) == 1 else "?" if separator == ";" or marks else ""
        return cls(mark, orders.pop() if len(orders) == 1 else None)

    def standard(self, text: str, type: str, *, test: bool) -> str:
        if type in ("number", "integer"):
            text = text.translate(_WIDE)
            text = _CURRENCY.sub("", " ".join(text.split())) if not re.search("[a-z]{4}", text) else text
            # In a condition, `100-` may be a range with no end.
            text = text if test else _TRAILING_MINUS.sub(r"-\1", text)
            text = _FIGURE.sub(self._figure, _ACCOUNTING.sub(r"-\1", text))
            return feel.to_text(feel.evaluate(text)) if _EXPONENT.fullmatch(text) else text
        if type.startswith("date") and self.day_first is not None:
            return _SLASHED.sub(r"\3-\2-\1" if self.day_first else r"\3-\1-\2", text)
        return text

    def _figure(self, found: re.Match[str]) -> str:
        figure = found[0]
        doubted = self.mark == "?" or (self.mark == ".," and "," in figure)
        if doubted and _EITHER_WAY.fullmatch(figure):
            hint = f"Write {re.sub('[.,]', '', figure)}, or add a 0 at the end if it has decimals."
            raise Error("ambiguous", f"The mark in {figure} may part thousands or decimals.", hint=hint)
        if (self.mark == "," or (self.mark == ".," and "," in figure)) and _WITH_COMMA.fullmatch(figure):
            return figure.replace(".", "").replace(",", ".")
        return figure


def _mark(figure: str, single: bool) -> str:
    """The decimal mark that a figure proves."""
    marks = re.findall("[.,]", figure)
    if _EITHER_WAY.fullmatch(figure) or marks.count(marks[-1]) > 1:
        return ""
    return marks[-1] if marks[-1] == "." or (single and _WITH_COMMA.fullmatch(figure)) else ""


@dataclass(frozen=True, slots=True)
class Reader:
    """Reads one column's cells: conditions if `test`, and else values."""

    test: bool
    type: str
    names: Names
    allowed: str = ""
    notation: Notation = Notation()

    def __call__(self, cell: Cell) -> str:
        text, type = cell.text, "" if self.type == "Any" else self.type
        if _SHEET_FORMULA.match(text) and not self._knows(text[1:]):
            raise Error("bad_cell", "It holds a spreadsheet formula as text.", hint="Put its value there instead.")
        if _OTHER_LANGUAGE.fullmatch(text):
            return text  # the engine names the language
        if self.test and (listed := _IN.fullmatch(text)):
            inner = self(Cell(listed[2]))
            return f"not({inner})" if listed[1] else inner
        if cell.typed:
            text = self.notation.standard(text, type, test=self.test)
        read = plain.read_test if self.test else plain.read_value
        found = read(text, type, allowed=self.allowed, names=self.names)
        # Taken as a text, `< limit` would quietly never match.
        is_comparison = self.test and text.startswith(("<", ">")) and found.startswith('"') and _parses(text)
        return text if is_comparison else found

    def _knows(self, text: str) -> bool:
        try:
            used = feel.free_names(feel.parse(text, self.names))
        except Error:
            return False
        return all(name.name in self.names or name.name in feel.BUILTINS for name in used)


def guess_type(cells: Collection[Cell], *, test: bool, names: Names, notation: Notation) -> tuple[str, Cell | None]:
    """A column's type and, if its cells are of mixed kinds, the first that does not fit the others."""
    telling = [cell for cell in dict.fromkeys(cells) if cell.text.lower() not in _NOTHING and cell.text not in names]
    telling = telling[:: len(telling) // _SAMPLE + 1]
    if not telling:
        return "Any", None
    if all(word in _YES_OR_NO for cell in telling for word in re.split(", ?", cell.text.lower())):
        return "boolean", None
    if any(_CODE.fullmatch(cell.text) for cell in telling):
        return "string", None
    figures = [cell for cell in telling if re.search(r"\d", cell.text)]
    fits = {
        type: {cell for cell in figures if _is_of(cell, Reader(test, type, names, "", notation))} for type in _GUESSES
    }
    type = max(fits, key=lambda one: len(fits[one]))
    others = [cell for cell in telling if cell not in fits[type] and not _is_formula(cell.text, names)]
    if fits[type] and (not others or (test and any(_COMPARISON.match(cell.text) for cell in fits[type]))):
        return type, None
    if not others and not all(cell.text.startswith('"') for cell in telling):
        return "Any", None
    mostly = len(fits[type]) >= len(others) > 0
    return "Any" if mostly and not test else "string", others[0] if mostly else None


def _is_of(cell: Cell, reader: Reader) -> bool:
    """Whether the cell holds only values of the reader's type, or seems to but is in doubt."""
    if reader.type == "number" and re.search(
        r"[0-9]+([-/.])[0-9]+\1[0-9]{4}\b|[0-9]{4}([-/.])[0-9]+\2[0-9]", cell.text
    ):
        return False
    try:
        text = reader(cell)
        tree = feel.parse_tests(text) if reader.test else feel.parse(text)
    except Error as error:
        return error.code == "ambiguous" or error.message.startswith("There is no such date")
    items = tree.items if isinstance(tree, syntax.Tests) else (tree,)
    parts = [part for item in items for part in feel.walk(item)]
    kinds = {
        feel.type_name(part.value) for part in parts if isinstance(part, syntax.Literal) and part.value is not None
    }
    computed = any(isinstance(part, syntax.Name | syntax.Arithmetic) for part in parts)
    return kinds == {reader.type} and not computed and reader.type in READERS


def _parses(text: str, names: Names | None = None) -> bool:
    try:
        feel.parse_tests(text, names or Names())
    except Error:
        return False
    return True


def _is_formula(text: str, names: Names) -> bool:
    """Whether text is FEEL that computes, rather than words with a bracket or a dash in them."""
    if text.startswith('"') or not _FORMULA.search(text) or not _parses(text.removeprefix("="), names):
        return False
    tests = feel.parse_tests(text.removeprefix("="), names)
    used = [name.name for name in feel.free_names(tests)]
    known = all(name in names or name in feel.BUILTINS for name in used)
    return text.startswith("=") or bool(re.search("[<>*]", text)) or (known and bool(used or not tests.negated))
