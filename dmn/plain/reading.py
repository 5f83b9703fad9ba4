"""What someone typed into a cell, as FEEL. The column's type and allowed values say how to read it."""

import re
from functools import lru_cache

from dmn import feel
from dmn.errors import Error
from dmn.feel import syntax
from dmn.feel.names import NO_NAMES, Names
from dmn.feel.wording import quoted
from dmn.plain.bounds import read_item, refuse_everything
from dmn.plain.values import READERS, unmistakable

_ANYTHING = {"", "-", "\N{EN DASH}", "\N{EM DASH}", "*", "any"}
_EXCEPT = re.compile(r"(except |<>|!=|≠)|not (?!\()", re.I)
_NOT = re.compile(r"not ?\((.*)\)", re.I | re.S)
_CURLY = re.compile('“([^“”"]*)”')
_QUOTED = r'"(?:[^"\\]|\\.)*"'
_TEXT_ITEM = re.compile(rf"\s*({_QUOTED})\s*(?=[,;\n]|$)|((?:\([^()]*\)|[^,;\n])+)")
# A comma between digits may belong to a number, and one before a year to a date.
_SEPARATOR = re.compile(r" ?; ?| or (?!more|less|fewer|over|under|above|below|later|earlier|after|before)|, ", re.I)
_TWO_OR_ONE = re.compile(r"([1-9][0-9]{2})((?:,[1-9][0-9]{2})+)")
_SHORT_LIST = re.compile(r"[0-9]+(?:,[0-9]+)+")
_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}(?:,[0-9]{3})+")
_FORMULA_SIGNS = re.compile(r'[-+*/()\[\]{}<>="?]|\w\.[^\W\d]')
_CODE = re.compile(r"0[0-9]+|[0-9]+(?:[-/][0-9]+)+")
_BRACKETED = re.compile(r"\(([$€£¥]?[0-9][0-9.,]*)\)")
_EXAMPLES = {
    "number": ("a number", "12.5"),
    "integer": ("a whole number", "12"),
    "boolean": ("yes or no", "yes"),
    "date": ("a date", "2027-03-31"),
    "time": ("a time", "14:30"),
    "date and time": ("a date and time", "2027-03-31 14:30"),
    "days and time duration": ("a length of time", "3 days"),
    "years and months duration": ("a length of time", "18 months"),
}


def read_test(text: str, type: str = "", *, allowed: str = "", names: Names = NO_NAMES) -> str:
    """A condition cell, or a list of allowed values. `allowed` is FEEL, and lends its spelling to what matches it."""
    text = _tidy(text)
    choices = _choices(allowed)
    if choice := _choice(text, choices):
        return choice
    if text.lower() in _ANYTHING:
        return "-"
    if text.startswith("=") and not text.startswith(("=>", "=<")):
        text = text.lstrip("= ")
    if (excluded := _excluded(text, type, choices)) is not None:
        return f"not({read_test(excluded, type, allowed=allowed, names=names)})"
    if type != "string" and (items := _typed_items(" ".join(text.replace("\n", ";").split()), type)):
        return ", ".join(items)
    if type in READERS:
        return _formula(text, type, names)
    if _is_formula(text, type, names, tests=True):
        return text
    texts = [part for literal, bare in _TEXT_ITEM.findall(text) for part in _either(literal or bare, choices)]
    return ", ".join(_text_item(item, type, choices, names) for item in texts if item) or feel.to_text(text)


def read_value(text: str, type: str = "", *, allowed: str = "", names: Names = NO_NAMES) -> str:
    """A result cell, a default or a fact's value. As in a spreadsheet, `=` starts a formula."""
    text = _tidy(text)
    if choice := _choice(text, _choices(allowed)):
        return choice
    if text.startswith("=") and text[1:].strip():
        return text[1:].strip()
    if not text or (text == "-" and type != "string"):
        return ""
    if type == "list" and not _is_formula(text, "string", names, tests=False) and not text.startswith("["):
        items = [(literal or bare).strip() for literal, bare in _TEXT_ITEM.findall(text)]
        return f"[{', '.join(read_value(item, names=names) for item in items if item)}]"
    if type != "string" and (value := READERS.get(type, unmistakable)(" ".join(text.split()))) is not None:
        return feel.to_text(value)
    if type in READERS:
        return _formula(text, type, names)
    return text if _is_formula(text, type, names, tests=False) else feel.to_text(text)


def _tidy(text: str) -> str:
    text = text.replace("\N{NO-BREAK SPACE}", " ").replace("\N{MINUS SIGN}", "-").strip()
    # A word processor's quotes count as quotes only where they start the text.
    return _CURLY.sub(r'"\1"', text) if text.startswith("“") else text


@lru_cache(maxsize=64)
def _choices(allowed: str) -> tuple[str, ...]:
    try:
        items = feel.parse_tests(allowed).items
    except Error:
        return ()
    return tuple(item.value for item in items if isinstance(item, syntax.Literal) and isinstance(item.value, str))


def _choice(text: str, choices: tuple[str, ...]) -> str | None:
    alike = [text] if text in choices else [choice for choice in choices if choice.casefold() == text.casefold()]
    return feel.to_text(alike[0]) if len(alike) == 1 else None


def _excluded(text: str, type: str, choices: tuple[str, ...]) -> str | None:
    """What follows `except`. Among texts, `not started` is a value, unless `started` is an allowed one."""
    if whole := _NOT.fullmatch(text):
        return None if re.search(r'["()\[\]?]', whole[1]) else whole[1].strip() or None
    found = _EXCEPT.match(text)
    rest = text[found.end() :].strip() if found else ""
    if not found or not rest or _EXCEPT.match(rest):
        return None
    clear = found[1] or type in READERS or all(_choice(item.strip(), choices) for item in rest.split(","))
    return rest if clear else None


def _either(text: str, choices: tuple[str, ...]) -> list[str]:
    """`food or drink` is one text, unless both are allowed values."""
    text = text.strip()
    parts = text.split(" or ")
    return parts if not _choice(text, choices) and all(_choice(part, choices) for part in parts) else [text]


def _typed_items(text: str, type: str) -> list[str] | None:
    read = READERS.get(type, unmistakable)
    if found := _TWO_OR_ONE.fullmatch(text):
        hint = f"Write {text.replace(',', '')}, or {found[1]}{found[2].replace(',', ', ')}."
        raise Error("ambiguous", f"{text} may be one number or several.", hint=hint)
    if _SHORT_LIST.fullmatch(text) and not _THOUSANDS.fullmatch(text) and not re.match("0,[0-9]+$", text):
        text = text.replace(",", ", ")
    for parts in ([text], _SEPARATOR.split(text), text.split(",")):
        items = [item for part in parts if (item := read_item(part.strip(), read))]
        if len(items) == len(parts):
            refuse_everything(parts, read)
            return items
    return None


def _formula(text: str, type: str, names: Names) -> str:
    """What is no value of the column's type must be a formula. The engine marks any fault in it."""
    if found := _BRACKETED.fullmatch(text):
        raise Error("ambiguous", f"In accounts, {text} is a negative number.", hint=f"Write -{found[1]} or {found[1]}.")
    in_words = not _FORMULA_SIGNS.search(text) and text != "null" and not _uses_only(text, names)
    # `1/4` in a date column would pass for a division.
    in_figures = type not in ("number", "integer") and not re.search(r"[^\W\d]|[?\"]", text)
    if in_words or in_figures:
        noun, example = _EXAMPLES[type]
        hint = feel.near_name_hint(text, names.all()) or f"Write it like {example}."
        raise Error("invalid_value", f"{quoted(text)} is not {noun}.", hint=hint)
    return text


def _uses_only(text: str, names: Names) -> bool:
    try:
        used = feel.free_names(feel.parse_tests(text, names))
    except Error:
        return False
    return bool(used) and all(name.name in names for name in used)


def _is_formula(text: str, type: str, names: Names, *, tests: bool) -> bool:
    """Whether text that could be taken word for word is meant as FEEL."""
    try:
        tree = feel.parse_tests(text, names) if tests else feel.parse(text, names)
    except Error:
        # An unfinished formula must be marked, and not become a text that never matches.
        call = re.match(r"([a-z ]+)\(", text)
        return (text.count('"') % 2 == 1 and text[0] == '"') or bool(call and call[1] in feel.BUILTINS)
    items = tree.items if isinstance(tree, syntax.Tests) else (tree,)
    if isinstance(tree, syntax.Tests) and tree.negated:
        return True
    return all(_is_meant(item, text, type, names) for item in items)


def _is_meant(node: syntax.Node, text: str, type: str, names: Names) -> bool:
    if isinstance(node, syntax.Input):
        return False
    for part in feel.walk(node):
        match part:
            case syntax.Literal(value) if not (isinstance(value, bool) or feel.type_name(value) == "number"):
                return True
            case syntax.Input():
                return True
            case syntax.Call(function) if text[function.span[1]] == "(":
                return True
    used = feel.free_names(node, filters=False)
    if used:
        return all(name.name in names for name in used)
    return type != "string" and not _CODE.fullmatch(text, *node.span)


def _text_item(text: str, type: str, choices: tuple[str, ...], names: Names) -> str:
    return _choice(text, choices) or (text if _is_formula(text, type, names, tests=True) else feel.to_text(text))
