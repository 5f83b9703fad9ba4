"""Text to tokens. A name may span several tokens; the parser joins them."""

import re

import msgspec

from dmn.errors import Error
from dmn.feel.text import normal
from dmn.limits import MAX_EXPRESSION_LENGTH

# The letters of DMN's grammar, less the byte order mark and two rare spaces.
_LETTER = (
    r"A-Za-z_\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u02ff\u0370-\u037d\u037f-\u167f\u1681-\u180d\u180f-\u1fff\u200c\u200d"
    r"\u2070-\u218f\u2c00-\u2fef\u3001-\ud7ff\uf900-\ufdcf\ufdf0-\ufefe\uff00-\ufffd\U00010000-\U000effff"
)
_TOKEN = re.compile(
    rf"""[\s\u180e\u200b\ufeff]*+(?:
        (?P<word>[{_LETTER}][{_LETTER}0-9\u00b7\u0300-\u036f\u203f\u2040]*)
      | (?P<number>(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)
      | (?P<string>"(?:[^"\\]++|\\.)*+")
      | (?P<backticked>`[^`]++`)
      | (?P<comment>//[^\n\r]*|/\*.*?\*/)
      | (?P<unclosed>(?:"|/\*).*)
      | (?P<symbol>\.\.|\*\*|->|[<>!]=|.)
      | (?P<end>\Z)
    )""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|U((?:0[0-9a-fA-F]|10)[0-9a-fA-F]{4})|(.))", re.DOTALL)
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t", '"': '"', "'": "'", "\\": "\\"}


class Token(msgspec.Struct, gc=False):
    """`kind` is the name of a group in the pattern above. The `text` of a name is in normal form."""

    kind: str
    text: str
    start: int
    end: int

    @property
    def span(self) -> tuple[int, int]:
        return self.start, self.end


def spelling(name: str) -> list[str]:
    """The texts of a name's tokens."""
    if name.isascii() and name.isidentifier():
        return [name]
    return [match[match.lastgroup or 0] for match in _TOKEN.finditer(name) if match.lastgroup != "end"]


def tokenize(text: str) -> list[Token]:
    """The last token is of the kind `end`."""
    if len(text) > MAX_EXPRESSION_LENGTH:
        raise Error("limit", f"The text is longer than {MAX_EXPRESSION_LENGTH:,} characters.", span=(0, len(text)))
    tokens = []
    for match in _TOKEN.finditer(text):
        kind = match.lastgroup or ""
        if kind == "unclosed":
            what, closer = ("text", '"') if match[kind][0] == '"' else ("comment", "*/")
            raise Error(
                "syntax", f"This {what} is never closed.", hint=f"End it with `{closer}`.", span=match.span(kind)
            )
        if kind != "comment":
            tokens.append(Token(kind, match[kind] if kind == "string" else normal(match[kind]), *match.span(kind)))
        if kind == "end":
            break
    return tokens


def _unescape(match: re.Match[str]) -> str:
    if code := match[1] or match[2]:
        return chr(int(code, 16))
    # Any other backslash stays, so that "\d" can be written in a pattern.
    return _ESCAPED.get(match[3], match[0])


def string_value(token: Token) -> str:
    return normal(unescaped(token))


def unescaped(token: Token) -> str:
    """A string's characters. Those that are escaped are not yet joined with their neighbours."""
    text = token.text[1:-1]
    if "\\" not in text and text.isascii():
        return text
    # Splitting gives what was typed, and then the three groups of each escape.
    typed = [normal(piece) for piece in _ESCAPE.split(text)[::4]]
    escapes = [*map(_unescape, _ESCAPE.finditer(text)), ""]
    try:
        return "".join(map(str.__add__, typed, escapes)).encode("utf-16", "surrogatepass").decode("utf-16")
    except UnicodeError:
        raise Error("syntax", "The text holds half of a surrogate pair.", span=token.span) from None
