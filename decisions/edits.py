"""What a save changed, cut to the size of an audit entry."""

from itertools import islice
from typing import NamedTuple

import dmn
from dmn.compare import compare

MAX_LISTED = 50
MAX_TEXT = 300
# In characters of stored JSON. A larger draft's entry holds only its digests, which keeps its saves quick.
MAX_COMPARED = 8_000_000


class Edit(NamedTuple):
    """`before` and `after` hold texts by their place."""

    summary: str
    before: dict[str, str]
    after: dict[str, str]


def describe(old: str, new: dmn.Definitions, size: int) -> Edit:
    """`old` is stored content, and `size` the length that `new` has when stored."""
    if max(len(old), size) > MAX_COMPARED:
        return Edit("too large to list the changes", {}, {})
    comparison = compare(dmn.decode(old), new)
    edit = Edit(comparison.summary or "only its layout or ids changed", {}, {})
    listed = list(islice(comparison.differences(), MAX_LISTED + 1))
    for number, each in enumerate(listed[:MAX_LISTED], 1):
        place = _cut(each.label)
        place += f" ({number})" if place in edit.after else ""
        # A test case may be a copy of a real call, whose facts must not enter a log that cannot be erased.
        shown = _hide if each.label.startswith("Test case") else _cut
        edit.before[place], edit.after[place] = shown(each.before), shown(each.after)
    return edit._replace(summary=f"{edit.summary} (the first {MAX_LISTED} are listed)") if listed[MAX_LISTED:] else edit


def _hide(text: str) -> str:
    return "(hidden)" if text else ""


def _cut(text: str) -> str:
    return text if len(text) <= MAX_TEXT else f"{text[:MAX_TEXT]}…"
