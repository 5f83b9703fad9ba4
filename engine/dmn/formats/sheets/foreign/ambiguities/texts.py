"""Texts that may be more than they say: a list, a negation, or a formula."""

import re
from functools import partial

from dmn import feel
from dmn.feel import Names, syntax
from dmn.feel.messages import shortened
from dmn.formats.sheets.foreign import keywords
from dmn.formats.sheets.foreign.ambiguities.values import ColumnValues, Option
from dmn.formats.sheets.grid import Cell
from dmn.formats.sheets.questions import digest
from dmn.parsing import names_used, try_parse_cell
from dmn.plain import as_formula
from dmn.plain.excel import is_valid
from dmn.plain.implicit_formulas import is_formula
from dmn.plain.values import READERS

_MAX_SINGLE_QUESTIONS, _MAX_QUESTIONS = 5, 200
_BRACKETS = re.compile(r"\([^()]*\)")
_SEPARATOR = re.compile(r"[,\n]\s*(?:or )?| or ")
_SEMICOLON = re.compile(";")
_SPELT_OUT = re.compile(r'["“=<>≤≥\[]|(?:not|not in|in) ?\(|except |!=|≠|[$#]\{', re.I)
_CODE = re.compile("[A-Z0-9]{1,4}")
_WORD = re.compile(r"[\w-]+")
_HYPHENATED = re.compile(r"\w+(?:-\w+)+")
_NOT = re.compile(r"not ([^(].*)", re.I)
_SIGNS = re.compile(r"[-+*/<>=(?.,\[]")
_ONLY_IN_FEEL = re.compile(r'"|(?<![\w?])\?')
_OPERATOR = re.compile(r" \+ |[*<>=]")
_SUM = re.compile(r"[0-9.() ]+(?:(?:\*| [-+/] )[0-9.() ]+)+")
_COMPUTING = (syntax.Arithmetic, syntax.Call, syntax.Comparison)
_LONGEST = 2_000


def resolve_texts(values: ColumnValues, names: Names) -> None:
    if values.type in READERS:
        values.rewrite(as_formula, values.having(partial(_is_formula_among_values, values, names)))
        return
    _resolve_formulas(values, names)
    if values.test and not values.is_feel:
        alone = {text.casefold() for text in values.texts.values()}
        allowed = {part.strip(' "').casefold() for text in values.allowed.values() for part in text.split(",") if part}
        _resolve_negations(values, alone - allowed, allowed)
        _resolve_lists(values, alone | allowed)
        _resolve_capitals(values)


def _is_formula_among_values(values: ColumnValues, names: Names, text: str) -> bool:
    """Another column's name can mean nothing else there, and nor can `60 * 24` in FEEL."""
    if text in names:
        return not values.test or text != values.columns[0].name
    return values.is_feel and not values.test and bool(_SUM.fullmatch(text))


def _resolve_formulas(values: ColumnValues, names: Names) -> None:
    """In an office sheet, `Member` beside a column of that name may be the word, or that column's value."""
    own, doubtful = values.columns[0].name if values.test else None, []
    for cell in values.having(lambda text: text != own and (text in names or _SIGNS.search(text))):
        text = values.texts[cell]
        used = None if text.startswith(("=", "${", "#{")) else _formula_names(text, names, tests=values.test)
        if used is None:
            continue
        is_sound = is_valid(text, names, tests=values.test) and is_formula(text, "", names, tests=values.test)
        computes = _OPERATOR.search(text) or (values.type == "Any" and re.search(" [-/] ", text))
        is_certain = bool(_ONLY_IN_FEEL.search(text)) or (computes and any(name in names for name in used))
        if is_certain or (is_sound and values.is_feel):
            values.rewrite(as_formula, [cell])
        elif is_sound and not _HYPHENATED.fullmatch(text):
            doubtful.append(cell)
    options = [
        Option("text", "Text, word for word", lambda text: f"“{text}”"),
        Option("formula", "A formula, which takes the value of what it names", lambda text: f"the value of {text}"),
    ]
    values.rewrite(as_formula, _ask_each(values, "formula", "Is {} text, or a formula?", doubtful, options))


def _formula_names(text: str, names: Names, *, tests: bool) -> list[str] | None:
    """None for text that is no FEEL, or only lists values and words."""
    if (tree := try_parse_cell(text, names, tests=tests)) is None:
        return None
    parts, used = list(feel.walk(tree)), names_used(tree)
    computes = any(isinstance(part, _COMPUTING) for part in parts) and bool(used or _ONLY_IN_FEEL.search(text))
    is_named = bool(used) and all(name in names for name in used)
    return used if computes or is_named else None


def _resolve_negations(values: ColumnValues, alone: set[str], allowed: set[str]) -> None:
    """`Not started` is a value, and `Not EU` is none. Allowed values tell them apart."""
    cells = values.having(lambda text: (found := _NOT.fullmatch(text)) and found[1].casefold() in alone and not allowed)
    options = [
        Option("text", "A value of its own", lambda text: f"“{text}”"),
        Option("except", "Every value but that one", lambda text: f"anything but “{text[4:]}”"),
    ]
    negations = _ask_each(values, "not", "What does {} stand for?", cells, options)
    values.rewrite(lambda text: f"except {text[4:]}", negations)


def _resolve_capitals(values: ColumnValues) -> None:
    """A spreadsheet takes `Gold` and `gold` for one value, and a rule does not."""
    first: dict[str, str] = {}
    cells = values.having(lambda text: '"' not in text and first.setdefault(text.casefold(), text) != text)
    cells = [cell for cell in cells if keywords.kind(cell) == "text" and not cell.text.startswith("=")]
    options = [
        Option("same", "Yes, it is the value that is written first", lambda text: first[text.casefold()]),
        Option("different", "No, capitals count", str),
    ]
    if cells:
        text = f"Is {values.name(cells[0])} the same as “{shortened(first[values.texts[cells[0]].casefold()])}”?"
        if values.ask("capitals", text, cells, options) == "same":
            values.rewrite(lambda text: first[text.casefold()], cells)


def _resolve_lists(values: ColumnValues, alone: set[str]) -> None:
    def whole(text: str) -> list[str]:
        pieces = [(one, _may_be_one(one, alone)) for one in _split(text, _SEMICOLON)]
        return [part for one, is_one in pieces for part in ([" ".join(one.split())] if is_one else _split(one))]

    def parted(text: str) -> list[str]:
        return [part for piece in _split(text, _SEMICOLON) for part in _split(piece)]

    cells = values.having(lambda text: _SEPARATOR.search(text) and not _SPELT_OUT.match(text) and '"' not in text)
    options = [
        Option("one", "One value", lambda text: _say_any(whole(text))),
        Option("list", "Several values, any of which matches", lambda text: _say_any(parted(text))),
    ]
    doubtful = [one for one in cells if any(_may_be_one(part, alone) for part in _split(values.texts[one], _SEMICOLON))]
    single = set(doubtful) - set(_ask_each(values, "list", "Is {} one value, or several?", doubtful, options))
    values.rewrite(lambda text: ", ".join(map(feel.to_text, whole(text))), single)
    values.rewrite(lambda text: "; ".join(parted(text)), set(cells) - single)


def _say_any(texts: list[str]) -> str:
    return " or ".join(f"“{text}”" for text in texts)


def _split(text: str, separator: re.Pattern[str] = _SEPARATOR) -> list[str]:
    """What stands in brackets stays together."""
    masked = _BRACKETS.sub(lambda found: "_" * len(found[0]), text)
    cuts = [0, *(at for found in separator.finditer(masked) for at in found.span()), len(text)]
    return [part for start, end in zip(cuts[::2], cuts[1::2], strict=True) if (part := text[start:end].strip())]


def _may_be_one(text: str, alone: set[str]) -> bool:
    """It is a list if each part is a value elsewhere in the column, if all are like codes, or if it has no spaces.

    So are single words in small letters, and three or more words with capitals: a name seldom has two commas.
    """
    parts = _split(text)
    if "," in text and all(map(_WORD.fullmatch, parts)) and (text.islower() or _are_capitalized(parts)):
        return False
    are_codes = all(map(_CODE.fullmatch, parts)) and (len(set(map(len, parts))) == 1 or len(parts) > 2)
    # `Gold,Silver` is a list, and `Austin,TX` may be a name.
    is_packed = not re.search(r"\s", text) and len({part.isupper() for part in parts}) == 1
    are_known = all(part.casefold() in alone for part in parts)
    return len(parts) > 1 and len(text) < _LONGEST and not are_codes and not are_known and not is_packed


def _are_capitalized(parts: list[str]) -> bool:
    return len(parts) > 2 and not any(part.islower() for part in parts)


def _ask_each(values: ColumnValues, kind: str, text: str, cells: list[Cell], options: list[Option]) -> list[Cell]:
    """The cells for which the second of two options is chosen.

    Many cells are first asked about together. The ids hold the texts, so that no answer passes to a new one.
    """
    if len(cells) > _MAX_SINGLE_QUESTIONS:
        each = [Option("each", "It differs: ask about each", str)] * (len(cells) <= _MAX_QUESTIONS)
        about = f"{text.format(values.name(cells[0]))} The answer holds for {len(cells):,} such texts in its column."
        answer = values.ask(f"{kind} {digest(sorted(cell.text for cell in cells))}", about, cells, [*options, *each])
        if answer != "each":
            return cells if answer == options[1].id else []
    answers = (values.ask(f"{kind} {_key(one.text)}", text.format(values.name(one)), [one], options) for one in cells)
    return [cell for cell, answer in zip(cells, answers, strict=True) if answer == options[1].id]


def _key(text: str) -> str:
    return text if shortened(text) == text and text.isprintable() else digest([text])
