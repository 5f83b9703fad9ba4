"""Examples as lines of text: `expression  // result`, or `expression  // error: start of the message`."""

import re
from datetime import UTC, datetime

from dmn import feel
from dmn.errors import Error

NOW = datetime(2024, 6, 15, 12, tzinfo=UTC)


def read_examples(text):
    lines = [line for line in text.splitlines() if line.strip() and not line.startswith("//")]
    return [tuple(re.split(r"\s+// ", line, maxsplit=1)) for line in lines]


def outcome_of(expression):
    try:
        return feel.to_text(feel.evaluate(expression, now=NOW))
    except Error as error:
        return f"error: {error}" if error.span else "an error with no place"


def wrong_examples(examples):
    outcomes = [(expression, expected, outcome_of(expression)) for expression, expected in examples]
    return [
        f"{expression} gives {found}, not {expected}"
        for expression, expected, found in outcomes
        if not (found.startswith(expected) if expected.startswith("error") else found == expected)
    ]


def matches(cell, value, variables):
    values = feel.to_feel(variables)
    names = feel.Names.of_values(values)
    return feel.compile_tests(feel.parse_tests(cell, names), names)(feel.evaluate(value), feel.Scope(values))
