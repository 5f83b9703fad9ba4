"""A decision table as formulas. It follows `dmn.tables`."""

from collections.abc import Sequence
from decimal import Decimal
from functools import cache, cached_property, partial
from itertools import product

import z3

from dmn import feel
from dmn.analysis.proofs.solver import symbols as s
from dmn.analysis.proofs.solver.arithmetic import calculate
from dmn.analysis.proofs.solver.comparisons import same
from dmn.analysis.proofs.solver.environment import Environment
from dmn.analysis.proofs.solver.expressions import ExpressionEncoder
from dmn.analysis.proofs.solver.formulas import Cond, all_of, any_of, both, either, firsts, ite, no
from dmn.analysis.proofs.solver.functions import extreme, folded
from dmn.analysis.proofs.solver.symbols import Symbol, Truth
from dmn.analysis.proofs.solver.types import coerce, conforms
from dmn.compiler.types import Allowed, narrowed
from dmn.feel import Scope, syntax
from dmn.feel.environment import INPUT
from dmn.tables.policies import aggregates, gives_list
from dmn.tables.table import CompiledTable


class TableEncoding:
    """`unread` says that a column's expression fails. `cells` has each rule's truth values, `matches` their AND."""

    def __init__(self, encoder: ExpressionEncoder, compiled: CompiledTable) -> None:
        self.encoder, self.compiled, self.table = encoder, compiled, compiled.table
        self.env: Environment = encoder.env
        values = [self._read(position) for position in range(len(compiled.inputs))]
        self.unread = any_of(value.error for value in values)
        columns = [self._conditions(position, value.unfailing()) for position, value in enumerate(values)]
        self.cells = [[column[row] for column in columns] for row in range(len(self.table.rules))]
        self.matches = [all_of(cell.yes for cell in cells) for cells in self.cells]
        self._outputs: dict[tuple[int, str], tuple[Symbol, Symbol]] = {}
        self._steps: dict[tuple[int, str], int] = {}
        self.conclusion = cache(self._conclusion)

    def _read(self, position: int) -> Symbol:
        column, source = self.compiled.inputs[position], self.table.inputs[position]
        encoder = self.encoder.at(column.site)
        value = encoder.text(source.expression)
        if column.checked:
            return value.failing(no(conforms(encoder, value, narrowed(column.type, source.allowed, column.site))))
        return value

    def _conditions(self, position: int, value: Symbol) -> list[Truth]:
        """Here `yes` and `no` are both false where the cell fails."""
        column, variable = self.compiled.inputs[position], self.table.inputs[position].variable
        names = {INPUT: value, **({variable: value} if variable else {})}
        encoder = self.encoder.at(column.site).seeing(names)
        parsing = column.site.seeing({variable: None}).names if variable else column.site.names
        found: dict[str, Truth] = {}
        steps: dict[str, int] = {}
        # The index answers for a constant cell at no cost, unless the value is of another kind than the cell's.
        indexed = value.cases.keys() <= {s.NULL, column.family} or column.family is None
        for row, cell in enumerate(column.cells):
            if cell.text not in found:
                before = self.env.spent
                here = encoder if cell.test is None else self.encoder.at(column.cell_site(row)).seeing(names)
                truth = here.cell(value, feel.parse_tests(cell.text, parsing))
                found[cell.text] = Truth(truth.surely, truth.negated().surely, truth.error)
                steps[cell.text] = self._taken_back(before) + len(cell.text) // 8 + 1
            self.env.spend(0 if indexed and cell.test is None else steps[cell.text])
        return [found[cell.text] for cell in column.cells]

    def _taken_back(self, before: int) -> int:
        """The steps spent since then. A text is translated once, however often it runs."""
        steps = self.env.spent - before
        self.env.spend(-steps)
        return steps

    def ruled_out(self, row: int) -> Cond:
        return any_of(cell.no for cell in self.cells[row])

    def output(self, row: int, position: int) -> tuple[Symbol, Symbol]:
        """A result cell's value, before and after the column's type is applied."""
        column, text = self.compiled.outputs[position], self.table.rules[row].then[position]
        if (position, text) not in self._outputs:
            before = self.env.spent
            if column.cells[row].run is None:
                raw = typed = self.env.constant(column.cells[row].value)
            else:
                encoder = self.encoder.at(column.cell_site(row))
                raw = encoder.text(text)
                typed = coerce(encoder, raw, column.type)
            self._outputs[position, text] = raw, typed
            self._steps[position, text] = self._taken_back(before)
        return self._outputs[position, text]

    def _row(self, values: Sequence[Symbol]) -> Symbol:
        names = [column.name for column in self.compiled.outputs]
        return values[0] if len(names) == 1 else s.context(dict(zip(names, values, strict=True)))

    def _conclusion(self, row: int) -> Symbol:
        return self._row([self.output(row, position)[1] for position in range(len(self.compiled.outputs))])

    @cached_property
    def fires(self) -> list[Cond]:
        """For each rule, as long as the table does not fail."""
        if self.table.hit_policy == "FIRST":
            return firsts(self.matches)
        if self.table.hit_policy != "PRIORITY":
            return self.matches
        fires: list[Cond] = [False] * len(self.matches)
        for (_, row), wins in zip(self._ranked, firsts(when for when, _ in self._ranked), strict=True):
            fires[row] = either(fires[row], wins)
        return fires

    @cached_property
    def result(self) -> Symbol:
        matched = any_of(self.matches)
        faults = [any_of(cell.error for cell in cells) for cells in self.cells]
        broken = [fault is not False and both(fault, no(self.ruled_out(row))) for row, fault in enumerate(faults)]
        if self.table.hit_policy == "FIRST" and any(one is not False for one in broken):
            stops = firsts(map(either, self.matches, broken))
            broken = list(map(both, stops, broken))
        result = s.branch(matched, self._settled(), self._unmatched()).failing(self.unread, *broken)
        steps = [sum(self._steps.get(cell, 0) for cell in enumerate(rule.then)) for rule in self.table.rules]
        self.env.spend(max(steps, default=0) if self.table.hit_policy in ("UNIQUE", "FIRST") else sum(steps))
        return result

    def _hits(self, conditions: Sequence[Cond]) -> list[tuple[Cond, Symbol]]:
        return [(when, self.conclusion(row)) for row, when in enumerate(conditions) if when is not False]

    def _settled(self) -> Symbol:
        """The result, given that some rule matches."""
        policy = self.table.hit_policy
        if aggregates(self.table):
            return self._aggregated()
        if policy == "OUTPUT ORDER":
            return s.listing((when, self.conclusion(row)) for when, row in self._ranked).failing(self._any_fails())
        if gives_list(self.table):
            return s.listing(self._hits(self.matches))
        if policy in ("FIRST", "PRIORITY"):
            return s.choose(self._hits(self.fires)).failing(policy == "PRIORITY" and self._any_fails())
        leads = firsts(self.matches)
        result = s.choose(self._hits(leads))
        if policy == "UNIQUE":
            return result.failing(*(both(when, no(lead)) for when, lead in zip(self.matches, leads, strict=True)))
        differing = (both(when, no(same(self.env, result, value))) for when, value in self._hits(self.matches))
        return result.failing(self._any_fails(), *differing)

    def _any_fails(self) -> Cond:
        return any_of(both(when, value.error) for when, value in self._hits(self.matches))

    @cached_property
    def _ranked(self) -> list[tuple[Cond, int]]:
        """The matching rules by priority. One whose result is calculated appears at each rank that it may have."""
        orders = [(at, column.order) for at, column in enumerate(self.compiled.outputs) if column.order]
        entries = []
        for row, matches in enumerate(self.matches):
            for ranks in product(*(self._ranks(self.output(row, at)[1].unfailing(), order) for at, order in orders)):
                entries.append(([rank for _, rank in ranks], row, both(matches, *(when for when, _ in ranks))))
        return [(when, row) for _, row, when in sorted(entries, key=lambda entry: entry[:2])]

    def _ranks(self, value: Symbol, order: Allowed) -> list[tuple[Cond, int]]:
        lifted = self.env.lift(lambda one: Decimal(order.rank(one)), [value])
        if lifted and lifted.options and lifted.error is False:
            return [(when, int(rank)) for when, rank in lifted.options]
        if order.listed is not None:
            tests = [same(self.env, value, self.env.constant(one)) for one in order.listed]
        else:
            encoder = self.encoder.seeing({INPUT: value})
            tests = [encoder.cell(value, syntax.Tests((item,), False, item.span)).surely for item in order.tests.items]
        return [(when, rank) for rank, when in enumerate(firsts([*tests, True])) if when is not False]

    def _aggregated(self) -> Symbol:
        filled = [rule.then[0].strip() not in ("", "-") for rule in self.table.rules]
        hits = self._hits(list(map(both, filled, self.matches)))
        faults = [both(when, value.error) for when, value in hits]
        if self.table.aggregation == "COUNT":
            count = z3.Sum([z3.IntVal(0), *(ite(when, 1, 0) for when, _ in hits)])
            return s.counted(count).failing(*faults)
        if self.table.aggregation == "SUM":
            faults += [both(when, no(value.of(s.NUMBER, s.DAYS, s.YEARS))) for when, value in hits]
            return folded(partial(calculate, self.env, "+"), hits).failing(*faults)
        faults += [both(when, value.of(s.NULL)) for when, value in hits]
        return folded(partial(extreme, self.env, str(self.table.aggregation).lower()), hits).failing(*faults)

    def _unmatched(self) -> Symbol:
        if not self.compiled.has_default:
            return s.listing([]) if gives_list(self.table) else self.env.constant(self.compiled.unmatched(Scope({})))
        values = []
        for column, source in zip(self.compiled.outputs, self.table.outputs, strict=True):
            encoder = self.encoder.at(column.site.at("default", field="default"))
            values.append(coerce(encoder, encoder.text(source.default), column.type))
        return s.listing([(True, self._row(values))]) if gives_list(self.table) else self._row(values)
