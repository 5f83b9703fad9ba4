"""What to warn an approver of: values that the user never gave, and characters that cannot be seen."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import islice
from typing import Any

import regex

from access.text import Path, fold_words, leaves
from dmn import count_steps
from toolbox.guard.arguments import label
from toolbox.guard.call_parser import quoted
from toolbox.guard.validation import is_number

MAX_COMPARED = 200
_VALUE_STEPS = 20

_NUMBER = regex.compile(r"(?<![a-z0-9]|[0-9][.,])-?[0-9]++(?:[.,'][0-9]++| [0-9]{3}(?![0-9]))*+")
# A mark for thousands, and the decimal mark that goes with it.
_SPELLINGS = [
    (regex.compile(rf"-?(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{groups}][0-9]{{3}})+)(?:[{point}][0-9]{{1,{most}}})?"), point)
    for groups, point, most in ((",' ", ".", 100), (". ", ",", 2))
]
# A value must not be a mere piece of a longer word, number or address.
_GOES_BEFORE = regex.compile(r"[a-z0-9][-_.@+]?\Z")
_GOES_AFTER = regex.compile(r"[-_.@+]?[a-z0-9]")
_UNSEEN = regex.compile(r"(?![\t\n\r])[\p{Cc}\p{Cf}]")


def warnings(args: dict[str, Any], message: str) -> list[str]:
    values = [(path, value) for path, value in leaves(args) if value not in (None, "")]
    count_steps(len(message) + _VALUE_STEPS * len(values))
    found = []
    if message.strip():
        text = fold_words(message)
        numbers = set(_numbers(text))
        absent = [
            f"{_name(path)} ({quoted(value)})"
            for path, value in values[:MAX_COMPARED]
            if not (value in numbers if is_number(value) else _appears(fold_words(str(value)), text))
        ]
        if absent:
            found.append(f"Not in the user's message: {', '.join(absent)}.")
        if len(values) > MAX_COMPARED:
            found.append(f"Only the first {MAX_COMPARED} values were looked for in the user's message.")
    hiding = (_name(path) for path, value in values if _UNSEEN.search(f"{_name(path)}{value}"))
    if names := list(islice(hiding, MAX_COMPARED)):
        found.append(f"Holds characters that you cannot see: {', '.join(names)}.")
    return found


def _name(path: Path) -> str:
    return label(path).strip("`")


def _numbers(text: str) -> Iterator[Decimal]:
    for written in _NUMBER.findall(text):
        for spelling, point in _SPELLINGS:
            if spelling.fullmatch(written):
                yield Decimal(regex.sub(rf"[^-0-9{point}]", "", written).replace(",", "."))
                break


def _appears(value: str, text: str) -> bool:
    start = -1
    for _ in range(MAX_COMPARED):
        if (start := text.find(value, start + 1)) < 0:
            break
        if not _GOES_BEFORE.search(text[max(start - 2, 0) : start]) and not _GOES_AFTER.match(text, start + len(value)):
            return True
    return False
