"""FEEL text taken apart for an editor, which has no parser of its own.

What a text is made of does not depend on where it stands, so an editor can keep the answers by text.
"""

import re
from collections.abc import Sequence
from contextlib import suppress

from msgspec import Struct

from dmn import feel
from dmn.errors import Error
from dmn.feel import syntax as s
from dmn.feel.names import NO_NAMES, Names
from dmn.parsing import try_parse, try_parse_tests
from dmn.plain.cells import read_test, read_value
from dmn.plain.sentences import say_duration

_SIGNS = {"<": "<", "<=": "≤", ">": ">", ">=": "≥", "!=": "≠"}
# By a column's type, the texts that show without quotes, since they cannot be taken for anything else. Among numbers
# or dates, a text is typing that could not be read.
_UNQUOTED = {
    "string": re.compile(r"(?!any$|except |null$)[^\W_]", re.I),
    "": re.compile(r"(?!any$|except |null$|true$|false$)[^\W\d_]", re.I),
} | dict.fromkeys(["number", "integer", "date"], re.compile(r"(?![-\d.]*$|any$)", re.I))
# How these are read depends on the column's allowed values.
_DOUBTFUL = re.compile(r"^not | or ", re.I)
# Where a form's row has no value yet.
_UNFILLED = re.compile(r"(?<=[<>=]) ?(?= and |$)|(?<= in \()(?=\))")
# Stands in there, so that the condition parses.
_BLANK = '"\x01"'


class Constant(Struct, omit_defaults=True):
    """A literal. A number has no `words`. A text shows without its quotes in columns of the types `unquoted_in`."""

    feel: str
    type: str
    words: str = ""
    unquoted_in: list[str] = []


class Clause(Struct):
    """One row of a condition, such as `amount > 500`. `value` is FEEL, and empty while it is not filled in."""

    subject: str
    operator: str
    value: str


class ParsedText(Struct, omit_defaults=True):
    """A formula has none of these."""

    # Words and constants in turn, for the plain shapes: values, their negation, comparisons and a range.
    parts: list[str | Constant] = []
    is_list: bool = False
    # For a list of texts: where its words, typed again, mean the same. Each is a column's type, and `test` or `value`.
    typable_in: list[tuple[str, str]] = []
    # For a list: what to type so that a column of another type reads it anew.
    retyped: str | None = None
    # Comparisons of names with constants, joined by `and`. A name alone has no operator.
    clauses: list[Clause] | None = None
    # The FEEL in a list or a structure of constants.
    items: list[str] | None = None
    fields: list[tuple[str, str]] | None = None


def parse_texts(texts: Sequence[str], names: Names = NO_NAMES) -> dict[str, ParsedText]:
    """By text. The texts within each, such as the values of a list or of a condition, are there too."""
    found: dict[str, ParsedText] = {}
    waiting = list(texts)
    while waiting:
        if (text := waiting.pop()) not in found:
            found[text] = parsed = _parse(text, names)
            waiting += [*(parsed.items or ()), *(value for _, value in parsed.fields or ())]
            waiting += [clause.value for clause in parsed.clauses or ()]
            waiting += [part.feel for part in parsed.parts if parsed.is_list and isinstance(part, Constant)]
    return found


def _parse(text: str, names: Names) -> ParsedText:
    if (tests := try_parse_tests(text, names)) is None:
        tree = try_parse(marked := _UNFILLED.sub(_BLANK, text), names)
        return ParsedText(clauses=_clauses(tree, marked) if tree else None)
    if parts := _parts(tests, text):
        constants = [part for part in parts if isinstance(part, Constant)]
        # A comment leaves no trace in the tree, and must stay in sight.
        if text.count("/") > sum(constant.feel.count("/") for constant in constants):
            return ParsedText()
        is_list = not tests.negated and isinstance(tests.items[0], s.Literal)
        return ParsedText(parts, True, _typable_in(constants), _retyped(constants)) if is_list else ParsedText(parts)
    match tests:
        case s.Tests([s.ListOf(items) as node], False) if _is_data(node):
            return ParsedText(items=[_source(item, text) for item in items])
        case s.Tests([s.ContextOf(entries) as node], False) if _is_data(node):
            return ParsedText(fields=[(entry.key, _source(entry.value, text)) for entry in entries])
        case s.Tests([node], False):
            return ParsedText(clauses=_clauses(node, text))
    return ParsedText()


def _source(node: s.Node, text: str) -> str:
    return text[slice(*node.span)]


def _is_constant(*nodes: s.Node) -> bool:
    return all(isinstance(node, s.Literal) and node.value is not None for node in nodes)


def _is_data(node: s.Node) -> bool:
    return all(isinstance(part, s.Literal | s.ListOf | s.ContextOf | s.Entry) for part in feel.walk(node))


def _parts(tests: s.Tests, text: str) -> list[str | Constant]:
    pieces: list[str | s.Node]
    match tests.items:
        case [_, *_] if _is_constant(*tests.items):
            pieces = [piece for item in tests.items for piece in (", ", item)]
            pieces[0] = "except " if tests.negated else ""
        case _ if tests.negated:
            return []
        case [s.UnaryComparison(sign, bound)] if sign != "=":
            pieces = [f"{_SIGNS[sign]} ", bound]
        case [s.UnaryComparison(sign, bound), s.UnaryComparison(other, second)] if {sign[0], other[0]} <= {"<", ">"}:
            pieces = [f"{_SIGNS[sign]} ", bound, f" or {_SIGNS[other]} ", second]
        case [s.Interval(low, high, True, True)]:
            pieces = [low, " to ", high]
        case [s.Interval(low, high, low_closed, high_closed)]:
            pieces = ["≥ " if low_closed else "> ", low, " and ≤ " if high_closed else " and < ", high]
        case _:
            return []
    if not _is_constant(*(piece for piece in pieces if not isinstance(piece, str))):
        return []
    return [_constant(piece, text) if isinstance(piece, s.Literal) else str(piece) for piece in pieces if piece]


def _constant(literal: s.Literal, text: str) -> Constant:
    source, value, type = _source(literal, text), literal.value, feel.type_name(literal.value)
    if type == "number":
        return Constant(source, type)
    if type == "boolean":
        return Constant(source, type, "yes" if value else "no")
    if type != "string":
        return Constant(source, type, say_duration(source.split('"')[1]))
    unquoted_in = [name for name, pattern in _UNQUOTED.items() if "\\" not in source and pattern.match(value)]
    return Constant(source, type, value, unquoted_in)


def _typable_in(constants: list[Constant]) -> list[tuple[str, str]]:
    if any(constant.type != "string" or _DOUBTFUL.search(constant.words) for constant in constants):
        return []
    words, meant = ", ".join(one.words for one in constants), ", ".join(one.feel for one in constants)
    found = []
    for type in ("string", ""):
        for kind, read in (("test", read_test), ("value", read_value)):
            with suppress(Error):
                found += [(type, kind)] if read(words, type) == meant else []
    return found


def _retyped(constants: list[Constant]) -> str | None:
    if all(constant.type in ("number", "boolean") for constant in constants):
        return ", ".join(constant.feel for constant in constants)
    words = [constant.words for constant in constants]
    if any(one.type != "string" or one.words[:1] in ("", "=") or "\\" in one.feel for one in constants):
        return None
    if any(re.search("[,;]", word) and (len(words) > 1 or not re.search(r"\d,\d", word)) for word in words):
        return None
    # As text, `> 1,000` became two values. `0-1,500` did too, but may have been meant so, and stays to be marked.
    text = ", ".join(words)
    if not re.search(r"\d, \d{3}(?!\d)", text) or all(re.fullmatch(r"[1-9]\d*", word) for word in words):
        return text
    return re.sub(r"(?<=\d), (?=\d{3}(?!\d))", ",", text) if re.search(r"\d, 0\d\d(?!\d)", text) else None


def _clauses(node: s.Node, text: str) -> list[Clause] | None:
    clauses = []
    for operand in node.operands if isinstance(node, s.And) else [node]:
        match operand:
            case s.Comparison(operator, subject, value):
                values: Sequence[s.Node] = [value]
            case s.In(subject, values):
                operator = "in"
            case subject:
                operator, values = "", []
        if not isinstance(subject, s.Name | s.Path) or not _is_constant(*values):
            return None
        filled = ", ".join(_source(value, text) for value in values).replace(_BLANK, "")
        clauses.append(Clause(_source(subject, text), operator, filled))
    return clauses
