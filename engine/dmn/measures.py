"""What a number measures, and how it is shown: its unit or currency, and its count of decimals.

A currency is an ISO 4217 code such as `EUR`, or a sign that several currencies share, such as `$`. Any other unit is
free text. Babel knows the currencies, and is loaded on first use so that a model with no unit does not wait for it.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from decimal import Decimal
from functools import cache
from typing import Any, Self

from msgspec import Struct

from dmn.feel.numbers import CONTEXT, is_whole, number_text
from dmn.naming import key_of

__all__ = [
    "NO_CALL_MEASURES",
    "NO_MEASURE",
    "NO_MEASURES",
    "CallMeasures",
    "Measure",
    "Measures",
    "Quantity",
    "decimals_of",
    "is_currency",
    "say_limit",
    "split_heading",
    "usual_decimals",
]

# These do not say which currency is meant, so they stay as they are. Yen have no decimals, and yuan have two.
_SHARED_SIGNS = {"$": 2, "¥": None}
_CURRENCY_WORDS = {"euro": "EUR", "euros": "EUR", "dollar": "$", "dollars": "$", "us$": "USD", "zł": "PLN"}
_CURRENCY_WORDS |= {"kč": "CZK", "₺": "TRY", "₽": "RUB", "₴": "UAH", "฿": "THB", "₦": "NGN", "\uffe5": "¥"}
# Other codes count only in capitals, since many are words too, such as "cup".
_CURRENCY_WORDS |= {code.lower(): code for code in ("EUR", "USD", "GBP", "CHF", "JPY")}
_UNITS = re.compile(
    r"%|[mk]g|lbs?|oz|(?:[mck]m|ft)[²³23]?|m[²³23]|mi|in|yd|[mc]l|gal|kw|[km]?wh|[kmgt]b|°[cf]?|km/h|mph|ms|sec|min|hrs?|pcs"
    r"|(?-i:[gtmlshLW])"
    r"|(?:(?:kilo)?gram|tonne|ton|(?:kilo|centi|milli)?met(?:re|er)|mile|lit(?:re|er)|piece|point|unit|item|night"
    r"|second|minute|hour|day|week|month|year)s",
    re.IGNORECASE,
)
_BRACKETED = re.compile(r"(?P<name>.*\S)\s*[(\[](?:in )?(?P<unit>[^()\[\]]+)[)\]]", re.DOTALL)
_TRAILING = re.compile(r"(?P<name>.*?[^\s,]),?\s+(?P<word>in\s+)?(?P<unit>\S+)", re.DOTALL)
_LONGEST_HEADING = 200


class Measure(Struct, frozen=True):
    unit: str = ""
    decimals: int | None = None

    def __bool__(self) -> bool:
        return bool(self.unit) or self.decimals is not None

    def __or__(self, other: Measure) -> Measure:
        """What this one leaves unsaid comes from the other."""
        return Measure(self.unit or other.unit, other.decimals if self.decimals is None else self.decimals)

    def show(self, value: Decimal | int) -> str:
        """`€1,234.50` or `2.5 kg`. Zeros are added to reach the decimals, and no digit is ever rounded away."""
        text = number_text(Decimal(value))
        if not self:
            return text
        minus, digits = "-" * text.startswith("-"), text.removeprefix("-")
        if "E" not in digits:
            least = self.decimals if self.decimals is not None else usual_decimals(self.unit) or 0
            places = max(least, decimals_of(Decimal(value)))
            digits = format(Decimal(digits), f"{',' * bool(self.unit)}.{places}f")
        if is_currency(self.unit):
            sign = _signs().get(self.unit, self.unit)
            return f"{minus}{sign}{'\xa0' * sign[-1].isalpha()}{digits}"
        return f"{minus}{digits}{'\xa0' * (self.unit not in ('', '%'))}{self.unit}"


NO_MEASURE = Measure()


class Quantity(Decimal):
    """A number on its way to a page. It compares and calculates like any other, and `str` shows it with its measure."""

    measure: Measure

    def __new__(cls, value: Decimal | int, measure: Measure) -> Self:
        quantity = super().__new__(cls, value)
        quantity.measure = measure
        return quantity

    def __str__(self) -> str:
        return self.measure.show(Decimal(self))


class Measures(Struct, frozen=True):
    """The measure of a value, and those of its fields. A list has the measures of its items."""

    own: Measure = NO_MEASURE
    fields: dict[str, Measures] = {}

    @classmethod
    def of_fields(cls, fields: Mapping[str, Measures]) -> Measures:
        return cls(fields={name: inner for name, inner in fields.items() if inner})

    def __bool__(self) -> bool:
        return bool(self.own or self.fields)

    def __or__(self, other: Measures) -> Measures:
        """What these leave unsaid comes from the other."""
        fields = {name: self.at(name) | other.at(name) for name in self.fields | other.fields}
        return Measures(self.own | other.own, fields)

    def at(self, *path: str) -> Measures:
        """Each field may go by its name or its key."""
        found = self
        for step in path:
            by_key = (inner for name, inner in found.fields.items() if key_of(name) == step)
            found = found.fields.get(step) or next(by_key, NO_MEASURES)
        return found

    def label(self, value: Any) -> Any:
        """The value for showing to people: each number that has a measure is a `Quantity`."""
        if not self:
            return value
        if isinstance(value, dict):
            return {name: self.at(name).label(item) for name, item in value.items()}
        if isinstance(value, list):
            return [self.label(item) for item in value]
        return Quantity(value, self.own) if self.own and type(value) in (int, Decimal) else value

    def beside(self, other: Measures, path: str = "") -> Iterator[tuple[str, Measure, Measure]]:
        """Each path, such as `lines.price`, at which either has a measure, with this one's and the other's."""
        if self.own or other.own:
            yield path, self.own, other.own
        for name in self.fields | other.fields:
            yield from self.at(name).beside(other.at(name), f"{path}.{name}" if path else name)

    def other_units(self, later: Measures) -> list[tuple[str, str, str]]:
        """The paths at which a number means something else than it did, each with both units."""
        units = ((path, was.unit, now.unit) for path, was, now in self.beside(later))
        return [(path, was, now) for path, was, now in units if was and now and was != now]

    def to_json(self) -> dict[str, Any]:
        fields = {name: inner.to_json() for name, inner in self.fields.items()}
        parts = {"unit": self.own.unit, "decimals": self.own.decimals, "fields": fields}
        return {key: part for key, part in parts.items() if part or part == 0}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Measures:
        own = Measure(data.get("unit", ""), int(data["decimals"]) if "decimals" in data else None)
        return cls(own, {name: cls.from_json(inner) for name, inner in data.get("fields", {}).items()})


NO_MEASURES = Measures()


class CallMeasures(Struct, frozen=True):
    """Those of a call's facts and of its result. What is stored has them under `measures`, if there are any."""

    facts: Measures = NO_MEASURES
    result: Measures = NO_MEASURES

    def say_other_unit(self, later: CallMeasures) -> str:
        """Such as "`amount` was in EUR, and is now in USD." It is empty if every number means what it did."""
        for path, was, now in self.facts.other_units(later.facts) or self.result.other_units(later.result):
            return f"{f'`{path}`' if path else 'The result'} was in {was}, and is now in {now}."
        return ""

    def stored(self) -> dict[str, Any]:
        both = {"facts": self.facts.to_json(), "result": self.result.to_json()}
        return {"measures": both} if self.facts or self.result else {}

    @classmethod
    def stored_in(cls, data: Mapping[str, Any]) -> CallMeasures:
        both = data.get("measures", {})
        return cls(Measures.from_json(both.get("facts", {})), Measures.from_json(both.get("result", {})))


NO_CALL_MEASURES = CallMeasures()


def say_decimals(count: int) -> str:
    return f"{count or 'no'} decimal{'s' * (count != 1)}"


def say_limit(count: int) -> str:
    return f"{'at most ' * bool(count)}{say_decimals(count)}"


def decimals_of(value: Decimal) -> int:
    """How many decimals it takes to write the number: 1 for 2.50."""
    _, digits, exponent = value.as_tuple()
    zeros = len(digits) - len(bytes(digits).rstrip(b"\0"))
    return max(0, -int(exponent) - zeros) if value else 0


def has_at_most(value: Decimal, decimals: int) -> bool:
    """Quicker than counting them, since each call's facts come here."""
    return is_whole(value) or is_whole(CONTEXT.scaleb(value, decimals))


def is_currency(unit: str) -> bool:
    return unit in _SHARED_SIGNS or (len(unit) == 3 and unit.isupper() and unit in _signs())


def usual_decimals(unit: str) -> int | None:
    """2 for `EUR`, 0 for `JPY`, and None for what is no currency."""
    if unit in _SHARED_SIGNS or not is_currency(unit):
        return _SHARED_SIGNS.get(unit)
    from babel.numbers import get_currency_precision

    return get_currency_precision(unit)


def unit_of(sign: str) -> str:
    """The unit that a sign or a word stands for: `EUR` for `€`, `kg` for `kg`. Empty if it is no known unit."""
    sign = sign.strip()
    if _UNITS.fullmatch(sign) or is_currency(sign):
        return sign
    codes = (code for code, own in _signs().items() if own == sign)
    return _CURRENCY_WORDS.get(sign.lower()) or next(codes, "")


def split_heading(heading: str) -> tuple[str, str]:
    """A heading's name and unit: `Fee (€)`, `Fee in EUR` and `Fee €` all give `Fee` and `EUR`.

    `Amount (net)` has no unit, and stays whole.
    """
    heading = heading.strip()
    if len(heading) > _LONGEST_HEADING:
        return heading, ""
    if (found := _BRACKETED.fullmatch(heading)) and (unit := unit_of(found["unit"])):
        return found["name"], unit
    # With neither brackets nor "in", a last word such as "days" is part of the name.
    found = _TRAILING.fullmatch(heading)
    if found and (unit := unit_of(found["unit"])) and (found["word"] or not found["unit"].isalpha()):
        return found["name"], unit
    return heading, ""


@cache
def _signs() -> dict[str, str]:
    """Each currency's sign in English, or its code if it has none."""
    from babel import Locale

    english = Locale("en")
    return {code: english.currency_symbols.get(code, code) for code in map(str, english.currencies)}
