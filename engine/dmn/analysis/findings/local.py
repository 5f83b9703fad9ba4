"""One table by itself, as a grid whose axes are what its columns read, and the way from there back to facts.

Within the table, an earlier decision's result is simply an axis. So most questions are settled without following the
links, and only a suspicious region is traced back, to see whether any facts lead into it.
"""

from collections.abc import Hashable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial

from dmn import document as doc
from dmn import feel
from dmn.analysis.deadline import Inconclusive
from dmn.analysis.proofs.counterexamples import scope_of
from dmn.analysis.results import Example, time_of
from dmn.analysis.search import Search
from dmn.analysis.symbolic.axes import Axis, Box, intersection, is_exact
from dmn.analysis.symbolic.executor import Bindings, Branches, Step, SymbolicExecutor, follow, precedence
from dmn.analysis.symbolic.grid import Grid
from dmn.analysis.symbolic.rules import RuleReducer
from dmn.analysis.symbolic.terms import FAILED, Formula, Term, terms_in
from dmn.compiler.graph import dependency_order
from dmn.compiler.parts import CompiledPart
from dmn.compiler.precision import Precision
from dmn.compiler.types import Allowed
from dmn.errors import Error
from dmn.facts.signature import Signature
from dmn.feel import ANY, Scope, Value
from dmn.limits import MAX_DECIMALS
from dmn.model import Model
from dmn.tables.matching import matcher
from dmn.tables.sets import ValueSet
from dmn.trace import match_cells

_WAYS = 8
_SOMETHING = Axis(Term("", "", closed=False), "boolean", (), nullable=False)
# Added to a box that holds all the facts in question, and perhaps others.
_ROUGHLY: Box = {_SOMETHING: 1}


class LocalTable:
    """`boxes` go by position in `rules.rows`, the order of precedence. `domain` is what the columns can ever read."""

    def __init__(self, model: Model, part: CompiledPart, search: Search, signature: Signature) -> None:
        self.model, self.part, self.search, self.signature = model, part, search, signature
        self._executor = SymbolicExecutor(model, search.space, search.deadline)
        self.deadline, self.evaluator = search.deadline, self._executor.evaluator
        self.compiled, self._plan = model.tables[part.id], model.plan(part)
        self.table, self._earlier = self.compiled.table, self._plan.order[:-1]
        self._match = matcher(self.compiled.inputs, len(self.table.rules), first=False, blocks=self.compiled.blocks)
        self._facts_behind = {other.key for other in dependency_order(self._earlier) if not other.decide}
        self._results = {name: other for name, (other, _) in part.bindings.items() if other.decide}
        self._names = part.names.extended({name: fact.feel_type for name, fact in search.space.facts.items()})
        self._ways: dict[Hashable, list[Box]] = {}
        self.variables = self._executor.variables(part, dict(search.space.terms))
        for name in self._results:
            kind = part.names.type_of(name) or ANY
            self.variables[name] = Term(name, f"{name} in {part.id}", frozenset([name]), kind=kind)
        self._precision = Precision(sure=True)
        self.values = [self._value(column) for column in self.table.inputs]
        self.order = precedence(self.compiled)
        self.rules = RuleReducer(self.compiled, self.evaluator, self.order).rules(self.values, self.variables)
        self.grid = Grid(self.rules.boxes, self.deadline)
        self.domain = self._domain()
        self.boxes = [intersection(self.domain, box) for box in self.rules.boxes]

    def _value(self, column: doc.Input) -> Value:
        value = self.evaluator.value(self.evaluator.formula(column.expression, self.part.names), self.variables)
        if value is FAILED:
            raise Inconclusive(f"`{column.expression}` always fails")
        if type(value) is not Term or value.path:
            return value
        most = self._precision.of_texts(self.part, [column.expression])[column.expression]
        return replace(value, title=column.label, decimals=int(most) if most <= MAX_DECIMALS else value.decimals)

    def _domain(self) -> Box:
        domain = {one.axis: self._possible(one.axis) for one in self.grid.dimensions}
        for column, source, value in zip(self.compiled.inputs, self.table.inputs, self.values, strict=True):
            if column.checked and type(value) is Term and (allowed := Allowed(source.allowed).values):
                ((axis, mask),) = self.evaluator.among(value, ValueSet(allowed.family, allowed.intervals, True)).items()
                domain[axis] = mask & domain.get(axis, mask)
        return {axis: mask & ~axis.null if axis.term.key in self.totals else mask for axis, mask in domain.items()}

    @cached_property
    def totals(self) -> set[str]:
        """The keys of the terms that are the sum, "any" or "all" of a list's items. Those are never null."""
        keys = set()
        for name, other in self._results.items():
            logic, whole = other.logic, self.variables[name]
            if isinstance(logic, doc.Table) and logic.each and logic.each.combine != "LIST":
                keys |= {whole.key, *(whole.field(one.name).key for one in logic.outputs if logic.outputs[1:])}
        return keys

    def _possible(self, axis: Axis) -> int:
        """The atoms that a computed axis can take at all."""
        if not axis.is_formula:
            return axis.full
        found = 0
        for box, known in follow(self._steps(self._behind(axis)), {}, dict(self.search.space.terms)):
            for _, value in self.evaluator.pieces(self._formula(axis), self._variables(known), box):
                found |= (value is not FAILED and not any(terms_in(value)) and axis.locate(value)) or axis.full
            if found == axis.full:
                break
        return found

    def _behind(self, axis: Axis) -> list[CompiledPart]:
        read = [part for name, part in self._results.items() if name in axis.term.reads]
        return [part for part in dependency_order(read) if part.decide]

    def _steps(self, parts: list[CompiledPart]) -> list[Step]:
        def succeed(part: CompiledPart, box: Box, known: Bindings) -> Branches:
            return (way for way in self._executor.step(part, box, known) if way[1][part.key] is not FAILED)

        return [partial(succeed, part) for part in parts]

    def _formula(self, axis: Axis) -> Formula:
        return self.evaluator.formula(axis.term.text, self._names)

    def _variables(self, known: Bindings) -> Bindings:
        return {name: known[name] for name in self.search.space.terms} | self._executor.variables(self.part, known)

    def traced(self, box: Box) -> list[Box]:
        """Boxes of facts that lead into a box of the table: an exact one, or else some that hold all such facts."""
        probed = {axis: mask for axis, mask in box.items() if axis.is_formula}
        direct = {axis: mask for axis, mask in box.items() if axis not in probed}
        if not probed and not self._earlier:
            return [direct]
        involved = self._facts_behind.union(*(axis.term.reads for axis in probed))
        start = {axis: mask for axis, mask in direct.items() if axis.term.reads & involved}
        key = frozenset((start | probed).items())
        if key not in self._ways:
            self._ways[key] = self._trace(start, probed)
        return [direct | way for way in self._ways[key]]

    def _trace(self, start: Box, probed: Box) -> list[Box]:
        ways: list[Box] = []
        for way, _ in follow(self._route(probed), start, dict(self.search.space.terms)):
            if is_exact(way):
                return [way]
            if len(ways) == _WAYS:
                return [*ways, start | _ROUGHLY]
            ways.append(way)
        return ways

    def _route(self, probed: Box) -> list[Step]:
        """Each computed axis is tested as soon as the decisions behind it have run. The others only must not fail."""
        steps: list[Step] = []
        done: set[CompiledPart] = set()
        for axis, mask in sorted(probed.items(), key=lambda item: item[1].bit_count()):
            if mask != axis.full:
                steps += self._steps([part for part in self._behind(axis) if part not in done])
                steps.append(partial(self._probe, axis, mask))
                done.update(self._behind(axis))
        return steps + self._steps([part for part in self._earlier if part not in done])

    def _probe(self, axis: Axis, mask: int, box: Box, known: Bindings) -> Branches:
        for piece, value in self.evaluator.pieces(self._formula(axis), self._variables(known), box):
            if type(value) is Term:
                value = replace(value, title=axis.term.title) if not value.path else value
                if (inside := intersection(piece, self.evaluator.among(value, axis.value_set(mask)))) is not None:
                    yield inside, known
            elif value is FAILED or any(terms_in(value)) or not (atom := axis.locate(value)):
                yield piece | _ROUGHLY, known
            elif atom & mask:
                yield piece, known

    def contains(self, box: Box, example: Example) -> bool:
        """Whether a box takes these facts in."""
        relevant = {axis: mask for axis, mask in box.items() if mask != axis.full}
        if not all(axis.term.closed for axis in relevant) or (scope := self.scope(example)) is None:
            return False
        formulas = {axis: self._formula(axis) for axis in relevant}
        try:
            values = {axis: feel.compile_expression(one.tree, one.names)(scope) for axis, one in formulas.items()}
        except Error:
            return False
        return all(axis.locate(values[axis]) & mask for axis, mask in relevant.items())

    def scope(self, example: Example) -> Scope | None:
        """What the table sees in a real call, or None if an earlier decision fails. Raises `InvalidFacts`."""
        return scope_of(self.model, self._plan, self.signature.read(example), time_of(example))

    def matching(self, example: Example) -> list[int]:
        """All rules that really match, whatever the hit policy."""
        return (self.rule_matches(example) or ([], []))[0]

    def rule_matches(self, example: Example) -> tuple[list[int], list[int]] | None:
        """The rules that match, and those that only a failing cell keeps from it. None if the call fails before."""
        if (scope := self.scope(example)) is None:
            return None
        with suppress(Error):
            return self._match(scope), []
        try:
            values = [column.read(scope) for column in self.compiled.inputs]
        except Error:
            return None
        rows = [match_cells(self.compiled, row, values, scope) for row in range(len(self.table.rules))]
        failing = [row for row, cells in enumerate(rows) if None in cells and False not in cells]
        return [row for row, cells in enumerate(rows) if all(cells)], failing
