"""Keeping sensitive facts out of lists, charts and exports, wherever their values turn up."""

import calendar
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from datetime import date
from decimal import Decimal
from typing import Any
from unicodedata import combining, normalize

from access.text import leaves

HIDDEN = "(hidden)"

# A shorter value is looked for only as a word of its own, or `F` would be found in every other text.
_DISTINCT = 4
# With more values than this to look for, every text is hidden unread.
_MOST = 200
_WORD = re.compile(r"[^\W_]+")
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_NUMERAL = re.compile(r"\d+(?:[.,]\d+)*")
_SPACED = re.compile(r"(?<=\d)[ '\u2019_](?=\d{3}(?!\d))")
_DATE_PART = re.compile(r"\d+|[^\W\d_]+")
_MONTHS = {name.casefold(): at for names in (calendar.month_name, calendar.month_abbr) for at, name in enumerate(names)}


class Mask:
    """Hides the values that the sensitive facts of one request have, or had before people changed them."""

    def __init__(self, sensitive: Collection[str], *facts: Mapping[str, object]) -> None:
        # A name may have been marked with its accents in another encoding than a call's facts have.
        self._sensitive = {*sensitive, *(normalize(form, name) for name in sensitive for form in ("NFC", "NFD"))}
        self._flags = False
        self._texts: set[str] = set()
        self._numbers: set[Decimal] = set()
        self._dates: set[date] = set()
        for each in facts:
            for _, secret in leaves([each.get(name) for name in self._sensitive]):
                self._learn(secret)

    def __bool__(self) -> bool:
        """Whether there is anything to hide."""
        return bool(self._flags or self._texts or self._numbers)

    def __call__(self, value: Any) -> Any:
        """A JSON value, such as an outcome or a reference, without the parts that repeat a sensitive fact."""
        return self._hide(value, object) if self else value

    def facts(self, facts: Mapping[str, object]) -> dict[str, object]:
        """Another fact may quote a sensitive one. A number that merely equals one is no repeat of it."""
        if not self._sensitive:
            return dict(facts)
        return {name: HIDDEN if name in self._sensitive else self._hide(value, str) for name, value in facts.items()}

    def _learn(self, secret: object) -> None:
        if isinstance(secret, bool):
            self._flags = True
        elif isinstance(secret, int | Decimal):
            self._numbers.add(number := Decimal(secret).copy_abs())
            if number >= 10**_DISTINCT and number == number.to_integral_value():
                self._texts.add(f"{number.to_integral_value():f}")
        elif isinstance(secret, str) and (text := _unaccented(secret).strip()):
            self._texts.add(" ".join(_WORD.findall(text)) or text)
            if _NUMERAL.fullmatch(bare := re.sub(r"[\s$€£+-]", "", text)):
                self._numbers.update(_readings(bare))
            if written := _ISO_DATE.match(text):
                with suppress(ValueError):
                    self._dates.add(date.fromisoformat(written[0]))

    def _hide(self, value: Any, kind: type) -> Any:
        if isinstance(value, dict):
            return {name: self._hide(item, kind) for name, item in value.items()}
        if isinstance(value, list):
            return [self._hide(item, kind) for item in value]
        return HIDDEN if isinstance(value, kind) and self._repeats(value) else value

    def _repeats(self, value: object) -> bool:
        if isinstance(value, bool):
            # Showing only those that differ from the fact would tell as much as showing them all.
            return self._flags
        if isinstance(value, int | Decimal):
            number = Decimal(value).copy_abs()
            return number in self._numbers or (len(self._dates) <= _MOST and self._has_date(str(number)))
        if not isinstance(value, str):
            return False
        if len(self._texts) > _MOST:
            return True
        text = _unaccented(value)
        return self._has_text(text) or self._has_number(text) or self._has_date(text)

    def _has_text(self, text: str) -> bool:
        """Whatever the case, the accents, the spaces and the punctuation."""
        words = _WORD.findall(text)
        joined, spaced = "".join(words), f" {' '.join(words) or text.strip()} "
        if self._flags and not {"true", "false"}.isdisjoint(words):
            return True
        return any(
            bare in joined if len(bare := secret.replace(" ", "")) >= _DISTINCT else f" {secret} " in spaced
            for secret in self._texts
        )

    def _has_number(self, text: str) -> bool:
        numerals = {*_NUMERAL.findall(text), *_NUMERAL.findall(_SPACED.sub("", text))} if self._numbers else ()
        return any(not self._numbers.isdisjoint(_readings(numeral)) for numeral in numerals)

    def _has_date(self, text: str) -> bool:
        """Its day, month and year in any order, with the month as a number or a name."""
        if not self._dates:
            return False
        words = [each for each in _DATE_PART.findall(text) if each not in ("st", "nd", "rd", "th", "er", "of", "de")]
        parts = [int(each) if each.isdecimal() and len(each) <= 4 else _MONTHS.get(each, each) for each in words]
        runs = list(zip(parts, parts[1:], parts[2:], strict=False))
        for day in self._dates:
            if any(f"{day:{form}}" in text for form in ("%Y%m%d", "%d%m%Y", "%m%d%Y", "%y%m%d")):
                return True
            for year in (day.year, day.year % 100):
                orders = {(day.day, day.month, year), (day.month, day.day, year), (year, day.month, day.day)}
                if not orders.isdisjoint(runs):
                    return True
            # A word between its day and its year is a month's name in some language.
            if any((first, last) == (day.day, day.year) and isinstance(middle, str) for first, middle, last in runs):
                return True
        return False


def _unaccented(text: str) -> str:
    """Looser than a search's `fold`, since hiding too much is harmless."""
    if not text.isascii():
        text = "".join(each for each in normalize("NFKD", text) if not combining(each))
    return text.casefold()


def _readings(numeral: str) -> Iterator[Decimal]:
    """What digits with commas and points can mean: `1,234.5`, `1.234,5`, or several numbers in a row."""
    for group, point in (",.", ".,"):
        if re.fullmatch(rf"\d+(?:(?:[{group}]\d\d)*(?:[{group}]\d{{3}})+)?(?:[{point}]\d+)?", numeral):
            yield Decimal(numeral.replace(group, "").replace(point, "."))
    yield from (Decimal(each) for each in numeral.split(",") if each.count(".") <= 1)
