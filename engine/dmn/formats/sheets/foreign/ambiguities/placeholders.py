"""Words that stand where a value is missing, such as `n/a` among numbers."""

import re

from dmn.formats.sheets.column_types import DASHES, is_placeholder
from dmn.formats.sheets.foreign.ambiguities.values import ColumnValues, Option
from dmn.formats.sheets.grid import grouped
from dmn.plain.values import READERS

_MAX_WORDS = 10
_WORDS = re.compile(r"[^\W\d]+(?: [^\W\d]+){0,3}|(?:[^\W\d]\.)+")
_LEAVE_OUT = Option("skip", "The rule does not apply: leave it out", None)
_OF_CONDITIONS = [
    Option("any", "Any value", lambda _: "anything"),
    Option("missing", "Only calls that give no value", lambda _: "not given"),
    _LEAVE_OUT,
]
_OF_RESULTS = [Option("empty", "The result is empty", lambda _: "empty"), _LEAVE_OUT]
_ZERO = Option("zero", "Zero", lambda _: "0")
_MEANINGS = {"any": "-", "missing": "null", "empty": "null", "zero": "0"}


def resolve_placeholders(values: ColumnValues) -> None:
    if values.type not in READERS:
        return
    # In accounts, a dash is zero.
    dashes = DASHES if values.are_numbers and not values.test and not values.is_feel else set()
    # Among prices, any word stands for none: `POA`, `on request`, `free`.
    words = values.having(_WORDS.fullmatch) if values.are_numbers and not values.test else []
    words = [cell for cell in words if cell.text != "null"] if len(words) <= _MAX_WORDS else []
    found = dict.fromkeys([*values.having(lambda text: text in dashes or is_placeholder(text)), *words])
    by_word = grouped(("-" if cell.text in dashes else cell.text.lower()[:40], cell) for cell in found)
    for word, cells in by_word.items():
        options = _OF_CONDITIONS if values.test else [*_OF_RESULTS, *[_ZERO] * values.are_numbers]
        text = f"{values.name(cells[0])} is unlike the other values of column {values.title}. What does it mean?"
        answer = values.ask(f"word {word}", text, cells, options)
        if answer == _LEAVE_OUT.id:
            values.leave_out(cells)
        else:
            values.texts |= dict.fromkeys(cells, _MEANINGS[answer])
