"""A table's dates: the order of their parts, their century, and those that have turned into numbers."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from datetime import date

from dmn.feel.messages import shortened
from dmn.formats.sheets import dates
from dmn.formats.sheets.column_types import is_placeholder
from dmn.formats.sheets.dates import ORDERS, Calendar
from dmn.formats.sheets.foreign.ambiguities.values import ColumnValues, Option
from dmn.formats.sheets.grid import Cell, normalize_heading

_FIRST_PARTS = {"dmy": "day", "mdy": "month", "ymd": "year"}
_ABOUT_DATES = re.compile(
    r"\b(?:dat[ae]|dated|dates|fecha|valid|effective|expir\w+|deadline|born|dob|since)\b|datum|gültig"
)
_MAYBE_DATES = re.compile(r"\b(?:from|to|start\w*|end\w*|until|till|before|after|on|due|when|period)\b|day\b|date")
# The counts of days from 2000 to 2050.
_NEAR = range(36_526, 55_154)
_ISO_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")


def resolve_day_numbers(values: ColumnValues) -> None:
    """A date that loses its format shows as a count of days."""
    if values.type != "number" or values.is_stated or values.measure.unit or any(cell.unit for cell in values.texts):
        return
    cells = values.having(lambda text: re.search("[0-9]", text) and not is_placeholder(text))
    found = [dates.day_numbers(values.texts[cell]) for cell in cells]
    if not found or not all(found):
        return
    numbers = [number for some in found for number in some]
    headings = normalize_heading(" ".join(f"{column.heading} {column.name}" for column in values.columns))
    are_near = all(int(number) in _NEAR or number > _NEAR.stop * 10 for number in numbers)
    are_round = all(number % 50 in (0, 1, 49) for number in numbers)
    if _ABOUT_DATES.search(headings) or (_MAYBE_DATES.search(headings) and are_near and not are_round):
        calendar = Calendar(epoch=values.plan.sheet.epoch)
        options = [Option("dates", "Dates", _in_words(calendar.from_day_numbers)), Option("numbers", "Numbers", str)]
        text = f"Does column {values.title} hold dates? {values.name(cells[0])} may be one that has lost its format."
        if values.ask("day numbers", text, cells, options) == "dates":
            values.type = "date and time" if any(number % 1 for number in numbers) else "date"
            values.rewrite(calendar.from_day_numbers)


def resolve_dates(table: list[ColumnValues]) -> None:
    columns = [values for values in table if values.type in ("date", "date and time")]
    orders = [_fitting_orders(values) for values in columns]
    shared = set(ORDERS).intersection(*orders)
    for values, own in zip(columns, orders, strict=True):
        calendar = Calendar(_resolve_order(values, shared or own, of_table=bool(shared)), epoch=values.plan.sheet.epoch)
        calendar = _resolve_years(values, calendar)
        values.rewrite(calendar.standard)
        values.rewrite(calendar.from_day_numbers)
        for cell in values.having(lambda text: None in map(_day, _ISO_DATE.findall(text))):
            values.faults[cell] = f"There is no such date as {shortened(cell.text)}."


def _fitting_orders(values: ColumnValues) -> set[str]:
    """The orders that fit the most dates. A date that they do not fit is named when it is read."""
    counts = Counter(order for text in values.texts.values() for some in dates.orders_in(text) for order in some)
    return {order for order in ORDERS if counts[order] == max(counts.values(), default=0)}


def _resolve_order(values: ColumnValues, fitting: set[str], *, of_table: bool) -> str:
    orders = {_FIRST_PARTS[order]: order for order in ORDERS if order in fitting}
    cells = values.having(lambda text: len({Calendar(order).standard(text) for order in orders.values()}) > 1)
    if not cells:
        return next(iter(orders.values()))
    says = {id: _in_words(Calendar(order).standard) for id, order in orders.items()}
    options = [Option(id, f"{id.title()} first: {say(values.texts[cells[0]])}", say) for id, say in says.items()]
    text = f"Which date is meant by {values.name(cells[0])}?"
    return orders[values.ask("date order", text, cells, options, of_table=of_table)]


def _resolve_years(values: ColumnValues, calendar: Calendar) -> Calendar:
    def having(test: Callable[[str], bool]) -> list[Cell]:
        return values.having(lambda text: any(map(test, dates.years_in(text, calendar.order))))

    def ask(kind: str, cells: list[Cell], calendars: dict[str, Calendar]) -> Calendar:
        says = {id: _in_words(one.standard) for id, one in calendars.items()}
        options = [Option(id, say(values.texts[cells[0]]), say) for id, say in says.items()]
        return calendars[values.ask(kind, f"Which year is meant by {values.name(cells[0])}?", cells, options)]

    if cells := having(lambda year: len(year) == 2 and int(year) > dates.LAST_PLAIN_YEAR):
        calendar = ask("century", cells, {"2000": calendar, "1900": replace(calendar, century=1900)})
    if cells := [cell for cell in having(lambda year: int(year) in dates.BUDDHIST_YEARS) if cell.typed]:
        calendar = ask("era", cells, {"buddhist": replace(calendar, buddhist=True), "common": calendar})
    return calendar


def _in_words(standard: Callable[[str], str]) -> Callable[[str], str]:
    return lambda text: _ISO_DATE.sub(_spelt, standard(text))


def _spelt(found: re.Match[str]) -> str:
    day = _day(found[0])
    return f"{day.day} {day:%B %Y}" if day else found[0]


def _day(text: str) -> date | None:
    try:
        return date.fromisoformat(text)
    except ValueError:
        return None
