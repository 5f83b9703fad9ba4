"""Recognizes the other languages that Camunda allows in a cell, often without saying so."""

import re

from dmn.errors import Error
from dmn.feel.messages import shortened

_STRING = re.compile(r'"(?:[^"\\]|\\.)*+"?')
_SIGNS = {
    "JUEL": re.compile(r"[$#]\{|\w (?:eq|ne|lt|gt|le|ge) \w|\bempty \w"),
    "JavaScript": re.compile(r"===|!==|=>|\b(?:Math|JSON|Date)\.\w|\b(?:var|let|const|new|typeof) \w|;\s*\Z"),
    "Python": re.compile(r"\b(?:True|False|None|lambda|elif)\b|\b(?:len|str|int)\(|\b(?:import|def) \w"),
    "JUEL or JavaScript": re.compile(r"==|&&|\|\||![A-Za-z(]|\w\.[a-z]\w*\(|\w \? [^:?]*+:"),
}


def foreign_language(text: str) -> str:
    """The language that a text seems to be in. Ask only about a text that has failed as FEEL."""
    code = _STRING.sub('""', text)
    return next((language for language, sign in _SIGNS.items() if sign.search(code)), "")


def language_error(
    language: str, *, guessed: bool = False, hint: str = "", span: tuple[int, int] | None = None
) -> Error:
    known = {"juel": "JUEL", "javascript": "JavaScript", "python": "Python", "groovy": "Groovy"}
    name = known.get(language.lower(), shortened(language))
    message = f"This {'looks like' if guessed else 'is written in'} {name}, and only FEEL runs here."
    return Error("foreign_language", message, hint=hint or "Rewrite it in FEEL.", span=span)
