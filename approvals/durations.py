"""A length of time in a form: a number and a unit. `8` and `4:00` can each be read in two ways, so they are refused."""

import re
from datetime import timedelta
from decimal import Decimal
from typing import Any

from django import forms
from django.core.exceptions import ValidationError

_SECONDS = {"week": 604_800, "day": 86_400, "hour": 3600, "minute": 60, "second": 1}
_SHORT = {"w": "week", "d": "day", "h": "hour", "hr": "hour", "min": "minute", "s": "second", "sec": "second"}
# A comma before three digits may be a thousands separator, so it is no decimal comma.
_PART = r"(\d{1,9}(?:\.\d{1,6}|,\d\d?)?)\s*([a-z]+)\.?"
_LONGEST = timedelta(days=366)
_EXAMPLES = "such as 30 minutes, 8 hours or 2 days"


def written(span: timedelta) -> str:
    """Such as "1 day 12 hours", which `read` takes back exactly."""
    rest, parts = Decimal(span // timedelta(microseconds=1)) / 1_000_000, []
    for unit in ("day", "hour", "minute", "second"):
        count, rest = (rest, rest) if unit == "second" else divmod(rest, _SECONDS[unit])
        if count:
            parts.append(f"{count.normalize():f} {unit}{'' if count == 1 else 's'}")
    return " ".join(parts)


def read(text: str) -> timedelta:
    text = re.sub(r"^(\d+):([0-5]\d):([0-5]\d)$", r"\1 h \2 min \3 s", text.strip().lower())
    if not re.fullmatch(rf"{_PART}(?:,?\s*(?:and\s+)?{_PART}){{0,4}}", text):
        raise ValidationError(f"Write a number and a unit, {_EXAMPLES}.")
    seconds = Decimal(0)
    for number, word in re.findall(_PART, text):
        unit = _SHORT.get(word) or _SHORT.get(word.removesuffix("s"), word.removesuffix("s"))
        if unit not in _SECONDS:
            raise ValidationError(f"“{word[:20]}” is no unit here. Use seconds, minutes, hours, days or weeks.")
        seconds += Decimal(number.replace(",", ".")) * _SECONDS[unit]
    if not 1 <= seconds <= _LONGEST.total_seconds():
        raise ValidationError(f"The time must be from 1 second to {written(_LONGEST)}.")
    return timedelta(microseconds=int(seconds * 1_000_000))


class WordedDurationField(forms.DurationField):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.help_text = f"{self.help_text} Write a number and a unit, {_EXAMPLES}.".strip()

    def prepare_value(self, value: Any) -> Any:
        return written(value) if isinstance(value, timedelta) else value

    def to_python(self, value: Any) -> timedelta | None:
        if isinstance(value, timedelta):
            return value
        return read(value) if value and value.strip() else None
