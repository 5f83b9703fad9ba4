"""Functions that match patterns, under the call's limit."""

from collections.abc import Iterator

import regex

from dmn.errors import Error
from dmn.feel.builtins.registry import builtin
from dmn.feel.builtins.xpath import compile_pattern
from dmn.feel.scope import Scope, check_length
from dmn.patterns import Match, Pattern
from dmn.step_limit import count_steps

_REPLACEMENT = regex.compile(r"\$([0-9]{1,9})|\\([\\$])|([^\\$]+|\\)|\$", regex.DOTALL)
_MATCH_STEPS = 5
_COMPILE_STEPS = 50


def _pattern(pattern: str, flags: str | None, scope: Scope) -> Pattern:
    """A call pays for compiling each pattern once, so that its answer does not depend on what is in the cache."""
    budget, key = scope.budget, (pattern, flags or "")
    if key not in budget.patterns:
        count_steps(_COMPILE_STEPS * len(pattern))  # before the work, which cannot be stopped
        budget.patterns[key] = compile_pattern(*key)
        budget.spend_on_patterns(_COMPILE_STEPS * len(pattern))
    return budget.patterns[key]


def _found(text: str, pattern: str, flags: str | None, scope: Scope) -> Iterator[Match]:
    for match in _pattern(pattern, flags, scope).matches(text, scope.budget.spend_on_patterns):
        scope.spend(_MATCH_STEPS)
        yield match


@builtin("matches(input: string, pattern: string, flags?: string?)", steps=20)
def matches(text: str, pattern: str, flags: str | None = None, *, scope: Scope) -> bool:
    return _pattern(pattern, flags, scope).search(text, scope.budget.spend_on_patterns) is not None


def _template(replacement: str, groups: int) -> list[str | int]:
    """Pieces of text, and the numbers of groups. As in XPath, `$12` is group 1 and a "2" unless there are 12 groups."""
    pieces: list[str | int] = []
    for match in _REPLACEMENT.finditer(replacement):
        if digits := match[1]:
            length = len(digits)
            while length > 1 and int(digits[:length]) > groups:
                length -= 1
            pieces += [int(digits[:length]) if int(digits[:length]) <= groups else "", digits[length:]]
        elif text := match[2] or match[3]:
            pieces.append(text)
        else:
            hint = r"Write `\$` for a dollar sign."
            raise Error("invalid_value", "In a replacement, `$` must be followed by a group's number.", hint=hint)
    return pieces


@builtin("replace(input: string, pattern: string, replacement: string, flags?: string?)", steps=30)
def replace(text: str, pattern: str, replacement: str, flags: str | None = None, *, scope: Scope) -> str:
    groups = _pattern(pattern, flags, scope).groups
    scope.spend(2 * (replacement.count("$") + replacement.count("\\")))
    template = [replacement] if "q" in (flags or "") else _template(replacement, groups)
    pieces, position, length = [], 0, 0
    for match in _found(text, pattern, flags, scope):
        scope.spend(len(template))
        for piece in (text[position : match.start], *template):
            pieces.append(piece if isinstance(piece, str) else match.group(piece))
            length += len(pieces[-1])
            check_length(length)
        position = match.end
    return "".join(pieces) + text[position:]


@builtin("split(string: string, delimiter: string)", steps=30)
def split(text: str, delimiter: str, *, scope: Scope) -> list[str]:
    parts, position = [], 0
    for match in _found(text, delimiter, "", scope):
        if match.group() or position < match.start < len(text):
            parts.append(text[position : match.start])
            position = match.end
    return [*parts, text[position:]]


@builtin("extract(string: string, pattern: string)", steps=30)
def extract(text: str, pattern: str, *, scope: Scope) -> list[str]:
    return [match.group() for match in _found(text, pattern, "", scope)]
