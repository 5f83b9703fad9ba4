"""Dates as sheets show them: `1-Jan-27`, `3/4/27`, `2027年3月4日`, or a count of days."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from functools import cache

from openpyxl.utils.datetime import WINDOWS_EPOCH, from_excel

from dmn.formats.sheets.figures import LONGEST

ORDERS = ("dmy", "mdy", "ymd")
# The years up to this one are this century's to everybody, and to Excel.
LAST_PLAIN_YEAR = 29
BUDDHIST_YEARS, _BUDDHIST_ERA = range(2480, 2700), 543
_LANGUAGES = ("en", "de", "fr", "es", "it", "nl", "pt")
_DATE = re.compile(
    r"""(?<![0-9])(?:
        (?P<y0>[0-9]{4})\ ?[-/.年년]\ ?(?P<m0>[0-9]{1,2})\ ?[-/.月월]\ ?(?P<d0>[0-9]{1,2})[日일]?
      | (?P<first>[0-9]{1,2})(?P<mark>[-/.])\ ?(?P<second>[0-9]{1,2})(?P=mark)\ ?(?P<last>[0-9]{4}|[0-9]{2})
      | (?P<d1>[0-9]{1,2})(?:st|nd|rd|th|\.)?[-/\ ]?(?P<m1>[^\W\d]{3,10})\.?,?[-/\ ]?(?P<y1>[0-9]{4}|[0-9]{2})
      | \b(?P<m2>[^\W\d]{3,10})\.?[-/\ ](?P<d2>[0-9]{1,2})(?:st|nd|rd|th)?,?[-/\ ](?P<y2>[0-9]{4}|[0-9]{2})
    )(?![0-9:])""",
    re.VERBOSE,
)
_PARTIAL = re.compile(r"[0-9]{1,2}[-. ]+([^\W\d]{3,10})|([^\W\d]{3,10})[- ][0-9]{1,4}")
_WEEKDAY = re.compile(r"\b(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?\b\.?,? ", re.I)
# From 1927 to 2119, the last day that a spreadsheet has, and `20270331`.
_DAY_NUMBER = re.compile(
    r"(?<![\w:])(?<![0-9]\.)(?:(?P<count>[1-7][0-9]{4}(?:\.[0-9]+)?|2958465)"
    r"|(?P<year>(?:19|20|99)[0-9]{2})(?P<month>0[1-9]|1[0-2])(?P<day>[0-3][0-9]))(?![\w:])"
)


@dataclass(frozen=True, slots=True)
class Calendar:
    """How to read dates that do not say it: the order of their parts, the century of `35`, and the era of `2570`."""

    order: str = ""
    century: int = 2000
    buddhist: bool = False
    epoch: datetime = WINDOWS_EPOCH

    def standard(self, text: str) -> str:
        """The text with its dates as in ISO 8601. With no `order`, each takes the first order that fits it."""
        if len(text) > LONGEST or '"' in text:
            return text
        return _DATE.sub(self._date, _WEEKDAY.sub("", text))

    def from_day_numbers(self, text: str) -> str:
        def written(found: re.Match[str]) -> str:
            if not found["count"]:
                return f"{found['year']}-{found['month']}-{found['day']}"
            moment = from_excel(float(found["count"]), self.epoch)
            return moment.isoformat(timespec="seconds").removesuffix("T00:00:00")

        return text if '"' in text else _DAY_NUMBER.sub(written, text)

    def _date(self, found: re.Match[str]) -> str:
        parts = _parts(found, self.order or next(iter(_orders(found)), ORDERS[0]))
        if parts is None:
            return found[0]
        year = int(parts[0])
        if len(parts[0]) <= 2:
            year += 2000 if year <= LAST_PLAIN_YEAR else self.century
        year -= _BUDDHIST_ERA * (self.buddhist and year in BUDDHIST_YEARS)
        return f"{year:04}-{parts[1]:02}-{parts[2]:02}"


def orders_in(text: str) -> Iterator[list[str]]:
    """For each date in figures alone, the orders in which it is a day of the calendar."""
    return (_orders(found) for found in _found(text) if found["first"])


def years_in(text: str, order: str) -> list[str]:
    return [parts[0] for found in _found(text) if (parts := _parts(found, order or ORDERS[0]))]


def is_partial(text: str) -> bool:
    """`1-Jan` has no year, and `Jan-27` has no day or no year."""
    found = _PARTIAL.fullmatch(text)
    return bool(found and _month((found[1] or found[2]).lower()))


def day_numbers(text: str) -> list[float]:
    """A text's figures, if each of them could be a date that has lost its format."""
    found = [float(one[0]) for one in _DAY_NUMBER.finditer(text)]
    return [] if re.search("[0-9]", _DAY_NUMBER.sub("", text)) else found


def _found(text: str) -> Iterator[re.Match[str]]:
    return _DATE.finditer(text if len(text) <= LONGEST and '"' not in text else "")


def _parts(found: re.Match[str], order: str) -> tuple[str, int, int] | None:
    """The year as it is written, the month and the day."""
    if found["first"]:
        parts = dict(zip(order, found.group("first", "second", "last"), strict=True))
        return parts["y"], int(parts["m"]), int(parts["d"])
    year, month, day = next(found.group(f"y{n}", f"m{n}", f"d{n}") for n in range(3) if found[f"y{n}"])
    number = int(month) if month.isdigit() else _month(month.lower())
    return None if number is None else (year, number, int(day))


def _orders(found: re.Match[str]) -> list[str]:
    """Nobody writes the month first with points, or a year with one digit."""
    if not found["first"]:
        return []
    possible = {"dmy": True, "mdy": found["mark"] != ".", "ymd": len(found["first"]) == len(found["last"])}
    fitting = []
    for order in filter(possible.get, ORDERS):
        _, month, day = _parts(found, order) or ("", 0, 0)
        with suppress(ValueError):
            date(2000, month, day)
            fitting.append(order)
    return fitting


def _month(name: str) -> int | None:
    months = (number for language in _LANGUAGES for number, full in _months(language) if full.startswith(name))
    return next(months, None)


@cache
def _months(language: str) -> list[tuple[int, str]]:
    from babel.dates import get_month_names

    names = (get_month_names(width, locale=language).items() for width in ("wide", "abbreviated"))
    return [(number, name.lower()) for some in names for number, name in some]
