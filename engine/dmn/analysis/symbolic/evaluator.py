"""Evaluates FEEL for a whole box of facts at once, cutting the box wherever a comparison with a constant decides.

Whatever reads only constants is left to the real evaluator. Whatever else is no such comparison becomes a term.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from decimal import Decimal
from functools import cache, cached_property, partial
from hashlib import sha256
from math import inf

import msgspec

from dmn import document as doc
from dmn import feel
from dmn.analysis.deadline import Deadline, Inconclusive
from dmn.analysis.symbolic.axes import Box
from dmn.analysis.symbolic.scales import TEMPORAL_TYPES
from dmn.analysis.symbolic.space import Space
from dmn.analysis.symbolic.terms import FAILED, Formula, Term, Variables, combined, is_constant, operand, substituted
from dmn.analysis.wording import as_cell
from dmn.compiler.precision import most_decimals
from dmn.compiler.references import path_of, references
from dmn.compiler.types import INTEGER, base_name, constraints, decimals_allowed, keeps_decimals
from dmn.errors import Error
from dmn.feel import Evaluator, Scope, Type, Value
from dmn.feel import syntax as s
from dmn.feel.messages import shortened
from dmn.limits import MAX_DECIMALS
from dmn.measures import decimals_of
from dmn.model import Model
from dmn.tables.sets import ValueSet, value_set

# The pieces of a box, each with the value that holds in it.
type Pieces = Iterator[tuple[Box, Value]]

_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "=": "=", "!=": "!="}
_NOWHERE = (0, 0)
# Each `if` in a calculation may double its pieces.
_MOST_CHOICES = 4
# The properties of dates, times and durations that are whole numbers.
_COUNTS = {"year", "month", "day", "weekday", "hour", "minute", "years", "months", "days", "hours", "minutes"}
_CLOCK_CALL = re.compile(rb"\b(?:now|today)\b")


def library_of(model: Model) -> str:
    """Equal for two models whose functions and types are the same."""
    own = model.definitions
    parts = (own.knowledge, own.services, own.imported, own.types, own.decisions if own.services else [])
    return sha256(msgspec.json.encode(parts)).hexdigest()


def _choices(node: s.Node) -> list[s.If]:
    """The `if`s among the operands of a calculation."""
    if isinstance(node, s.Arithmetic):
        return _choices(node.left) + _choices(node.right)
    return [node] if isinstance(node, s.If) else []


def _decimals_of_part(variables: Variables, node: s.Node) -> float:
    value: Value = variables
    for name in path_of(node):
        value = value.field(name) if type(value) is Term else value.get(name) if isinstance(value, Mapping) else None
    most = value.most_decimals if type(value) is Term else decimals_of(value) if type(value) is Decimal else None
    return inf if most is None else most


class SymbolicEvaluator:
    """Without `now`, the clock may show any time. `terms` gathers all that was too hard to look into, by key.

    A term is taken to have a value. Where it may fail instead, only the prover can tell. `type_conflicts` say where
    a fact is compared with values of several types.
    """

    def __init__(self, model: Model, space: Space, deadline: Deadline, now: datetime | None = None) -> None:
        self.model, self.space, self.deadline, self.now = model, space, deadline, now
        self.terms: dict[str, Term] = {}
        self.type_conflicts: dict[str, None] = {}
        self._compiled: dict[tuple[str, s.Span, int], tuple[Formula, Evaluator, list[str]]] = {}
        self.formula = cache(Formula.of)

    @cached_property
    def library(self) -> str:
        return library_of(self.model)

    @cached_property
    def reads_clock(self) -> bool:
        """Whether some logic may read a clock whose time is not known."""
        model = self.model.definitions
        logic = [[*doc.all_boxes(one)] for one in (model, *model.imported)]
        return self.now is None and bool(_CLOCK_CALL.search(msgspec.json.encode(logic)))

    def varies(self, names: Sequence[str], variables: Variables) -> bool:
        """Whether logic that uses these names needs more than constants."""
        for name in names:
            if name not in variables:
                if name in ("now", "today") and self.now is None:
                    return True
            elif not is_constant(variables[name]) or (isinstance(variables[name], feel.Function) and self.reads_clock):
                return True
        return False

    def scope(self, variables: Variables) -> Scope:
        return self.model.scope(dict(variables), self.now)

    def value(self, formula: Formula, variables: Variables) -> Value:
        """The formula's value, without cutting anything."""
        match formula.tree:
            case s.Literal(value):
                return value
            case s.Name(name) if name in variables:
                return variables[name]
            case s.Path(source, name):
                whole = self.value(formula.at(source), variables)
                if type(whole) is Term:
                    moment = isinstance(source, s.Arithmetic) or whole.kind.structure.name in TEMPORAL_TYPES
                    part = replace(whole.field(name), kind=INTEGER) if moment and name in _COUNTS else whole.field(name)
                    return part if part.path else self.noted(part)
                if type(whole) is dict:
                    return whole.get(name)
        run, names = self._compile(formula)
        if self.varies(names, variables):
            return self.term(formula, variables)
        try:
            return run(self.scope(variables))
        except Error:
            return FAILED

    def term(self, formula: Formula, variables: Variables) -> Term:
        calls = any(isinstance(value, feel.Function) for value in variables.values())
        term = substituted(formula, variables, self.library if calls else "")
        most = most_decimals(formula.tree, partial(_decimals_of_part, variables))
        # A function of the model's may have the name of a built-in one.
        is_known = most <= MAX_DECIMALS and feel.BUILTINS.keys().isdisjoint(variables)
        return self.noted(replace(term, decimals=int(most)) if is_known else term)

    def noted(self, term: Term) -> Term:
        return self.terms.setdefault(term.key, term)

    def _compile(self, formula: Formula) -> tuple[Evaluator, list[str]]:
        key = formula.text, formula.tree.span, id(formula.names)
        if key not in self._compiled:
            try:
                run = feel.compile_expression(formula.tree, formula.names)
            except Error:
                raise Inconclusive(f"`{shortened(formula.text)}` is beyond the analysis") from None
            self._compiled[key] = formula, run, list(references(formula.tree))
        return self._compiled[key][1:]

    def pieces(self, formula: Formula, variables: Variables, box: Box) -> Pieces:
        self.deadline.check()
        match formula.tree:
            case s.And(operands) | s.Or(operands):
                yield from self._junction(formula, operands, variables, box)
            case s.Call(s.Name("not"), (negated,), ()):
                for piece, truth in self.truths(formula.at(negated), variables, box):
                    yield piece, (not truth if type(truth) is bool else truth)
            case s.If(condition, then, otherwise):
                for piece, truth in self.truths(formula.at(condition), variables, box):
                    branch = formula.at(then if truth is True else otherwise)
                    yield from [(piece, FAILED)] if truth is FAILED else self.pieces(branch, variables, piece)
            case s.Arithmetic() if 0 < len(choices := _choices(formula.tree)) <= _MOST_CHOICES:
                yield from self._chosen(formula, choices[0], variables, box)
            case _:
                compared = self._comparison(formula, variables, box)
                yield from compared if compared is not None else [(box, self.value(formula, variables))]

    def _chosen(self, formula: Formula, choice: s.If, variables: Variables, box: Box) -> Pieces:
        """A calculation, with each branch in turn in the place of an `if` in it."""
        (start, end), (first, last), text = formula.tree.span, choice.span, formula.text
        for piece, truth in self.truths(formula.at(choice.condition), variables, box):
            branch = slice(*(choice.then if truth is True else choice.otherwise).span)
            simpler = self.formula(f"{text[start:first]}({text[branch]}){text[last:end]}", formula.names)
            yield from [(piece, FAILED)] if truth is FAILED else self.pieces(simpler, variables, piece)

    def truths(self, formula: Formula, variables: Variables, box: Box) -> Pieces:
        """The pieces where a condition is true, false, null, or failed."""
        for piece, value in self.pieces(formula, variables, box):
            if type(value) is not Term:
                yield piece, (value if value is None or type(value) is bool else FAILED)
                continue
            axis = self.space.axis(value, "boolean")
            if axis.family != "boolean":
                axis = self.space.axis(self.noted(replace(value, path=())), "boolean")
            for truth in (True, False, None):
                if mask := axis.locate(truth) & piece.get(axis, axis.full):
                    yield {**piece, axis: mask}, truth

    def _junction(self, formula: Formula, operands: Sequence[s.Node], variables: Variables, box: Box) -> Pieces:
        deciding = isinstance(formula.tree, s.Or)
        waiting: list[tuple[Box, int, bool | None]] = [(box, 0, not deciding)]
        while waiting:
            box, position, so_far = waiting.pop()
            if position == len(operands):
                yield box, so_far
                continue
            for piece, truth in self.truths(formula.at(operands[position]), variables, box):
                if truth is deciding or truth is FAILED:
                    yield piece, truth
                else:
                    waiting.append((piece, position + 1, None if truth is None else so_far))

    def _comparison(self, formula: Formula, variables: Variables, box: Box) -> list[tuple[Box, Value]] | None:
        """None unless the formula tests one term against constants."""
        tests: tuple[s.Node, ...]
        match formula.tree:
            case s.Comparison(operator, left, right):
                if is_constant(self.value(formula.at(left), variables)):
                    operator, left, right = _MIRRORED[operator], right, left
                subject, tests = left, (s.UnaryComparison(operator, right, _NOWHERE),)
            case s.Between(subject, low, high):
                tests = (s.Interval(low, high, True, True, _NOWHERE),)
            case s.In(subject, tests):
                pass
            case _:
                return None
        term = self.value(formula.at(subject), variables)
        items = self.literal_tests(formula, tests, variables) if type(term) is Term else None
        yes, no = (items and value_set(s.Tests(items, negated, _NOWHERE)) for negated in (False, True))
        if not isinstance(yes, ValueSet) or not isinstance(no, ValueSet):
            return None
        axis = self.space.axis(term, yes.family)
        true, false = axis.mask(yes), axis.mask(no)
        if true is None or false is None:
            return None
        own = box.get(axis, axis.full)
        masks = ((true, True), (false, False), (~(true | false), None))
        return [({**box, axis: own & mask}, truth) for mask, truth in masks if own & mask]

    def literal_tests(
        self, formula: Formula, tests: Sequence[s.Node], variables: Variables
    ) -> tuple[s.Node, ...] | None:
        """The same tests with literals for operands, if all of those are constant."""

        def literal(node: s.Node) -> s.Node:
            if isinstance(node, s.Literal) or feel.uses_input(node):
                return node
            value = self.value(formula.at(node), variables)
            # A name whose value is null or a boolean does not test what that literal would.
            ordinary = type(value) is not bool and feel.family(value) in ("number", "string")
            return s.Literal(value, _NOWHERE) if ordinary or isinstance(value, feel.temporal.Temporal) else node

        items: list[s.Node] = []
        for test in tests:
            match test:
                case s.UnaryComparison(operator, bound):
                    items.append(s.UnaryComparison(operator, literal(bound), _NOWHERE))
                case s.Interval(low, high, low_closed, high_closed):
                    items.append(s.Interval(literal(low), literal(high), low_closed, high_closed, _NOWHERE))
                case s.ListOf(listed) if listed and all(type(one) is s.Literal and one.value for one in listed):
                    items += listed
                case _:
                    items.append(literal(test))
        return tuple(items) if value_set(s.Tests(tuple(items), False, _NOWHERE)) else None

    def among(self, term: Term, values: ValueSet) -> Box:
        """Where a term's value is one of a set."""
        axis = self.space.axis(term, values.family)
        if (mask := axis.mask(values)) is not None:
            return {axis: mask}
        cell = as_cell(values)
        tests = f"not({{}} in ({cell[4:-1]}))" if cell.startswith("not(") else f"{{}} in ({cell})"
        before, _, after = tests.partition("{}")
        return self.true(combined(before + operand(term) + after, before + operand(term, keys=True) + after, term))

    def true(self, condition: Term) -> Box:
        axis = self.space.axis(self.noted(condition), "boolean")
        return {axis: axis.locate(True)}

    def conformed(self, value: Value, kind: Type, box: Box) -> Pieces:
        """The value as one of a type, and failed where it is outside the allowed values."""
        if value is not FAILED and is_constant(value):
            try:
                value = feel.coerce(value, kind)
            except Error:
                value = FAILED
        elif type(value) is Term and kind.structure is not feel.ANY:
            name = base_name(kind)
            unsure = [one.text for one in constraints(kind) if one.values is None]
            unsure += [] if keeps_decimals(value.kind, kind) else [f"{decimals_allowed(kind)} decimals"]
            if unsure or (name != base_name(value.kind) and (name, base_name(value.kind)) != ("number", "integer")):
                self.noted(replace(value, key=f"{value.key} as {name} {unsure}", path=()))
        for values in (one.values for one in constraints(kind) if one.values and type(value) is Term):
            ((axis, mask),) = self.among(value, ValueSet(values.family, values.intervals, True)).items()
            own = box.get(axis, axis.full)
            if own & ~mask:
                yield {**box, axis: own & ~mask}, FAILED
            if not own & mask:
                return
            box = {**box, axis: own & mask}
        yield box, value
