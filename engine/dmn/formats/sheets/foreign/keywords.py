"""The words that people use in and around a table's header."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import islice
from typing import Literal

from dmn.formats.sheets.grid import Cell, Sheet, normalize_heading
from dmn.formats.sheets.layout import Role, policy_named
from dmn.measures import split_heading

_MARKERS: dict[Role, str] = {
    "input": "input inputs condition conditions when if in",
    "output": "output outputs action actions conclusion conclusions result results then out",
    "reason": "annotation annotations reason reasons comment comments note notes description descriptions",
}
_ROLES = {marker: role for role, markers in _MARKERS.items() for marker in markers.split()}
_VALUE = re.compile(r'[-<>=≤≥\[\]("]|[$€£]?[0-9][-0-9.,:/ ]*[%+€]?$|(?:true|false)$', re.I)
_COUNTER = re.compile(r"(?:rule ?|r|#)?([0-9]{1,9})\.?", re.I)
TEST = re.compile(r"[<>≤≥]=? ?[-$€£]?\w|[\[(\]].*\.\..*[\])\[]$|not ?\(")
OPERATOR = re.compile(r"[<>]=?|[=!]?=|is|is not|is one of|within", re.I)
SIGN = re.compile("[<>]=?|[≤≥]")
_OVER, _UNDER = r"(?:over|above|(?:more|greater) than|exceeding)", r"(?:under|below|(?:less|fewer) than)"
# With a figure, as in `Under 18`, such a heading is a condition of its own.
_BEYOND, _NO_FIGURE = r"(?<!not )(?<!no )\b", r"(?!=| ?[-$€£]?[0-9])"
LOWER = re.compile(
    r"\b(?:min(?:imum)?|from|start|low|lower(?: limit| bound)?|at least|von|desde)\b"
    rf"|(?:\b(?:but )?not? {_UNDER}\b|{_BEYOND}{_OVER}\b|>=?|≥){_NO_FIGURE}",
    re.I,
)
UPPER = re.compile(
    r"\b(?:max(?:imum)?|(?:up )?to|until|through|thru|end|high|upper(?: limit| bound)?|at most|bis|hasta)\b"
    rf"|(?:\b(?:but )?not? {_OVER}\b|{_BEYOND}(?:but )?{_UNDER}\b|<=?|≤){_NO_FIGURE}",
    re.I,
)
# What a heading may add about its limit: `To (excl.)`.
INCLUSION = re.compile(r",? ?\(?\b(?:in|(ex))cl(?:\.|usive|uded|uding)?\)?$", re.I)
_STRICT = re.compile(rf"{_BEYOND}(?<!or )(?<!and )(?:{_OVER}|{_UNDER})\b(?! or equal)|[<>](?!=)")
# Words that mean a limit even with no partner. `High` may be a value, and `Loan to value` is none.
_LIMIT = re.compile(
    r"\b(?:min|max|minimum|maximum|at least|at most|up to|until|von|bis|desde|hasta|(?:lower|upper) (?:limit|bound))\b"
    rf"|^(?:from|to)\b|(?:\b(?:from|to|{_OVER}|{_UNDER})|{SIGN.pattern})(?: ?\(.*\))?$"
)
# What is measured, what else a rule usually tests, and what it usually gives.
_MEASURED = "weight|age|quantity|qty|score|amount|total|spend|sales|income|turnover|distance|volume|threshold|value"
_CLASSES, _GIVEN = "size|zone|region|country|type|category|term", "fee|price|rate|cost|charge|discount|rebate|bonus"
GIVEN = re.compile(rf"(?:.* )?({_GIVEN}|premium)s?\b", re.I)
_HEADINGS = f"{_CLASSES}|{_GIVEN}|amount|limit|weight|age|quantity|qty|score|points|approver|priority"
DITTO = re.compile(r"[\"“”„〃]|''|-\"-|ditto|(?:same )?as above", re.I)
TICK = re.compile("[xX✓✔]")
# It reads as a sentence, where `# North` heads a section.
COMMENT = re.compile(r"(?:#|//) ?(?:\S+ ){2}(?!.*[#/]$)", re.S)
_NEUTRAL = re.compile(r"|[$€£]? ?[-\N{EN DASH}\N{EM DASH}]|\*|any|all|n/?a|null|otherwise|else")
_FIGURE = re.compile(r"[-+(]? ?(?:[$€£¥]|[A-Z]{3} )? ?-?\.?[0-9]")
_RANGE = re.compile(
    r"(?:over|under|above|below|up ?to|from|at least|at most|(?:more|less|fewer) than|between|before|after) [$€£]?[0-9]"
    r"|[$€£]?[0-9][0-9.,:]* ?[a-z%€]*(?: ?(?:[-\N{EN DASH}]|to|\.\.) ?[$€£]?[0-9][^-]*| ?\+| (?:or|and) [a-z]+)$",
    re.I,
)


def _heading_test(pattern: str | re.Pattern[str], *, with_unit: bool = False) -> Callable[[str], bool]:
    """Tells whether a whole heading fits the pattern. `with_unit` lets it end in a unit."""
    words = re.compile(pattern)

    def test(heading: str) -> bool:
        return bool(words.fullmatch(normalize_heading(split_heading(heading)[0] if with_unit else heading)))

    return test


is_id = _heading_test(r"#|no\.?|nr\.?|id|rules?|rule ?(?:id|#|no\.?|nr\.?|number|name)")
is_remark = _heading_test(
    r"(?:rule )?(?:annotation|comment|note|description|remark|explanation|rationale|why|reason)s?(?: ?[0-9]+)?"
)
is_result = _heading_test(r"(?:output|result|outcome|decision|action|conclusion)s? ?[0-9]*")
is_total = _heading_test("totals?|sum|grand total")
is_metadata = _heading_test(
    r"owner|author|version|revision|status|date|title|department|currency|contact|valid (?:from|to|until)"
    r"|effective(?: date| from)?|(?:last )?(?:approv|prepar|review|updat|chang|check|creat|modifi)ed(?: by| on)?"
)
# It does not say of what it is the limit.
is_bare_limit = _heading_test(rf"(?:{LOWER.pattern}|{UPPER.pattern})\.?(?: ?\(.*\))?")
is_measured = _heading_test(rf"(?:.* )?(?:{_MEASURED})", with_unit=True)
is_tested = _heading_test(rf"(?:.* )?(?:{_MEASURED}|{_CLASSES}|day|date)(?<!total)(?<!amount)", with_unit=True)
is_given = _heading_test(GIVEN, with_unit=True)
# It says what its column holds, and so is no value of a fact.
is_heading = _heading_test(_HEADINGS, with_unit=True)


def role_in(text: str) -> Role | None:
    return _ROLES.get(normalize_heading(text))


def is_marker_row(sheet: Sheet, row: int) -> bool:
    """`Conditions | | Actions`. The column of the rules' numbers or the hit policy may stand before them."""
    cells = sheet.rows.get(row, {})
    if not all(role_in(cell.text) for cell in islice(cells.values(), 1, None)):
        return False
    texts = [cell.text for cell in cells.values()]
    if texts and not role_in(texts[0]):
        under = sheet.text(row + 1, next(iter(cells)))
        is_aside = not under or any(is_id(text) or policy_named(text) for text in (texts[0], under))
        texts = texts[is_aside or normalize_heading(texts[0]).startswith("hit") :]
    roles = set(map(role_in, texts))
    return None not in roles and {"input", "output"} <= roles


def is_name(cell: Cell) -> bool:
    return cell.typed and (not _VALUE.match(cell.text) or bool(SIGN.fullmatch(cell.text)))


def number_in(text: str) -> int | None:
    """The number in `3`, `R3` or `Rule 3`."""
    return int(found[1]) if (found := _COUNTER.fullmatch(text)) else None


def is_numbering(texts: list[str]) -> bool:
    return bool(texts) and [number_in(text) for text in texts] == list(range(1, len(texts) + 1))


def is_limit(heading: str) -> bool:
    return bool(_LIMIT.search(normalize_heading(heading)))


def is_strict(heading: str) -> bool:
    """Whether a heading's limit lies outside its range, as with `Over` and `Less than`."""
    said = INCLUSION.search(heading)
    return bool(said[1] if said else _STRICT.search(normalize_heading(heading)))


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
