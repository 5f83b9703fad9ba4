"""Unary tests: the text of a condition cell to its tree."""

import re
from decimal import Decimal

from dmn.errors import Error
from dmn.feel import syntax as s
from dmn.feel.names import NO_NAMES, Names
from dmn.feel.parser import Parser

# Most cells of a large table have one of these shapes, and a pattern reads them several times faster than the parser.
_NUMBER = r"((?:-(?=0*\.?0*[1-9]))?[0-9]{1,17}(?:\.[0-9]{1,17})?)"
_COMPARISON = re.compile(rf"(?:([<>]=?) ?)?{_NUMBER}")
_INTERVAL = re.compile(rf"([\[(\]]){_NUMBER}\.\.{_NUMBER}([\])\[])")
_STRINGS = re.compile(r'"[ !#-\[\]-~]{0,200}"(?:, ?"[ !#-\[\]-~]{0,200}"){0,200}')
_STRING = re.compile(r'"([^"]*)"')

# Valid FEEL, but typed for something else.
_DASHED = re.compile(r"([0-9.]{1,20}) ?- ?([0-9.]{1,20})")
_WITH_COMMA = re.compile(r"[0-9.]{1,20},([0-9]{1,20})(?:,[0-9]{3}){0,9}(?![0-9]|\.\.)")


def parse_tests(text: str, names: Names = NO_NAMES) -> s.Tests:
    """The tree of a cell. As in `parse`, a name need not be known."""
    return common_shape(text) or parse_any_tests(text, names)


def common_shape(text: str) -> s.Tests | None:
    span = (0, len(text))
    items: tuple[s.Node, ...]
    if text in ("-", ""):
        items = ()
    elif _STRINGS.fullmatch(text):
        items = tuple([s.Literal(match[1], match.span()) for match in _STRING.finditer(text)])
    elif match := _COMPARISON.fullmatch(text):
        literal = s.Literal(Decimal(match[2]), match.span(2))
        items = (s.UnaryComparison(match[1], literal, span) if match[1] else literal,)
    elif match := _INTERVAL.fullmatch(text):
        low, high = s.Literal(Decimal(match[2]), match.span(2)), s.Literal(Decimal(match[3]), match.span(3))
        items = (s.Interval(low, high, match[1] == "[", match[4] == "]", span),)
    else:
        return None
    return s.Tests(items, False, span)


def parse_any_tests(text: str, names: Names) -> s.Tests:
    parser = Parser(text, names)
    span = (0, len(text))
    if parser.token.kind == "end" or (parser.token.text == "-" and parser.peek().kind == "end"):
        return s.Tests((), False, span)
    negated = _is_negation(parser)
    if negated:
        parser.move_to(2)
    items = [_item(parser)]
    while parser.accept(","):
        _refuse_comma_in_number(parser, items[-1])
        items.append(_item(parser))
    if negated:
        parser.expect(")")
    return parser.finish(s.Tests(tuple(items), negated, span))


def _is_negation(parser: Parser) -> bool:
    """Whether `not(...)` is the whole cell, and not just the start of one like `not(a) and not(b)`."""
    if parser.token.text != "not" or parser.peek().text != "(":
        return False
    # Brackets cannot be counted, since `(1..5]` is balanced.
    parser.move_to(2)
    parser.expression()
    while parser.accept(","):
        parser.expression()
    whole = parser.peek().kind == "end"
    parser.move_to(0)
    return whole


def _item(parser: Parser) -> s.Node:
    node = parser.expression()
    if isinstance(node, s.Arithmetic) and (ends := _DASHED.fullmatch(parser.text, *node.span)):
        hint = f"A range is written `[{ends[1]}..{ends[2]}]`."
        raise Error("syntax", f"`{ends[0]}` would be a subtraction.", hint=hint, span=node.span)
    return _with_input(node) if isinstance(node, s.And | s.Or) else node


def _refuse_comma_in_number(parser: Parser, previous: s.Node) -> None:
    """`> 1,500`, `> 9,50` and `1,000` are two tests each, which no author means. `100,200` may well be meant."""
    typed = _WITH_COMMA.match(parser.text, parser.peek(-2).start)
    if typed and (isinstance(previous, s.UnaryComparison) or re.match("0[0-9]", typed[1])):
        hint = "Write a number like `1500.50`, or put a space after the comma if two tests are meant."
        raise Error("syntax", "A comma separates tests, and cannot be part of a number.", hint=hint, span=typed.span())


def _with_input(node: s.Node) -> s.Node:
    """Reads `> 5 and < 10` as `? > 5 and ? < 10`."""
    match node:
        case s.And(operands, span) | s.Or(operands, span):
            return type(node)(tuple(_with_input(operand) for operand in operands), span)
        case s.UnaryComparison(operator, operand, span):
            return s.Comparison(operator, s.Input((span[0], span[0])), operand, span)
        case s.Interval(span=span):
            return s.In(s.Input((span[0], span[0])), (node,), span)
        case s.Literal(value, span) if value is not None and type(value) is not bool:
            hint = 'Separate the alternatives with commas: `"gold", "silver"`.'
            raise Error("syntax", "`and` and `or` join conditions, not values.", hint=hint, span=span)
    return node
