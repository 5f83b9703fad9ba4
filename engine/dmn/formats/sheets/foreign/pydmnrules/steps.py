"""Each table as FEEL, with the variables that it reads and sets, and the order in which the tables run."""

from dataclasses import dataclass
from functools import cache, cached_property, partial
from graphlib import CycleError, TopologicalSorter

from dmn import document as doc
from dmn import feel
from dmn.feel import syntax
from dmn.feel.messages import shortened
from dmn.formats.sheets.foreign.formulas import Formulas
from dmn.formats.sheets.foreign.plan import Column, TablePlan
from dmn.formats.sheets.foreign.pydmnrules.book import EXECUTE, Book, dotted
from dmn.formats.sheets.foreign.pydmnrules.overlaps import may_overlap
from dmn.formats.sheets.foreign.tables import table_of
from dmn.formats.sheets.grid import Cell, grouped
from dmn.naming import UniqueNames, name_from
from dmn.parsing import is_name, try_parse, try_parse_tests
from dmn.tables.sets import literals


@dataclass(slots=True, eq=False)
class Step:
    """`calls` has, for each result column that is headed `Execute`, the names of the tables that it may run."""

    plan: TablePlan
    title: str
    table: doc.Table
    calls: dict[str, list[str]]


class Steps:
    def __init__(self, plans: list[TablePlan], book: Book) -> None:
        self.book = book
        self.plans = {plan.region.title or plan.sheet.name: plan for plan in reversed(plans)}
        glossary = book.variables()
        self.names = {variable: _usable(variable) for variable in glossary}
        for plan in plans:
            for column in plan.having("input", "output"):
                is_renamed = column.is_renamed and column.name != name_from(column.heading)
                if column.heading != EXECUTE and (is_renamed or column.heading not in self.names):
                    self.names[column.heading] = column.name if is_renamed else _usable(column.heading)
        self.names |= {name: _usable(name) for name in book.conditions().values() if name not in self.names}
        others = {glossary.get(variable, dotted(variable)): name for variable, name in self.names.items()}
        self.formulas = Formulas(others | self.names)
        self.used = cache(lambda text: [name.name for name in self.formulas.used(text)])
        self.step = cache(self._step)
        columns = (one for plan in plans for one in plan.having("input", "output") if one.heading != EXECUTE)
        self._columns = grouped((self.names[column.heading], column) for column in columns)
        self._is_mixed = cache(self._has_several_kinds)

    def _step(self, title: str) -> Step:
        plan = self.plans[title]
        for column in plan.having("input", "output"):
            column.name = self.names.get(column.heading, column.name)
        table = table_of(plan, partial(self._read, plan), UniqueNames())
        if table.hit_policy in ("UNIQUE", "ANY") and not plan.is_policy_stated and may_overlap(table):
            plan.note(f"Rules of “{title}” overlap. As in pyDMNrules, the first that matches wins.")
            table.hit_policy = plan.policy = "FIRST"
        calls = {one.name: self._called(plan, one) for one in plan.having("output") if one.heading == EXECUTE}
        return Step(plan, title, table, calls)

    def reads(self, table: doc.Table) -> list[str]:
        texts = dict.fromkeys(text for rule in table.rules for text in (*rule.when, *rule.then))
        texts |= dict.fromkeys(text for column in table.inputs for text in (column.expression, column.allowed))
        found = [column.expression for column in table.inputs if column.expression in self.formulas.spellings]
        return list(dict.fromkeys([*found, *(name for text in texts for name in self.used(text))]))

    def _read(self, plan: TablePlan, column: Column, part: doc.Input | doc.Output) -> list[str]:
        for index, cell in enumerate(column.cells):
            if cell.fault:
                raise plan.error("bad_cell", column, index, cell.fault)
        part.type = "" if column.type == "Any" else column.type
        if column.allowed.text not in ("", "-") and column.heading != EXECUTE:
            as_test = self.formulas.test(column.allowed, column.name)
            part.allowed = as_test if column.role == "input" else self.formulas.allowed_results(column.allowed)
        if column.role == "input":
            return self.tests(column.cells, column.name)
        value = cache(self._table_name if column.heading == EXECUTE else self.formulas.value)
        texts = list(map(value, column.cells))
        part.type = part.type or _type_of(set(texts) - {"null"})
        # To a sum, null is an error, and a dash adds nothing.
        return ["-" if text == "null" and plan.policy.startswith("COLLECT ") else text for text in texts]

    def tests(self, cells: list[Cell], subject: str) -> list[str]:
        """Here a comparison of unlike values is an error, and there it is false."""
        texts = {cell: self.formulas.test(cell, subject) for cell in dict.fromkeys(cells)}
        if self._is_mixed(subject):
            texts = {cell: _for_its_kinds(text) if _kinds(text) else text for cell, text in texts.items()}
        return [texts[cell] for cell in cells]

    def _has_several_kinds(self, name: str) -> bool:
        """By the constants that the whole workbook compares a variable with, allows it, or sets it to."""
        tested = [cell for heading, cell in self.book.guards() if self.names[heading] == name]
        values: set[str] = set()
        for column in self._columns.get(name, ()):
            tested += [column.allowed, *(column.cells if column.role == "input" else ())]
            values.update(map(self.formulas.value, set(column.cells) if column.role == "output" else ()))
        kinds = {kind for cell in set(tested) for kind in _kinds(self.formulas.test(cell, name))}
        return len(kinds | ({_type_of({text}) for text in values - {"null"}} - {""})) > 1

    def _table_name(self, cell: Cell) -> str:
        name = cell.text.strip('"')
        return feel.to_text(name) if name in self.plans else self.formulas.value(cell)

    def _called(self, plan: TablePlan, column: Column) -> list[str]:
        names = []
        for index, cell in enumerate(column.cells):
            text = self._table_name(cell)
            if cell.text.strip('"') in self.plans:
                names.append(cell.text.strip('"'))
            elif self.used(text):
                names += self._nameable
            elif text != "null":
                raise plan.error("bad_cell", column, index, f"There is no table “{shortened(cell.text)}”.")
        return list(dict.fromkeys(names))

    @cached_property
    def _nameable(self) -> list[str]:
        """The tables that a formula may name: those that are not listed, and that name none by a formula."""
        listed = {title for _, title in self.book.listed()}

        def computes(plan: TablePlan) -> bool:
            cells = {cell for one in plan.having("output") if one.heading == EXECUTE for cell in one.cells}
            return any(self.used(self._table_name(cell)) for cell in cells)

        return [title for title, plan in self.plans.items() if title not in listed and not computes(plan)]

    def by_need(self) -> list[Step]:
        """With no list to go by, all that no other executes run, each after those that set what it reads."""
        steps = [self.step(title) for title in reversed(self.plans)]
        called = {title for step in steps for titles in step.calls.values() for title in titles if title != step.title}
        roots = [step for step in steps if step.title not in called] or steps[:1]
        reached = {root: self.reached([root.title]) for root in roots}
        results = {root: {one.name for step in reached[root] for one in step.table.outputs} for root in roots}
        setters = grouped((name, root) for root in roots for name in results[root] - {EXECUTE})
        order: TopologicalSorter[Step] = TopologicalSorter(dict.fromkeys(roots, ()))
        for root in roots:
            for name in dict.fromkeys(name for step in reached[root] for name in self.reads(step.table)):
                others = setters.get(name, [])
                # Tables that both read and set a value change it in the order in which they stand.
                order.add(root, *(others[: others.index(root)] if root in others else others))
        try:
            return list(order.static_order())
        except CycleError as error:
            plan = error.args[1][0].plan
            hint = "Add a sheet “Decision” that lists the tables in order, under “Execute Decision Tables”."
            message = "This table and another each need the other's result."
            raise plan.sheet.error("ambiguous", plan.header, None, message, hint) from None

    def reached(self, titles: list[str]) -> list[Step]:
        """These tables, and all that they execute."""
        found = list(dict.fromkeys(titles))
        for title in found:
            called = (one for names in self.step(title).calls.values() for one in names)
            found += [one for one in dict.fromkeys(called) if one not in found]
        return [self.step(title) for title in found]


def _usable(variable: str) -> str:
    """Callers know a variable by its name, so that stays as it is wherever FEEL can read it."""
    return variable if is_name(variable) else name_from(variable)


def _type_of(texts: set[str]) -> str:
    """Of results that are all constants of one type."""
    trees = map(try_parse, texts)
    types = {feel.type_name(tree.value) if isinstance(tree, syntax.Literal) else "" for tree in trees}
    return types.pop() if len(types) == 1 else ""


def _kinds(text: str) -> set[str]:
    return {feel.type_name(one.value) for one in literals(tests)} if (tests := try_parse_tests(text)) else set()


def _for_its_kinds(text: str) -> str:
    tests, parts = feel.parse_tests(text), []
    for item in tests.items:
        part = text[slice(*item.span)]
        kinds = _kinds(part)
        parts.append(f"(if ? instance of {min(kinds)} then ? in ({part}) else false)" if kinds else f"? in ({part})")
    return f"not({' or '.join(parts)})" if tests.negated else " or ".join(parts)
