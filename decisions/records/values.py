"""Whether JSON holds the value that somebody typed into a search."""

import operator
import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from decimal import Decimal, InvalidOperation
from functools import cache
from typing import Any, NamedTuple

from access.text import fold
from dmn import key_of

_OPERATORS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
_WORDS = {"yes": True, "true": True, "no": False, "false": False, "none": None, "null": None}
_GROUPED = re.compile(r"-?[1-9][0-9]{0,2}(,[0-9]{3})+(\.[0-9]+)?")
_MONTH = re.compile(r"[0-9]{4}-(0[1-9]|1[0-2])")
_CLOCK = re.compile(r"[0-9]{2}(:[0-9]{2}){1,2}")
_DAY = len("2026-03-31")
_EXPECTED = {
    "number": "a number, such as 240.50",
    "integer": "a number, such as 240",
    "boolean": "yes or no",
    "date": "a date, such as 2026-03-31",
    "date-time": "a date and time, such as 2026-03-31T09:30:00Z",
}


def fold_name(name: str) -> str:
    """The same for a fact's name, its key, and either in another case."""
    return fold(key_of(unicodedata.normalize("NFKC", name.strip())))


def steps(name: str) -> list[str]:
    return [fold_name(step) for step in name.split(".") if step]


def _time(text: str) -> datetime | None:
    if text[4:5] == text[7:8] == "-":
        with suppress(ValueError):
            return datetime.fromisoformat(text.upper())
    return None


class SearchTerm(NamedTuple):
    """`whole` is what was typed, folded. `text` is without its sign of comparison and its quotes."""

    whole: str
    sign: str
    text: str
    number: Decimal | None
    time: datetime | None

    @staticmethod
    def read(typed: str) -> "SearchTerm":
        whole = fold(typed)
        sign = next((sign for sign in _OPERATORS if whole.startswith(sign)), "")
        text = whole.removeprefix(sign).strip().strip('"')
        number = Decimal("NaN")
        with suppress(InvalidOperation):
            number = Decimal(text.replace(",", "") if _GROUPED.fullmatch(text) else text)
        return SearchTerm(whole, sign, text, number if number.is_finite() else None, _time(text))

    @property
    def is_moment(self) -> bool:
        """A date, a date and time, a time of day or, to compare with, a month."""
        return bool(self.time or _CLOCK.fullmatch(self.text) or (self.sign and _MONTH.fullmatch(self.text)))

    @property
    def fault(self) -> str:
        """Why no value of any type can fit it, if so."""
        if self.sign and self.number is None and not self.is_moment:
            return f"After {self.sign} write a number, or a date such as 2026-03-31. To find this very text, quote it."
        return ""

    def expected_by(self, schema: dict[str, Any]) -> str:
        """What to write instead, if no value of this JSON Schema can fit it."""
        kind = schema.get("format") or schema.get("type")
        if not isinstance(kind, str) or kind not in _EXPECTED or (not self.sign and self.text in ("none", "null")):
            return ""
        if kind == "boolean":
            readable = not self.sign and self.text in _WORDS
        else:
            readable = self.is_moment if "format" in schema else self.number is not None
        return "" if readable else _EXPECTED[kind]

    def fits(self, value: Any) -> bool:
        """Text is equal whatever its case, and numbers by value. A date stands for its whole day."""
        compare = _OPERATORS.get(self.sign, operator.eq)
        if isinstance(value, str):
            if self.time and (time := _time(value)):
                if len(self.text) == _DAY:
                    return bool(compare(time.date(), self.time.date()))
                if (time.tzinfo is None) == (self.time.tzinfo is None):
                    return bool(compare(time, self.time))
            value = fold(value)
            return value == self.whole or (not (self.sign and self.number is not None) and compare(value, self.text))
        if value is None or isinstance(value, bool):
            return not self.sign and self.text in _WORDS and _WORDS[self.text] is value
        return self.number is not None and compare(value, self.number)


def value_matcher(name: str, typed: str) -> Callable[[Any], bool]:
    """Whether JSON has the wanted value under this dotted name. With no name anywhere will do, with no value any."""
    fits = SearchTerm.read(typed).fits if typed else lambda value: value is not None
    folded = cache(fold_name)

    def walk(value: Any, rest: list[str]) -> bool:
        if isinstance(value, list):
            return any(walk(item, rest) for item in value)
        if not isinstance(value, dict):
            return not rest and fits(value)
        if not rest:
            return any(walk(item, rest) for item in value.values())
        return any(folded(key) == rest[0] and walk(item, rest[1:]) for key, item in value.items())

    path = steps(name)
    return lambda value: walk(value, path)
