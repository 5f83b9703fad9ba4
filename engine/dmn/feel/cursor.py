"""The parser's footing: a cursor over tokens, which also reads names and types."""

from collections.abc import Callable, Iterable

from dmn.errors import Error
from dmn.feel.builtins import BUILTINS
from dmn.feel.messages import shortened
from dmn.feel.names import Names, Spellings
from dmn.feel.syntax import Span, TypeName
from dmn.feel.text import normal
from dmn.feel.tokens import Token, string_value, tokenize
from dmn.feel.types import TYPES
from dmn.limits import MAX_NESTING

# Words that end a name which is not known. AND and OR are no keywords, but whoever types them means one.
KEYWORDS = frozenset({"and", "or", "in", "between", "instance", "then", "else", "return", "satisfies", "AND", "OR"})
_NAME_SYMBOLS = frozenset("./-'\u2019+*?")
_JOINERS = frozenset("'\u2019?")

_BUILTIN_SPELLINGS = Spellings(BUILTINS)
_TYPE_SPELLINGS = Spellings(TYPES)

_QUOTES = 'Text goes in straight double quotes: `"gold"`.'
_WORDS = "Write `and` and `or` as words in lower case."
_SCRIPT = "This looks like JUEL or JavaScript, and not like FEEL."
_HINTS = {
    **dict.fromkeys("'\u2018\u2019\u201c\u201d\u201e", _QUOTES),
    **dict.fromkeys(["&", "|", "AND", "OR"], _WORDS),
    **dict.fromkeys(["#", ";"], _SCRIPT),
    **dict.fromkeys("$€£", "Write an amount as a bare number, such as `1500.50`."),
    "=": "The comparisons are `=`, `!=`, `<`, `<=`, `>` and `>=`.",
    "!": "Write `not(...)`.",
    "%": "Write 5% as `0.05`, and a remainder as `modulo(a, b)`.",
    "^": "A power is written `2 ** 3`.",
    ",": "Write a list as `[1, 2]`, and a number as `1500.50`.",
    "..": "A range needs brackets: `[1..5]` includes its ends, and `(1..5)` does not.",
    **dict.fromkeys("\u2013\u2014\u2212", "Use the plain hyphen `-`."),
    "≤": "Write `<=`.",
    "≥": "Write `>=`.",
    "≠": "Write `!=`.",
}


def too_nested(span: Span) -> Error:
    hint = "Split it into parts, or use a list function such as `sum`."
    return Error("limit", f"The expression is nested more than {MAX_NESTING} levels deep.", hint=hint, span=span)


class TokenCursor:
    def __init__(self, text: str, names: Names) -> None:
        self.text = text
        self.names = names
        self.tokens = tokenize(text)
        self.position = 0
        self.token = self.tokens[0]
        self.depth = 0
        self.filters = 0  # Inside a filter, fields are names too.
        self.intervals = 0  # At the end of an interval, `[` may close it.
        self.declared = Spellings()  # The keys, parameters and loop variables met so far.

    def peek(self, ahead: int = 1) -> Token:
        return self.tokens[min(self.position + ahead, len(self.tokens) - 1)]

    def move_to(self, position: int) -> None:
        self.position = position
        self.token = self.tokens[position]

    def advance(self) -> Token:
        token = self.token
        if token.kind != "end":
            self.move_to(self.position + 1)
        return token

    def accept(self, text: str) -> bool:
        if self.token.text != text:
            return False
        self.advance()
        return True

    def expect(self, text: str) -> None:
        if not self.accept(text):
            raise self.unexpected(f"`{text}`")

    def since(self, start: int) -> Span:
        return start, self.tokens[self.position - 1].end

    def descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise too_nested(self.token.span)

    def unexpected(self, wanted: str = "") -> Error:
        token = self.token
        if token.kind == "end":
            last = self.tokens[max(self.position - 1, 0)]
            return Error("syntax", f"The text ends where {wanted} should follow.", span=last.span)
        found = f"`{shortened(token.text)}`"
        message = f"Expected {wanted}, but found {found}." if wanted else f"{found} does not belong here."
        hint = _SCRIPT if token.text == "$" and self.peek().text == "{" else _HINTS.get(token.text, "")
        return Error("syntax", message, hint=hint, span=token.span)

    def separated[T](self, read: Callable[[], T], closer: str) -> tuple[T, ...]:
        """Items with commas between them, up to and including the closer."""
        items: list[T] = []
        while not self.accept(closer):
            if items and not self.accept(","):
                raise self.unexpected(f"`,` or `{closer}`")
            items.append(read())
        return tuple(items)

    def _longest(self, spellings: Iterable[Spellings]) -> tuple[int, str]:
        best = (self.position, "")
        for known in spellings:
            found = known.longest(self.tokens, self.position)
            if found[0] > best[0]:
                best = found
        return best

    def known_name(self) -> tuple[int, str]:
        """The position after the longest known name that starts here, and that name."""
        fields = self.names.field_spellings if self.filters else ()
        best = self._longest((self.declared, *self.names.spellings, *fields))
        builtin = _BUILTIN_SPELLINGS.longest(self.tokens, self.position)
        return builtin if builtin[0] > best[0] and self.tokens[builtin[0]].text == "(" else best

    def read_name(self, known: tuple[int, str]) -> str:
        """The known name, unless more words follow it: then all of them are one name that is not known."""
        if self.token.kind == "backticked":
            return self.advance().text[1:-1]
        end, name = known
        if end == self.position and self.token.kind != "word":
            raise self.unexpected("a name")
        after = max(end, self.position + 1)
        while self._continues_name(after):
            after += 1
        if after != end:
            return self._take(after)
        self.move_to(end)
        return name

    def _continues_name(self, position: int) -> bool:
        token = self.tokens[position]
        if token.kind == "word":
            return token.text not in KEYWORDS
        if token.kind == "number":
            return token.text.isdigit()
        return token.text in _JOINERS and token.start == self.tokens[position - 1].end

    def _take(self, after: int) -> str:
        name = " ".join(normal(self.text[self.token.start : self.tokens[after - 1].end]).split())
        self.move_to(after)
        return name

    def read_field(self) -> str:
        return self.read_name(self._longest((self.declared, *self.names.field_spellings)))

    def _new_name_end(self, stop: str = "") -> int:
        if self.token.kind != "word":
            return self.position + (self.token.kind == "backticked")
        after = self.position + 1
        while (token := self.tokens[after]).text != stop and (
            token.kind in ("word", "number") or token.text in _NAME_SYMBOLS
        ):
            after += 1
        return after

    def at_label(self) -> bool:
        """Whether a name and a colon come next."""
        after = self._new_name_end()
        return after > self.position and self.tokens[after].text == ":"

    def read_new_name(self, stop: str = "") -> str:
        """A name where it is declared, and so may hold any word and some operators."""
        if self.token.kind == "backticked":
            return self.advance().text[1:-1]
        if self.token.kind != "word":
            raise self.unexpected("a name")
        return self._take(self._new_name_end(stop))

    def read_key(self) -> str:
        return string_value(self.advance()) if self.token.kind == "string" else self.read_new_name()

    def read_type(self) -> TypeName:
        start = self.token.start
        self.descend()
        name = self.read_name(self._longest((*self.names.type_spellings, _TYPE_SPELLINGS)))
        while self.accept("."):
            name += "." + self.read_field()
        arguments: tuple[TypeName, ...] = ()
        keys: tuple[str, ...] = ()
        if name in ("list", "range") and self.accept("<"):
            arguments = (self.read_type(),)
            self.expect(">")
        elif name == "context" and self.accept("<"):
            fields = dict(self.separated(self._read_field_type, ">"))
            keys, arguments = tuple(fields), tuple(fields.values())
        elif name == "function" and self.accept("<"):
            parameters = self.separated(self.read_type, ">")
            self.expect("->")
            arguments = (*parameters, self.read_type())
        self.depth -= 1
        return TypeName(name, arguments, keys, self.since(start))

    def _read_field_type(self) -> tuple[str, TypeName]:
        key = self.read_key()
        self.declared.add(key)
        self.expect(":")
        return key, self.read_type()
