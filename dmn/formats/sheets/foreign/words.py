"""What people write in the margins of a table."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import islice
from typing import Literal

from dmn.formats.sheets.grid import Cell, Sheet, word
from dmn.formats.sheets.layout import Role, policy_named

_MARKERS: dict[Role, str] = {
    "input": "inputs?|conditions?|when|if|in",
    "output": "outputs?|actions?|conclusions?|results?|then|out",
    "reason": "annotations?|reasons?|comments?|notes?|descriptions?",
}
_VALUE = re.compile(r'[-<>=≤≥\[\]("]|[$€£]?[0-9][-0-9.,:/ ]*[%+€]?$|(?:true|false)$', re.I)
_COUNTER = re.compile(r"(?:rule ?|r|#)?([0-9]{1,9})\.?", re.I)
TEST = re.compile(r"[<>≤≥]=? ?[-$€£]?\w|[\[(\]].*\.\..*[\])\[]$|not ?\(")
REMARK = re.compile(
    r"(?:rule )?(?:annotation|comment|note|description|remark|explanation|rationale|why|reason)s?(?: ?[0-9]+)?"
)
RESULT = re.compile(r"(?:output|result|outcome|decision|action|conclusion)s? ?[0-9]*")
_RULE_ID = re.compile(r"#|no\.?|nr\.?|id|rules?|rule ?(?:id|#|no\.?|nr\.?|number|name)")
OPERATOR = re.compile(r"[<>]=?|[=!]?=|is|is not|is one of|within", re.I)
LOWER = re.compile(r"\b(?:min(?:imum)?|from|start|low|lower(?: limit| bound)?|at least|von|desde)\b", re.I)
UPPER = re.compile(r"\b(?:max(?:imum)?|(?:up )?to|until|end|high|upper(?: limit| bound)?|at most|bis|hasta)\b", re.I)
# Words that mean a limit even with no partner. `High` may be a value, and `Loan to value` is none.
_LIMIT = re.compile(
    r"\b(?:min|max|minimum|maximum|at least|at most|up to|until|von|bis|desde|hasta|(?:lower|upper) (?:limit|bound))\b"
    r"|^(?:from|to)\b|\b(?:from|to)(?: ?\(.*\))?$"
)
DITTO = re.compile(r"[\"“”„〃]|''|-\"-|ditto|(?:same )?as above", re.I)
TICK = re.compile("[xX✓✔]")
COMMENT = ("#", "*", "//")
_NEUTRAL = re.compile(r"|[$€£]? ?[-\N{EN DASH}\N{EM DASH}]|\*|any|all|n/?a|null|otherwise|else")
_FIGURE = re.compile(r"[-+(]? ?(?:[$€£¥]|[A-Z]{3} )? ?-?\.?[0-9]")
_RANGE = re.compile(
    r"(?:over|under|above|below|up ?to|from|at least|at most|(?:more|less|fewer) than|between|before|after) [$€£]?[0-9]"
    r"|[$€£]?[0-9][0-9.,:]* ?[a-z%€]*(?: ?(?:[-\N{EN DASH}]|to|\.\.) ?[$€£]?[0-9][^-]*| ?\+| (?:or|and) [a-z]+)$",
    re.I,
)


def marked(text: str) -> Role | None:
    return next((role for role, words in _MARKERS.items() if re.fullmatch(words, word(text))), None)


def is_marker_row(sheet: Sheet, row: int) -> bool:
    """`Conditions | | Actions`. The column of the rules' numbers or the hit policy may stand before them."""
    cells = sheet.rows.get(row, {})
    if not all(marked(cell.text) for cell in islice(cells.values(), 1, None)):
        return False
    texts = [cell.text for cell in cells.values()]
    if texts and not marked(texts[0]):
        under = sheet.text(row + 1, next(iter(cells)))
        is_aside = not under or any(is_id(text) or policy_named(text) for text in (texts[0], under))
        texts = texts[is_aside or word(texts[0]).startswith("hit") :]
    roles = set(map(marked, texts))
    return None not in roles and {"input", "output"} <= roles


def is_name(cell: Cell) -> bool:
    return cell.typed and not _VALUE.match(cell.text)


def counted(text: str) -> int | None:
    """The number in `3`, `R3` or `Rule 3`."""
    return int(found[1]) if (found := _COUNTER.fullmatch(text)) else None


def is_numbering(texts: list[str]) -> bool:
    return bool(texts) and [counted(text) for text in texts] == list(range(1, len(texts) + 1))


def is_id(heading: str) -> bool:
    return bool(_RULE_ID.fullmatch(word(heading)))


def is_limit(heading: str) -> bool:
    return bool(_LIMIT.search(word(heading)))


def is_total(text: str) -> bool:
    return word(text) in ("total", "totals", "sum", "grand total")


@lru_cache(maxsize=4096)
def kind(cell: Cell) -> Literal["", "text", "figure", "test"]:
    """As much as a glance shows. A date is a figure, a range is a test, and a dash is of no kind."""
    if cell.fault or _NEUTRAL.fullmatch(cell.text.lower()):
        return ""
    if TEST.match(cell.text) or _RANGE.match(cell.text):
        return "test"
    return "figure" if _FIGURE.match(cell.text) or not (cell.typed or cell.text in ("true", "false")) else "text"


def is_uniform(cells: Iterable[Cell]) -> bool:
    kinds = set(map(kind, cells))
    return "text" not in kinds or not kinds & {"figure", "test"}
