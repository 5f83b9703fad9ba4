"""The cells of a table that is drawn as in the DMN standard. They are FEEL, but texts may lack their quotes.

The short forms of pyDMNrules are read too: `odd()`, `starts with(a)`, `not a, b`, `in(a, b)` and `"a" in`.
"""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import groupby

from dmn import feel
from dmn.errors import Error
from dmn.feel import Names, syntax
from dmn.formats.sheets.column_types import DASHES
from dmn.formats.sheets.grid import Cell
from dmn.parsing import try_parse, try_parse_tests
from dmn.plain.values import read_number

_STRING = r'"(?:[^"\\]|\\.)*"'
_TIME = r"[0-9]{2}:[0-9]{2}:[0-9]{2}(?:\.[0-9]+)?(?:Z|[-+][0-9]{2}:[0-9]{2}|@[\w/]+)?"
_DURATION = r"P(?=T?[0-9])(?:[0-9]+[YMD])*(?:T(?:[0-9]+(?:\.[0-9]+)?[HMS])+)?"
_TEMPORAL = rf"[0-9]{{4}}-[0-9]{{2}}-[0-9]{{2}}(?:T{_TIME})?|{_TIME}|{_DURATION}"
_BARE = re.compile(rf"{_STRING}|(?<![\w:])(?:({_TEMPORAL})|((?i:true|false)))(?![\w:])")
_PIECE = re.compile(rf"{_STRING}|[\[(\]][^,\[\]()\"]*\.\.[^,\[\]()\"]*[\[\])]|.", re.S)
_NEGATED = re.compile(r"not ?\((.+)\)|not (.+)", re.S)
_AMONG = re.compile(r"in ?\((.+)\)|in (.+)", re.S)
_MEMBER = re.compile(r"(.+?)( not)? in", re.S)
_OPERATOR = re.compile(r"([<>!]=|[<>=]) ?(.+)", re.S)
_CALL = re.compile(r"([a-z ]+?) ?\((.*)\)", re.S)
# The tests that may leave out the tested value, by how many other arguments they can have.
_OF_TEXTS = {"starts with": 1, "ends with": 1, "contains": 1, "matches": 2}
_OF_RANGES = "before|after|meets|met by|overlaps|overlaps before|overlaps after|finishes|finished by|includes|during"
_SHORT_CALLS = _OF_TEXTS | dict.fromkeys(("odd", "even", "all", "any"), 0)
_SHORT_CALLS |= dict.fromkeys(f"list contains|{_OF_RANGES}|starts|started by|coincides".split("|"), 1)
_SIGNS = {"≤": "<=", "≥": ">=", "≠": "!=", "<>": "!=", "==": "="}
_SIGN = re.compile(rf"{_STRING}|{'|'.join(_SIGNS)}")
_PATH = re.compile(rf"{_STRING}|(?<![\w.])(\w+)\.[^\W\d]")
_NOTHING = {"", *DASHES}
_CODE = re.compile("[0-9]+[eE][0-9]+")


def split(text: str) -> list[str]:
    """At each comma that is in no bracket and no quotes."""
    runs = groupby(_pieces(text), lambda one: one[0] == "," and one[1] <= 0)
    parts = ("".join(piece for piece, _ in run).strip() for is_comma, run in runs if not is_comma)
    return list(filter(None, parts))


def _pieces(text: str) -> Iterator[tuple[str, int]]:
    """Each text in quotes, range and other character, with the count of brackets that are open after it."""
    depth = 0
    for piece in _PIECE.findall(text):
        depth += (piece in ("(", "[", "{")) - (piece in (")", "]", "}"))
        yield piece, depth


class Formulas:
    """`spellings` has each way in which cells may name a value, such as `Order.size`, with the name that it gets."""

    def __init__(self, spellings: Mapping[str, str]) -> None:
        self.spellings = {**{name: name for name in spellings.values()}, **spellings}
        self.names = Names(filter(None, self.spellings))
        self.concepts = {text.partition(".")[0] for text, name in spellings.items() if "." in text and text != name}

    def value(self, cell: Cell) -> str:
        if not cell.typed and cell.text.endswith("%"):
            return feel.to_text(read_number(cell.text))
        text = _straight(cell.text)
        if text.startswith("=") and self.used(formula := self._expression(text[1:].strip())):
            return formula
        return "null" if text in _NOTHING else self._expression(text)

    def test(self, cell: Cell, subject: str) -> str:
        if not cell.typed:
            return self.value(cell)
        text = _SIGN.sub(lambda found: _SIGNS.get(found[0], found[0]), _straight(cell.text))
        return "-" if text in _NOTHING else self._tests(text, subject)

    def allowed_results(self, cell: Cell) -> str:
        """Among results, `not known` is a text."""
        if not cell.typed:
            return self.value(cell)
        return ", ".join(self._item(item, "") for item in split(_straight(cell.text)))

    def used(self, text: str) -> list[syntax.Name]:
        """The uses of known values in a text of FEEL."""
        tree = try_parse(text, self.names) or try_parse_tests(text, self.names)
        return [name for name in feel.free_names(tree) if name.name in self.spellings] if tree else []

    def replaced(self, text: str, by: Mapping[str, str]) -> str:
        for name in sorted(self.used(text), key=lambda name: name.span, reverse=True):
            if name.name in by:
                text = text[: name.span[0]] + by[name.name] + text[name.span[1] :]
        return text

    def _tests(self, text: str, subject: str) -> str:
        if text.startswith("not(") and text.endswith(")") and self._is_tested(text[4:-1].strip(), subject):
            return "false"
        if (found := _NEGATED.fullmatch(text)) and _is_whole(found[1] or ""):
            inner = self._tests((found[1] or found[2]).strip(), subject)
            return inner[4:-1] if _is_negation(inner) else f"not({inner})"
        if found := _AMONG.fullmatch(text):
            text = text[2:].strip() if found[2] or ".." in text else found[1].strip()
        elif (found := _MEMBER.fullmatch(text)) and len(split(text)) == 1:
            is_set = found[1][0] in "[(]" and found[1][-1] in "])["
            test = self._tests(found[1], subject) if is_set else f"list contains(?, {self._expression(found[1])})"
            return f"not({test})" if found[2] else test
        is_list = text[:1] + text[-1:] in ("[]", "()") and _is_whole(text[1:-1]) and not self._is_range(text)
        items = [self._item(item, subject) for item in split(text[1:-1] if is_list else text)] or [text]
        return f"not({items[0][3:]})" if len(items) == 1 and items[0].startswith("!= ") else ", ".join(items)

    def _is_tested(self, argument: str, subject: str) -> bool:
        """Whether an argument is the tested value: left out, or spelled `Concept.attribute`."""
        return not argument or (argument != subject and "." in argument and self.spellings.get(argument) == subject)

    def _is_range(self, text: str) -> bool:
        return ".." in re.sub(_STRING, "", text) and len(split(text[1:-1])) == 1

    def _item(self, text: str, subject: str) -> str:
        if found := _OPERATOR.fullmatch(text):
            operand = self._expression(found[2])
            if found[1] == "=":
                return f"? = {operand}" if operand.startswith("[") else operand
            return f"{found[1]} {operand}"
        if (found := _CALL.fullmatch(text)) and found[1] in _SHORT_CALLS and _is_whole(found[2]):
            name, given = found[1], split(found[2])
            values = [self._text(one) if name in _OF_TEXTS else self._expression(one) for one in given]
            if len(given) <= _SHORT_CALLS[name] and not (len(given) == 2 and self.used(values[0])):
                return f"{name}({', '.join(['?', *values])})"
        read = self._expression(text)
        return feel.to_text(text) if read == subject else self.replaced(read, {subject: "?"})

    def _text(self, text: str) -> str:
        """An argument that must be a text, though it may look like a number or be a pattern."""
        read = self._expression(text)
        return read if text.startswith('"') or self.used(read) else feel.to_text(text)

    def _expression(self, text: str) -> str:
        if text in self.spellings or _CODE.fullmatch(text):
            return self.spellings.get(text) or feel.to_text(text)
        spelled = _BARE.sub(_literal, text)
        if (tree := try_parse(spelled, self.names)) is None:
            # A broken formula is marked later, where a text would pass unseen.
            called = (found := re.match(r"([a-z ]+)\(", text)) and found[1] in feel.BUILTINS
            if len(text) > 1 and text[0] == text[-1] == '"':
                return feel.to_text(text[1:-1])
            return spelled if called or self._has_path(text) else feel.to_text(text)
        unknown = [name for name in feel.free_names(tree, filters=False) if name.name not in self.spellings]
        if unknown and not _is_formula(tree, spelled, unknown, bool(self.used(spelled))):
            return self.replaced(spelled, self.spellings) if self._has_path(text) else feel.to_text(text)
        for start, end in sorted((name.span for name in unknown if name.name not in self.concepts), reverse=True):
            spelled = spelled[:start] + feel.to_text(spelled[start:end]) + spelled[end:]
        return self.replaced(spelled, self.spellings)

    def _has_path(self, text: str) -> bool:
        """With `Concept.attribute` in it, a text is a formula, whatever else is wrong with it."""
        return any(found[1] in self.concepts for found in _PATH.finditer(text))


def _is_formula(tree: syntax.Node, text: str, unknown: list[syntax.Name], has_known: bool) -> bool:
    """Whether a text with unknown names is more than words such as `N/A` or `high (see note)`."""
    if any(text[name.span[1] :].lstrip().startswith("(") for name in unknown):
        return False
    is_built = isinstance(tree, syntax.Call | syntax.ListOf | syntax.ContextOf | syntax.Interval | syntax.If)
    return is_built or (has_known and bool(re.search(r"[+=<>]", text)))


def _literal(found: re.Match[str]) -> str:
    if found[1]:
        with suppress(Error):
            return feel.to_text(feel.read_temporal(found[1]))
    return found[2].lower() if found[2] else found[0]


def _straight(text: str) -> str:
    return text if '"' in text else re.sub("[“”]", '"', text)


def _is_whole(inner: str) -> bool:
    """Whether the brackets around it belong together, as those of `(a) or (b)` do not."""
    return all(depth >= 0 for _, depth in _pieces(inner))


def _is_negation(text: str) -> bool:
    return text.startswith("not(") and text.endswith(")") and _is_whole(text[4:-1])
