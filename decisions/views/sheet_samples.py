"""A few rows of a sheet, as a page shows them."""

from collections.abc import Collection, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from dmn.formats.sheets import Position, Sheet, letter

_MAX_COLUMNS = 26


class Span(NamedTuple):
    """A cell, or the part of a merged range that lies in one row."""

    text: str
    width: int
    look: str


class SheetSample(NamedTuple):
    """`columns` has each one's letter and use. Each of `rows` has its number, its look and its cells."""

    columns: list[tuple[str, str]]
    rows: list[tuple[int, str, list[Span]]]


def sample_of(
    sheet: Sheet,
    rows: Sequence[int],
    *,
    header: int = 0,
    roles: Mapping[str, str] | None = None,
    marked: Collection[Position] = (),
) -> SheetSample:
    """With `roles`, which are by letter, only those columns are shown."""
    filled = sorted({at for row in rows for at in sheet.rows[row]} | {at for row, at in marked if row in rows})
    columns = [at for at in filled if not roles or letter(at) in roles]
    if len(columns) > _MAX_COLUMNS:
        # The results come last, and a question's cells may lie anywhere.
        wanted = {*columns[: _MAX_COLUMNS // 2], *columns[-_MAX_COLUMNS // 2 :], *(at for _, at in marked)}
        columns = [at for at in columns if at in wanted]
    uses = [(letter(at), (roles or {}).get(letter(at), "")) for at in columns]

    def spans(row: int) -> list[Span]:
        found = []
        for (top, _), group in groupby(columns, lambda at: sheet.merged.get((row, at), (row, at))):
            first, *others = group
            # A title that is merged over several rows is said once. In a rule, a merged cell counts for each row.
            is_repeat = top != row and top in rows and (bool(others) or row <= header)
            looks = {
                "marked": (row, first) in marked,
                "struck": (row, first) in sheet.struck,
                "output": not others and row >= header and (roles or {}).get(letter(first)) == "output",
            }
            text = "" if is_repeat else sheet.text(row, first)
            found.append(Span(text, 1 + len(others), " ".join(look for look, on in looks.items() if on)))
        return found

    def look(row: int) -> str:
        return "header" if row == header else "muted" if row < header or row in sheet.hidden_rows else ""

    return SheetSample(uses, [(row, look(row), spans(row)) for row in rows])
