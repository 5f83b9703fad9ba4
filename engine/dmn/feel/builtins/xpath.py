"""XPath's regular expressions, which FEEL uses, in the dialect of the `regex` library.

Java's common additions (`\\b`, lookaround, `(?i)`) pass through, since other engines' models use them.
"""

import re
from functools import lru_cache

import regex

from dmn.errors import Error
from dmn.feel.messages import quoted
from dmn.limits import MAX_NESTING, MAX_PATTERN_LENGTH
from dmn.patterns import Pattern

_ESCAPE = re.compile(r"\\(?:[pP]\{[\w=-]+\}|u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|[1-9]|[nrtfdDsSwWiIcCbBAzZ]|[\W_])")
_GROUP = re.compile(r"\((?!\?|\*)|\(\?(?:[:=!>]|<[=!]|<[A-Za-z]\w*>|[ims]+(?::|(?=\))))")
_REPEAT = re.compile(r"\{([0-9]{1,9})(?:,[0-9]{0,9})?\}")
_NAME_START = r"\p{L}_:"
_NAME_PART = _NAME_START + r"\p{Nd}\p{M}.\-\u00b7"
_XML_CLASSES = {"i": _NAME_START, "c": _NAME_PART}


@lru_cache(maxsize=256)
def compile_pattern(pattern: str, flags: str) -> Pattern:
    if not set(flags) <= set("smixq"):
        raise Error("invalid_value", f"{quoted(flags)} are not flags of a pattern.", hint="They are s, m, i, x and q.")
    _check_size(len(pattern))
    try:
        translated = regex.escape(pattern) if "q" in flags else _Translator(pattern, flags).translate()
        return Pattern(regex.compile(f"(?i){translated}" if "i" in flags else translated, cache_pattern=False))
    except (regex.error, ValueError, OverflowError, RecursionError):
        raise Error("invalid_value", f"{quoted(pattern)} is not a valid pattern.") from None


def _check_size(size: int) -> None:
    if size > MAX_PATTERN_LENGTH:
        raise Error("limit", f"The pattern, with its repeats written out, is over {MAX_PATTERN_LENGTH:,} characters.")


def _without_spaces(pattern: str) -> str:
    """The flag x drops white space everywhere but in square brackets."""
    kept, depth, escaped = [], 0, False
    for character in pattern:
        if character in " \t\r\n" and not depth:
            continue
        if not escaped:
            depth = max(0, depth + (character == "[") - (character == "]"))
        escaped = character == "\\" and not escaped
        kept.append(character)
    return "".join(kept)


class _Translator:
    def __init__(self, pattern: str, flags: str) -> None:
        self.text = _without_spaces(pattern) if "x" in flags else pattern
        self.position = 0
        self.groups = 0
        self.open_groups: list[int] = []
        if inline := re.match(r"\(\?([ims]+)\)", self.text):
            flags += inline[1]
        self.symbols = {
            ".": r"(?s:.)" if "s" in flags else r"[^\n\r]",
            "^": r"(?:\A|(?<=\n)(?!\Z))" if "m" in flags else r"\A",
            "$": r"(?=\n|\Z)" if "m" in flags else r"\Z",
        }

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str]:
        match = pattern.match(self.text, self.position)
        if not match:
            raise ValueError("unknown syntax")
        self.position = match.end()
        return match

    def translate(self) -> str:
        """Also measures the pattern with its repeats written out, which is how the library holds it in memory."""
        pieces, sizes, last = [], [0], 0
        while self.position < len(self.text):
            character = self.text[self.position]
            if character == "(":
                pieces.append(self._open_group())
                sizes.append(1)
            elif character == "{":
                repeat = self._take(_REPEAT)
                pieces.append(repeat[0])
                copies = max(int(repeat[1]) + ("," in repeat[0]), 1)
                sizes[-1] += last * (copies - 1)
                last *= copies
            else:
                pieces.append(self._atom(character))
                if character == "+":
                    sizes[-1] += last
                    last *= 2
                elif character not in "*?":
                    last = sizes.pop() if character == ")" and len(sizes) > 1 else 1
                    sizes[-1] += last
            if len(sizes) > MAX_NESTING:
                raise ValueError("groups nested too deeply")
            _check_size(sizes[-1])
        return "".join(pieces)

    def _open_group(self) -> str:
        text = self._take(_GROUP)[0]
        captures = text == "(" or (text.startswith("(?<") and text.endswith(">"))
        self.groups += captures
        self.open_groups.append(self.groups if captures else 0)
        return text

    def _atom(self, character: str) -> str:
        if character == "\\":
            return self._escape(in_class=False)
        self.position += 1
        if character == ")":
            del self.open_groups[-1:]
        return self._character_class() if character == "[" else self.symbols.get(character, character)

    def _escape(self, *, in_class: bool) -> str:
        text = self._take(_ESCAPE)[0]
        letter = text[1]
        if in_class and letter in "123456789bBAzZIC":
            raise ValueError("an escape that no class can hold")
        if letter.isdecimal():
            return self._back_reference(letter)
        if members := _XML_CLASSES.get(letter.lower()):
            return members if in_class else f"[{'^' * letter.isupper()}{members}]"
        if letter in "pP" and text[3:5] == "Is" and _is_block(text[5:-1]):
            return f"\\{letter}{{Block={text[5:]}"
        return r"\Z" if letter == "z" else text

    def _back_reference(self, digits: str) -> str:
        """A further digit belongs to it only if there is such a group."""
        while (more := self.text[self.position : self.position + 1]).isdecimal() and int(digits + more) <= self.groups:
            digits += more
            self.position += 1
        if int(digits) > self.groups or int(digits) in self.open_groups:
            raise ValueError("a reference to a group that has not ended")
        return f"\\g<{digits}>"

    def _character_class(self) -> str:
        """What follows a `[`. XPath subtracts one class from another with `[a-z-[aeiou]]`."""
        members = ""
        while self.position < len(self.text):
            character = self.text[self.position]
            if character == "\\":
                members += self._escape(in_class=True)
                continue
            self.position += 1
            if character == "]" and members not in ("", "^"):
                return f"[{members}]"
            if character == "-" and members and self.text.startswith("[", self.position):
                self.position += 1
                excluded = self._character_class()
                self._take(re.compile(r"\]"))
                return f"(?:(?!{excluded})[{members}])"
            if character in "[]":
                break
            members += character
        raise ValueError("a class that is not closed")


def _is_block(name: str) -> bool:
    try:
        regex.compile(rf"\p{{Block={name}}}", cache_pattern=False)
    except regex.error:
        return False
    return True
