"""A valid pattern as a tree. It reads as much of `regex`'s syntax as XPath's and ECMA-262's patterns come to."""

from __future__ import annotations

import re
import sys
from typing import NamedTuple

import regex

UNBOUNDED = sys.maxsize

_ONE = r"\[\^?\]?(?:\\.|[^\]\\])*+\]|\\[pP]\{[^}]*\}|\\x..|\\u....|\\U........|\\.|[^|)]"
_TOKEN = re.compile(
    rf"""\(\?(?P<flags>[aims]+)\)
    |(?P<anchor>\\[AZbB])
    |\\g<(?P<again>\w+)>
    |\(\?\((?P<again_if>\w+)\)\\g<\w+>\)
    |(?P<open>\((?:\?(?:<?[=!]|>|<(?P<name>\w+)>|(?P<scoped>[aims]*):))?)
    |{_ONE}""",
    re.VERBOSE | re.DOTALL,
)
_REPEAT = re.compile(r"(?:([*+?])|\{([0-9]+)(,([0-9]*))?\})([?+]?)")
_COUNTS = {"*": (0, UNBOUNDED), "+": (1, UNBOUNDED), "?": (0, 1)}


class Character(NamedTuple):
    """`source` is a pattern for exactly one character."""

    source: str


class Anchor(NamedTuple):
    """`source` is a pattern for a place between characters."""

    source: str


class BackReference(NamedTuple):
    """A back-reference. If its group took no part, it matches the empty text where it is `lenient`, and else fails."""

    group: int
    any_case: bool
    lenient: bool


class Choice(NamedTuple):
    """Each option is a sequence. `group` is the number under which the text is captured, or 0."""

    options: list[list[Node]]
    group: int = 0


class Atomic(NamedTuple):
    """What is matched once and never tried again. `kind` is `=`, `!`, `<=`, `<!` or `>`, as after its `(?`."""

    body: Node
    kind: str


class Repeat(NamedTuple):
    body: Node
    least: int
    most: int
    lazy: bool


type Node = Character | Anchor | BackReference | Choice | Atomic | Repeat


def parse(compiled: regex.Pattern[str]) -> Node:
    return _Parser(compiled).choice("")


class _Parser:
    def __init__(self, compiled: regex.Pattern[str]) -> None:
        self.text, self.names = compiled.pattern, compiled.groupindex
        self.position = self.groups = 0

    def choice(self, flags: str, group: int = 0) -> Node:
        """Up to and including the `)`, if there is one."""
        options: list[list[Node]] = [[]]
        while self.position < len(self.text):
            if token := _TOKEN.match(self.text, self.position):
                self.position = token.end()
                if token["flags"]:
                    flags += token["flags"]
                else:
                    options[-1].append(self._item(token, flags))
                options[-1][-1:] = map(self._repeated, options[-1][-1:])
                continue
            self.position += 1
            if self.text[self.position - 1] == ")":
                break
            options.append([])
        sources = [option[0].source for option in options if len(option) == 1 and type(option[0]) is Character]
        if len(sources) == len(options):  # such as `(?:a|b)`, whose repeat is a run of characters
            one = Character(f"(?>{'|'.join(sources)})" if sources[1:] else sources[0])
            return Choice([[one]], group) if group else one
        return Choice(options, group)

    def _item(self, token: re.Match[str], flags: str) -> Node:
        if name := token["again"] or token["again_if"]:
            return BackReference(self.names.get(name) or int(name), "i" in flags, bool(token["again_if"]))
        if not token["open"]:
            source = f"(?{flags}:{token[0]})" if flags else token[0]
            return Anchor(token[0] if token[0] == r"\A" else source) if token["anchor"] else Character(source)
        if token[0] == "(" or token["name"]:
            number = self.names[token["name"]] if token["name"] else self.groups + 1
            self.groups = max(self.groups, number)
            return self.choice(flags, number)
        inner = self.choice(flags + (token["scoped"] or ""))
        return Atomic(inner, token[0][2:]) if token["scoped"] is None else inner

    def _repeated(self, node: Node) -> Node:
        if not (repeat := _REPEAT.match(self.text, self.position)):
            return node
        self.position = repeat.end()
        sign, least, comma, most, manner = repeat.groups()
        counts = _COUNTS.get(sign) or (int(least), int(most or UNBOUNDED) if comma else int(least))
        node = Repeat(node, *counts, lazy=manner == "?")
        return Atomic(node, ">") if manner == "+" else node


def widths(node: Node) -> tuple[int, int]:
    """The fewest and the most characters that it can match."""
    match node:
        case Character():
            return 1, 1
        case BackReference():
            return 0, UNBOUNDED
        case Choice(options):
            sizes = [[widths(item) for item in option] for option in options]
            return min(sum(low for low, _ in one) for one in sizes), max(sum(high for _, high in one) for one in sizes)
        case Repeat(body, least, most):
            low, high = widths(body)
            return low * least, high * most
        case Atomic(body, ">"):
            return widths(body)
    return 0, 0
