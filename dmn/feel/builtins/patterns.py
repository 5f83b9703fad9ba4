"""Functions that match patterns, under the call's time limit."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import regex

from dmn.errors import Error
from dmn.feel.builtins.registry import builtin
from dmn.feel.builtins.xpath import compile_pattern
from dmn.feel.scope import Scope, check_length
from dmn.limits import MAX_PATTERN_SECONDS

_REPLACEMENT = regex.compile(r"\$([0-9]{1,9})|\\([\\$])|([^\\$]+|\\)|\$", regex.DOTALL)
_MATCH_STEPS = 5


@contextmanager
def _timed(scope: Scope) -> Iterator[float]:
    """Gives the seconds that are left. Time spent waiting for other threads is not counted."""
    budget, start = scope.budget, time.thread_time()
    try:
        if budget.pattern_seconds <= 0:
            raise TimeoutError
        yield budget.pattern_seconds
    except (TimeoutError, MemoryError):
        message = f"Matching patterns takes more than {MAX_PATTERN_SECONDS} seconds."
        raise Error("limit", message, hint="Avoid a repeat inside a repeat, such as `(a+)+`.") from None
    finally:
        budget.pattern_seconds -= time.thread_time() - start


def _found(text: str, pattern: str, flags: str | None, scope: Scope) -> Iterator[regex.Match[str]]:
    with _timed(scope) as seconds:
        for match in compile_pattern(pattern, flags or "").finditer(text, timeout=seconds):
            scope.spend(_MATCH_STEPS)
            yield match


@builtin("matches(input: string, pattern: string, flags?: string?)", steps=20)
def matches(text: str, pattern: str, flags: str | None = None, *, scope: Scope) -> bool:
    with _timed(scope) as seconds:
        return compile_pattern(pattern, flags or "").search(text, timeout=seconds) is not None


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
            raise Error(
                "invalid_value",
                "In a replacement, `$` must be followed by a group's number.",
                hint=r"Write `\$` for a dollar sign.",
            )
    return pieces


@builtin("replace(input: string, pattern: string, replacement: string, flags?: string?)", steps=30)
def replace(text: str, pattern: str, replacement: str, flags: str | None = None, *, scope: Scope) -> str:
    with _timed(scope):
        groups = compile_pattern(pattern, flags or "").groups
    scope.spend(2 * (replacement.count("$") + replacement.count("\\")))
    template = [replacement] if "q" in (flags or "") else _template(replacement, groups)
    pieces, position, length = [], 0, 0
    for match in _found(text, pattern, flags, scope):
        scope.spend(len(template))
        for piece in (text[position : match.start()], *template):
            pieces.append(piece if isinstance(piece, str) else match[piece] or "")
            length += len(pieces[-1])
            check_length(length)
        position = match.end()
    return "".join(pieces) + text[position:]


@builtin("split(string: string, delimiter: string)", steps=30)
def split(text: str, delimiter: str, *, scope: Scope) -> list[str]:
    parts, position = [], 0
    for match in _found(text, delimiter, "", scope):
        if match[0] or position < match.start() < len(text):
            parts.append(text[position : match.start()])
            position = match.end()
    return [*parts, text[position:]]


@builtin("extract(string: string, pattern: string)", steps=30)
def extract(text: str, pattern: str, *, scope: Scope) -> list[str]:
    return [match[0] for match in _found(text, pattern, "", scope)]
