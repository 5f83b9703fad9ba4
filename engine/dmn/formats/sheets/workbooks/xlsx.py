"""Office Open XML workbooks, both Transitional and Strict. The two differ in their namespaces, which are ignored."""

import posixpath
import re
from datetime import datetime, time
from urllib.parse import unquote

from openpyxl.utils.cell import coordinate_to_tuple, range_boundaries
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_ISO8601

from dmn.formats.sheets.grid import Cell, Sheet, error_cell
from dmn.formats.sheets.workbooks.archive import Archive, Element, name_of
from dmn.formats.sheets.workbooks.builder import PLAIN, SIDES, UNCALCULATED, RawValue, SheetBuilder, Style, TextRun
from dmn.formats.sheets.workbooks.number_formats import excel_format, temporal_cell

_ESCAPED = re.compile("_x(00[01][0-9A-Fa-f]|005[Ff])_")
_YES = ("1", "true")


def read_sheets(archive: Archive) -> list[Sheet]:
    (path,) = (path for kind, path in _links(archive, "").values() if kind == "officeDocument")
    workbook, links = archive.whole(path, "workbook"), _links(archive, path)
    reader = _Reader(archive, workbook, dict(links.values()))
    seen = set()
    for entry in workbook.iterfind("{*}sheets/{*}sheet"):
        kind, path = links.get(next((id for key, id in entry.items() if key.endswith("}id")), ""), ("", ""))
        if path in seen:
            raise ValueError("Two sheets share their cells.")
        if kind == "worksheet":
            seen.add(path)
            reader.read(entry, path)
    return reader.builder.sheets


def _links(archive: Archive, source: str) -> dict[str, tuple[str, str]]:
    """The kind and path of each part that a part refers to, by id."""
    folder, name = posixpath.split(source)
    return {
        link.get("Id", ""): (
            link.get("Type", "").rpartition("/")[2],
            posixpath.normpath(posixpath.join("/", folder, unquote(link.get("Target", "")))).lstrip("/").lower(),
        )
        for link in archive.whole(posixpath.join(folder, "_rels", f"{name}.rels"), "Relationships")
    }


class _Reader:
    def __init__(self, archive: Archive, workbook: Element, parts: dict[str, str]) -> None:
        self.archive = archive
        self.builder = SheetBuilder(MAC_EPOCH if _is_set(workbook, "workbookPr", "date1904") else WINDOWS_EPOCH)
        # Libraries that cannot calculate save 0 for every formula, and ask for a calculation on opening.
        self.uncalculated = _is_set(workbook, "calcPr", "fullCalcOnLoad")
        self.styles = _styles(archive.whole(parts["styles"], "styleSheet")) if "styles" in parts else {}
        self.texts: list[str | list[TextRun]] = []
        if parts.get("sharedStrings", "") in archive:
            self.texts = [_text(item) for item in archive.elements(parts["sharedStrings"], "si")]

    def read(self, entry: Element, path: str) -> None:
        builder, row = self.builder, 0
        builder.start(entry.get("name", ""), hidden=entry.get("state", "visible") != "visible")
        for element in self.archive.elements(path, "col", "row", "mergeCell"):
            if name_of(element) == "row" and name_of(next(element.iterancestors())) == "sheetData":
                row = int(element.get("r", row + 1))
                self._row(row, element)
            elif name_of(element) == "mergeCell":
                left, top, right, bottom = range_boundaries(element.get("ref", ""))
                if left and top and right and bottom:
                    builder.merge((top, left), (bottom, right))
            elif _is_hidden(element, "width"):
                builder.hide_columns(int(element.get("min", "")), int(element.get("max", "")))
        builder.finish()

    def _row(self, row: int, element: Element) -> None:
        builder, column = self.builder, 0
        builder.spend(len(element))
        if len(element) and _is_hidden(element, "ht"):
            builder.sheet.hidden_rows.add(row)
        for cell in element.iterchildren("{*}c"):
            address = cell.get("r")
            column = coordinate_to_tuple(address)[1] if address else column + 1
            style = self.styles.get(cell.get("s", "0"), PLAIN)
            if style.lines:
                builder.draw((row, column), (row, column), style)
            if len(cell):
                builder.add(row, column, self._value(cell), style)

    def _value(self, cell: Element) -> RawValue:
        kind, parts = cell.get("t", "n"), {name_of(part): part for part in cell}
        saved = (parts["v"].text if "v" in parts else None) or ""
        if "is" in parts:
            return _text(parts["is"])
        if "f" in parts and ((not saved and kind != "str") or (self.uncalculated and saved == "0")):
            return UNCALCULATED
        match kind if saved else "str":
            case "n":
                return int(saved) if saved.isdigit() else float(saved)
            case "s":
                return self.texts[int(saved)]
            case "b":
                return saved in _YES
            case "e":
                return error_cell(saved)
            case "d":
                return self._date(saved, self.styles.get(cell.get("s", "0"), PLAIN))
        return _unescaped(saved)

    def _date(self, saved: str, style: Style) -> Cell | float:
        """Strict files spell dates out. A time may come with the day on which the count of days starts."""
        value = from_ISO8601(saved)
        if value is None:
            raise ValueError("The cell holds no date.")
        if isinstance(value, time) and style.format.kind == "duration":
            value = datetime.combine(self.builder.epoch, value)
        if isinstance(value, datetime) and style.format.kind in ("time", "duration"):
            return (value - self.builder.epoch).total_seconds() / 86_400
        return temporal_cell(value)


def _is_set(parent: Element, name: str, attribute: str) -> bool:
    return any(element.get(attribute) in _YES for element in parent.iterchildren(f"{{*}}{name}"))


def _is_hidden(element: Element, size: str) -> bool:
    return element.get("hidden") in _YES or float(element.get(size, 1)) == 0


def _has(font: Element, name: str) -> bool:
    return any(element.get("val") not in ("0", "false", "none") for element in font.iterchildren(f"{{*}}{name}"))


def _text(item: Element) -> str | list[TextRun]:
    """A guide to pronunciation, in `rPh`, is no part of it."""
    runs: list[TextRun] = []
    for part in item.iterchildren("{*}t", "{*}r"):
        if name_of(part) == "t":
            runs.append(TextRun(_unescaped(part.text or "")))
        else:
            text, font = _unescaped(part.findtext("{*}t") or ""), part.find("{*}rPr")
            runs.append(TextRun(text) if font is None else TextRun(text, _has(font, "strike"), _has(font, "u")))
    return runs[0].text if len(runs) == 1 and runs[0].struck is None else runs


def _unescaped(text: str) -> str:
    return _ESCAPED.sub(lambda found: chr(int(found[1], 16)), text)


def _styles(sheet: Element) -> dict[str, Style]:
    codes = {one.get("numFmtId"): one.get("formatCode") for one in sheet.iterfind("{*}numFmts/{*}numFmt")}
    fonts = dict(enumerate([_has(one, name) for name in ("strike", "u")] for one in sheet.iterfind("{*}fonts/*")))
    borders = dict(enumerate(map(_lines, sheet.iterfind("{*}borders/*"))))
    styles = {}
    for number, style in enumerate(sheet.iterfind("{*}cellXfs/*")):
        id = style.get("numFmtId", "0")
        struck, underlined = fonts.get(int(style.get("fontId", 0)), [False] * 2)
        lines = borders.get(int(style.get("borderId", 0)), frozenset())
        styles[str(number)] = Style(excel_format(int(id), codes.get(id)), struck, underlined, lines)
    return styles


def _lines(border: Element) -> frozenset[str]:
    names = (name_of(side) for side in border if side.get("style") == "double")
    return frozenset({"start": "left", "end": "right"}.get(name, name) for name in names).intersection(SIDES)
