"""The numbers in outcomes, and their totals. Only like things are added: one result of one source, in one unit."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import MAX_PREC, Decimal, localcontext
from typing import NamedTuple

from access.templatetags.access import words
from approvals.masking import HIDDEN
from dmn.measures import NO_MEASURE, Measure, Quantity, decimals_of, is_currency, usual_decimals

# Where the rules state no unit, names tell. They are matched in snake case.
# Numbers that name or rate something have no total.
_NO_AMOUNT = re.compile(
    r"(^|_)(id|number|no|nr|code|year|month|zip|version|phone|account|rate|percent|percentage|pct|ratio|score|level"
    r"|priority|rank|tier)$|%"
)
_MONEY = re.compile(r"amount|pay|total|price|cost|refund|fee|credit|sum")
_UNIT = re.compile(r"(^|_)(currency|ccy|cur|curr|units?|uom|devise|währung|waehrung|moneda|valuta)(_code)?$")
_CURRENCY = re.compile(
    r"USD|EUR|GBP|JPY|CNY|CHF|CAD|AUD|NZD|HKD|SGD|INR|KRW|SEK|NOK|DKK|PLN|CZK|HUF|TRY|BRL|MXN|ZAR|AED|ILS|[$€£¥]",
    re.IGNORECASE,
)
_LONGEST = 34


class Amount(NamedTuple):
    name: str
    value: Decimal
    # Such as a currency, if the request names one.
    unit: str
    # What the rules say that it measures.
    measure: Measure = NO_MEASURE

    @property
    def can_be_added(self) -> bool:
        return HIDDEN not in self.unit

    @property
    def decimals(self) -> int:
        """As many as the rules state, or else at least two, but none for whole things. More where it has more."""
        own, stated = decimals_of(self.value), self.measure.decimals
        if stated is None and self.measure.unit:
            stated = usual_decimals(self.measure.unit)
        elif stated is None and (own or _MONEY.search(_snake(self.name)) or _CURRENCY.fullmatch(self.unit)):
            stated = 2
        return max(own, stated or 0)


class Total(NamedTuple):
    title: str
    name: str
    figure: str
    unit: str
    requests: int


def flattened(value: object, name: str = "") -> Iterator[tuple[str, object]]:
    """The members of nested structures, each under its whole name. A list stays whole."""
    if isinstance(value, dict) and value:
        for key, member in value.items():
            yield from flattened(member, f"{name} {key}".strip())
    else:
        yield name, value


def _snake(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[\s.-]+", "_", name).casefold()


def _unit(parts: Mapping[str, object]) -> str:
    texts = ((name, value) for name, value in parts.items() if isinstance(value, str))
    units = (text for name, text in texts if _UNIT.search(_snake(name)) or _CURRENCY.fullmatch(text))
    return ", ".join(dict.fromkeys(units))


def amounts_in(outcome: Mapping[str, object], facts: Mapping[str, object]) -> list[Amount]:
    """Sums of money come first, and of those the ones in a currency that the rules state."""
    named = _unit(outcome) or _unit(facts)
    found = []
    for name, value in outcome.items():
        if isinstance(value, bool) or not isinstance(value, int | Decimal):
            continue
        measure = value.measure if isinstance(value, Quantity) else NO_MEASURE
        is_amount = is_currency(measure.unit) or not (measure.unit == "%" or _NO_AMOUNT.search(_snake(name)))
        # `$` does not say which dollar, so a currency that the request names still keeps amounts apart.
        tells_more = not measure.unit or (is_currency(measure.unit) and named != measure.unit)
        if is_amount and abs(Decimal(value).adjusted()) < _LONGEST:
            found.append(Amount(name, Decimal(value), named * tells_more, measure))
    return sorted(found, key=lambda each: (not is_currency(each.measure.unit), not _MONEY.search(_snake(each.name))))


def places(amounts: Sequence[Amount]) -> int:
    """How many decimals line these up without rounding any."""
    return max((each.decimals for each in amounts), default=0)


def figure(value: Decimal, unit: str, decimals: int) -> str:
    return Measure(unit, decimals).show(value) if unit else f"{value:,.{decimals}f}"


def totals(amounts: Iterable[tuple[object, str, Amount]]) -> list[Total]:
    """Each amount comes with its source, and the title of that. One whose unit is hidden is in no total."""
    alike = defaultdict[tuple[object, str, str, str, str], list[Amount]](list)
    for source, title, amount in amounts:
        if amount.can_be_added:
            alike[source, title, amount.name, amount.unit, amount.measure.unit].append(amount)
    found = []
    with localcontext(prec=MAX_PREC):
        for (_, title, name, unit, stated), added in alike.items():
            total = sum((each.value for each in added), Decimal())
            found.append(Total(title, words(name), figure(total, stated, places(added)), unit, len(added)))
    return found
