"""The built-in functions: those of DMN 1.5, and the further ones that Camunda's and Signavio's models use."""

from dmn.feel.builtins import contexts, conversion, dates, lists, logic, numbers, patterns, ranges, strings  # noqa: F401
from dmn.feel.builtins.registry import BUILTINS
from dmn.feel.builtins.signavio import SIGNAVIO

CALLABLE = BUILTINS | SIGNAVIO

# Functions that are left out on purpose, and what to write instead.
_RANDOM = "The same facts must give the same answer, so pass a random value in as a fact."
ADVICE = {
    "random number": _RANDOM,
    "uuid": _RANDOM,
    "round": "Tools differ on how it rounds a half. Write `round half up(n, scale)`, or `decimal(n, scale)`.",
    "mid": "Tools differ on where it starts. Write `substring(text, start, length)`, which counts from 1.",
    "weekday": "Tools differ on which day is 1. Write `day of week(date)`, or `date.weekday`, where Monday is 1.",
}

__all__ = ["ADVICE", "BUILTINS", "CALLABLE"]
