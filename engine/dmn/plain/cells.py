"""What someone typed into a cell, as FEEL. The column's type, unit and allowed values say how to read it.

As in a spreadsheet, text stays text unless it starts with `=`. A column of numbers or dates holds no text, so there a
formula may do without it. With `bare_formulas`, any cell may: that is how DMN's own tables are written.
"""

import re
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache, partial

from dmn import feel
from dmn.errors import Error
from dmn.feel import syntax as s
from dmn.feel.messages import quoted, shortened
from dmn.feel.names import NO_NAMES, Names
from dmn.parsing import items_of, try_parse_cell, try_parse_tests
from dmn.plain import implicit_formulas
from dmn.plain.bounds import Reader, read_item, refuse_everything
from dmn.plain.excel import is_valid, read_formula
from dmn.plain.values import READERS, Ambiguous, read_quantity, read_untyped

_ANYTHING = {"", "-", "\N{EN DASH}", "\N{EM DASH}", "*", "any"}
_EXCEPT = re.compile(r"(except |<>|!=|≠)|not (?!\()", re.I)
_NOT = re.compile(r"not ?\((.*)\)", re.I | re.S)
_CURLY = re.compile('“([^“”"]*)”')
_QUOTED = r'"(?:[^"\\]|\\.)*"'
_TEXT_ITEM = re.compile(rf"\s*({_QUOTED})\s*(?=[,;\n]|$)|((?:\([^()]*\)|[^,;\n])+)")
# A comma between digits may belong to a number, and one before a year to a date.
_SEPARATOR = re.compile(r" ?; ?| or (?!more|less|fewer|over|under|above|below|later|earlier|after|before)|, ", re.I)
_TWO_OR_ONE = re.compile(r"([1-9][0-9]{2})((?:,[1-9][0-9]{2})+)")
_SHORT_LIST = re.compile(r"[0-9]+(?:,[0-9]+)+")
_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}(?:,[0-9]{3})+")
# A comma that can be read both ways. Nobody lists a number that starts with 0, or writes `> 2,5` for two tests.
_DOUBTFUL_COMMA = re.compile(r"(?<=[0-9]),(?=[1-9])(?![0-9]{3}\b)")
_COMPARISON = re.compile(r"[^\W\d]|[<>=≤≥]")
_BRACKETED = re.compile(r"\(([$€£¥]?[0-9]+(?:[.,][0-9]+)*)\)")
_CONSTANT_PARTS = s.Literal | s.UnaryComparison | s.Interval | s.ListOf | s.ContextOf | s.Entry
_EXAMPLES = {
    "number": ("a number", "12.5"),
    "integer": ("a whole number", "12"),
    "boolean": ("yes or no", "yes"),
    "date": ("a date", "2027-03-31"),
    "time": ("a time", "14:30"),
    "date and time": ("a date and time", "2027-03-31 14:30"),
    "days and time duration": ("a length of time", "3 days"),
    "years and months duration": ("a length of time", "18 months"),
}


def read_test(
    text: str,
    type: str = "",
    *,
    allowed: str = "",
    names: Names = NO_NAMES,
    unit: str = "",
    bare_formulas: bool = False,
) -> str:
    """A condition cell, or a list of allowed values. `allowed` is FEEL, and lends its spelling to what matches it."""
    return _Column(type, choices_in(allowed), names, unit, bare_formulas).test(_tidy(text))


def read_value(
    text: str,
    type: str = "",
    *,
    allowed: str = "",
    names: Names = NO_NAMES,
    unit: str = "",
    bare_formulas: bool = False,
) -> str:
    """A result cell, a default or a fact's value."""
    return _Column(type, choices_in(allowed), names, unit, bare_formulas).value(_tidy(text))


@dataclass(frozen=True, slots=True)
class _Column:
    type: str
    choices: tuple[str, ...]
    names: Names
    unit: str
    bare_formulas: bool

    @property
    def read(self) -> Reader:
        has_units = self.type in ("number", "integer") and (self.unit or not self.bare_formulas)
        return partial(read_quantity, self.unit) if has_units else READERS.get(self.type, read_untyped)

    def test(self, text: str) -> str:
        if choice := _choice(text, self.choices):
            return choice
        if text.lower() in _ANYTHING:
            return "-"
        if text.startswith("=") and not text.startswith(("=>", "=<")) and text.lstrip("= "):
            text = text.lstrip("= ")
            if not self.bare_formulas:
                return self._after_equals_sign(text, tests=True)
        if (excluded := _excluded(text, self.type, self.choices)) is not None:
            return f"not({self.test(excluded)})"
        if self.type != "string" and (items := self._items(" ".join(text.replace("\n", ";").split()))):
            return ", ".join(items)
        if self.type in READERS:
            return self._formula(text, tests=True)
        if self._is_feel(text, self.type, tests=True):
            return text
        texts = [part for literal, word in _TEXT_ITEM.findall(text) for part in _either(literal or word, self.choices)]
        return ", ".join(self._text_item(item) for item in texts if item) or feel.to_text(text)

    def value(self, text: str) -> str:
        if choice := _choice(text, self.choices):
            return choice
        if text.startswith("=") and (rest := text[1:].strip()):
            return rest if self.bare_formulas else self._after_equals_sign(rest, tests=False)
        if not text or (text == "-" and self.type != "string"):
            return ""
        if self.type == "list" and not self._is_feel(text, "string", tests=False) and not text.startswith("["):
            item = _Column("", (), self.names, "", self.bare_formulas)
            texts = [(literal or word).strip() for literal, word in _TEXT_ITEM.findall(text)]
            return f"[{', '.join(item.value(one) for one in texts if one)}]"
        if self.type != "string" and (value := self.read(" ".join(text.split()))) is not None:
            return feel.to_text(value)
        if self.type in READERS:
            return self._formula(text, tests=False)
        return text if self._is_feel(text, self.type, tests=False) else _text(text)

    def _after_equals_sign(self, text: str, *, tests: bool) -> str:
        """A formula, unless it is one plain value, as in `=15%`."""
        if text not in self.names:
            if choice := _choice(text, self.choices):
                return choice
            if self.type in READERS and "," not in text:
                with suppress(Error):
                    if (value := self.read(text)) is not None:
                        return feel.to_text(value)
        return read_formula(text, self.names, type=self.type, unit=self.unit, tests=tests)

    def _items(self, text: str) -> list[str] | None:
        if _TWO_OR_ONE.fullmatch(text):
            raise Ambiguous(f"{text} may be one number or several.", text.replace(",", ""), text.replace(",", ", "))
        # Whoever parts a list with semicolons writes decimal commas.
        if self.type != "integer" and not self.bare_formulas and ";" not in text:
            for part in _SEPARATOR.split(text):
                self._refuse_doubtful_comma(part)
        is_decimal = re.fullmatch("0,[0-9]+" if self.bare_formulas else "[0-9]+,0[0-9]+", text)
        if _SHORT_LIST.fullmatch(text) and not _THOUSANDS.fullmatch(text) and not is_decimal:
            text = text.replace(",", ", ")
        for parts in ([text], _SEPARATOR.split(text), text.split(",")):
            items = [item for part in parts if (item := read_item(part.strip(), self.read))]
            if len(items) == len(parts):
                refuse_everything(parts, self.read)
                return items
        return None

    def _refuse_doubtful_comma(self, text: str) -> None:
        """`2,5` is two and a half, or 2 or 5."""
        if _COMPARISON.match(text) or not _DOUBTFUL_COMMA.search(text):
            return
        decimal, several = _DOUBTFUL_COMMA.sub(".", text), _DOUBTFUL_COMMA.sub(", ", text)
        try:
            both = all(read_item(part, self.read) for part in (decimal, *several.split(", ")))
        except Error:
            return
        if both:
            raise Ambiguous(f"The comma in {text} may be a decimal mark, or mean “or”.", decimal, several)

    def _formula(self, text: str, *, tests: bool) -> str:
        """What is no value of the column's type must be a formula."""
        if found := _BRACKETED.fullmatch(text):
            raise Ambiguous(f"In accounts, {text} is a negative number.", f"-{found[1]}", found[1])
        in_figures = not re.search(r"[^\W\d]|[?\"]", text)
        # `1/4` in a date column would pass for a division.
        if in_figures and self.type not in ("number", "integer"):
            raise self._unfit(text)
        if self.bare_formulas:
            if not implicit_formulas.may_be_formula(text, self.names):
                raise self._unfit(text)
            return text
        formula = read_formula(text, self.names, type=self.type, unit=self.unit, tests=tests)
        if not is_valid(formula, self.names, tests=tests):
            raise self._unfit(text)
        items = feel.parse_tests(formula, self.names).items if tests else (feel.parse(formula, self.names),)
        # `5-10` is no subtraction. A name alone may be a heading pasted into its own column, and would always match.
        if in_figures and any(isinstance(part, s.Arithmetic) for item in items for part in feel.walk(item)):
            raise self._unfit(text, f"For a calculation, write ={text}.")
        if tests and any(isinstance(item, s.Name | s.Path) for item in items):
            raise self._unfit(text, f"To compare with the value of that name, write ={shortened(text)}.")
        return formula

    def _unfit(self, text: str, hint: str = "") -> Error:
        noun, example = _EXAMPLES[self.type]
        hint = hint or feel.near_name_hint(text.lstrip("<>=≤≥ "), self.names.all()) or f"Write it like {example}."
        return Error("invalid_value", f"{quoted(text)} is not {noun}.", hint=hint)

    def _is_feel(self, text: str, type: str, *, tests: bool) -> bool:
        """Whether text that could be taken word for word is meant as FEEL."""
        if self.bare_formulas:
            return implicit_formulas.is_formula(text, type, self.names, tests=tests)
        if (tree := try_parse_cell(text, self.names, tests=tests)) is None:
            return text.startswith('"') and text.count('"') == 1  # its quote is left open
        items = items_of(tree)
        # Brackets and comments around a value leave no trace in its tree.
        if not tests and items[0].span != (0, len(text)):
            return False
        if type == "string":
            return all(_is_quoted(item, text, tests=tests) for item in items)
        return all(_is_constant(item, text) or (tests and _is_limit(item, self.names)) for item in items)

    def _text_item(self, text: str) -> str:
        return _choice(text, self.choices) or (text if self._is_feel(text, self.type, tests=True) else _text(text))


def _text(text: str) -> str:
    """As in Excel, an apostrophe keeps `=` from starting a formula."""
    return feel.to_text(text[1:] if text.startswith("'=") else text)


def _tidy(text: str) -> str:
    text = text.replace("\N{NO-BREAK SPACE}", " ").replace("\N{MINUS SIGN}", "-").strip()
    # A word processor's quotes count as quotes only where they start the text.
    return _CURLY.sub(r'"\1"', text) if text.startswith("“") else text


@lru_cache(maxsize=64)
def choices_in(allowed: str) -> tuple[str, ...]:
    items = tests.items if (tests := try_parse_tests(allowed)) else ()
    return tuple(item.value for item in items if isinstance(item, s.Literal) and isinstance(item.value, str))


def _choice(text: str, choices: tuple[str, ...]) -> str | None:
    alike = [text] if text in choices else [choice for choice in choices if choice.casefold() == text.casefold()]
    return feel.to_text(alike[0]) if len(alike) == 1 else None


def _excluded(text: str, type: str, choices: tuple[str, ...]) -> str | None:
    """What follows `except`. Among texts, `not started` is a value, unless `started` is an allowed one."""
    if whole := _NOT.fullmatch(text):
        return None if re.search(r'["()\[\]?]', whole[1]) else whole[1].strip() or None
    found = _EXCEPT.match(text)
    rest = text[found.end() :].strip() if found else ""
    if not found or not rest or _EXCEPT.match(rest):
        return None
    clear = found[1] or type in READERS or all(_choice(item.strip(), choices) for item in rest.split(","))
    return rest if clear else None


def _either(text: str, choices: tuple[str, ...]) -> list[str]:
    """`food or drink` is one text, unless both are allowed values or in quotes."""
    text = text.strip()
    parts = text.split(" or ")
    are_values = all(_choice(part, choices) or re.fullmatch(_QUOTED, part) for part in parts)
    return parts if are_values and not _choice(text, choices) else [text]


def _is_quoted(node: s.Node, text: str, *, tests: bool) -> bool:
    """`"gold"` and `null`, and in a condition `< "M"`."""
    values = [part.value for part in feel.walk(node) if isinstance(part, s.Literal)]
    is_one = tests or isinstance(node, s.Literal)
    return is_one and bool(values) and _is_constant(node, text) and all(isinstance(one, str | None) for one in values)


def _is_constant(node: s.Node, text: str) -> bool:
    is_code = implicit_formulas.CODE.fullmatch(text, *node.span)
    return not is_code and all(isinstance(part, _CONSTANT_PARTS) for part in feel.walk(node))


def _is_limit(node: s.Node, names: Names) -> bool:
    """`> limit`, which as a text would quietly never match."""
    is_comparison = isinstance(node, s.UnaryComparison | s.Interval)
    return is_comparison and all(name.name in names for name in feel.free_names(node))
