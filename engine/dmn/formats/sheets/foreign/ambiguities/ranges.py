"""Ranges that touch, such as `0-2` and `2-10`, which leave open where 2 belongs."""

import re

from dmn.formats.sheets.foreign.plan import Column, TablePlan
from dmn.formats.sheets.questions import Choice

_END = r'-?[0-9]+(?:\.[0-9]+)?|[a-z ]+\("[^"]*"\)'
_RANGE = re.compile(rf"([\[(])({_END})\.\.({_END})([\])])")
_LIMIT = re.compile(rf"([<>])= ({_END})")
_ZEROS = re.compile(r"(?<=[0-9])\.0+$|(\.[0-9]*[1-9])0+$")


def resolve_ranges(plan: TablePlan, column: Column, tests: list[str]) -> list[str]:
    """`tests` are the column's cells as FEEL. A stated hit policy settles it, and so do brackets and signs."""
    if plan.policy or plan.is_formal or not any(map(_RANGE.fullmatch, set(tests))):
        return tests
    others = [one for one in plan.having("input") if one is not column]
    starts: dict[tuple[str, ...], int] = {}
    ends: dict[tuple[str, ...], int] = {}
    for index, test in enumerate(tests):
        low, high = _included_ends(test)
        rest = [one.cells[index].text for one in others] if low != high else None
        for found, value in [(starts, low), (ends, high)]:
            if value and rest is not None:
                found[(_ZEROS.sub(r"\1", value), *rest)] = index
    pairs = [(index, starts[key], key[0]) for key, index in ends.items() if key in starts]
    pairs = [pair for pair in pairs if not all(column.cells[at].text[0] in "[]()<>≤≥" for at in pair[:2])]
    if not pairs:
        return tests
    is_lower, tests = _ask_shared(plan, column, pairs) == "lower", list(tests)
    for before, after, _ in pairs:
        if is_lower:
            tests[after] = re.sub(r"^\[", "(", tests[after]).replace(">=", ">")
        else:
            tests[before] = re.sub(r"\]$", ")", tests[before]).replace("<=", "<")
    return tests


def _included_ends(test: str) -> tuple[str, str]:
    if found := _RANGE.fullmatch(test):
        return found[2] * (found[1] == "["), found[3] * (found[4] == "]")
    found = _LIMIT.fullmatch(test)
    return ("", "") if not found else (found[2], "") if found[1] == ">" else ("", found[2])


def _ask_shared(plan: TablePlan, column: Column, pairs: list[tuple[int, int, str]]) -> str:
    before, after, value = pairs[0]
    value = value.split('"')[1] if '"' in value else value
    low, high = (column.cells[at].text for at in (before, after))
    choices = [
        Choice(id, f"The rule that {verb} at {value}", plan.in_words([(index, {column.at: value})]))
        for id, verb, index in [("lower", "ends", before), ("upper", "starts", after)]
    ]
    text = f"Both “{low}” and “{high}” take in {value}. Which is for exactly {value}?"
    cells = plan.positions(column, (at for at, *_ in pairs))
    return plan.ask("shared-limit", column, f"{text} Other ranges that touch follow suit.", cells, choices)
