"""FEEL as plain words. What has no plain reading is quoted as it was written, so the words never say less than it."""

import re
from collections.abc import Mapping, Sequence
from decimal import Decimal

from dmn import feel
from dmn.document import Rule, Table
from dmn.errors import Error
from dmn.feel import syntax as s
from dmn.feel.names import NO_NAMES, Names
from dmn.measures import NO_MEASURE, Measure, Quantity

_AMOUNTS = {"=": "", "!=": "not ", "<": "less than ", "<=": "at most ", ">": "more than ", ">=": "at least "}
_MOMENTS = _AMOUNTS | {"<": "before ", "<=": "no later than ", ">": "after ", ">=": "no earlier than "}
_DATE_UNITS = {"Y": "year", "M": "month", "D": "day"}
_CLOCK_UNITS = {"H": "hour", "M": "minute", "S": "second"}


def say_duration(text: str) -> str:
    """`P1DT2H` as "1 day 2 hours". Any other text, or a negative length, stays as it is."""
    if not re.fullmatch("P(?:[0-9]+[YMD])*(?:T(?:[0-9]+[HMS])+)?", text):
        return text
    spans = [
        f"{count} {units[unit]}{'' if count == '1' else 's'}"
        for part, units in zip(text.split("T"), (_DATE_UNITS, _CLOCK_UNITS), strict=False)
        for count, unit in re.findall("([0-9]+)(.)", part)
    ]
    return " ".join(spans) or text


def say_value(value: feel.Value) -> str:
    match value:
        case None:
            return "nothing"
        case bool():
            return "yes" if value else "no"
        case str():
            return value or "an empty text"
        case list():
            return "; ".join(map(say_value, value)) or "an empty list"
        case dict():
            return "(" + ", ".join(f"{key}: {say_value(item)}" for key, item in value.items()) + ")"
        case Quantity():
            return str(value)
        case Decimal() | feel.Range() | feel.Function():
            return feel.to_text(value)
        case feel.DaysDuration() | feel.YearsDuration():
            return say_duration(str(value))
    return str(value)


def say_test(text: str, subject: str, names: Names = NO_NAMES, measure: Measure = NO_MEASURE) -> str:
    """Such as "amount is more than 500". Empty for a cell that matches anything. Raises if the cell is no FEEL."""
    tests = feel.parse_tests(text, names)
    if not tests.items:
        return ""
    if not any(feel.is_condition(item) or feel.uses_input(item) for item in tests.items):
        items = [_measured(item, measure) for item in tests.items] if measure else tests.items
        return f"{subject} is {_alternatives(items, text, negated=tests.negated)}"
    parts = joined([_clause(item, text, subject) for item in tests.items], "or")
    return f"it is not so that {parts}" if tests.negated else f"either {parts}" if len(tests.items) > 1 else parts


def say_expression(text: str, names: Names = NO_NAMES, measure: Measure = NO_MEASURE) -> str:
    """A value, or a condition such as a hold's. Raises if the text is no FEEL."""
    return _said(_measured(feel.parse(text, names), measure), text, "it") if text.strip() else "nothing"


def say_rule(
    table: Table, rule: Rule, name: str = "the result", names: Names = NO_NAMES, measures: Mapping[str, Measure] = {}
) -> str:
    """Such as "When hours is at most 4, then decision is approve." `name` stands for an unnamed output.

    `measures` go by column id.
    """
    conditions, results = [], []
    for column, text in zip(table.inputs, rule.when, strict=False):
        subject = column.label or column.expression or column.variable
        try:
            conditions.append(say_test(text, subject, names, measures.get(column.id, NO_MEASURE)))
        except Error:
            conditions.append(f"{subject} fits “{text}”")
    for output, text in zip(table.outputs, rule.then, strict=False):
        try:
            value = say_expression(text, names, measures.get(output.id, NO_MEASURE))
        except Error:
            value = f"“{text}”"
        results.append(f"{output.label or output.name or name} is {value}")
    then = joined(results, "and") or "nothing follows"
    if when := ", and ".join(filter(None, conditions)):
        return f"When {when}, then {then}."
    return f"When no rule above matches, {then}." if table.hit_policy == "FIRST" else f"Whatever the facts, {then}."


def _measured(node: s.Node, measure: Measure) -> s.Node:
    """A number, or the bounds of a test, with their unit. Numbers within a formula may measure anything."""
    match node:
        case s.Literal(Decimal() as number) if measure:
            return s.Literal(Quantity(number, measure), node.span)
        case s.UnaryComparison(operator, operand):
            return s.UnaryComparison(operator, _measured(operand, measure), node.span)
        case s.Interval(low, high, low_closed, high_closed):
            return s.Interval(_measured(low, measure), _measured(high, measure), low_closed, high_closed, node.span)
    return node


def joined(parts: Sequence[str], word: str) -> str:
    return f"{', '.join(parts[:-1])} {word} {parts[-1]}" if len(parts) > 1 else "".join(parts)


def _alternatives(items: Sequence[s.Node], text: str, *, negated: bool = False) -> str:
    parts = [_alternative(item, text) for item in items]
    if not negated:
        return joined(parts, "or")
    return f"neither {joined(parts, 'nor')}" if len(parts) > 1 else f"not {parts[0]}"


def _alternative(item: s.Node, text: str) -> str:
    match item:
        case s.Literal(None):
            return "missing"
        case s.UnaryComparison(operator, operand):
            return _bound(operator, operand, text)
        case s.Interval(low, high, True, True):
            return f"from {_operand(low, text)} to {_operand(high, text)}"
        case s.Interval(low, high, low_closed, high_closed):
            above = _bound(">=" if low_closed else ">", low, text)
            return f"{above} but {_bound('<=' if high_closed else '<', high, text)}"
    return _operand(item, text)


def _bound(operator: str, operand: s.Node, text: str) -> str:
    value = operand.value if isinstance(operand, s.Literal) else ""
    words = _MOMENTS if isinstance(value, feel.Date | feel.Time | feel.DateTime) else _AMOUNTS
    return words[operator] + ("missing" if value is None else _operand(operand, text))


def _operand(node: s.Node, text: str, subject: str = "") -> str:
    match node:
        case s.Literal(str(value)):
            return f"“{value}”"
        case s.Literal(value):
            return say_value(value)
        case s.Input():
            return subject or "it"
    return " ".join(text[slice(*node.span)].split())


def _clause(item: s.Node, text: str, subject: str) -> str:
    if feel.is_condition(item) or feel.uses_input(item):
        return _said(item, text, subject)
    return f"{subject} is {_alternative(item, text)}"


def _said(node: s.Node, text: str, subject: str) -> str:
    match node:
        case s.Comparison(operator, left, right):
            return f"{_operand(left, text, subject)} is {_bound(operator, right, text)}"
        case s.Between(value, low, high):
            return f"{_operand(value, text, subject)} is from {_operand(low, text)} to {_operand(high, text)}"
        case s.In(value, tests):
            return f"{_operand(value, text, subject)} is {_alternatives(tests, text)}"
        case s.And(operands) | s.Or(operands):
            said = [(_said(each, text, subject), isinstance(each, s.And | s.Or)) for each in operands]
            parts = [f"({words})" if is_compound else words for words, is_compound in said]
            return joined(parts, "and" if isinstance(node, s.And) else "or")
    return _operand(node, text, subject)
