"""What travels out of sight, and how a cell that nobody touched comes back letter for letter."""

import base64
import hashlib
import re
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress

import msgspec

from dmn.document import Definitions
from dmn.errors import Error
from dmn.formats.sheets.grid import Cell, Sheet, clean_text, normalize_heading
from dmn.limits import MAX_FILE_BYTES
from dmn.measures import unit_of

DATA = "Rulewright data"
_PIECE = 8_000
_LONGEST_CELL = 30_000
_NUMBERED = re.compile(r"part([0-9]{1,6}):(\S+)")
# What XML cannot hold, and what a workbook would take for an escape.
_UNSAFE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f\ufffe\uffff]|_(?=x[0-9a-fA-F]{4}_)|(?<=x005F)_")

type Read = Callable[[Cell], str]


class HiddenData(msgspec.Struct, omit_defaults=True):
    """`model` lacks the rules and lists that are in sight, so nothing here can bring back what was deleted there.

    Where reading a cell would not give the model's exact text, `spellings` has that text, by column and by what the
    cell showed. `exceptions` has it for one row, where two texts of a column show alike. An edited cell fits neither.
    """

    model: Definitions = msgspec.field(default_factory=Definitions)
    # The ids of the decisions that are in sight, and whether the facts are.
    shown: list[str] = []
    facts_shown: bool = False
    spellings: dict[str, dict[str, str]] = {}
    exceptions: dict[str, tuple[str, str]] = {}
    # The order of a test case's facts, by its name, where that is not the order of the columns.
    orders: dict[str, list[str]] = {}
    # The ids of the rules in sight. A new row never gets that of a deleted one, for which a merge would take it.
    rules: list[str] = []
    # Whether a formula in a text column starts with `=`. In the files of release 0.1 it need not.
    marks_formulas: bool = False

    def exact(self, column: str, row: str, cell: Cell, read: Read) -> str:
        """The model's text for a cell."""
        key = _key(cell.text)
        shown, text = self.exceptions.get(f"{column}/{row}", (None, ""))
        if shown == key:
            return text
        known = self.spellings.get(column, {})
        return known[key] if key in known else read(cell)

    def rows(self) -> list[list[str]]:
        try:
            packed = base64.b64encode(zlib.compress(msgspec.json.encode(self))).decode()
        except UnicodeError:
            raise Error("bad_document", "The model holds text that is not valid Unicode.") from None
        starts = range(0, len(packed), _PIECE)
        return [[DATA, f"part{number}:{packed[at : at + _PIECE]}"] for number, at in enumerate(starts, 1)]


class CellWriter:
    """Chooses what the cells of one column show, and notes in `hidden` what reading them would not give back."""

    def __init__(self, hidden: HiddenData, column: str, reads: Iterable[Read], friendly: Callable[[str], str] = str):
        self.hidden, self.column, self.reads, self.friendly = hidden, column, list(reads), friendly
        self.shown: dict[str, str] = {}
        self.meant: dict[str, str] = {}

    def __call__(self, row: str, text: str) -> str:
        if text not in self.shown:
            self.shown[text] = shown = printable(self.friendly(text))
            if _key(shown) not in self.meant:
                self.meant[_key(shown)] = text
                if any(try_read(read, shown) != text for read in self.reads):
                    self.hidden.spellings.setdefault(self.column, {})[_key(shown)] = text
        shown = self.shown[text]
        if self.meant[_key(shown)] != text:
            self.hidden.exceptions[f"{self.column}/{row}"] = (_key(shown), text)
        return shown


def try_read(read: Read, text: str) -> str | None:
    with suppress(Error):
        return read(Cell(text))
    return None


def as_text(cell: Cell) -> str:
    return cell.text


def as_unit(cell: Cell) -> str:
    return cell.text and (unit_of(cell.text) or cell.text)


def printable(text: str) -> str:
    """The text as a cell can hold it."""
    shown = clean_text(_UNSAFE.sub("\N{REPLACEMENT CHARACTER}", clean_text(text)).replace("\t", " "))
    if len(shown.encode("utf-16", "replace")) > 2 * _LONGEST_CELL:
        return f"(too long to show here: {hashlib.sha256(text.encode(errors='replace')).hexdigest()[:12]})"
    return shown


def _key(text: str) -> str:
    """A spreadsheet program saves `true` as `TRUE`."""
    return text.lower() if text in ("TRUE", "FALSE") else text


def take_hidden_data(sheets: list[Sheet]) -> HiddenData | None:
    """Takes the rows of data out of the sheets, wherever they have got to."""
    pieces: dict[int, set[str]] = {}
    for sheet in sheets:
        for row, cells in list(sheet.rows.items()):
            texts = [cell.text for cell in cells.values()]
            if normalize_heading(texts[0]) == normalize_heading(DATA):
                del sheet.rows[row]
                for found in filter(None, map(_NUMBERED.fullmatch, texts)):
                    pieces.setdefault(int(found[1]), set()).add(found[2])
    if not pieces:
        return None
    try:
        packed = "".join(piece for number in sorted(pieces) for piece in pieces[number])
        unpacker = zlib.decompressobj()
        data = unpacker.decompress(base64.b64decode(packed, validate=True), MAX_FILE_BYTES)
        if not unpacker.eof or unpacker.unused_data:
            raise ValueError("The data is cut short, too large, or from two files.")
        return msgspec.json.decode(data, type=HiddenData)
    except (ValueError, zlib.error, msgspec.DecodeError, RecursionError):
        hint = "Export the rule set again, or delete those rows to import only what is in sight."
        raise Error("bad_sheet", f"The rows named “{DATA}” are damaged.", hint=hint) from None
