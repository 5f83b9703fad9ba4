"""JSON Schema's patterns are ECMA-262's. This rewrites one in the `regex` package's dialect, for `dmn.patterns`."""

import sys
from functools import lru_cache

import regex

from dmn.patterns import Pattern

MAX_LENGTH = 5000
# `regex` writes out the least count of a repeat when it compiles, so nested counts multiply its memory.
MAX_UNROLLED = 20_000

type Ranges = list[tuple[int, int]]

_SPACES = "\t\n\v\f\r \xa0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff"
_SETS: dict[str, Ranges] = {
    "d": [(0x30, 0x39)],
    "w": [(0x30, 0x39), (0x41, 0x5A), (0x5F, 0x5F), (0x61, 0x7A)],
    "s": sorted([(0x2000, 0x200A), *((ord(each), ord(each)) for each in _SPACES)]),
}
_CONTROLS = {"t": 9, "n": 10, "v": 11, "f": 12, "r": 13, "0": 0, "b": 8}
_ESCAPE = (
    r"\\(?:u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|u\{[0-9a-fA-F]{1,6}\}"
    r"|x[0-9a-fA-F]{2}|c[A-Za-z]|[pP]\{[\w=]+\}|0[0-9]|.)"
)
_MEMBER = regex.compile(rf"({_ESCAPE}|.)(?:-({_ESCAPE}|.))?", regex.DOTALL)
_TOKEN = regex.compile(
    rf"""(?P<set>\[(?:\\.|[^\]\\])*+\])
    |(?P<open>\((?:\?(?:[:=!]|<[=!]|<[A-Za-z_]\w*>))?)
    |(?P<repeat>(?:[*+?]|\{{(?P<least>[0-9]+)(?:,[0-9]*)?\}})\??)
    |\\(?P<back>[1-9][0-9]*)|\\k<(?P<back>\w+)>
    |{_ESCAPE}|.""",
    regex.DOTALL | regex.VERBOSE,
)
_PLAIN = {"^": r"\A", "$": r"\Z", "|": "|", r"\b": r"(?a:\b)", r"\B": r"(?a:(?!\b))"}


class BadPattern(Exception):
    pass


@lru_cache(maxsize=512)
def compiled(pattern: str) -> Pattern:
    if len(pattern) > MAX_LENGTH:
        raise BadPattern(f"it is longer than {MAX_LENGTH:,} characters")
    try:
        return Pattern(regex.compile(_translate(pattern), regex.VERSION0))
    except regex.error as error:
        raise BadPattern(str(error).partition(" at position")[0]) from None
    except (RecursionError, OverflowError, ValueError):
        raise BadPattern("it is too large or too deeply nested") from None


@lru_cache(maxsize=512)
def flat(pattern: str) -> regex.Pattern[str] | None:
    """The library's own form of a short pattern with no choices but two repeats. On a short text it cannot be slow."""
    tokens = list(_TOKEN.finditer(pattern))
    has_choices = any(token["open"] or token[0] == "|" for token in tokens)
    if has_choices or len(pattern) > 200 or sum(bool(token["repeat"]) for token in tokens) > 2:
        return None
    return regex.compile(_translate(pattern), regex.VERSION0)


def _translate(pattern: str) -> str:
    pieces = []
    # The unrolled size of each open group, and of the last thing that can be repeated.
    sizes, last = [0], 0
    for token in _TOKEN.finditer(pattern):
        piece = token[0]
        if token["repeat"]:
            if not last:
                raise BadPattern(f"`{piece}` at character {token.start() + 1} has nothing to repeat")
            sizes[-1] += last * int((token["least"] or "0")[:9])
            last = 0
        elif token["open"]:
            sizes.append(1)
            last = 0
        elif piece == ")":
            if len(sizes) == 1:
                raise BadPattern("a `)` closes nothing")
            last = sizes.pop()
            sizes[-1] += last
        elif piece in _PLAIN:
            piece, last = _PLAIN[piece], 0
        else:
            piece, last = _atom(token), 1
            sizes[-1] += 1
        if sizes[-1] > MAX_UNROLLED:
            raise BadPattern(f"its repeat counts multiply to more than {MAX_UNROLLED:,}")
        pieces.append(piece)
    return "".join(pieces)


def _atom(token: regex.Match[str]) -> str:
    text = token[0]
    if group := token["back"]:
        # In ECMA-262, a group that took no part matches the empty text.
        return rf"(?({group})\g<{group}>)"
    if token["set"]:
        negated = text.startswith("[^")
        members = "".join(_range(*each.groups()) for each in _MEMBER.finditer(text[1 + negated : -1]))
        if not members:
            return "(?s:.)" if negated else "(?!)"
        return f"[{'^' * negated}{members}]"
    if text in ("[", "\\"):
        raise BadPattern(f"the `{text}` at character {token.start() + 1} is left open")
    return r"[^\n\r\u2028\u2029]" if text == "." else f"[{_member(text)}]"


def _range(first: str, last: str | None) -> str:
    if last is None:
        return _member(first)
    # Beside a set such as `\w`, a hyphen is only itself.
    hyphen = r"\-" if any(each[:2].lower() in (r"\d", r"\w", r"\s", r"\p") for each in (first, last)) else "-"
    return _member(first) + hyphen + _member(last)


def _member(text: str) -> str:
    """A character or an escape, as it can stand between square brackets."""
    letter = text[1:2]
    if letter in ("p", "P") and len(text) > 2:
        return text
    if ranges := _SETS.get(letter.lower()):
        if letter.isupper():
            starts, ends = [0, *(high + 1 for _, high in ranges)], [*(low - 1 for low, _ in ranges), sys.maxunicode]
            ranges = [(low, high) for low, high in zip(starts, ends, strict=True) if low <= high]
        return "".join(rf"\U{low:08x}-\U{high:08x}" for low, high in ranges)
    return rf"\U{_code(text):08x}"


def _code(text: str) -> int:
    letter, rest = text[1:2], text[2:]
    if not letter or not (letter.isascii() and letter.isalnum()):
        return ord(text[-1])
    if letter in _CONTROLS and not rest:
        return _CONTROLS[letter]
    if letter == "c" and rest:
        return ord(rest) % 32
    if letter == "u" and "\\" in rest:
        return ord(bytes.fromhex(rest.replace("\\u", "")).decode("utf-16-be"))
    if letter in "ux" and rest:
        return int(rest.strip("{}"), 16)
    raise BadPattern(f"`{text}` means nothing in ECMA-262, whose patterns JSON Schema uses")
