"""One value as people type it: `1,500`, `15%`, `yes`, `31 March 2027`, `2 pm`, `3 days`.

Each reader gives None for text that is not of its kind, and raises for text that is, but is wrong or ambiguous.
"""

import re
from collections.abc import Callable
from datetime import date
from decimal import Decimal
from itertools import pairwise

from dmn import feel
from dmn.errors import Error
from dmn.feel.builtins.dates import MONTHS
from dmn.measures import Measure, is_currency, unit_of

_NUMBER = re.compile(r"([-+]?) ?[$€£¥]? ?(-?)([0-9.][0-9.,' ]*?) ?([%$€£¥]?)")
_PLAIN = re.compile(r"[0-9]+\.?[0-9]*|\.[0-9]+")
# The mark between thousands, and the decimal mark that goes with it. One point alone is always a decimal point.
_GROUPED = [
    (re.compile(rf"[1-9][0-9]{{0,2}}(?:{re.escape(group)}[0-9]{{3}})+(?:{re.escape(mark)}[0-9]+)?"), group, mark)
    for group, mark in [(",", "."), (".", ","), (" ", "."), (" ", ","), ("'", ".")]
]
_DECIMAL_COMMA = re.compile(r"[0-9]+,[0-9]+")
# How the accounting format shows zero.
_NO_AMOUNT = re.compile("[$€£¥] ?-|- ?[$€£¥]")
_MEASURED = re.compile(r"([-+]?) ?([^-+0-9\s.,]{0,4}) ?(-?[0-9.][0-9.,' ]*+)(.*)")

_BOOLEANS = dict.fromkeys(["true", "yes", "y", "1"], True) | dict.fromkeys(["false", "no", "n", "0"], False)
_YEAR_FIRST = re.compile(r"([0-9]{4})[-/.]([0-9]{1,2})[-/.]([0-9]{1,2})")
_YEAR_LAST = re.compile(r"([0-9]{1,2})([-/.])([0-9]{1,2})\2([0-9]{4}|[0-9]{2})")
_DAY = r"(?P<day>[0-9]{1,2})(?:st|nd|rd|th|\.)?"
_MONTH = r"(?P<month>[a-z]{3,9})\.?"
_NAMED = [re.compile(rf"{a}[ -]{b},?[ -](?P<year>[0-9]{{4}})", re.I) for a, b in [(_DAY, _MONTH), (_MONTH, _DAY)]]
# Excel's `d-mmm-yy`. To Excel, the years 00 to 29 are this century's.
_NAMED += [re.compile(rf"{_DAY}-{_MONTH}-(?P<year>[0-9]{{2}})", re.I)]
_CLOCK = re.compile(r"([0-9]{1,2})(?::([0-5][0-9])(?::([0-5][0-9]))?)? ?([ap]m)?", re.I)
_DATE_AND_CLOCK = re.compile(r"(.+?),? (?:at )?([0-9]{1,2}(?::[0-9:]+(?: ?[ap]m)?| ?[ap]m))", re.I)
_SPAN = re.compile(r"([0-9]{1,9}) ?([a-z]+?)s?(?:,? and |,? |$)", re.I)
_SECONDS = {"week": 604800, "day": 86400, "d": 86400, "hour": 3600, "hr": 3600, "h": 3600}
_SECONDS |= {"minute": 60, "min": 60, "second": 1, "sec": 1, "s": 1}
_MONTHS_IN = {"year": 12, "yr": 12, "y": 12, "month": 1}


class Ambiguous(Error):
    """Text that has two meanings. Each of `readings` is a way to write one of them."""

    def __init__(self, message: str, *readings: str) -> None:
        super().__init__("ambiguous", message, hint=f"Write {' or '.join(readings)}.")
        self.readings = readings


def read_number(text: str) -> Decimal | None:
    if _NO_AMOUNT.fullmatch(text):
        return Decimal(0)
    found = _NUMBER.fullmatch(text)
    digits = found and _digits(found[3])
    if not found or not digits:
        return None
    sign = "-" if "-" in (found[1], found[2]) else ""
    return Decimal(f"{sign}{digits}{'e-2' if found[4] == '%' else ''}")


def read_quantity(unit: str, text: str) -> Decimal | None:
    """A number that may bear its column's unit, as `5 kg` does. Nothing is converted, so another unit raises."""
    found = _MEASURED.fullmatch(text)
    if not found or bool(found[2]) == bool(found[4]):
        return read_number(text)
    sign, value = found[2] or found[4], read_number(f"{found[1]}{found[3].strip()}")
    if value is None or stands_for(sign, unit):
        return value
    if not (typed := unit_of(sign) or unit_of(f"{sign}s")) or (found[2] and not is_currency(typed)):
        return None
    if unit:
        raise Error("invalid_value", f"This is in {sign}, but the column is in {unit}.", hint=f"Write it in {unit}.")
    if typed == "%" or is_currency(typed):
        return read_number(text) if typed == "%" else value
    hint = f"Leave out {sign}, or give the column that unit in its settings."
    raise Error("invalid_value", f"The column does not say that its numbers are in {sign}.", hint=hint)


def stands_for(sign: str, unit: str) -> bool:
    if not is_currency(unit):
        return bool(unit) and (sign.lower().removesuffix("s") or "s") == (unit.lower().removesuffix("s") or "s")
    return unit in (sign.upper(), unit_of(sign)) or (not sign.isalpha() and sign in Measure(unit).show(0)[:4])


def _digits(text: str) -> str | None:
    if _PLAIN.fullmatch(text):
        return text
    for pattern, group, mark in _GROUPED:
        if pattern.fullmatch(text):
            return text.replace(group, "").replace(mark, ".")
    return text.replace(",", ".") if _DECIMAL_COMMA.fullmatch(text) else None


def boolean(text: str) -> bool | None:
    return _BOOLEANS.get(text.lower())


def day(text: str) -> feel.Date | None:
    parts = _date_parts(text)
    if parts is None:
        return None
    try:
        return feel.read_date(date(*parts).isoformat())
    except ValueError:
        raise Error("invalid_value", f"There is no such date as {text}.") from None


def _date_parts(text: str) -> tuple[int, int, int] | None:
    if found := _YEAR_FIRST.fullmatch(text):
        return int(found[1]), int(found[2]), int(found[3])
    if found := _YEAR_LAST.fullmatch(text):
        first, second, year = int(found[1]), int(found[3]), int(found[4])
        if len(found[4]) == 2:
            raise Error("ambiguous", f"{text} does not say which part is the year.", hint="Write it like 2027-03-31.")
        # Nobody writes the month first with points.
        if found[2] == "." or first > 12 or first == second:
            return year, second, first
        if second > 12:
            return year, first, second
        readings = f"{year}-{second:02}-{first:02}", f"{year}-{first:02}-{second:02}"
        raise Ambiguous(f"{text} may have the day first or the month first.", *readings)
    for pattern in _NAMED:
        if found := pattern.fullmatch(text):
            months = [n for n, name in enumerate(MONTHS, 1) if name.lower().startswith(found["month"].lower())]
            year = int(found["year"])
            year += 0 if len(found["year"]) == 4 else 2000 if year < 30 else 1900
            return (year, months[0], int(found["day"])) if months else None
    return None


def time(text: str) -> feel.Time | None:
    found = _CLOCK.fullmatch(text)
    if not found or not (found[2] or found[4]) or (found[4] and int(found[1]) > 12):
        return feel.read_time(text) if feel.iso.TIME.fullmatch(text) else None
    hour = int(found[1]) % 12 + 12 * (found[4].lower() == "pm") if found[4] else int(found[1])
    return feel.read_time(f"{hour:02}:{found[2] or '00'}:{found[3] or '00'}")


def moment(text: str) -> feel.DateTime | None:
    if feel.iso.DATE_TIME.fullmatch(text):
        return feel.read_date_time(text)
    found = _DATE_AND_CLOCK.fullmatch(text)
    when, clock = (day(found[1]), time(found[2])) if found else (day(text), "00:00:00")
    return None if when is None or clock is None else feel.read_date_time(f"{when}T{clock}")


def duration(text: str) -> feel.DaysDuration | feel.YearsDuration | None:
    if feel.iso.DAYS.fullmatch(text.upper()) or feel.iso.YEARS.fullmatch(text.upper()):
        return feel.read_duration(text.upper())
    spans = [(int(count), unit.lower()) for count, unit in _SPAN.findall(text)]
    if not spans or _SPAN.sub("", text):
        return None
    for units, form in [(_SECONDS, "PT{}S"), (_MONTHS_IN, "P{}M")]:
        sizes = [units.get(unit, 0) for _, unit in spans]
        # `1 day, 2 days` is a list, and no sum.
        if all(sizes) and all(larger > smaller for larger, smaller in pairwise(sizes)):
            return feel.read_duration(form.format(sum(count * units[unit] for count, unit in spans)))
    return None


def read_untyped(text: str) -> feel.Value:
    """For a column with no type: only what nobody would mean as text."""
    if text.lower() in ("true", "false"):
        return boolean(text)
    if _YEAR_FIRST.fullmatch(text) or _YEAR_LAST.fullmatch(text):
        return day(text)
    return None if re.match("0[0-9]", text) else read_number(text)


READERS: dict[str, Callable[[str], feel.Value]] = {
    "number": read_number,
    "integer": read_number,
    "boolean": boolean,
    "date": day,
    "time": time,
    "date and time": moment,
    "days and time duration": duration,
    "years and months duration": duration,
}
