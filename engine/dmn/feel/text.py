"""One spelling for each text: an accent may be typed as part of its letter or after it, and both mean the same."""

import re
import unicodedata

import regex

from dmn.errors import Error
from dmn.limits import MAX_MARKS

# Putting a letter's marks in order takes time by the square of their number.
_TOO_MANY_MARKS = regex.compile(rf"(?<![\p{{M}}])\p{{M}}{{{MAX_MARKS + 1}}}")
_CLASS_OR_REST = re.compile(r"(\[(?:\\.|[^\]\\])*+\]?)|(?:\\.?|[^\[\\])++", re.DOTALL)


def normal(text: str) -> str:
    """The text in Unicode's form NFC, which all strings and names in FEEL have."""
    if text.isascii() or unicodedata.is_normalized("NFC", text):
        return text
    if _TOO_MANY_MARKS.search(text):
        raise Error("limit", f"A letter has more than {MAX_MARKS} accents or other marks.")
    return unicodedata.normalize("NFC", text)


def normal_pattern(pattern: str) -> str:
    """In square brackets each character stands alone, and may be the end of a range. So those stay as they are."""
    return _CLASS_OR_REST.sub(lambda part: part[1] or normal(part[0]), pattern)
