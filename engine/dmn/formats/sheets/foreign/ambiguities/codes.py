"""Figures with a leading zero among numbers or ranges, as postcodes have."""

import re

from dmn.errors import Error
from dmn.formats.sheets.foreign.ambiguities.values import ColumnValues, Option
from dmn.plain import read_test

_LEADING_ZERO = re.compile(r"(?<![0-9.,'])(?<![0-9] )0[0-9]")
_DIGITS = re.compile("[0-9]+")


def resolve_codes(values: ColumnValues) -> None:
    """Codes of one length have the order of their numbers, so their ranges hold as texts too."""
    cells = values.having(_LEADING_ZERO.search)
    if values.type != "number" or values.is_stated or not values.test or not cells or any(values.units.values()):
        return
    if values.having(re.compile(r"[0-9]\.[0-9]|%|^=").search):
        return
    width = max(len(digits) for text in values.texts.values() for digits in _DIGITS.findall(text))

    def as_codes(text: str) -> str:
        try:
            return _DIGITS.sub(lambda found: f'"{found[0].zfill(width)}"', read_test(text, "number"))
        except Error:
            return text

    options = [
        Option("codes", "Codes: callers send them as text, with their zeros", str),
        Option("numbers", "Numbers: the zeros do not count", lambda text: re.sub(r"\b0+(?=[0-9])", "", text)),
    ]
    text = f"{values.name(cells[0])} starts with a zero. What does column {values.title} hold?"
    if values.ask("leading zero", text, cells, options) == "codes":
        values.type = "string"
        values.rewrite(lambda text: text and as_codes(text))
