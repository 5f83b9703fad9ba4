"""What kind of value a cell holds, and so what type a column has."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from difflib import get_close_matches
from functools import cache, partial

from dmn import feel
from dmn.errors import Error
from dmn.feel import Names, syntax
from dmn.feel.names import NO_NAMES
from dmn.formats.sheets import dates, figures
from dmn.formats.sheets.cells import CellReader
from dmn.formats.sheets.grid import Cell
from dmn.parsing import names_used, try_parse_tests
from dmn.plain import Ambiguous

DASHES = {"-", "\N{EN DASH}", "\N{EM DASH}"}
_NOTHING = {"", *DASHES, "*", "any", "null", "not(null)"}
_NO_ANSWER = re.compile(r"n[/.]a\.?|n\.?/?a|not applicable|tb[acd]|\?+|-{2,}", re.I)
_NO_VALUE = re.compile(r"none|nil|unknown|missing|not available|no limit|unlimited|x", re.I)
_ALL = re.compile(r"all|otherwise|else|(?:all|any) others?|(?:and|or) (?:above|over|up|more)", re.I)
_YES_OR_NO = {"true", "false", "yes", "no", "y", "n"}
_DURATIONS = ["days and time duration", "years and months duration"]
# In a tie the earlier wins, so `3 days` is a length of time.
_TYPES = ["date", "date and time", "time", *_DURATIONS, "number"]
_SAMPLE, _OF_A_SHAPE = 300, 5
_SHAPE = re.compile("(?<=[0-9])0|[1-9]")
_FORMULA = re.compile(r"[<>=*+(?]| [-/] ")
_STRUCTURE = re.compile(r'\[[-0-9"\[{](?!.*\.\.).*\]|\{.*:.*\}', re.S)
_CODE = re.compile(r"0[0-9]+(?:, ?[0-9]+)*|\+?[0-9]+(?:-[0-9]+){3,}")
_WHOLE = re.compile(r"[0-9]+(?:, ?[0-9]+)*")
_LIKE_A_CODE = re.compile("[0-9]+-[0-9]+")
_VERSION = re.compile(r"(?:[0-9]\.[0-9]{1,2}|[0-9]{2}\.[0-9])\.[0-9]{2}")
_THREE_PARTS = re.compile(r"[0-9]+([-/.])[0-9]{1,2}\1[0-9]")


def is_placeholder(text: str, type: str = "") -> bool:
    """Whether a word stands where there is no value, as `n/a` does. Beside yes and no, `unknown` is a third answer."""
    return bool(_NO_ANSWER.fullmatch(text) or (type != "boolean" and _NO_VALUE.fullmatch(text)))


def guess_type(cells: Iterable[Cell], *, test: bool, names: Names, unit: str = "") -> str:
    """The type of most of a column's cells. The others do not change it. `unit` is the one that its heading names."""
    counts = _sampled(cell for cell in cells if cell.text.lower() not in _NOTHING and not cell.fault)
    informative = [cell for cell in counts if cell.text not in names and not _is_formula(cell.text, names, test=test)]
    if not informative:
        return "Any"
    if _are_answers(informative):
        return "boolean"
    informative = [cell for cell in informative if not is_placeholder(cell.text) and not _ALL.fullmatch(cell.text)]
    type, fitting = _best_type([cell for cell in informative if re.search(r"\d", cell.text)], test=test, unit=unit)
    others = [cell for cell in informative if cell not in fitting]
    # Whole numbers may be codes, and `3 days` a way of speaking. A comparison, a decimal or a date is neither.
    is_wordy = type in _DURATIONS and not test
    certain = [cell for cell in fitting if (not _WHOLE.fullmatch(cell.text) or cell.unit or unit) and not is_wordy]
    if not fitting or (not certain and any(_CODE.fullmatch(cell.text) for cell in informative)):
        return "string"
    if others and all(cell.text.startswith('"') for cell in others):
        return "Any"
    prevails = len(fitting) >= len(others) or sum(counts[one] for one in fitting) >= sum(counts[one] for one in others)
    compares = test and any(figures.COMPARISON.match(cell.text) for cell in fitting)
    amounts = [cell for cell in certain if not _LIKE_A_CODE.fullmatch(cell.text)]
    # Beside a few comparisons or amounts, words are strays. One such among many words is the stray itself.
    is_stray = len(fitting) == 1 and len(others) > 2
    return type if prevails or (not is_stray and (compares or 2 * len(amounts) >= len(others))) else "string"


def _sampled(cells: Iterable[Cell]) -> Counter[Cell]:
    """The cells that stand for a column, each with the count that it stands for. Many differ only in their digits."""
    shapes: dict[str, list[Cell]] = {}
    counts: Counter[Cell] = Counter()
    for cell, count in Counter(cells).items():
        alike = shapes.setdefault(_SHAPE.sub("1", cell.text), [])
        alike += [cell] * (len(alike) < _OF_A_SHAPE)
        counts[alike[-1]] += count
    step = len(counts) // _SAMPLE + 1
    return Counter(dict(list(counts.items())[::step]))


def _are_answers(cells: list[Cell]) -> bool:
    """Whether the cells say yes and no. `maybe` is a third answer, which makes them texts, but `yse` is a slip."""
    words = {word for cell in cells for word in re.split(", ?", cell.text.lower())}
    answers, others = words & _YES_OR_NO, {word for word in words - _YES_OR_NO if not is_placeholder(word, "boolean")}
    if not others or len(answers) <= len(others):
        return bool(answers) and not others
    is_slip = all(get_close_matches(word, answers) and word not in ("none", "not") for word in others)
    return is_slip or answers == {"true", "false"}


def _best_type(cells: list[Cell], *, test: bool, unit: str) -> tuple[str, set[Cell]]:
    things = figures.counted_things(cell.text for cell in cells if test) | {figures.stem(unit)}
    types = ["number", *_TYPES[:-1]] if unit else _TYPES
    fits = cache(partial(_fits, test=test, things=things))
    for type in types:
        if all(fits(cell, type) for cell in cells):
            return type, set(cells)
    fitting = {type: {cell for cell in cells if fits(cell, type)} for type in types}
    for type in ("date", "date and time"):
        fitting[type] |= {cell for cell in cells if fitting[type] and dates.day_numbers(cell.text)}
    return max(fitting.items(), key=lambda one: len(one[1]))


def _fits(cell: Cell, type: str, *, test: bool, things: Collection[str]) -> bool:
    """Whether the cell holds only values of a type, or seems to but is in doubt."""
    text = cell.text
    if re.fullmatch(r"-?[0-9]+(?:\.[0-9]+)?", text.lstrip("<>= ")):
        return type == "number"
    if type == "number":
        if _THREE_PARTS.search(text) or figures.INTERVAL.fullmatch(text):
            return test and not _THREE_PARTS.search(text)
        text, units = figures.without_units(figures.unsigned(text, test=test), things)
        if test and len(set(units)) > 1 and not re.search(r"[^\W\d]{3}", text):
            return True  # 500 g - 2 kg
        if re.match("[A-Z]{3} ?[0-9]|[0-9]+E[0-9]", text):
            return False  # TOP 10, and 2E3
    elif type.startswith("date") and not _VERSION.fullmatch(text):
        if not all(dates.orders_in(text)) and not re.search("[0-9]{4}", text):
            return False  # 20-45-77 is a code
        text = dates.Calendar().standard(text)
    elif _VERSION.fullmatch(text):
        return False
    try:
        text = CellReader(test, type, NO_NAMES, bare_formulas=False)(Cell(text))
        tree = feel.parse_tests(text) if test else feel.parse(text)
    except Error as error:
        is_doubtful = isinstance(error, Ambiguous) and type == "number"
        return is_doubtful or error.message.startswith(("There is no such date", "Every value matches"))
    parts = list(feel.walk(tree))
    kinds = {feel.type_name(one.value) for one in parts if isinstance(one, syntax.Literal) and one.value is not None}
    return kinds == {type} and not any(isinstance(part, syntax.Name | syntax.Arithmetic) for part in parts)


def _is_formula(text: str, names: Names, *, test: bool) -> bool:
    """Whether text is FEEL that computes, rather than a value, or words with a bracket or a dash in them."""
    if text.startswith("=") and not text.startswith(("=>", "=<")):
        return not re.fullmatch(r"=+ ?[-0-9.,%]+", text)
    if _STRUCTURE.fullmatch(text):
        return not test
    if text.startswith('"') or not _FORMULA.search(text) or not re.search(r"[^\W\d]|\?", text):
        return False
    used = names_used(try_parse_tests(text, names))
    is_known = all(name in names or name in feel.BUILTINS for name in used)
    return (is_known and bool(used)) or (any(name in names for name in used) and bool(re.search("[<>*]", text)))
