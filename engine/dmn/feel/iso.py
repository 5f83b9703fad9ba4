"""Temporal values from their text: the forms of XML Schema, and `@Europe/Paris` for a named zone."""

import re
from collections.abc import Callable

from dmn.errors import Error
from dmn.feel import temporal
from dmn.feel.messages import quoted
from dmn.feel.temporal import Date, DateTime, DaysDuration, Temporal, Time, YearsDuration

MAX_OFFSET = 18 * 3600

_DATE = r"(?P<year>-?(?:[1-9]\d{4,8}|\d{4}))-(?P<month>\d\d)-(?P<day>\d\d)"
_TIME = (
    r"(?P<hour>\d\d):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d)(?:\.(?P<fraction>\d+))?)?"
    r"(?:(?P<utc>[Zz])|(?P<offset>[+-]\d\d:[0-5]\d(?::[0-5]\d)?)|@(?P<zone>[\w/+-]+))?"
)
DATE = re.compile(_DATE, re.ASCII)
TIME = re.compile(f"T?{_TIME}", re.ASCII)
# Java, and so Camunda, writes a zone's name in brackets after the offset.
DATE_TIME = re.compile(rf"{_DATE}(?:T{_TIME}(?:\[(?P<bracketed>[\w/+-]+)\])?)?", re.ASCII)
YEARS = re.compile(r"(-?)P(?=\d)(?:(\d{1,30})Y)?(?:(\d{1,30})M)?", re.ASCII)
DAYS = re.compile(
    r"(-?)P(?=[\dT])(?:(\d{1,30})D)?(?:T(?=\d)(?:(\d{1,30})H)?(?:(\d{1,30})M)?(?:(\d{1,30})(?:\.(\d*))?S)?)?", re.ASCII
)


def _unreadable(text: str, kind: str, example: str) -> Error:
    return Error("invalid_value", f"{quoted(text)} is not a {kind}.", hint=f"Write it like {example}.")


def _nanos(fraction: str | None) -> int:
    return int((fraction or "")[:9].ljust(9, "0"))


def _day(match: re.Match[str]) -> int:
    return temporal.day_number(int(match["year"]), int(match["month"]), int(match["day"]))


def checked_offset(seconds: int) -> int:
    if abs(seconds) > MAX_OFFSET:
        raise Error("invalid_value", "A time zone lies at most 18 hours from UTC.")
    return seconds


def checked_zone(zone: str) -> str:
    if zone not in temporal.zone_names():
        raise Error("invalid_value", f"{quoted(zone)} is not a time zone.", hint='Name one like "Europe/Paris".')
    return zone


def _clock(match: re.Match[str]) -> tuple[int, int | None, str | None]:
    """The time of day in nanoseconds, the offset and the zone."""
    hour, minute, second = (int(part or 0) for part in match.group("hour", "minute", "second"))
    nanos = temporal.nanos_in(hour, minute, second) + _nanos(match["fraction"])
    if nanos > temporal.DAY:
        raise Error("invalid_value", f"The time in {quoted(match.string)} is past 24:00:00.")
    if text := match["offset"]:
        seconds = int(text[1:3]) * 3600 + int(text[4:6]) * 60 + int(text[7:] or 0)
        return nanos, checked_offset(-seconds if text[0] == "-" else seconds), None
    return nanos, 0 if match["utc"] else None, match["zone"] and checked_zone(match["zone"])


def read_date(text: str) -> Date:
    if match := DATE.fullmatch(text):
        return Date(_day(match))
    raise _unreadable(text, "date", '"2024-12-31"')


def read_time(text: str) -> Time:
    if match := TIME.fullmatch(text):
        return Time(*_clock(match))
    raise _unreadable(text, "time", '"09:30:00" or "09:30:00+01:00"')


def read_date_time(text: str) -> DateTime:
    if match := DATE_TIME.fullmatch(text):
        nanos, offset, zone = _clock(match)
        moment = DateTime(_day(match) * temporal.DAY + nanos, offset, zone)
        if not match["bracketed"]:
            return moment
        if offset is not None:
            return DateTime.in_zone(moment.instant, checked_zone(match["bracketed"]))
    raise _unreadable(text, "date and time", '"2024-12-31T09:30:00" or "2024-12-31T09:30:00Z"')


def read_duration(text: str) -> DaysDuration | YearsDuration:
    if match := YEARS.fullmatch(text):
        months = int(match[2] or 0) * 12 + int(match[3] or 0)
        return YearsDuration(-months if match[1] else months)
    if match := DAYS.fullmatch(text):
        days, hours, minutes, seconds = (int(part or 0) for part in match.group(2, 3, 4, 5))
        nanos = temporal.nanos_in(24 * days + hours, minutes, seconds) + _nanos(match[6])
        return DaysDuration(-nanos if match[1] else nanos)
    raise _unreadable(text, "duration", '"P2DT3H" (days and time) or "P1Y6M" (years and months)')


# By the name of the function that makes such a value.
READERS: dict[str, Callable[[str], Temporal]] = {
    "date": read_date,
    "time": read_time,
    "date and time": read_date_time,
    "duration": read_duration,
}


def read_temporal(text: str) -> Temporal:
    """Whichever kind the text spells, as in `@"..."`."""
    if text.startswith(("P", "-P")):
        return read_duration(text)
    if DATE.fullmatch(text):
        return read_date(text)
    if TIME.fullmatch(text):
        return read_time(text)
    if DATE_TIME.fullmatch(text):
        return read_date_time(text)
    raise _unreadable(text, "date, time or duration", '"2024-12-31", "09:30:00", "2024-12-31T09:30:00" or "P2D"')
