"""Outcomes over time, laid out as stacked bars. All lengths are in percent of the plot."""

from collections import Counter
from datetime import UTC, datetime, timedelta
from typing import NamedTuple
from urllib.parse import urlencode

from access.models import Account
from decisions.models import Record
from decisions.records.counts import Category, Window, outcomes
from decisions.records.final_outcome import Standing

MAX_SERIES = 5
_OTHERS = Category(Record.Status.DECIDED.value)


class Period(NamedTuple):
    label: str
    unit: str
    step: timedelta
    bars: int
    # For Django's `date` filter.
    format: str

    def starts(self, now: datetime) -> list[datetime]:
        monday = datetime(2024, 1, 1, tzinfo=UTC)
        last = now - (now - monday) % self.step
        return [last - self.step * back for back in reversed(range(self.bars))]


PERIODS = {
    "day": Period("24 hours", "Hour", timedelta(hours=1), 24, "H:i"),
    "month": Period("30 days", "Day", timedelta(days=1), 30, "j M"),
    "year": Period("52 weeks", "Week from", timedelta(weeks=1), 52, "j M Y"),
}


class Series(NamedTuple):
    """`style` is its class in the stylesheet. `query` searches for its calls."""

    label: str
    style: str
    total: int
    category: Category

    @property
    def query(self) -> str:
        if self.category.searchable:
            return urlencode({"outcome": self.category.value})
        status = self.category.status
        return urlencode({"status": Record.Status.HELD if status == Standing.VOID else status})


class Piece(NamedTuple):
    series: Series
    calls: int
    y: str
    height: str


class Bar(NamedTuple):
    start: datetime
    x: str
    width: str
    pieces: list[Piece]
    total: int


class Chart(NamedTuple):
    series: list[Series]
    bars: list[Bar]
    total: int
    # The labels along the time, and up the side.
    ticks: list[datetime]
    scale: list[int]


def chart(counted: Window, starts: list[datetime], step: timedelta, viewer: Account) -> Chart:
    spans = list(outcomes(counted, starts, step, viewer))
    series = _series(sum(spans, Counter()))
    named = {each.category for each in series}
    top = _round_up(max(span.total() for span in spans))
    bars, slot = [], 100 / len(starts)
    for position, (start, span) in enumerate(zip(starts, spans, strict=True)):
        span[_OTHERS] += sum(count for category, count in span.items() if category not in named)
        pieces, below = [], 0
        for each in series:
            below += (calls := span[each.category])
            pieces.append(Piece(each, calls, _percent(100 - 100 * below / top), _percent(100 * calls / top)))
        bars.append(Bar(start, _percent(slot * (position + 0.1)), _percent(slot * 0.8), pieces, below))
    ticks = [starts[0], starts[len(starts) // 2], starts[-1]]
    return Chart(series, bars, sum(each.total for each in series), ticks, scale=[top, top // 2, 0])


def _series(totals: Counter[Category]) -> list[Series]:
    decided = [(each, count) for each, count in totals.most_common() if each.status == Record.Status.DECIDED]
    # An empty text has no name to stand under.
    named = [(category, count) for category, count in decided if category.value][:MAX_SERIES]
    series = [Series(category.value, f"series{at}", count, category) for at, (category, count) in enumerate(named, 1)]
    others = sum(count for _, count in decided) - sum(count for _, count in named)
    series.append(Series("Other results", "others", others, _OTHERS))
    series.append(Series("Not granted", "void", totals[Category(Standing.VOID)], Category(Standing.VOID)))
    for status in (Record.Status.HELD, Record.Status.NO_MATCH, Record.Status.ERROR):
        series.append(Series(str(status.label), status.value, totals[Category(status)], Category(status.value)))
    return [each for each in series if each.total]


def _round_up(most: int) -> int:
    """A round number whose half is whole."""
    step: int = 2 * 10 ** max(len(str(most)) - 2, 0)
    return max(-(-most // step), 1) * step


def _percent(share: float) -> str:
    return f"{share:.2f}%"
