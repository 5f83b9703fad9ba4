"""A column's unit or currency, from its heading, its cells or their format."""

import re
from collections import Counter
from decimal import Decimal

from dmn.formats.sheets import figures
from dmn.formats.sheets.figures import COMPUTES
from dmn.formats.sheets.foreign.ambiguities.values import ColumnValues, Option
from dmn.formats.sheets.grid import Cell
from dmn.limits import MAX_DECIMALS, MAX_UNIT_LENGTH
from dmn.measures import Measure, decimals_of, is_currency, usual_decimals

_PERCENT = re.compile("[0-9] ?%")
_NUMBER = re.compile(r"(?<![\w.])[0-9]+(?:\.[0-9]+)?")


def take_units(values: ColumnValues) -> None:
    """Takes the units out of the cells' texts."""
    things = figures.counted_things(values.texts.values() if values.test else ()) | {figures.stem(values.measure.unit)}
    for cell, text in values.texts.items():
        values.texts[cell], found = figures.without_units(text, things)
        if len(set(map(figures.stem, found))) > 1:
            values.faults[cell] = "It has more than one unit. Write all of its numbers in one."
        elif found:
            values.units[cell] = found[-1]
    values.allowed = {column: figures.without_units(text, things)[0] for column, text in values.allowed.items()}


def resolve_unit(values: ColumnValues) -> None:
    """The heading's unit counts, or else that of most cells. Nothing is converted."""
    if not values.are_numbers:
        return
    take_units(values)
    units = {cell: unit for cell, unit in values.units.items() if unit and values.texts[cell]}
    units |= dict.fromkeys(values.having(lambda text: _PERCENT.search(text) and not COMPUTES.search(text)), "%")
    counts = Counter(units.values())
    unit = values.measure.unit or max(counts, key=counts.__getitem__, default="")
    unit = max((one for one in (unit, *counts) if figures.is_same_unit(one, unit)), key=len)
    others = [cell for cell, own in units.items() if not figures.is_same_unit(own, unit)]
    if others and all(is_currency(one) for one in (unit, *counts)):
        unit = _resolve_currencies(values, others, unit)
    else:
        for cell in others:
            hint = f"Write it in {unit}, or set the column's type to Text."
            values.faults[cell] = f"It is in {units[cell]}, but its column is in {unit}. {hint}"
    if "%" in counts and not others:
        _check_percentages(values, [cell for cell, own in units.items() if own == "%"])
    values.measure = _measure(values, "" if "%" in counts or len(unit) > MAX_UNIT_LENGTH else unit)


def _resolve_currencies(values: ColumnValues, others: list[Cell], unit: str) -> str:
    options = [
        Option("bare", "Each number counts as it stands, and the column has no currency", str),
        Option("skip", f"Leave out the rules that are not in {unit}", None),
    ]
    text = f"Column {values.title} is in {unit}, but {values.name(others[0])} is in another currency. What is meant?"
    if values.ask("currencies", text, others, options) == "bare":
        return ""
    values.leave_out(others)
    return unit


def _check_percentages(values: ColumnValues, percentages: list[Cell]) -> None:
    """Beside 15%, 0.2 is a fraction too, but 20 is a slip. The rarer of the two is named."""
    values.plan.note(f"In column {values.title}, a percentage is a fraction: 15% is 0.15.")
    bare = set(values.having(_is_above_one)) - set(percentages) - values.faults.keys()
    if len(bare) > len(percentages):
        values.faults |= dict.fromkeys(percentages, "It has a % sign, unlike the other numbers of its column.")
    else:
        values.faults |= dict.fromkeys(bare, "It has no % sign, unlike the other numbers of its column.")


def _is_above_one(text: str) -> bool:
    return not COMPUTES.search(text) and any(Decimal(number) > 1 for number in _NUMBER.findall(text))


def _measure(values: ColumnValues, unit: str) -> Measure:
    """A fact's decimals refuse calls that have more, so only a currency gives it any."""
    decimals = usual_decimals(unit)
    shown = [cell.decimals for cell in values.texts if cell.decimals is not None]
    if not unit or values.type == "integer" or (decimals is None and (values.test or not shown)):
        return Measure(unit)
    texts = (text for text in values.texts.values() if not COMPUTES.search(text))
    numbers = (number for text in texts for number in _NUMBER.findall(text))
    most = max([decimals or 0, *shown, *(decimals_of(Decimal(number)) for number in numbers)])
    return Measure(unit, most if most <= MAX_DECIMALS else None)
