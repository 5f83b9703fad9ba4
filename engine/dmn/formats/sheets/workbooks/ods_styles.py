"""The styles of an OpenDocument spreadsheet. A style inherits from another, and names its number format."""

from functools import cache

from dmn.formats.sheets.workbooks.archive import Element, name_of
from dmn.formats.sheets.workbooks.builder import SIDES, Style, TextRun
from dmn.formats.sheets.workbooks.number_formats import NumberFormat, described

type Properties = dict[str, str]

_MAX_ANCESTORS = 50
_MAX_DIGITS = 30


def attributes(element: Element) -> Properties:
    """By their names without namespaces. Of two with one name, the later counts, which is LibreOffice's own."""
    return {key.rpartition("}")[2]: value for key, value in element.items()}


class Styles:
    def __init__(self) -> None:
        self._styles: dict[tuple[str, str], Properties] = {}
        self._formats: dict[str, NumberFormat] = {}
        # A format with sections stands for its negative one, and names the one for positive numbers.
        self._positive: dict[str, str] = {}
        self.of_cell = cache(self._of_cell)

    def add(self, styles: Element) -> None:
        for element in styles:
            own = attributes(element)
            name = own.get("name", "")
            if name_of(element) == "style":
                for part in element:
                    own |= attributes(part) if name_of(part).endswith("-properties") else {}
                if "border" in own:
                    own = {f"border-{side}": own["border"] for side in SIDES} | own
                self._styles[own.get("family", ""), name] = own
            elif name_of(element).endswith("-style"):
                self._formats[name] = _number_format(element)
                if (first := element.find("{*}map")) is not None:
                    self._positive[name] = attributes(first).get("apply-style-name", "")

    def hides_sheet(self, name: str) -> bool:
        return self._styles.get(("table", name), {}).get("display") == "false"

    def of_text(self, name: str, around: TextRun) -> TextRun:
        own = self._styles.get(("text", name), {})
        struck = _has_line(own, "line-through", around.struck)
        return TextRun("", struck, _has_line(own, "underline", around.underlined))

    def _of_cell(self, name: str) -> Style:
        found: Properties = {}
        for _ in range(_MAX_ANCESTORS):
            own = self._styles.get(("table-cell", name), {})
            found, name = own | found, own.get("parent-style-name", "")
        form = found.get("data-style-name", "")
        lines = frozenset(side for side in SIDES if "double" in found.get(f"border-{side}", ""))
        number_format = self._formats.get(self._positive.get(form, form), NumberFormat())
        struck, underlined = (bool(_has_line(found, kind, None)) for kind in ("line-through", "underline"))
        return Style(number_format, struck, underlined, lines)


def _has_line(properties: Properties, kind: str, default: bool | None) -> bool | None:
    stated = [properties[key] for key in (f"text-{kind}-style", f"text-{kind}-type") if key in properties]
    return "none" not in stated if stated else default


def _number_format(style: Element) -> NumberFormat:
    if name_of(style) == "time-style":
        return NumberFormat("duration" if attributes(style).get("truncate-on-overflow") == "false" else "time")
    parts = list(style.iterchildren("{*}number", "{*}text", "{*}currency-symbol"))
    at = next((at for at, part in enumerate(parts) if name_of(part) == "number"), None)
    if at is None or "display-factor" in (number := attributes(parts[at])):
        return NumberFormat()
    percentage = name_of(style) == "percentage-style"
    before, after = (
        "".join(part.text or "" for part in side).replace("%" * percentage, "")
        for side in (parts[:at], parts[at + 1 :])
    )
    places = number.get("min-decimal-places", number.get("decimal-places"))
    decimals = None if places is None else int(places)
    is_amount = decimals or "grouping" in number
    digits = "" if is_amount else "0" * min(int(number.get("min-integer-digits", 0)), _MAX_DIGITS)
    for inner in parts[at] if digits else ():
        cut = len(digits) - int(attributes(inner).get("position", 0))
        digits = f"{digits[:cut]}{inner.text}{digits[cut:]}" if inner.text in ("-", " ") else digits
    return described(before, after, digits, decimals, percentage=percentage)
