"""A formula as an Excel user writes it, as FEEL: `IF(Weight>5, MAX(fee, 10%*total), 0)`.

Only what FEEL lacks is rewritten, so the two can be mixed, and a formula that is FEEL already keeps its text.
"""

import re
from collections import Counter
from functools import lru_cache
from itertools import groupby, pairwise

from dmn import feel
from dmn.errors import Error
from dmn.feel.builtins import CALLABLE
from dmn.feel.names import NO_NAMES, Names
from dmn.feel.parser import COMPARISON, LEVELS, POSTFIX, POWER, PRODUCT, SUM
from dmn.feel.reader import too_nested
from dmn.limits import MAX_EXPRESSION_LENGTH, MAX_NESTING
from dmn.plain import functions
from dmn.plain.terms import LOOSEST, Term, concatenated
from dmn.plain.values import Ambiguous

_STRING = r'"(?:[^"\\]|\\.|"")*+"'
_CURLY = str.maketrans("“”„", '"""')
_SIGNS = {"<>": "!=", "≠": "!=", "≤": "<=", "≥": ">=", "^": "**", "\N{MULTIPLICATION SIGN}": "*", "÷": "/"}
_LOOSE = ["if", "then", "else", "for", "some", "every", "return", "satisfies", "..", ":"]
_LEVELS = {sign: level for sign, level in LEVELS.items() if level < POSTFIX} | dict.fromkeys(_LOOSE, LOOSEST)
_LEVELS["&"] = SUM
_CELL = re.compile(r"\$?[A-Z]{1,2}\$?[0-9]{1,7}")
_SPACED_FUNCTIONS = "|".join(sorted((name for name in CALLABLE if " " in name), key=len, reverse=True))
_ABOUT_DURATIONS = re.compile(r'duration|@"|\)\s*\.')
_FIGURE = re.compile(r"(?<!\w)[0-9]")
_CLOSERS = (")", "]", "}")


def read_formula(text: str, names: Names = NO_NAMES, *, type: str = "", tests: bool = False) -> str:
    """The FEEL for a formula, with or without its `=`. `type` is that of its value, and `tests` marks a condition cell.

    Raises where the fault lies in what is Excel's. Any other fault is left for the engine to mark.
    """
    text = text.strip().removeprefix("=").strip().removeprefix("+")
    is_feel = is_valid(text, names, tests=tests)
    if len(text) > MAX_EXPRESSION_LENGTH:
        return text
    try:
        translator = _Translator(text if '"' in text else text.translate(_CURLY), names, type)
        translated = translator.formula(tests=tests)
    except Ambiguous:
        raise
    except Error:
        if is_feel:
            return text
        raise
    return text if is_feel and not translator.counted_days else translated


def as_formula(text: str) -> str:
    """FEEL as it must be typed to be read as a formula. `=>` would be taken for a comparison."""
    return f"= {text}" if text.startswith(("<", ">")) else text if text.startswith("=") else f"={text}"


def is_valid(text: str, names: Names, *, tests: bool) -> bool:
    """Whether the text is FEEL that uses only these names."""
    try:
        if tests:
            feel.compile_tests(feel.parse_tests(text, names), names)
        else:
            feel.compile_expression(feel.parse(text, names), names)
    except Error:
        return False
    return True


@lru_cache(maxsize=16)
def _spellings(names: tuple[str, ...]) -> dict[str, str]:
    """The names by the ways to write them, in lower case: `Weight kg` as its heading `Weight (kg)`, and a field
    `line.price` as `price`. A spelling that fits two names stands for neither.
    """
    pairs = {(name.lower(), name) for name in names}
    own = {spelling for spelling, _ in pairs}
    others = {(name.lower().rpartition(".")[2], name) for name in names}
    others |= {(re.sub(r" (\S+)$", r" (\1)", name.lower()), name) for name in names}
    pairs |= {pair for pair in others if pair[0] not in own}
    counts = Counter(spelling for spelling, _ in pairs)
    return {spelling: name for spelling, name in pairs if spelling and counts[spelling] == 1}


@lru_cache(maxsize=16)
def _tokens(names: tuple[str, ...], mark: str) -> re.Pattern[str]:
    known = "|".join(map(re.escape, sorted(_spellings(names), key=len, reverse=True))) or "(?!)"
    return re.compile(
        rf"""(?P<gap>\s*+)(?:
            (?P<string>{_STRING})
          | (?P<kept>`[^`]*+`|//[^\n]*+|/\*.*?(?:\*/|\Z)|".*|(?:{_SPACED_FUNCTIONS.replace(" ", "[ ]")})(?=\())
          | (?<![.\w])(?P<table>\[@\[?)?(?P<name>(?i:{known}))(?(table)\]\]?|(?![\w(]))
          | [$€£¥]?(?P<number>[0-9]+(?:[.{mark}][0-9]+)?(?:[eE][-+]?[0-9]+)?|\.[0-9]+)(?P<percent>%)?
          | (?P<word>\$?[^\W\d][\w$]*+)
          | (?P<sign>\.\.|\*\*|<>|[<>!]=|.)
        )""",
        re.VERBOSE | re.DOTALL,
    )


class _Translator:
    def __init__(self, text: str, names: Names, type: str) -> None:
        unquoted = re.sub(f'{_STRING}|".*', "", text, flags=re.DOTALL)
        # Where semicolons part the arguments, the comma is the decimal mark.
        self.separator = ";" if ";" in unquoted else ","
        known = tuple(names.all())
        self.names, self.spellings = names, _spellings(known)
        self.waiting = [*_tokens(known, "," if self.separator == ";" else "").finditer(text)][::-1]
        is_numeric = type in ("number", "integer") or bool(_FIGURE.search(unquoted))
        types = [type, *(self._named(token["name"]).type for token in self.waiting if token["name"])]
        self.wants_days = is_numeric and not _ABOUT_DURATIONS.search(" ".join([text, *types]))
        self.counted_days = False

    def formula(self, *, tests: bool) -> str:
        items, closer = self._items(0)
        if closer:
            raise Error("syntax", f"A `{closer}` has no opening bracket.")
        for left, right in pairwise(items):
            if left.text[-1:].isdigit() and right.text[:1].isdigit() and not right.gap:
                if not tests:
                    raise Error("syntax", "A number in a formula has no comma.", hint="Write it like 1500.50.")
                readings = f"={left.text}.{right.text}", f"={left.text}, {right.text}"
                raise Ambiguous("The comma may be a decimal mark, or mean “or”.", *readings)
        return _listed(items)

    def _items(self, depth: int) -> tuple[list[Term], str]:
        """The expressions up to a closing bracket or the end, and that bracket."""
        if depth > MAX_NESTING:
            raise too_nested((0, 0))
        items: list[Term] = []
        terms: list[Term] = []
        while self.waiting and self.waiting[-1]["sign"] not in _CLOSERS:
            token = self.waiting.pop()
            if token["sign"] == self.separator:
                items.append(self._expression(terms))
                terms = []
            else:
                before = terms[-1] if terms else None
                terms.append(self._term(token, before, depth)._replace(gap=token["gap"]))
        if terms or items:
            items.append(self._expression(terms))
        if sum(len(item.text) for item in items) > MAX_EXPRESSION_LENGTH:
            raise Error("limit", f"The formula comes to more than {MAX_EXPRESSION_LENGTH:,} characters.")
        return items, self.waiting.pop()["sign"] if self.waiting else ""

    def _bracketed(self, depth: int) -> tuple[list[Term], str]:
        items, closer = self._items(depth + 1)
        if not closer:
            raise Error("syntax", "A bracket is never closed.", hint="Add the missing `)`.")
        return items, closer

    def _term(self, token: re.Match[str], before: Term | None, depth: int) -> Term:
        if text := token["string"]:
            inner = re.sub(r'\\.|""', lambda found: '\\"' if found[0] == '""' else found[0], text[1:-1])
            return Term(f'"{inner}"', type="string")
        if text := token["name"]:
            return self._named(text)
        if text := token["number"]:
            text = text.replace(",", ".")
            return Term(feel.to_text(feel.evaluate(f"{text} / 100")) if token["percent"] else text, type="number")
        if token["word"]:
            return self._word(token["word"], before, depth)
        if (sign := _SIGNS.get(token["sign"], token["sign"])) in ("(", "[", "{"):
            items, closer = self._bracketed(depth)
            is_group = sign == "(" and len(items) == 1 and (before is None or before.is_operator)
            return Term(f"{sign}{_listed(items)}{closer}", type=items[0].type if is_group else "")
        return _operator(sign) if sign in _LEVELS else Term(sign or token["kept"])

    def _named(self, text: str) -> Term:
        name = text if text in self.names else self.spellings.get(text.lower(), text)
        kind = self.names.type_of(name)
        return Term(name, type=kind.structure.name if kind else "")

    def _word(self, word: str, before: Term | None, depth: int) -> Term:
        if before and before.text == ".":
            return Term(word)
        starts = before is None or before.is_operator
        if starts and self.waiting and self.waiting[-1]["sign"] == "(":
            return self._call(word, depth)
        if word.lower() in _LEVELS:
            return _operator(word.lower())
        if starts and _CELL.fullmatch(word) and word not in self.names:
            hint = "Use the name of a fact or of a decision instead."
            raise Error("unknown_name", f"{word} is a cell's address, and rules have none.", hint=hint)
        return Term(word.lower() if word.lower() in ("true", "false") else word)

    def _call(self, word: str, depth: int) -> Term:
        gap = self.waiting.pop()["gap"]
        arguments, closer = self._bracketed(depth)
        text = f"{gap}({_listed(arguments)}{closer}"
        if word.lower() == "if" and len(arguments) == 1 and self.waiting:
            return Term(f"if{text}", LOOSEST, is_operator=True)
        if word in self.names or (word in feel.BUILTINS and word not in ("and", "or")):
            return Term(word + text, type="date" if word in ("today", "date") else "")
        if word.upper() in functions.FUNCTIONS or word.isupper():
            return functions.call(word.upper(), arguments)
        return Term(word + text)

    def _expression(self, terms: list[Term]) -> Term:
        """`&` and the days between dates both lie between the operators that bind more loosely than a sum."""
        if len(terms) > 1:
            terms = [
                term if term.is_operator else term._replace(text=term.at(POSTFIX), level=POSTFIX) for term in terms
            ]
        parts: list[Term] = []
        for is_loose, run in groupby(terms, lambda term: term.is_operator and term.level <= COMPARISON):
            group = list(run)
            parts += group if is_loose else [self._concatenation(group)]
        return _in_a_row(parts)

    def _concatenation(self, terms: list[Term]) -> Term:
        operands: list[list[Term]] = [[]]
        for term in terms:
            if term.text == "&":
                operands.append([])
            else:
                operands[-1].append(term)
        if not all(operands):
            raise Error("syntax", "`&` joins two texts.", hint="To join conditions, write AND(a, b).")
        sums = [self._sum(operand) for operand in operands]
        return concatenated(sums)._replace(gap=terms[0].gap) if sums[1:] else sums[0]

    def _sum(self, terms: list[Term]) -> Term:
        """Excel counts dates in days: `due + 30` is a date, and `due - ordered` a number."""
        signs = [
            at for at, term in enumerate(terms) if term.text in ("+", "-") and at and not terms[at - 1].is_operator
        ]
        ends = [*signs, len(terms)]
        total = _in_a_row(terms[: ends[0]])
        for at, end in zip(signs, ends[1:], strict=True):
            sign, right = terms[at], _in_a_row(terms[at + 1 : end])
            if (total.type, right.type) == ("date", "number"):
                days = f'duration("P{right.text}D")' if right.text.isdigit() else f'duration("P1D") * {right.at(POWER)}'
                total, self.counted_days = Term(f"{total.text} {sign.text} {days}", SUM, "date", total.gap), True
            elif (total.type, sign.text, right.type) == ("date", "-", "date") and self.wants_days:
                total, self.counted_days = functions.call("DAYS", [total, right])._replace(gap=total.gap), True
            else:
                total = _in_a_row([total, sign, right])
        return total


def _operator(text: str) -> Term:
    return Term(text, _LEVELS[text], is_operator=True)


def _listed(items: list[Term]) -> str:
    return ", ".join(item.text for item in items)


def _in_a_row(terms: list[Term]) -> Term:
    if len(terms) <= 1:
        return terms[0] if terms else Term("")
    text = terms[0].text + "".join(term.gap + term.text for term in terms[1:])
    level = min(term.level for term in terms)
    is_number = level in (SUM, PRODUCT, POWER) and all(term.is_operator or term.type == "number" for term in terms)
    return Term(text, level, "number" if is_number else "", terms[0].gap)
