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
from dmn.feel.cursor import too_nested
from dmn.feel.names import NO_NAMES, Names
from dmn.feel.parser import AND, COMPARISON, LEVELS, OR, POSTFIX, POWER, PRODUCT, SUM
from dmn.limits import MAX_EXPRESSION_LENGTH, MAX_NESTING
from dmn.plain import excel_functions
from dmn.plain.fragments import LOOSEST, Declared, Fragment, comparable, concatenated, listed
from dmn.plain.values import Ambiguous, stands_for

# Each name with its unit.
type _Units = tuple[tuple[str, str], ...]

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
_IN_BRACKETS = re.compile(r"\s*\(([^()]{1,20})\)")
_ANSWERS = {"true": "true", "false": "false", "yes": "true", "no": "false"}
_RESULTS = {"today": "date", "date": "date", "now": "date and time"}
_DATES = ("date", "date and time")


def read_formula(text: str, names: Names = NO_NAMES, *, type: str = "", unit: str = "", tests: bool = False) -> str:
    """The FEEL for a formula, with or without its `=`. `type` and `unit` are its value's. `tests` marks a condition.

    Raises where the fault lies in what is Excel's. Any other fault is left for the engine to mark.
    """
    text = text.strip().removeprefix("=").strip().removeprefix("+")
    is_feel = is_valid(text, names, tests=tests)
    if len(text) > MAX_EXPRESSION_LENGTH:
        return text
    try:
        translator = _Translator(text if '"' in text else text.translate(_CURLY), names, type, unit)
        translated = translator.formula(tests=tests)
    except Ambiguous:
        raise
    except Error:
        if is_feel:
            return text
        raise
    return text if is_feel and not translator.has_converted else translated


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
def _spellings(units: _Units) -> dict[str, str]:
    """The names by the ways to write them, in lower case: `Weight kg` as its heading `Weight (kg)` or as `Weight`, and
    a field `line.price` as `price`. A spelling that fits two names stands for neither.
    """
    pairs = {(name.lower(), name) for name, _ in units}
    own = {spelling for spelling, _ in pairs}
    for name, unit in units:
        for short in (name.lower(), name.lower().rpartition(".")[2]):
            stem, _, last = short.rpartition(" ")
            last = "%" if last == "percent" else last
            others = [short, stem and f"{stem} ({last})", stem if stands_for(last, unit) else ""]
            pairs |= {(other, name) for other in others if other not in own}
    counts = Counter(spelling for spelling, _ in pairs)
    return {spelling: name for spelling, name in pairs if spelling and counts[spelling] == 1}


@lru_cache(maxsize=16)
def _tokens(units: _Units, mark: str) -> re.Pattern[str]:
    known = "|".join(map(re.escape, sorted(_spellings(units), key=len, reverse=True))) or "(?!)"
    return re.compile(
        rf"""(?P<gap>\s*+)(?:
            (?P<string>{_STRING})
          | (?P<kept>`[^`]*+`|//[^\n]*+|/\*.*?(?:\*/|\Z)|".*|(?:{_SPACED_FUNCTIONS.replace(" ", "[ ]")})(?=\())
          | (?<![.\w])(?P<table>\[@\[?)?(?P<name>(?i:{known}))(?(table)\]\]?|(?![\w(]))
          | [$€£¥]?(?P<number>[0-9]+(?:[.{mark}][0-9]+)?(?:[eE][-+]?[0-9]+)?|\.[0-9]+)(?:[ ]?[€£](?![0-9]))?
            (?P<percent>[ ]?%(?![ ]*[\w(]))?
          | (?P<word>\$?[^\W\d][\w$]*+)
          | (?P<sign>\.\.|\*\*|<>|[<>!]=|.)
        )""",
        re.VERBOSE | re.DOTALL,
    )


class _Translator:
    def __init__(self, text: str, names: Names, type: str, unit: str) -> None:
        unquoted = re.sub(f'{_STRING}|".*', "", text, flags=re.DOTALL)
        # Where semicolons part the arguments, the comma is the decimal mark.
        self.separator = ";" if ";" in unquoted else ","
        known = tuple((name, _declared(names, name).unit) for name in names.all())
        self.names, self.spellings = names, _spellings(known)
        self.waiting = [*_tokens(known, "," if self.separator == ";" else "").finditer(text)][::-1]
        is_numeric = type in ("number", "integer") or bool(_FIGURE.search(unquoted))
        used = [_declared(names, self._name(token["name"])) for token in self.waiting if token["name"]]
        types = [type, *(kind.name for kind in used)]
        self.wants_days = is_numeric and not _ABOUT_DURATIONS.search(" ".join([text, *types]))
        self.has_points = "%" in (unit, *(kind.unit for kind in used))
        self.is_excels = any(map(_is_excels, self.waiting))
        # Whether a value has been given another type, which even a formula that is FEEL may need.
        self.has_converted = False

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
        return listed(items)

    def _items(self, depth: int) -> tuple[list[Fragment], str]:
        """The expressions up to a closing bracket or the end, and that bracket."""
        if depth > MAX_NESTING:
            raise too_nested((0, 0))
        items: list[Fragment] = []
        terms: list[Fragment] = []
        while self.waiting and self.waiting[-1]["sign"] not in _CLOSERS:
            token = self.waiting.pop()
            if token["sign"] == self.separator:
                items.append(self._expression(terms))
                terms = []
            elif token["sign"] == "%" and terms and not terms[-1].is_operator and self._ends_operand():
                terms.append(Fragment(f"({terms[-1].at(PRODUCT)} / 100)", type="number", gap=terms.pop().gap))
            else:
                before = terms[-1] if terms else None
                terms.append(self._term(token, before, depth)._replace(gap=token["gap"]))
        if terms or items:
            items.append(self._expression(terms))
        if sum(len(item.text) for item in items) > MAX_EXPRESSION_LENGTH:
            raise Error("limit", f"The formula comes to more than {MAX_EXPRESSION_LENGTH:,} characters.")
        return items, self.waiting.pop()["sign"] if self.waiting else ""

    def _ends_operand(self) -> bool:
        return not self.waiting or self.waiting[-1]["sign"] not in (None, "(", "[")

    def _bracketed(self, depth: int) -> tuple[list[Fragment], str]:
        items, closer = self._items(depth + 1)
        if not closer:
            raise Error("syntax", "A bracket is never closed.", hint="Add the missing `)`.")
        return items, closer

    def _term(self, token: re.Match[str], before: Fragment | None, depth: int) -> Fragment:
        if text := token["string"]:
            inner = re.sub(r'\\.|""', lambda found: '\\"' if found[0] == '""' else found[0], text[1:-1])
            return Fragment(f'"{inner}"', type="string")
        if text := token["name"]:
            return self._named(self._name(text), token)
        if text := token["number"]:
            text = text.replace(",", ".")
            return Fragment(self._percentage(text, before) if token["percent"] else text, type="number")
        if token["word"]:
            return self._word(token["word"], before, depth)
        if (sign := _SIGNS.get(token["sign"], token["sign"])) in ("(", "[", "{"):
            items, closer = self._bracketed(depth)
            is_group = sign == "(" and len(items) == 1 and (before is None or before.is_operator)
            return Fragment(f"{sign}{listed(items)}{closer}", type=items[0].type if is_group else "")
        return _operator(sign) if sign in _LEVELS else Fragment(sign or token["kept"])

    def _name(self, text: str) -> str:
        return text if text in self.names else self.spellings.get(text.lower(), text)

    def _named(self, name: str, token: re.Match[str]) -> Fragment:
        """Its unit may follow, as in the heading `Price (€)`."""
        kind = _declared(self.names, name)
        if (found := _IN_BRACKETS.match(token.string, token.end())) and stands_for(found[1], kind.unit):
            self.has_converted = True
            while self.waiting and self.waiting[-1].end() <= found.end():
                self.waiting.pop()
        return Fragment(name, type="" if kind.base is feel.ANY else kind.name, choices=kind.choices)

    def _percentage(self, digits: str, before: Fragment | None) -> str:
        fraction = feel.to_text(feel.evaluate(f"{digits} / 100"))
        beside = {before and before.text, self.waiting[-1]["sign"] if self.waiting else None}
        if self.has_points and not beside & {"*", "/"}:
            raise Ambiguous(f"In a column with the unit %, {digits}% is the number {digits}.", digits, fraction)
        return fraction

    def _word(self, word: str, before: Fragment | None, depth: int) -> Fragment:
        if before and before.text == ".":
            return Fragment(word)
        starts = before is None or before.is_operator
        if starts and self.waiting and self.waiting[-1]["sign"] == "(":
            return self._call(word, depth)
        if word.lower() in _LEVELS:
            return _operator(word.lower())
        if starts and _CELL.fullmatch(word) and word not in self.names:
            hint = "Use the name of a fact or of a decision instead."
            raise Error("unknown_name", f"{word} is a cell's address, and rules have none.", hint=hint)
        is_alone = starts and not (self.waiting and self.waiting[-1]["word"] not in (None, *_LEVELS))
        if is_alone and word.lower() in _ANSWERS:
            return Fragment(_ANSWERS[word.lower()], type="boolean")
        return Fragment(word)

    def _call(self, word: str, depth: int) -> Fragment:
        gap = self.waiting.pop()["gap"]
        arguments, closer = self._bracketed(depth)
        text = f"{gap}({listed(arguments)}{closer}"
        if word.lower() == "if" and len(arguments) == 1 and self.waiting:
            return Fragment(f"if{text}", LOOSEST, is_operator=True)
        if word in self.names or (word in feel.BUILTINS and word not in ("and", "or")):
            return Fragment(word + text, type=_RESULTS.get(word, ""))
        if word.upper() in excel_functions.FUNCTIONS or word.isupper():
            return excel_functions.call(word.upper(), arguments)
        return Fragment(word + text)

    def _expression(self, terms: list[Fragment]) -> Fragment:
        """`&` and the days between dates both lie between the operators that bind more loosely than a sum."""
        if len(terms) > 1:
            terms = [one if one.is_operator else one._replace(text=one.at(POSTFIX), level=POSTFIX) for one in terms]
        parts: list[Fragment] = []
        for is_loose, run in groupby(terms, lambda term: term.is_operator and term.level <= COMPARISON):
            group = list(run)
            parts += group if is_loose else [self._concatenation(group)]
        for at, sign in enumerate(parts[1:-1] if self.is_excels else (), 1):
            if sign.text in ("=", "!=") and not (parts[at - 1].is_operator or parts[at + 1].is_operator):
                parts[at - 1], parts[at + 1] = comparable(parts[at - 1], parts[at + 1])
        return _in_a_row(parts)

    def _concatenation(self, terms: list[Fragment]) -> Fragment:
        operands = [list(run) for is_sign, run in groupby(terms, lambda term: term.text == "&") if not is_sign]
        if len(operands) <= sum(term.text == "&" for term in terms):  # a sign lacks an operand
            raise Error("syntax", "`&` joins two texts.", hint="To join conditions, write AND(a, b).")
        sums = [self._sum(operand) for operand in operands]
        return concatenated(sums)._replace(gap=terms[0].gap) if sums[1:] else sums[0]

    def _sum(self, terms: list[Fragment]) -> Fragment:
        """Excel counts dates in days: `due + 30` is a date, and `due - ordered` a number. Yes counts as 1."""
        if any(term.type == "boolean" for term in terms) and all(map(_is_arithmetic, terms)) and terms[1:]:
            terms, self.has_converted = [term.as_number() for term in terms], True
        signs = [at for at in range(1, len(terms)) if terms[at].text in ("+", "-") and not terms[at - 1].is_operator]
        ends = [*signs, len(terms)]
        total = _in_a_row(terms[: ends[0]])
        for at, end in zip(signs, ends[1:], strict=True):
            sign, right = terms[at], _in_a_row(terms[at + 1 : end])
            if total.type == "number" and sign.text == "+" and right.type in _DATES:
                total, right = right._replace(gap=total.gap), total
            if total.type in _DATES and right.type == "number":
                days = f'duration("P{right.text}D")' if right.text.isdigit() else f'duration("P1D") * {right.at(POWER)}'
                total = Fragment(f"{total.text} {sign.text} {days}", SUM, total.type, total.gap)
                self.has_converted = True
            elif total.type == right.type in _DATES and sign.text == "-" and self.wants_days:
                total, self.has_converted = _days_between(total, right)._replace(gap=total.gap), True
            else:
                total = _in_a_row([total, sign, right])
        return total


def _declared(names: Names, name: str) -> Declared:
    kind = names.type_of(name) or feel.ANY
    return kind if isinstance(kind, Declared) else Declared(kind.structure)


def _is_excels(token: re.Match[str]) -> bool:
    """Whether it is a sign or a function of Excel's. So is FEEL's `if (`, but a formula that is FEEL keeps its text."""
    word = token["word"] or ""
    is_call = token.string[token.end() :].lstrip().startswith("(") and word.upper() in excel_functions.FUNCTIONS
    return token["sign"] in ("<>", "&") or (is_call and word not in feel.BUILTINS)


def _is_arithmetic(term: Fragment) -> bool:
    return term.level in (SUM, PRODUCT, POWER) if term.is_operator else term.text != "."


def _days_between(end: Fragment, start: Fragment) -> Fragment:
    if end.type == "date":
        return excel_functions.call("DAYS", [end, start])
    return Fragment(f'({end.at(SUM)} - {start.at(PRODUCT)}) / duration("P1D")', PRODUCT, "number")


def _operator(text: str) -> Fragment:
    return Fragment(text, _LEVELS[text], is_operator=True)


def _in_a_row(terms: list[Fragment]) -> Fragment:
    if len(terms) <= 1:
        return terms[0] if terms else Fragment("")
    text = terms[0].text + "".join(term.gap + term.text for term in terms[1:])
    level = min(term.level for term in terms)
    is_number = level in (SUM, PRODUCT, POWER) and all(term.is_operator or term.type == "number" for term in terms)
    type = "boolean" if level in (OR, AND, COMPARISON) else "number" if is_number else ""
    return Fragment(text, level, type, terms[0].gap)
