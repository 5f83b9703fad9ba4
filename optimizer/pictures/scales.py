"""What the pictures share."""

from decimal import Decimal

from optimizer.kinds.common.numbers import Number

HUES = 8


def hue(index: int) -> str:
    return f"hue{index % HUES + 1}"


def share(part: Number | float, whole: Number | float) -> str:
    """As a percentage, for an SVG attribute."""
    return f"{100 * float(part) / float(whole):.3f}"


def ticks(end: Number) -> list[Decimal]:
    """Round, even steps from 0 to `end` or just past it."""
    unit = Decimal(1).scaleb(Decimal(end or 1).adjusted() - 1)
    step = next(unit * times for times in (2, 5, 10, 20) if 6 * unit * times >= end)
    count = max(1, int((end / step).to_integral_value("ROUND_CEILING")))
    return [(step * index).normalize() for index in range(count + 1)]
