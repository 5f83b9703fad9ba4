"""Dates, times and durations.

FEEL has nanoseconds and years of nine digits, either side of zero, which the standard library lacks. So these are
counts in plain integers. Each prints as ISO 8601, and equals the standard library's value for the same thing.
"""

from __future__ import annotations

import calendar
import datetime as std
import operator
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from dmn.errors import Error
from dmn.limits import MAX_YEAR

MILLISECOND = 10**6
SECOND = 10**9
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR
CYCLE = 146_097  # The calendar, weekdays included, repeats after 400 years of this many days.


def nanos_in(hours: int, minutes: int, seconds: int = 0) -> int:
    return hours * HOUR + minutes * MINUTE + seconds * SECOND


def day_number(year: int, month: int, day: int) -> int:
    """As `date.toordinal`, for any year."""
    cycles, year_in_cycle = divmod(year - 1, 400)
    try:
        return std.date(year_in_cycle + 1, month, day).toordinal() + cycles * CYCLE
    except (ValueError, OverflowError):
        raise Error("invalid_value", f"The calendar has no day {day} in month {month} of {year}.") from None


FIRST_DAY, LAST_DAY = day_number(-MAX_YEAR, 1, 1), day_number(MAX_YEAR, 12, 31)
STANDARD_DAYS = range(2, std.date.max.toordinal())  # A day short at both ends, to leave room for any offset.


def _within(count: int, low: int, high: int) -> int:
    if not low <= count <= high:
        raise Error("limit", f"Dates and durations reach no further than {MAX_YEAR:,} years.")
    return count


class ClockZone(str):
    """The name of the clock's zone. No rule wrote it, so a moment in it prints with its offset, as ISO 8601 has it."""

    __slots__ = ()


@cache
def zone_names() -> frozenset[str]:
    # "localtime" is the machine's own zone, which would make an answer depend on the machine.
    return frozenset(available_timezones() - {"localtime"})


def _stand_in(nanos: int) -> std.datetime:
    """A moment that the standard library can hold, and that has the same rules of summer time."""
    days, rest = divmod(nanos, DAY)
    if days not in STANDARD_DAYS:
        days = days % CYCLE + (CYCLE if days < CYCLE else 20 * CYCLE)
    return std.datetime.fromordinal(days) + std.timedelta(microseconds=rest // 1000)


def _seconds(offset: std.timedelta | None) -> int:
    return int(offset.total_seconds()) if offset else 0


def zone_offset(zone: str, local_nanos: int) -> int:
    return _seconds(_stand_in(local_nanos).replace(tzinfo=ZoneInfo(zone)).utcoffset())


def _fraction(nanos: int) -> str:
    return f".{nanos:09}".rstrip("0") if nanos else ""


class Temporal:
    """`key` orders the values of one `family`.

    Times of day compare to the millisecond: the TCK takes finer differences for equal.
    """

    __slots__ = ("key",)
    key: int
    kind = ""

    @property
    def family(self) -> str:
        return self.kind

    def to_python(self) -> object:
        """The standard library's value, or this one where that could not hold it."""
        return self

    def isoformat(self) -> str:
        return str(self)

    def __repr__(self) -> str:
        return f'@"{self}"'

    def __hash__(self) -> int:
        return hash(self.key)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Temporal):
            return self.key == other.key and self.family == other.family
        plain = self.to_python()
        return plain is not self and plain == other

    def __lt__(self, other: Temporal) -> bool:
        return self.key < other.key

    def __le__(self, other: Temporal) -> bool:
        return self.key <= other.key


class Date(Temporal):
    """`key` is the `day_number`."""

    __slots__ = ()
    kind = "date"

    def __init__(self, days: int) -> None:
        self.key = _within(days, FIRST_DAY, LAST_DAY)

    @property
    def in_first_cycle(self) -> std.date:
        """The same day in the first 400 years, which has the same month, weekday and week."""
        return std.date.fromordinal((self.key - 1) % CYCLE + 1)

    @property
    def year(self) -> int:
        return self.in_first_cycle.year + (self.key - 1) // CYCLE * 400

    @property
    def month(self) -> int:
        return self.in_first_cycle.month

    @property
    def day(self) -> int:
        return self.in_first_cycle.day

    def plus_months(self, months: int) -> Date:
        year, month = divmod(self.year * 12 + self.month - 1 + months, 12)
        last = calendar.monthrange(year % 400 + 400, month + 1)[1]
        return Date(day_number(year, month + 1, min(self.day, last)))

    def at_midnight(self) -> DateTime:
        """The start of the day in UTC, which is what DMN takes a date for where it needs a moment."""
        return DateTime(self.key * DAY, 0)

    def to_python(self) -> object:
        return std.date.fromordinal(self.key) if 1 <= self.year <= std.MAXYEAR else self

    def __str__(self) -> str:
        return f"{'-' if self.year < 0 else ''}{abs(self.year):04}-{self.month:02}-{self.day:02}"


class Clocked(Temporal):
    """`nanos` is what the local clock shows. `offset` is in seconds, and is set whenever `zone` is."""

    __slots__ = ("nanos", "offset", "zone")

    def __init__(self, nanos: int, offset: int | None = None, zone: str | None = None) -> None:
        self.nanos, self.offset, self.zone = nanos, offset, zone
        self.key = self.instant // MILLISECOND

    @property
    def instant(self) -> int:
        return self.nanos - (self.offset or 0) * SECOND

    @property
    def family(self) -> str:
        return self.kind if self.offset is None else f"{self.kind} with a time zone"

    @property
    def tzinfo(self) -> std.tzinfo | None:
        if self.zone:
            return ZoneInfo(self.zone)
        return None if self.offset is None else std.timezone(std.timedelta(seconds=self.offset))

    def _clock_text(self) -> str:
        seconds, nanos = divmod(self.nanos % DAY, SECOND)
        return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}{_fraction(nanos)}{self._zone_text()}"

    def _zone_text(self) -> str:
        if self.zone and type(self.zone) is not ClockZone:
            return f"@{self.zone}"
        if not self.offset:
            return "" if self.offset is None else "Z"
        minutes, seconds = divmod(abs(self.offset), 60)
        text = f"{'-' if self.offset < 0 else '+'}{minutes // 60:02}:{minutes % 60:02}"
        return f"{text}:{seconds:02}" if seconds else text


class Time(Clocked):
    """`day` is the start of the day on which a time was read off a moment with a time zone, as in `time(now())`."""

    __slots__ = ("day",)
    kind = "time"
    # Any other time has no date to find its zone's offset by. A fixed one keeps the answer the same all year.
    ZONE_DAY = day_number(2024, 1, 1) * DAY

    def __init__(self, nanos: int, offset: int | None = None, zone: str | None = None, day: int | None = None) -> None:
        super().__init__(nanos % DAY, zone_offset(zone, self.ZONE_DAY) if zone and day is None else offset, zone)
        self.day = day

    def beside(self, other: Temporal) -> Time:
        """As the other's zone shows it, if that one is named and only this one knows whether it is summer."""
        if self.day is None or not isinstance(other, Time) or not other.zone or other.day is not None:
            return self
        return Time(DateTime.in_zone(self.day + self.instant, other.zone).nanos, None, other.zone)

    def _keys(self, other: Temporal) -> tuple[int, int]:
        return self.beside(other).key, other.beside(self).key if isinstance(other, Time) else other.key

    __hash__ = Temporal.__hash__

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Time):
            return self.family == other.family and operator.eq(*self._keys(other))
        return super().__eq__(other)

    def __lt__(self, other: Temporal) -> bool:
        return bool(operator.lt(*self._keys(other)))

    def __le__(self, other: Temporal) -> bool:
        return bool(operator.le(*self._keys(other)))

    def to_python(self) -> object:
        return self if self.nanos % 1000 else _stand_in(self.nanos).time().replace(tzinfo=self.tzinfo)

    def __str__(self) -> str:
        return self._clock_text()


class DateTime(Clocked):
    __slots__ = ()
    kind = "date and time"

    def __init__(self, nanos: int, offset: int | None = None, zone: str | None = None) -> None:
        _within(nanos // DAY, FIRST_DAY, LAST_DAY)
        super().__init__(nanos, zone_offset(zone, nanos) if zone and offset is None else offset, zone)

    @classmethod
    def in_zone(cls, instant: int, zone: str) -> DateTime:
        offset = _seconds(_stand_in(instant).replace(tzinfo=std.UTC).astimezone(ZoneInfo(zone)).utcoffset())
        return cls(instant + offset * SECOND, offset, zone)

    @classmethod
    def combine(cls, date: Date, clock: Clocked) -> DateTime:
        return cls(date.key * DAY + clock.nanos % DAY, None if clock.zone else clock.offset, clock.zone)

    @property
    def date(self) -> Date:
        return Date(self.nanos // DAY)

    @property
    def time(self) -> Time:
        return Time(self.nanos, self.offset, self.zone, None if self.offset is None else self.nanos // DAY * DAY)

    @property
    def repeated(self) -> bool:
        """Whether this is the second time that its zone's clocks show it, as summer time ends."""
        return self.zone is not None and zone_offset(self.zone, self.nanos) != self.offset

    def plus_nanos(self, nanos: int) -> DateTime:
        if self.zone:
            return self.in_zone(self.instant + nanos, self.zone)
        return DateTime(self.nanos + nanos, self.offset)

    def plus_months(self, months: int) -> DateTime:
        return self.combine(self.date.plus_months(months), self)

    def to_python(self) -> object:
        if self.nanos % 1000 or self.nanos // DAY not in STANDARD_DAYS:
            return self
        return _stand_in(self.nanos).replace(tzinfo=self.tzinfo, fold=self.repeated)

    def __str__(self) -> str:
        # The zone's name would read back as the first of the two moments.
        if self.repeated:
            return str(DateTime(self.nanos, self.offset))
        return f"{self.date}T{self._clock_text()}"


class DaysDuration(Temporal):
    """`key` is the length in nanoseconds."""

    __slots__ = ()
    kind = "days and time duration"
    LONGEST = (LAST_DAY - FIRST_DAY + 2) * DAY

    def __init__(self, nanos: int) -> None:
        self.key = _within(nanos, -self.LONGEST, self.LONGEST)

    def to_python(self) -> object:
        if self.key % 1000 or abs(self.key) // DAY >= std.timedelta.max.days:
            return self
        return std.timedelta(microseconds=self.key // 1000)

    def __str__(self) -> str:
        days, rest = divmod(abs(self.key), DAY)
        hours, minutes, seconds = rest // HOUR, rest % HOUR // MINUTE, rest % MINUTE
        clock = (f"{hours}H" if hours else "") + (f"{minutes}M" if minutes else "")
        if seconds or not self.key:
            clock += f"{seconds // SECOND}{_fraction(seconds % SECOND)}S"
        return ("-P" if self.key < 0 else "P") + (f"{days}D" if days else "") + (f"T{clock}" if clock else "")


class YearsDuration(Temporal):
    """`key` is the length in months."""

    __slots__ = ()
    kind = "years and months duration"
    LONGEST = (2 * MAX_YEAR + 1) * 12

    def __init__(self, months: int) -> None:
        self.key = _within(months, -self.LONGEST, self.LONGEST)

    def __str__(self) -> str:
        years, months = divmod(abs(self.key), 12)
        text = (f"{years}Y" if years else "") + (f"{months}M" if months or not years else "")
        return f"-P{text}" if self.key < 0 else f"P{text}"


def _clock_of(value: std.time | std.datetime) -> tuple[int, int | None, str | None]:
    nanos = nanos_in(value.hour, value.minute, value.second) + value.microsecond * 1000
    offset = value.utcoffset()
    zone = value.tzinfo.key if isinstance(value.tzinfo, ZoneInfo) else None
    return nanos, None if offset is None else _seconds(offset), zone


def from_time(value: std.time) -> Time:
    return Time(*_clock_of(value))


def from_datetime(value: std.datetime) -> DateTime:
    nanos, offset, zone = _clock_of(value)
    return DateTime(value.toordinal() * DAY + nanos, offset, zone)


def from_clock(now: std.datetime) -> DateTime:
    nanos, offset, zone = _clock_of(now)
    return DateTime(now.toordinal() * DAY + nanos, offset, zone and ClockZone(zone))


def start_of(day: Date, now: std.datetime) -> DateTime:
    """The day's first moment in the clock's zone, or in UTC if the clock has none."""
    _, offset, zone = _clock_of(now)
    return DateTime(day.key * DAY, None if zone else offset or 0, zone)
