"""A table's rules as boxes, given what its columns read."""

from collections.abc import Sequence
from dataclasses import replace

from dmn import feel
from dmn.analysis.axes import Box
from dmn.analysis.formulas import Calculator
from dmn.analysis.terms import Formula, Term, Variables, combined, is_constant, operand
from dmn.engine.references import path_of, references
from dmn.errors import Error
from dmn.feel import Value, syntax
from dmn.tables.columns import Condition
from dmn.tables.sets import EVERYTHING, value_set
from dmn.tables.table import CompiledTable

# Where a cell matches: nowhere, or in a box with at most one axis. `failed` is a cell that ends in an error.
type Match = Box | None

_FAILS: Box = {}


class Rules:
    """`matches` has a list for each column, with an entry for each rule.

    `rows` are the rules that are not ruled out by constants, in the given order, and `boxes` say where each matches.
    A rule in `failing` ends the call in an error wherever it would match.
    """

    def __init__(
        self,
        table: CompiledTable,
        values: Sequence[Value],
        variables: Variables,
        calculator: Calculator,
        order: Sequence[int],
    ) -> None:
        self.matches: list[list[Match]] = []
        for position, value in enumerate(values):
            calculator.clock.check()
            column = _Column(table, position, value, variables, calculator)
            cells = table.inputs[position].cells
            found = {key: column.match(cell) for key, cell in {id(cell): cell for cell in cells}.items()}
            self.matches.append([found[id(cell)] for cell in cells])
        self.rows: list[int] = []
        self.boxes: list[Box] = []
        self.failing: set[int] = set()
        for row in order:
            box: Box = {}
            for matches in self.matches:
                if (match := matches[row]) is None:
                    break
                if match is _FAILS:
                    self.failing.add(row)
                for axis, mask in match.items():
                    box[axis] = mask & box.get(axis, mask)
            else:
                self.rows.append(row)
                self.boxes.append(box)


class _Column:
    def __init__(
        self, table: CompiledTable, position: int, value: Value, variables: Variables, calculator: Calculator
    ) -> None:
        self.column, self.calculator = table.inputs[position], calculator
        source = table.table.inputs[position]
        self.value = replace(value, title=source.label) if type(value) is Term and not value.path else value
        self.variables = {**variables, source.variable or "?": value, "?": value}
        names = self.column.site.names
        self.names = names.extended({source.variable: None}) if source.variable else names
        self.family = feel.family(value) if is_constant(value) else None

    def match(self, cell: Condition) -> Match:
        if cell.test is None:
            if cell.values is EVERYTHING:
                return {}
            if type(self.value) is Term:
                family = cell.values.family or self.column.family
                axis = self.calculator.space.axis(self.value, family)
                if (mask := axis.mask(cell.values)) is not None:
                    return {axis: mask}
            elif self.family == "null" or (self.family and cell.values.family in (None, self.family)):
                return {} if self.value in cell.values else None
        tests = feel.parse_tests(cell.text, self.names)
        if not self.calculator.varies([*references(tests), "?"], self.variables):
            try:
                return {} if self.column.test_of(cell.text)(self.value, self.calculator.scope(self.variables)) else None
            except Error:
                return _FAILS
        return self._computed(tests, cell.text)

    def _computed(self, tests: syntax.Tests, text: str) -> Box:
        formulas = [Formula(item, text, self.names) for item in tests.items]
        if type(self.value) is Term:
            items = self.calculator.literal_tests(formulas[0], tests.items, self.variables)
            if items and (values := value_set(syntax.Tests(items, tests.negated, tests.span))):
                axis = self.calculator.space.axis(self.value, values.family)
                if (mask := axis.mask(values)) is not None:
                    return {axis: mask}
        terms = [self._condition(formula) for formula in formulas]
        text, key = (" or ".join(operand(term, keys=keys) for term in terms) for keys in (False, True))
        text = terms[0].text if len(terms) == 1 else text
        if tests.negated:
            text, key = f"not({text})", f"not({key})"
        return self.calculator.true(combined(text, key, terms))

    def _condition(self, formula: Formula) -> Term:
        """One item of a cell as a condition."""
        item, term = formula.tree, self.calculator.term(formula, self.variables)
        is_test = isinstance(item, syntax.Literal | syntax.UnaryComparison | syntax.Interval | syntax.ListOf)
        if not is_test and feel.uses_input(item):
            return term
        # A boolean is a condition of its own, unless the column's value is one too: then the two must be equal.
        kind = self.value.kind.structure if type(self.value) is Term else None
        not_boolean = self.family not in (None, "boolean") or kind not in (None, feel.ANY, feel.BOOLEAN)
        if feel.is_condition(item):
            return (
                term
                if not_boolean
                else replace(term, key=f"{operand(self.value, keys=True)} ~ {term.key}", closed=False)
            )
        named = self.calculator.value(formula, self.variables) if path_of(item) else None
        typed = type(named) is Term and named.kind.structure in (feel.NUMBER, feel.STRING, feel.DATE)
        sure = is_test or typed or isinstance(item, syntax.Arithmetic)
        text, key = f"{operand(self.value)} in ({term.text})", f"{operand(self.value, keys=True)} in ({term.key})"
        if isinstance(item, syntax.UnaryComparison):
            text = f"{operand(self.value)} {term.text}" if item.operator not in ("=", "!=") else text
        return combined(text, key, [self.value, term], closed=sure)
