"""A table's columns, compiled. Equal texts in a column are compiled once."""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import NamedTuple

from dmn import feel
from dmn.compiler.references import path_of
from dmn.compiler.site import Site, explained
from dmn.compiler.types import (
    FactType,
    base_name,
    check_literals,
    constraints,
    narrowed,
    resolve,
    type_at,
    wrong_literal,
)
from dmn.document import Input, Output, Table
from dmn.errors import Error
from dmn.feel import ANY, Evaluator, ListType, Scope, Test, Type, Value, syntax
from dmn.feel.cells import common_shape
from dmn.feel.messages import shortened
from dmn.limits import MAX_PROBLEMS
from dmn.tables.sets import EVERYTHING, ValueSet, literals, value_set

_SHORT = 40


class InputCell(NamedTuple):
    """An input cell. The index answers for it by `values`, unless it has a `test` that must be run."""

    text: str
    values: ValueSet
    test: Test | None = None


class OutputCell(NamedTuple):
    """An output cell: a constant `value`, unless it has an expression to `run`.

    A constant that is not among the allowed values has a `refusal`, and fails only when its rule fires.
    """

    value: Value = None
    run: Evaluator | None = None
    refusal: Error | None = None


class Column[Cell]:
    """`cells` has one for each rule. A faulty cell is reported, and a blank one stands in for it."""

    def __init__(self, id: str, title: str, table: Table, site: Site) -> None:
        self.id = id
        self.title = shortened(" ".join(title.split()))
        self.cells: list[Cell] = []
        self.site = site.at(f"column {self.title}", column=id)
        self._table, self._table_site = table, site

    def cell_site(self, row: int) -> Site:
        rule = self._table.rules[row]
        return self._table_site.at(f"rule {row + 1}, column {self.title}", rule=rule.id, column=self.id)

    def fill(self, texts: list[str], compile: Callable[[str], Cell], blank: Cell) -> None:
        compiled: dict[str, Cell] = {}
        foreign = self.site.model.foreign
        for row, text in enumerate(texts):
            try:
                if foreign:
                    self.site.check_language(f"{self._table.rules[row].id}/{self.id}", text)
                if text not in compiled:
                    compiled[text] = compile(text)
                self.cells.append(compiled[text])
            except Error as error:
                self.cell_site(row).note(error)
                self.cells.append(blank)
                if len(self.site.report.problems) >= MAX_PROBLEMS:  # no more would be shown
                    self.cells += [blank] * (len(texts) - row - 1)
                    break


class InputColumn(Column[InputCell]):
    """`path` holds the names of the expression, if it is only a name with perhaps some fields."""

    def __init__(self, table: Table, position: int, site: Site) -> None:
        column = table.inputs[position]
        super().__init__(column.id, column.label or column.expression or str(position + 1), table, site)
        self.family: str | None = None
        self.path: tuple[str, ...] = ()
        self.checked = False  # whether reading the value does more than look it up
        self.type = resolve(column.type, self.site)
        self.read = self._reader(column)
        self._variable, self._has_value = column.variable, bool(column.expression.strip())
        self._cell_site = self.site.seeing({column.variable: None}) if column.variable else self.site
        self.test_of: Callable[[str], Test] = cache(lambda text: self._test(self._parse(text)))
        texts = [rule.when[position] if position < len(rule.when) else "" for rule in table.rules]
        self.fill(texts, self._condition, InputCell("", EVERYTHING))

    @property
    def plain_name(self) -> str:
        """The name that the column tests, if reading its value is only a look-up of that name."""
        return self.path[0] if len(self.path) == 1 and not self.checked else ""

    def _reader(self, column: Input) -> Evaluator:
        site = self.site.at(field="expression")
        try:
            site.check_language(column.id, column.expression)
            tree, run = site.compile(column.expression)
        except Error as error:
            return site.broken(error)
        self.path = path_of(tree)
        if (known := type_at(self.path, site)).structure is not ANY:
            if self.type.structure not in (ANY, known.structure) and base_name(self.type) != base_name(known):
                message = f"The column is of type {column.type}, but `{column.expression}` is of type {known.name}."
                self.site.at(field="type").warn("type_differs", message, "The latter counts.")
            self.type = known
        allowed = narrowed(self.type, column.allowed, self.site)
        # The reader copies a column's allowed values to its fact, and from then on authors keep them there.
        self.checked = allowed is not self.type and not (len(self.path) == 1 and isinstance(known, FactType))
        return site.located(_within(run, allowed, column.allowed) if self.checked else run)

    def _parse(self, text: str) -> syntax.Tests:
        return feel.parse_tests(text, self._cell_site.names)

    def _condition(self, text: str) -> InputCell:
        if self._has_value and len(text) <= _SHORT and (constant := _constant(text)):
            condition, bounds = constant
            if self.family == condition.values.family and all(map(self.type.structure.conforms, bounds)):
                return condition
        try:
            tests = self._parse(text)
            check_literals(tests, self.type, "This column's values")
            if not self._has_value and not all(map(_stands_alone, tests.items)):
                raise Error("missing_expression", "The column does not say what it tests.", hint="Name a fact there.")
            values = value_set(tests)
            if values is not None and (values.family is None or self.family in (None, values.family)):
                self.family = values.family or self.family
                return InputCell(text, values)
            self._cell_site.use(tests)
            return InputCell(text, EVERYTHING, self._test(tests))
        except Error as error:
            raise explained(error, text) from None

    def _test(self, tests: syntax.Tests) -> Test:
        test, name = feel.compile_tests(tests, self._cell_site.names), self._variable
        return (lambda value, scope: test(value, scope.child({name: value}))) if name else test


@lru_cache(maxsize=20_000)
def _constant(text: str) -> tuple[InputCell, tuple[Value, ...]] | None:
    """A plain cell and its bounds. These recur from column to column, and a draft is compiled after every edit."""
    tests = common_shape(text)
    if tests is None or (values := value_set(tests)) is None:
        return None
    return InputCell(text, values), tuple(literal.value for literal in literals(tests))


def _stands_alone(item: syntax.Node) -> bool:
    return not isinstance(item, syntax.Literal | syntax.UnaryComparison | syntax.Interval) and not feel.uses_input(item)


def _within(run: Evaluator, kind: Type, text: str) -> Evaluator:
    def evaluate(scope: Scope) -> Value:
        value = run(scope)
        if not kind.conforms(value):
            raise _not_allowed(value, text)
        return value

    return evaluate


def _not_allowed(value: Value, allowed: str, span: syntax.Span | None = None) -> Error:
    message = f"`{shortened(feel.to_text(value))}` is not among the column's allowed values."
    return Error("not_allowed", message, hint=f"They are: {shortened(allowed)}.", span=span)


class OutputColumn(Column[OutputCell]):
    """`implied` is the type that the decision gives to this column, which counts if the column states none.

    `uses` has the names that its cells and its default may read.
    """

    def __init__(self, table: Table, position: int, implied: Type, site: Site) -> None:
        column = table.outputs[position]
        super().__init__(column.id, column.label or column.name or "result", table, site)
        self.name = column.name
        self.uses: set[str] = set()
        declared = resolve(column.type, self.site)
        many = table.hit_policy in ("COLLECT", "RULE ORDER", "OUTPUT ORDER") and len(table.outputs) == 1
        if many and isinstance(declared.structure, ListType) and not isinstance(implied.structure, ListType):
            declared = ANY  # KIE copies the type of the whole list to the column
        self.type = narrowed(implied if declared is ANY else declared, column.allowed, self.site)
        self.order = next(iter(constraints(self.type) or constraints(implied)), None)
        self.default = self._default(column)
        texts = [rule.then[position] if position < len(rule.then) else "" for rule in table.rules]
        self.fill(texts, self._cell, OutputCell())
        for row, cell in enumerate(self.cells):
            if cell.refusal:
                self.cell_site(row).remark(cell.refusal)

    def _default(self, column: Output) -> Evaluator | None:
        if not column.default.strip():
            return None
        site = self.site.at("default", field="default")
        try:
            site.check_language(column.id, column.default)
            value, run, refusal = self._cell(column.default)
            if refusal:
                raise refusal
        except Error as error:
            return site.broken(error)
        return site.located(run) if run else lambda scope: value

    def _cell(self, text: str) -> OutputCell:
        tree, run = self.site.compile("" if text.strip() == "-" else text)
        if isinstance(tree, syntax.Literal) and not isinstance(self.type.structure, ListType):
            return self._constant(tree)
        self.uses.update(node.name for node in feel.walk(tree) if isinstance(node, syntax.Name))
        kind, what = self.type, f"`{self.title}`"
        return OutputCell(None, run if kind is ANY else lambda scope: feel.coerce(run(scope), kind, what))

    def _constant(self, literal: syntax.Literal) -> OutputCell:
        try:
            return OutputCell(feel.coerce(literal.value, self.type))
        except Error:
            refusing = [allowed for allowed in constraints(self.type) if not allowed(literal.value)]
            if not refusing or not self.type.structure.conforms(literal.value):
                raise wrong_literal(literal, self.type, "This column's values") from None

        def refuse(scope: Scope) -> Value:
            raise _not_allowed(literal.value, refusing[0].text, literal.span)

        return OutputCell(None, refuse, _not_allowed(literal.value, refusing[0].text, literal.span))
