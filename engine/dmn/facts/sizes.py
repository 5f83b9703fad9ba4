"""The bounds of what callers send."""

from decimal import Decimal
from typing import Any

import regex

from dmn.facts.faults import InvalidValue
from dmn.feel.temporal import DAY, Date, DateTime, DaysDuration, YearsDuration, day_number
from dmn.limits import MAX_FACT_DAYS, MAX_FACT_EXPONENT, MAX_FACT_LENGTH, MAX_FACT_MARKS, MAX_FACT_MONTHS, MAX_FACT_YEAR

_TOO_LARGE = 10**MAX_FACT_EXPONENT
_TOO_MANY_MARKS = regex.compile(rf"\p{{M}}{{{MAX_FACT_MARKS + 1}}}")
_DAYS = range(day_number(-MAX_FACT_YEAR, 1, 1), day_number(MAX_FACT_YEAR + 1, 1, 1))
_NUMBERS = f"a number is 0, or from 1e-{MAX_FACT_EXPONENT} to below 1e{MAX_FACT_EXPONENT} in size"


def check_size(value: Any) -> None:
    """Raises `InvalidValue` for the first part of the value that is out of range."""
    if isinstance(value, list | dict):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            try:
                check_size(item)
            except InvalidValue as invalid:
                raise InvalidValue(*invalid.under(key)) from None
    elif isinstance(value, str):
        if len(value) > MAX_FACT_LENGTH:
            raise InvalidValue.of(f"is too long: the limit is {MAX_FACT_LENGTH:,} characters.")
        if len(value) > MAX_FACT_MARKS and not value.isascii() and _TOO_MANY_MARKS.search(value):
            raise InvalidValue.of(f"has more than {MAX_FACT_MARKS} accents or other marks on one letter.")
    elif bounds := _broken_bounds(value):
        raise InvalidValue.of(f"is out of range: {bounds}.")


def _broken_bounds(value: Any) -> str:
    match value:
        case Decimal() if value and not -MAX_FACT_EXPONENT <= value.adjusted() < MAX_FACT_EXPONENT:
            return _NUMBERS
        case int() if abs(value) >= _TOO_LARGE:
            return _NUMBERS
        case Date() | DateTime() if (value.nanos // DAY if isinstance(value, DateTime) else value.key) not in _DAYS:
            return f"a year is from -{MAX_FACT_YEAR} to {MAX_FACT_YEAR}"
        case DaysDuration() if abs(value.key) > MAX_FACT_DAYS * DAY:
            return f"a duration has at most {MAX_FACT_DAYS:,} days"
        case YearsDuration() if abs(value.key) > MAX_FACT_MONTHS:
            return f"a duration has at most {MAX_FACT_MONTHS // 12:,} years"
    return ""
