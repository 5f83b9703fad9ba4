"""A model's time zone."""

from datetime import UTC, tzinfo
from zoneinfo import ZoneInfo

from dmn.errors import Error
from dmn.feel.messages import near_name_hint, shortened
from dmn.feel.temporal import zone_names


def zone_named(name: str) -> tzinfo:
    """The zone of an IANA name. No name is UTC."""
    if name in ("", "UTC"):
        return UTC
    if name not in zone_names():
        hint = near_name_hint(name, sorted(zone_names())) or "Write it like `Europe/Paris`."
        raise Error("unknown_zone", f"`{shortened(name)}` is not a known time zone.", hint=hint)
    return ZoneInfo(name)


def zone_choices() -> list[str]:
    """The zones that are named after places. Others, such as `EST` or `Etc/GMT+5`, are easily mistaken."""
    places = [name for name in zone_names() if "/" in name and not name.startswith(("Etc/", "posix/", "right/"))]
    return ["UTC", *sorted(places)]
