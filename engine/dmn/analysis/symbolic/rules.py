"""A table's rules as boxes, given what its columns read."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import reduce
from operator import and_
from typing import NamedTuple

from dmn import feel
from dmn.analysis.symbolic.axes import Box, bits
from dmn.analysis.symbolic.evaluator import SymbolicEvaluator
from dmn.analysis.symbolic.scales import FAMILIES
from dmn.analysis.symbolic.terms import Formula, Term, Variables, combined, is_constant, key_of, operand
from dmn.compiler.references import path_of, references
from dmn.errors import Error
from dmn.feel import Value, syntax
from dmn.tables.columns import InputCell
from dmn.tables.sets import EVERYTHING, literals, value_set
from dmn.tables.table import CompiledTable

# Where a cell matches: nowhere, or in a box with at most one axis.
type Match = Box | None

_FAILS: Box = {}  # a cell that ends in an error, told by its identity
_KEPT_CELLS = 2_000_000


class RuleBoxes(NamedTuple):
    """`matches` has a list for each column, with an entry for each rule.

    `rows` are the rules that are not ruled out by constants, in order of precedence, and `boxes` say where each
    matches. A rule in `failing` ends the call in an error wherever it would match.
    """

    matches: list[list[Match]]
    rows: list[int]
    boxes: list[Box]
    failing: set[int]


class RuleReducer:
    """Reduces one table, time and again for other values of its columns. `order` is the rules' precedence."""

    def __init__(self, table: CompiledTable, evaluator: SymbolicEvaluator, order: Sequence[int] | None) -> None:
        self._table, self._evaluator = table, evaluator
        self._order = order or range(len(table.table.rules))
        self._computes = [any(cell.test for cell in column.cells) for column in table.inputs]
        self._columns: dict[Hashable, tuple[list[Match], int]] = {}

    def rules(self, values: Sequence[Value], variables: Variables) -> RuleBoxes:
        columns = [self._column(position, value, variables) for position, value in enumerate(values)]
        alive = reduce(and_, (alive for _, alive in columns), (1 << len(self._order)) - 1)
        rules = RuleBoxes([matches for matches, _ in columns], [self._order[place] for place in bits(alive)], [], set())
        for row in rules.rows:
            box: Box = {}
            for matches in rules.matches:
                if (match := matches[row]) is _FAILS:
                    rules.failing.add(row)
                for axis, mask in (match or {}).items():
                    box[axis] = mask & box.get(axis, mask)
            rules.boxes.append(box)
        return rules

    def _column(self, position: int, value: Value, variables: Variables) -> tuple[list[Match], int]:
        """Where each rule's cell matches, and as bits, in order of precedence, the rules whose cell can."""
        self._evaluator.deadline.check()
        key = position, key_of(value), key_of(dict(variables)) if self._computes[position] else None
        if key not in self._columns:
            if len(self._columns) * len(self._order) > _KEPT_CELLS:
                self._columns.clear()
            column = _Column(self._table, position, value, variables, self._evaluator)
            cells = self._table.inputs[position].cells
            found = {key: column.match(cell) for key, cell in {id(cell): cell for cell in cells}.items()}
            matches = [found[id(cell)] for cell in cells]
            alive = "".join("0" if matches[row] is None else "1" for row in reversed(self._order))
            self._columns[key] = matches, int(alive or "0", 2)
        return self._columns[key]


class _Column:
    def __init__(
        self, table: CompiledTable, position: int, value: Value, variables: Variables, evaluator: SymbolicEvaluator
    ) -> None:
        self.column, self.evaluator = table.inputs[position], evaluator
        source = table.table.inputs[position]
        self.value = replace(value, title=source.label) if type(value) is Term and not value.path else value
        self.variables = {**variables, source.variable or "?": value, "?": value}
        names = self.column.site.names
        self.names = names.extended({source.variable: None}) if source.variable else names
        self.family = feel.family(value) if is_constant(value) else None

    def match(self, cell: InputCell) -> Match:
        if cell.test is None:
            if cell.values is EVERYTHING:
                return {}
            if type(self.value) is Term:
                family = cell.values.family or self.column.family
                axis = self.evaluator.space.axis(self.value, family)
                if (mask := axis.mask(cell.values)) is not None:
                    return {axis: mask}
            elif self.family == "null" or (self.family and cell.values.family in (None, self.family)):
                return {} if self.value in cell.values else None
        self.evaluator.deadline.check()
        tests = feel.parse_tests(cell.text, self.names)
        if not self.evaluator.varies([*references(tests), "?"], self.variables):
            try:
                return {} if self.column.test_of(cell.text)(self.value, self.evaluator.scope(self.variables)) else None
            except Error:
                return _FAILS
        return self._computed(tests, cell.text)

    def _computed(self, tests: syntax.Tests, text: str) -> Box:
        formulas = [Formula(item, text, self.names) for item in tests.items]
        if type(self.value) is Term:
            self._check_family(self.value, tests)
            items = self.evaluator.literal_tests(formulas[0], tests.items, self.variables)
            if items and (values := value_set(syntax.Tests(items, tests.negated, tests.span))):
                axis = self.evaluator.space.axis(self.value, values.family)
                if (mask := axis.mask(values)) is not None:
                    return {axis: mask}
        terms = [self._condition(formula) for formula in formulas]
        text, key = (" or ".join(operand(term, keys=keys) for term in terms) for keys in (False, True))
        text = terms[0].text if len(terms) == 1 else text
        if tests.negated:
            text, key = f"not({text})", f"not({key})"
        return self.evaluator.true(combined(text, key, terms))

    def _check_family(self, term: Term, tests: syntax.Tests) -> None:
        family = self.evaluator.space.axis(term).family if term.path else None
        if family and any(feel.family(literal.value) != family for literal in literals(tests)):
            conflict = f"`{term.text}` is compared with values of several types, as in column {self.column.title}."
            self.evaluator.type_conflicts[conflict] = None

    def _condition(self, formula: Formula) -> Term:
        """One item of a cell as a condition."""
        item, term = formula.tree, self.evaluator.term(formula, self.variables)
        is_test = isinstance(item, syntax.Literal | syntax.UnaryComparison | syntax.Interval | syntax.ListOf)
        if not is_test and feel.uses_input(item):
            return term
        # A boolean is a condition of its own, unless the column's value is one too: then the two must be equal.
        kind = self.value.kind.structure if type(self.value) is Term else None
        not_boolean = self.family not in (None, "boolean") or kind not in (None, feel.ANY, feel.BOOLEAN)
        if feel.is_condition(item):
            key = f"{operand(self.value, keys=True)} ~ {term.key}"
            return term if not_boolean else replace(term, key=key, closed=False)
        named = self.evaluator.value(formula, self.variables) if path_of(item) else None
        typed = type(named) is Term and named.kind.structure.name in FAMILIES - {"boolean"}
        sure = is_test or typed or isinstance(item, syntax.Arithmetic)
        text, key = f"{operand(self.value)} in ({term.text})", f"{operand(self.value, keys=True)} in ({term.key})"
        if isinstance(item, syntax.UnaryComparison):
            text = f"{operand(self.value)} {term.text}" if item.operator not in ("=", "!=") else text
        return combined(text, key, [self.value, term], closed=sure)
