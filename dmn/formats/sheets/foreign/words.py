"""What people write in the margins of a table."""

import re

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
RULE_ID = re.compile(r"#|no\.?|nr\.?|id|rules?|rule ?(?:id|#|no\.?|nr\.?|number|name)")
OPERATOR = re.compile(r"[<>]=?|[=!]?=|is|is not|is one of|within", re.I)


def marked(text: str) -> Role | None:
    return next((role for role, words in _MARKERS.items() if re.fullmatch(words, word(text))), None)


def is_marker_row(sheet: Sheet, row: int) -> bool:
    """`Conditions | | Actions`. A heading for the rules' numbers or the hit policy may stand before them."""
    texts = [cell.text for cell in sheet.rows.get(row, {}).values()]
    if texts and (RULE_ID.fullmatch(word(texts[0])) or policy_named(texts[0])):
        texts = texts[1:]
    roles = set(map(marked, texts))
    return None not in roles and {"input", "output"} <= roles


def is_name(cell: Cell) -> bool:
    return cell.typed and not _VALUE.match(cell.text)


def counted(text: str) -> int | None:
    """The number in `3`, `R3` or `Rule 3`."""
    return int(found[1]) if (found := _COUNTER.fullmatch(text)) else None


def is_numbering(texts: list[str]) -> bool:
    return bool(texts) and [counted(text) for text in texts] == list(range(1, len(texts) + 1))
