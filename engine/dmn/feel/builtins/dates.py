"""Functions that make dates, times and durations, and that read the calendar."""

from decimal import Decimal

from dmn.errors import Error
from dmn.feel import iso, temporal
from dmn.feel.builtins.registry import builtin
from dmn.feel.numbers import CONTEXT, integer, is_whole
from dmn.feel.scope import Scope
from dmn.feel.temporal import SECOND, Date, DateTime, DaysDuration, Temporal, Time, YearsDuration

# The calendar module's names would follow the machine's locale.
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
STEPS = 25


def _whole(*numbers: Decimal) -> list[int]:
    if not all(map(is_whole, numbers)):
        raise Error("invalid_value", "Years, months, days, hours and minutes must be whole numbers.")
    return [integer(number) for number in numbers]


@builtin("date(from: string|date|date and time)", steps=STEPS)
def date_from(value: str | Date | DateTime) -> Date:
    if isinstance(value, str):
        return iso.read_date(value)
    return value.date if isinstance(value, DateTime) else value


@builtin("date(year: number, month: number, day: number)", steps=STEPS)
def date_of_parts(year: Decimal, month: Decimal, day: Decimal) -> Date:
    return Date(temporal.day_number(*_whole(year, month, day)))


@builtin("time(from: string|time|date and time)", steps=STEPS)
def time_from(value: str | Time | DateTime) -> Time:
    if isinstance(value, str):
        return iso.read_time(value)
    return value.time if isinstance(value, DateTime) else value


@builtin("time(hour: number, minute: number, second: number, offset?: days and time duration?)", steps=STEPS)
def time_of_parts(hour: Decimal, minute: Decimal, second: Decimal, offset: DaysDuration | None = None) -> Time:
    hours, minutes = _whole(hour, minute)
    if not (0 <= hours < 24 and 0 <= minutes < 60 and 0 <= second < 60):
        raise Error("invalid_value", "Hours run from 0 to 23, and minutes and seconds from 0 to 59.")
    nanos = temporal.nanos_in(hours, minutes) + int(CONTEXT.multiply(second, SECOND))
    return Time(nanos, None if offset is None else iso.checked_offset(offset.key // SECOND))


@builtin("date and time(from: string|date and time)", steps=STEPS)
def date_time_from(value: str | DateTime) -> DateTime:
    return iso.read_date_time(value) if isinstance(value, str) else value


@builtin("date and time(date: date|date and time, time: time)", steps=STEPS)
def date_time_of_parts(date: Date | DateTime, time: Time) -> DateTime:
    return DateTime.combine(date_from(date), time)


@builtin("date and time(date: date and time, timezone: string)", steps=2 * STEPS)
def date_time_in_zone(moment: DateTime, zone: str) -> DateTime:
    """The same moment as another zone's clocks show it. A value with no zone is taken to be in that one."""
    clock = iso.read_time(f"00:00:00{zone}" if zone == "Z" or zone.startswith(("+", "-")) else f"00:00:00@{zone}")
    if moment.offset is None:
        return DateTime(moment.nanos, None if clock.zone else clock.offset, clock.zone)
    if clock.zone:
        return DateTime.in_zone(moment.instant, clock.zone)
    return DateTime(moment.instant + (clock.offset or 0) * SECOND, clock.offset)


@builtin("duration(from: string|duration)", steps=STEPS)
def duration_from(value: str | Temporal) -> Temporal:
    return iso.read_duration(value) if isinstance(value, str) else value


@builtin("years and months duration(from: date|date and time, to: date|date and time)", steps=STEPS)
def months_between(start: Date | DateTime, end: Date | DateTime) -> YearsDuration:
    """Whole months by the calendar. The time of day plays no part."""
    first, last = date_from(start), date_from(end)
    months = (last.year - first.year) * 12 + last.month - first.month
    if months > 0 and last.day < first.day:
        months -= 1
    elif months < 0 and last.day > first.day:
        months += 1
    return YearsDuration(months)


@builtin("now()", steps=STEPS)
def now(*, scope: Scope) -> DateTime:
    return temporal.from_clock(scope.now)


@builtin("today()")
def today(*, scope: Scope) -> Date:
    return Date(scope.now.toordinal())


@builtin("day of year(date: date|date and time)", steps=STEPS)
def day_of_year(date: Date | DateTime) -> Decimal:
    return Decimal(date_from(date).in_first_cycle.timetuple().tm_yday)


@builtin("day of week(date: date|date and time)", steps=STEPS)
def day_of_week(date: Date | DateTime) -> str:
    return WEEKDAYS[date_from(date).in_first_cycle.weekday()]


@builtin("month of year(date: date|date and time)", steps=STEPS)
def month_of_year(date: Date | DateTime) -> str:
    return MONTHS[date_from(date).month - 1]


@builtin("week of year(date: date|date and time)", steps=STEPS)
def week_of_year(date: Date | DateTime) -> Decimal:
    return Decimal(date_from(date).in_first_cycle.isocalendar().week)


@builtin("last day of month(date: date|date and time)", steps=STEPS)
def last_day_of_month(date: Date | DateTime) -> Date:
    day = date_from(date)
    return Date(Date(day.key - day.day + 1).plus_months(1).key - 1)
