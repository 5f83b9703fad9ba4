"""Tokens to a syntax tree, by precedence climbing."""

import re
from collections.abc import Callable
from decimal import Decimal

from dmn.errors import Error
from dmn.feel import iso
from dmn.feel import syntax as s
from dmn.feel.cursor import KEYWORDS, TokenCursor, too_nested
from dmn.feel.names import NO_NAMES, Names
from dmn.feel.numbers import CONTEXT, number
from dmn.feel.text import normal_pattern
from dmn.feel.tokens import Token, string_value, unescaped
from dmn.feel.values import Value
from dmn.feel.walk import height
from dmn.limits import MAX_NESTING

OR, AND, COMPARISON, INSTANCE, SUM, PRODUCT, POWER, NEGATION, POSTFIX = range(1, 10)
_PATTERN_PARAMETERS = {"matches": "pattern", "replace": "pattern", "extract": "pattern", "split": "delimiter"}
COMPARISONS = frozenset({"=", "!=", "<", "<=", ">", ">="})
LEVELS = {
    "or": OR,
    "and": AND,
    **dict.fromkeys([*COMPARISONS, "between", "in"], COMPARISON),
    "instance": INSTANCE,
    **dict.fromkeys("+-", SUM),
    **dict.fromkeys("*/", PRODUCT),
    "**": POWER,
    **dict.fromkeys(".[(", POSTFIX),
}
CONSTANTS = {"true": True, "false": False, "null": None}
_BARE_DATE = re.compile(r"[0-9]{4}-(?:0[1-9]|1[0-2])-[0-3][0-9]\b")
# What follows the `[` that closes `[1..5[`. None of it can begin a filter.
_AFTER_INTERVAL = frozenset({"", ",", ")", "]", "}", ".", "=", "!=", *KEYWORDS})


def parse(text: str, names: Names = NO_NAMES) -> s.Node:
    """The tree of an expression. A name that is not known runs up to the next keyword or operator."""
    parser = Parser(text, names)
    # The habit of spreadsheets would quietly give the test `= x` as a value.
    if parser.token.text == "=":
        raise Error("syntax", "An expression does not start with `=`.", hint="Leave it out.", span=parser.token.span)
    return parser.finish(parser.expression())


def _literal(read: Callable[[str], Value], text: str, span: s.Span) -> s.Literal:
    try:
        return s.Literal(read(text), span)
    except Error as error:
        error.span = span
        raise


class Parser(TokenCursor):
    def finish[T: s.Node | s.Tests](self, tree: T) -> T:
        if self.token.kind != "end":
            raise self.unexpected()
        if len(self.tokens) > MAX_NESTING and height(tree) > MAX_NESTING:
            raise too_nested(tree.span)
        return tree

    def expression(self, level: int = OR) -> s.Node:
        """An expression whose operators bind at least as tightly as `level`."""
        start = self.token.start
        self.descend()
        node = self._extend(self._primary(), start, level)
        self.depth -= 1
        return node

    def _extend(self, node: s.Node, start: int, level: int) -> s.Node:
        depth = self.depth
        while (found := LEVELS.get(self.token.text, 0)) >= level:
            if self.intervals and self.token.text == "[" and self.peek().text in _AFTER_INTERVAL:
                break
            self.descend()
            operator = self.advance().text
            node = self._postfix(operator, node, start) if found == POSTFIX else self._infix(operator, node, start)
        self.depth = depth
        return node

    def _infix(self, operator: str, left: s.Node, start: int) -> s.Node:
        level = LEVELS[operator]
        if level <= AND:
            operands = [left, self.expression(level + 1)]
            while self.accept(operator):
                operands.append(self.expression(level + 1))
            return (s.And if level == AND else s.Or)(tuple(operands), self.since(start))
        if operator == "between":
            low = self.expression(SUM)
            self.expect("and")
            return s.Between(left, low, self.expression(SUM), self.since(start))
        if operator == "in":
            return s.In(left, self._tests_after_in(), self.since(start))
        if operator == "instance":
            self.expect("of")
            return s.InstanceOf(left, self.read_type(), self.since(start))
        if level == COMPARISON:
            return s.Comparison(operator, left, self._compared(level + 1), self.since(start))
        return s.Arithmetic(operator, left, self.expression(level + 1), self.since(start))

    def _compared(self, level: int) -> s.Node:
        """What follows a comparison. Left to the grammar, `==`, `<>` and `=>` would compare with a range."""
        if self.token.text in COMPARISONS:
            hint = "The comparisons are `=`, `!=`, `<`, `<=`, `>` and `>=`."
            span = (self.tokens[self.position - 1].start, self.token.end)
            raise Error("syntax", f"`{self.text[span[0] : span[1]]}` is not a comparison.", hint=hint, span=span)
        return self.expression(level)

    def _tests_after_in(self) -> tuple[s.Node, ...]:
        start = self.token.start
        if not self.accept("("):
            return (self.expression(SUM),)
        first = self.expression()
        if self.token.text == "..":
            return (self._interval(first, start, low_closed=False),)
        tests = self._listed(first, ")")
        return tests if len(tests) > 1 else (self._extend(first, start, SUM),)

    def _postfix(self, operator: str, source: s.Node, start: int) -> s.Node:
        if operator == ".":
            name_start = self.token.start
            return s.Path(source, self.read_field(), self.since(name_start), self.since(start))
        if operator == "(":
            return self._call(source, start)
        self.filters += 1
        condition = self.expression()
        self.filters -= 1
        self.expect("]")
        return s.Filter(source, condition, self.since(start))

    def _call(self, function: s.Node, start: int) -> s.Node:
        pairs = self.separated(self._argument, ")")
        span = self.since(start)
        names = tuple(name for name, _ in pairs if name)
        if names and len(set(names)) != len(pairs):
            raise Error("syntax", "Name every argument once, or name none of them.", span=span)
        match function, pairs:
            case s.Name(name), [("", s.Literal(str(text)))] if name in iso.READERS:
                return _literal(iso.READERS[name], text, span)
        arguments = [value for _, value in pairs]
        if isinstance(function, s.Name) and (parameter := _PATTERN_PARAMETERS.get(function.name)):
            at = names.index(parameter) if parameter in names else len(pairs) if names else 1
            arguments[at : at + 1] = map(self._as_pattern, arguments[at : at + 1])
        return s.Call(function, tuple(arguments), names, span)

    def _as_pattern(self, node: s.Node) -> s.Node:
        """The normal form of a string could change what `[a-z\\u0301]` or `[\\uF900-\\uFAFF]` means."""
        if not isinstance(node, s.Literal) or type(node.value) is not str or node.value.isascii():
            return node
        token = Token("string", self.text[slice(*node.span)], *node.span)
        return s.Literal(normal_pattern(unescaped(token)), node.span)

    def _argument(self) -> tuple[str, s.Node]:
        name = ""
        if self.at_label():
            name = self.read_new_name()
            self.advance()
        return name, self.expression()

    def _primary(self) -> s.Node:
        token = self.token
        if token.kind == "string":
            return s.Literal(string_value(self.advance()), token.span)
        if token.kind == "number":
            # Some tools let a name begin with a digit, as in `2nd applicant`.
            if self.peek().kind == "word" and (known := self.known_name())[0] > self.position + 1:
                return s.Name(self.read_name(known), self.since(token.start))
            # As a subtraction, this would quietly give a number.
            if date := _BARE_DATE.match(self.text, token.start):
                raise Error("syntax", "A date needs quotes.", hint=f'Write `date("{date[0]}")`.', span=date.span())
            return _literal(number, self.advance().text, token.span)
        if token.kind == "symbol":
            return self._symbol()
        if token.kind == "end":
            raise self.unexpected("a value")
        return self._word()

    def _symbol(self) -> s.Node:
        text, start = self.token.text, self.token.start
        if text not in COMPARISONS and text not in ("(", "[", "]", "{", "-", "@", "?"):
            if (known := self.known_name())[0] > self.position:
                return s.Name(self.read_name(known), self.since(start))
            raise self.unexpected("a value")
        self.advance()
        match text:
            case "(" | "]":
                return self._parenthesis(text, start)
            case "[":
                return self._bracket(start)
            case "{":
                return s.ContextOf(self.separated(self._entry, "}"), self.since(start))
            case "-":
                operand = self.expression(NEGATION)
                if isinstance(operand, s.Literal) and type(operand.value) is Decimal:
                    return s.Literal(CONTEXT.minus(operand.value), self.since(start))
                return s.Negation(operand, self.since(start))
            case "@":
                if self.token.kind != "string":
                    raise self.unexpected("a date, time or duration in quotes")
                return _literal(iso.read_temporal, string_value(self.advance()), self.since(start))
            case "?":
                return s.Input(self.since(start))
        return s.UnaryComparison(text, self._compared(SUM), self.since(start))

    def _parenthesis(self, opener: str, start: int) -> s.Node:
        inner = self.expression()
        if opener == "]" or self.token.text == "..":
            return self._interval(inner, start, low_closed=False)
        self.expect(")")
        return inner

    def _bracket(self, start: int) -> s.Node:
        # In `[]1..5]]`, the second bracket opens an interval.
        if self.peek().kind not in ("number", "string") and self.accept("]"):
            return s.ListOf((), self.since(start))
        first = self.expression()
        if self.token.text == "..":
            return self._interval(first, start, low_closed=True)
        return s.ListOf(self._listed(first, "]"), self.since(start))

    def _listed(self, first: s.Node, closer: str) -> tuple[s.Node, ...]:
        items = [first]
        while self.accept(","):
            items.append(self.expression())
        self.expect(closer)
        return tuple(items)

    def _interval(self, low: s.Node, start: int, *, low_closed: bool) -> s.Interval:
        self.expect("..")
        self.intervals += 1
        high = self.expression(SUM)
        self.intervals -= 1
        if self.token.text not in ("]", ")", "["):
            raise self.unexpected("`]` or `)`")
        return s.Interval(low, high, low_closed, self.advance().text == "]", self.since(start))

    def _entry(self) -> s.Entry:
        start = self.token.start
        key = self.read_key()
        span = self.since(start)
        self.expect(":")
        # Only a function can refer to itself. In `{a-b: a-b}`, the value is a subtraction.
        if self.token.text == "function":
            self.declared.add(key)
        value = self.expression()
        self.declared.add(key)
        return s.Entry(key, value, span)

    def _word(self) -> s.Node:
        word, start = self.token.text, self.token.start
        known = self.known_name()
        if known[0] <= self.position + 1:
            if word in CONSTANTS:
                return s.Literal(CONSTANTS[self.advance().text], self.since(start))
            if word == "if":
                return self._if(start)
            if word in ("for", "some", "every") and (known[1] != word or self.peek().kind == "word"):
                return self._loop(start)
            if word == "function" and self.peek().text == "(":
                return self._lambda(start)
            if word == "not" and not known[1]:
                hint = "Write `not(...)`, or put text in double quotes."
                raise Error("syntax", "`not` needs brackets.", hint=hint, span=self.token.span)
            if word in KEYWORDS and not known[1]:
                raise self.unexpected("a value")
        return s.Name(self.read_name(known), self.since(start))

    def _if(self, start: int) -> s.If:
        self.advance()
        condition = self.expression()
        self.expect("then")
        then = self.expression()
        self.expect("else")
        return s.If(condition, then, self.expression(), self.since(start))

    def _loop(self, start: int) -> s.For | s.Quantified:
        word = self.advance().text
        depth = self.depth
        loops = [self._iteration()]
        while self.accept(","):
            self.descend()
            loops.append(self._iteration())
        self.expect("return" if word == "for" else "satisfies")
        body = self.expression()
        self.depth = depth
        if word == "for":
            return s.For(tuple(loops), body, self.since(start))
        return s.Quantified(word, tuple(loops), body, self.since(start))

    def _iteration(self) -> s.Loop:
        start = self.token.start
        name = self.read_new_name(stop="in")
        span = self.since(start)
        self.expect("in")
        source = self.expression()
        end = self.expression() if self.accept("..") else None
        self.declared.add(name)
        return s.Loop(name, source, end, span)

    def _lambda(self, start: int) -> s.Lambda:
        self.move_to(self.position + 2)
        parameters = self.separated(self._parameter, ")")
        if self.token.text == "external" and self.peek().text == "{":
            message = "External Java and PMML functions cannot run here."
            raise Error("external_function", message, hint="Write the function in FEEL.", span=self.since(start))
        return s.Lambda(parameters, self.expression(), self.since(start))

    def _parameter(self) -> s.Formal:
        start = self.token.start
        name = self.read_new_name()
        span = self.since(start)
        self.declared.add(name)
        return s.Formal(name, self.read_type() if self.accept(":") else None, span)
