"""Comparisons and ranges as people type them: `over 5`, `18+`, `10 - 20`, `> 4 and <= 8`, `before 2027-04-01`."""

import re
from collections.abc import Callable
from decimal import Decimal

from dmn import feel
from dmn.errors import Error

type Reader = Callable[[str], feel.Value]
type Bound = tuple[str, feel.Value]

# Every way to split a text is tried, so its length is bounded. No comparison or range comes near it.
_LONGEST = 120
_BEFORE = {
    ">=": ">=|=>|≥|at least|from|on or after|no less than",
    "<=": "<=|=<|≤|at most|up to|until|on or before|no more than",
    ">": ">|more than|greater than|over|above|after",
    "<": "<|less than|fewer than|under|below|before",
}
_AFTER = {">=": r"\+|(?:or|and) (?:more|over|above|up|later)", "<=": "(?:or|and) (?:less|fewer|under|below|earlier)"}
_BOUNDS = [(sign, re.compile(rf"(?:{words}) ?(.+)", re.I)) for sign, words in _BEFORE.items()]
_BOUNDS += [(sign, re.compile(rf"(.+?) ?(?:{words})", re.I)) for sign, words in _AFTER.items()]
_OPENING = re.compile("(?:from|between) ", re.I)
_TO = re.compile(r"\.\.\.?|[-\N{EN DASH}\N{EM DASH}]| (?:to|until|through) ", re.I)
_AND = re.compile(" (?:and|&|but) | (?=[<>≤≥])", re.I)
# To ISO 8601 this is one time and its offset from UTC. To people it is opening hours.
_HOURS = re.compile("([0-9]{1,2}:[0-9]{2})-([0-9]{1,2}:[0-9]{2})")
_INTERVAL = re.compile(r'([\[(\]])([^"]+)\.\.([^"]+)([\])\[])')
_BARE = re.compile(r"-?[0-9][0-9.,]*")
_UNIT = re.compile(r"[0-9] ?(%|(?:year|yr|month|week|day|hour|hr|h|minute|min|second|sec)s?)$", re.I)


def read_item(text: str, read: Reader) -> str | None:
    """The FEEL for a value, a comparison or a range, or None if the text is none of these."""
    if len(text) > _LONGEST:
        return None
    if hours := _HOURS.fullmatch(text):
        text = f"{hours[1]} - {hours[2]}"
    if (value := read(text)) is not None:
        return feel.to_text(value)
    # FEEL's own brackets, around dates or times that are not written as FEEL.
    if found := _INTERVAL.fullmatch(text):
        start, end = read(found[2].strip()), read(found[3].strip())
        if start is not None and end is not None and not isinstance(start, Decimal):
            return _range((">=" if found[1] == "[" else ">", start), ("<=" if found[4] == "]" else "<", end), text)
    if bound := _bound(text, read):
        return f"{bound[0]} {feel.to_text(bound[1])}"
    for left, right in _splits(_AND, text):
        first, second = _bound(left, read), _bound(right, read)
        if first and second and first[0][0] != second[0][0]:
            return _range(*((first, second) if first[0][0] == ">" else (second, first)), text)
    opening = _OPENING.match(text)
    rest = text[opening.end() :] if opening else text
    for left, right in _splits(_AND if text.lower().startswith("between ") else _TO, rest):
        if (low := _end(_with_unit(left, right), ">", read)) and (high := _end(right, "<", read)):
            return _range(low, high, text)
    return None


def refuse_everything(parts: list[str], read: Reader) -> None:
    """A comma means "or", so `>= 100, < 200` would match every value, and its writer meant a range."""
    if len(parts) != 2:
        return
    low, high = (_bound(part.strip(), read) for part in parts)
    if low and high and low[0][0] + high[0][0] == "><" and (feel.compare(low[1], high[1]) or 0) < 0:
        hint = f"For a range, write {parts[0].strip()} and {parts[1].strip()}."
        raise Error("ambiguous", "Every value matches one of these two.", hint=hint)


def _with_unit(left: str, right: str) -> str:
    """In `1-5 years` and `5-10%`, the unit is that of both ends."""
    unit = _UNIT.search(right)
    return f"{left} {unit[1]}" if unit and _BARE.fullmatch(left) else left


def _end(text: str, sign: str, read: Reader) -> Bound | None:
    """One end of a range, which is included unless it says otherwise, as in `100 to under 200`."""
    if (value := read(text)) is not None:
        return f"{sign}=", value
    bound = _bound(text, read)
    return bound if bound and bound[0][0] == sign else None


def _splits(separator: re.Pattern[str], text: str) -> list[tuple[str, str]]:
    return [(text[: found.start()].strip(), text[found.end() :].strip()) for found in separator.finditer(text)]


def _bound(text: str, read: Reader) -> Bound | None:
    for sign, pattern in _BOUNDS:
        if (found := pattern.fullmatch(text)) and (value := read(found[1])) is not None:
            return sign, value
    return None


def _range(low: Bound, high: Bound, text: str) -> str:
    if (feel.compare(low[1], high[1]) or 0) > 0:
        if isinstance(low[1], feel.Time):  # it runs past midnight
            return ", ".join(f"{sign} {feel.to_text(value)}" for sign, value in (low, high))
        raise Error("invalid_value", f"The range {text} ends before it starts.", hint="Put the lower end first.")
    opening, closing = "[" if low[0] == ">=" else "(", "]" if high[0] == "<=" else ")"
    return f"{opening}{feel.to_text(low[1])}..{feel.to_text(high[1])}{closing}"
