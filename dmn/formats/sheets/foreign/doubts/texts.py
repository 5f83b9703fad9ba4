"""Texts that may be more than they say: a list, a negation, or a formula."""

import re
from hashlib import sha256

from dmn import feel
from dmn.errors import Error
from dmn.feel import Names
from dmn.feel.wording import shortened
from dmn.formats.sheets.foreign.doubts.values import Option, Values
from dmn.formats.sheets.grid import Cell
from dmn.plain import as_formula, bare
from dmn.plain.formulas import is_valid
from dmn.plain.values import READERS

_MAX_SINGLE_QUESTIONS, _MAX_QUESTIONS = 5, 200
_BRACKETS = re.compile(r"\([^()]*\)")
_SEPARATOR = re.compile(r"\s*[,\n]\s*(?:or )?| or ")
_SPELT_OUT = re.compile(r'["“=<>≤≥\[]|(?:not|not in|in) ?\(|except |!=|≠|[$#]\{', re.I)
_CODE = re.compile("[A-Z0-9]{1,4}")
_NOT = re.compile(r"not ([^(].*)", re.I)
_ARITHMETIC = re.compile(r" [-+*/] |\*|[<>=]")
_LONGEST = 2_000


def settle_texts(values: Values, names: Names) -> None:
    if values.type in READERS:
        return
    _settle_formulas(values, names)
    if values.test and not values.is_feel:
        alone = {text.casefold() for text in values.texts.values()}
        allowed = {part.strip(' "').casefold() for text in values.allowed.values() for part in text.split(",") if part}
        _settle_negations(values, alone - allowed, allowed)
        _settle_lists(values, alone | allowed)


def _settle_formulas(values: Values, names: Names) -> None:
    """In an office sheet, `Member` beside a column of that name may be the word, or that column's value."""
    own = values.columns[0].name if values.test else None

    def is_formula(text: str) -> bool:
        if text == own or not re.search(r"[^\W\d]|\?", text) or text.startswith(("=", "${", "#{")):
            return False
        return bare.is_formula(text, values.type, names, tests=values.test) and _computes(
            text, names, tests=values.test
        )

    doubtful = []
    for cell in values.having(is_formula):
        text = values.texts[cell]
        if values.is_feel or re.search('["?]', text) or (values.type == "Any" and _ARITHMETIC.search(text)):
            values.rewrite(as_formula, [cell])
        else:
            doubtful.append(cell)
    options = [
        Option("text", "Text, word for word", lambda text: f"“{text}”"),
        Option("formula", "A formula, which takes the value of what it names", lambda text: f"the value of {text}"),
    ]
    for cell, answer in _ask_each(values, "formula", "Is {} text, or a formula?", doubtful, options).items():
        if answer == "formula":
            values.rewrite(as_formula, [cell])


def _computes(text: str, names: Names, *, tests: bool) -> bool:
    """Whether it is sound FEEL that is more than values."""
    try:
        tree = feel.parse_tests(text, names) if tests else feel.parse(text, names)
    except Error:
        return False
    kinds = (feel.syntax.Name, feel.syntax.Input, feel.syntax.Call)
    has_quotes = '"' in text and any(isinstance(part, feel.syntax.Arithmetic) for part in feel.walk(tree))
    return (has_quotes or any(isinstance(part, kinds) for part in feel.walk(tree))) and is_valid(
        text, names, tests=tests
    )


def _settle_negations(values: Values, alone: set[str], allowed: set[str]) -> None:
    """`Not started` is a value, and `Not EU` is none. Allowed values tell them apart."""
    cells = values.having(lambda text: (found := _NOT.fullmatch(text)) and found[1].casefold() in alone and not allowed)
    options = [
        Option("text", "A value of its own", lambda text: f"“{text}”"),
        Option("except", "Every value but that one", lambda text: f"anything but “{text[4:]}”"),
    ]
    for cell, answer in _ask_each(values, "not", "What does {} stand for?", cells, options).items():
        if answer == "except":
            values.rewrite(lambda text: f"except {text[4:]}", [cell])


def _settle_lists(values: Values, alone: set[str]) -> None:
    def is_doubtful(text: str) -> bool:
        return any(_may_be_one(piece, alone) for piece in _split(text, re.compile(";")))

    def whole(text: str) -> list[str]:
        pieces = _split(text, re.compile(";"))
        return [
            part for one in pieces for part in ([" ".join(one.split())] if _may_be_one(one, alone) else _split(one))
        ]

    def parted(text: str) -> list[str]:
        return [part for piece in _split(text, re.compile(";")) for part in _split(piece)]

    cells = values.having(lambda text: _SEPARATOR.search(text) and not _SPELT_OUT.match(text) and '"' not in text)
    options = [
        Option("one", "One value", lambda text: " or ".join(f"“{part}”" for part in whole(text))),
        Option(
            "list", "Several values, any of which matches", lambda text: " or ".join(f"“{one}”" for one in parted(text))
        ),
    ]
    doubtful = [cell for cell in cells if is_doubtful(values.texts[cell])]
    answers = _ask_each(values, "list", "Is {} one value, or several?", doubtful, options)
    for cell in cells:
        if answers.get(cell) == "one":
            values.texts[cell] = ", ".join(map(feel.to_text, whole(values.texts[cell])))
        else:
            values.texts[cell] = "; ".join(parted(values.texts[cell]))


def _split(text: str, separator: re.Pattern[str] = _SEPARATOR) -> list[str]:
    """What stands in brackets stays together."""
    masked = _BRACKETS.sub(lambda found: "_" * len(found[0]), text)
    cuts = [0, *(at for found in separator.finditer(masked) for at in found.span()), len(text)]
    return [part for start, end in zip(cuts[::2], cuts[1::2], strict=True) if (part := text[start:end].strip())]


def _may_be_one(text: str, alone: set[str]) -> bool:
    """It is a list if each part is a value elsewhere in the column, if all are like codes, or if it has no spaces."""
    parts = _split(text)
    are_codes = all(map(_CODE.fullmatch, parts)) and (len(set(map(len, parts))) == 1 or len(parts) > 2)
    are_known = all(part.casefold() in alone for part in parts)
    return len(parts) > 1 and len(text) < _LONGEST and not are_codes and not are_known and bool(re.search(r"\s", text))


def _ask_each(values: Values, kind: str, text: str, cells: list[Cell], options: list[Option]) -> dict[Cell, str]:
    """Many cells are first asked about together. The ids hold the texts, so that no answer passes to a new one."""
    if len(cells) > _MAX_SINGLE_QUESTIONS:
        each = [Option("each", "It differs: ask about each", str)] * (len(cells) <= _MAX_QUESTIONS)
        about = f"{text.format(values.name(cells[0]))} The answer holds for {len(cells):,} such texts in its column."
        answer = values.ask(f"{kind} {_digest(sorted(cell.text for cell in cells))}", about, cells, [*options, *each])
        if answer != "each":
            return dict.fromkeys(cells, answer)
    return {
        cell: values.ask(f"{kind} {_key(cell.text)}", text.format(values.name(cell)), [cell], options) for cell in cells
    }


def _key(text: str) -> str:
    return text if shortened(text) == text and text.isprintable() else _digest([text])


def _digest(texts: list[str]) -> str:
    return sha256("\0".join(texts).encode(errors="replace")).hexdigest()[:12]
