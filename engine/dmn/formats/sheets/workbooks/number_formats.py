"""What a cell's number format says about its number: that it is a date, a code, a percentage or an amount."""

import re
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import lru_cache
from typing import Literal

from openpyxl.styles.numbers import BUILTIN_FORMATS
from openpyxl.utils.datetime import from_excel

from dmn.formats.sheets.grid import Cell, clean_text
from dmn.limits import MAX_DECIMALS
from dmn.measures import is_currency, unit_of

# The East Asian and Thai dates and times. Their codes differ by language, and a file does not spell them out.
_LOCAL_DATES = {*range(27, 37), *range(50, 59), *range(71, 82)}
_THAI_OTHERS = {67: "0%", 68: "0.00%", 79: "[h]:mm:ss"}
_LONGEST_CODE = 255
_TOKEN = re.compile(r'"[^"]*"|\\.|[_*].|\[[^\]]*\]|general|e[-+]|.', re.I | re.S)
_ELAPSED = re.compile(r"\[(?:h+|m+|s+)\]", re.I)
_DIGITS = {"0", "#", "?", "general"}
_CODE = re.compile(r"0[-0 ]*0")
_WORD = re.compile(r"[^\W\d]{1,16}\.?")
# A unit can follow a number, but these say what to do with it.
_QUALIFIERS = {"plus", "max", "min"}


@dataclass(frozen=True, slots=True)
class NumberFormat:
    """`digits` is a code's pattern, such as `00000`. `before` and `after` are shown beside the number."""

    kind: Literal["number", "percentage", "date", "time", "duration"] = "number"
    digits: str = ""
    decimals: int | None = None
    unit: str = ""
    before: str = ""
    after: str = ""

    def cell(self, value: int | float, epoch: datetime) -> Cell:
        if self.kind in ("date", "time", "duration"):
            return self._temporal(value, epoch)
        # Spreadsheets show 15 digits. What lies beyond is the noise of binary arithmetic.
        number = Decimal(value if isinstance(value, int) else f"{value:.15g}")
        if not number.is_finite():
            raise ValueError("The cell holds no number.")
        if self.kind == "percentage":
            return Cell(f"{self.before}{number.scaleb(2):f}%{self.after}", typed=False)
        text = self._padded(f"{number:f}")
        return Cell(f"{self.before}{text}{self.after}", False, unit=self.unit, decimals=self.decimals)

    def _padded(self, text: str) -> str:
        """A postcode is often a number that is shown with leading zeros."""
        count = self.digits.count("0")
        if not text.isdigit() or len(text) > count:
            return text
        return self.digits.replace("0", "{}").format(*text.zfill(count))

    def _temporal(self, days: float, epoch: datetime) -> Cell:
        try:
            if self.kind == "duration" or (self.kind == "time" and not 0 <= days < 1 and days < 366):
                return temporal_cell(timedelta(days=days))
            return temporal_cell(from_excel(days, epoch))
        except OverflowError:
            return Cell(str(days), False, "It is formatted as a date, but is none. Mend it in the spreadsheet.")


def temporal_cell(value: date | time | timedelta) -> Cell:
    if isinstance(value, timedelta):
        seconds = round(value.total_seconds())
        return Cell(f"{'-' * (seconds < 0)}PT{abs(seconds)}S", typed=False)
    return Cell(value.isoformat().removesuffix("T00:00:00"), typed=False)


def excel_format(id: int, code: str | None) -> NumberFormat:
    """`code` is what the file gives for this id, if anything."""
    code = code or _THAI_OTHERS.get(id) or ("yyyy" if id in _LOCAL_DATES else BUILTIN_FORMATS.get(id, ""))
    return _from_code(code[:_LONGEST_CODE])


@lru_cache(maxsize=1024)
def _from_code(code: str) -> NumberFormat:
    """A code has up to four sections, and the first is for positive numbers."""
    tokens = [*_TOKEN.findall(code), ";"]
    tokens = tokens[: tokens.index(";")]
    signs = [token.lower() for token in tokens]
    places = [at for at, sign in enumerate(signs) if sign in _DIGITS]
    if any(map(_ELAPSED.fullmatch, signs)):
        return NumberFormat("duration")
    # Only fractions of a second put digits in a date, so the letters of `0.00 USD` are none.
    if not places or re.search(r"s\.0", "".join(signs)):
        if {"h", "s"} & set(signs) and not {"y", "d"} & set(signs):
            return NumberFormat("time")
        return NumberFormat("date" if {"y", "d", "m", "e", "b"} & set(signs) else "number")
    figure = "".join(map(_shown, tokens[places[0] : places[-1] + 1]))
    if tokens[places[-1] + 1 : places[-1] + 2] == [","] or {"e+", "e-"} & set(signs):
        return NumberFormat()  # it is shown in thousands, or with an exponent
    before, after = (
        "".join(_shown(token) for token in side if token not in ("%", "."))
        for side in (tokens[: places[0]], tokens[places[-1] + 1 :])
    )
    decimals = None if "general" in signs else figure.partition(".")[2].count("0")
    return described(before, after, figure if _CODE.fullmatch(figure) else "", decimals, percentage="%" in signs)


def _shown(token: str) -> str:
    if token.startswith("[$"):
        return token[2:-1].partition("-")[0]
    if token[0] in "[_*" and len(token) > 1:
        return ""
    return token[1:-1] if token[0] == '"' else token.removeprefix("\\")


def described(before: str, after: str, digits: str, decimals: int | None, *, percentage: bool) -> NumberFormat:
    """Words beside a number are its unit, or else part of what the cell says, as in `up to 5` or `18+`."""
    if not re.search(r"[^\s()+-]", before):
        before = ""
    if not re.search(r"[^\s().,-]", after):
        after = ""
    unit, first, last = "", clean_text(before), clean_text(after)
    if is_currency(unit_of(first)):
        unit, before = unit_of(first), ""
    elif last.lower() not in _QUALIFIERS and (unit_of(last) or _WORD.fullmatch(last)):
        unit, after = unit_of(last) or last.removesuffix("."), ""
    decimals = None if decimals is None else min(decimals, MAX_DECIMALS)
    return NumberFormat(
        "percentage" if percentage else "number", digits, decimals, unit, before.lstrip(), after.rstrip()
    )
