"""Runs a model for a whole box of facts at once: the box falls into pieces, each with one outcome."""

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from datetime import datetime
from functools import partial
from hashlib import sha256
from itertools import batched, chain, islice, product

import msgspec

from dmn import document as doc
from dmn import feel
from dmn.analysis.deadline import Deadline
from dmn.analysis.symbolic.axes import Box, bits
from dmn.analysis.symbolic.evaluator import Pieces, SymbolicEvaluator
from dmn.analysis.symbolic.grid import Grid, Mode
from dmn.analysis.symbolic.rules import RuleBoxes, RuleReducer
from dmn.analysis.symbolic.simplify import merged
from dmn.analysis.symbolic.space import Space
from dmn.analysis.symbolic.terms import FAILED, Term, combined, is_constant, key_of, operand, terms_in, written
from dmn.analysis.wording import listed, say_result
from dmn.compiler.linker import Binding
from dmn.compiler.parts import CompiledPart
from dmn.compiler.types import narrowed
from dmn.errors import Error
from dmn.feel import Scope, Type, Value
from dmn.model import Model
from dmn.outcome import FiredHold
from dmn.tables.policies import aggregates, gives_list, policy
from dmn.tables.table import CompiledTable

# The values of facts and decisions, by the keys of their parts.
type Bindings = dict[str, Value]
# The pieces of a box, each with what is known in it.
type Branches = Iterable[tuple[Box, Bindings]]
type Step = Callable[[Box, Bindings], Branches]
# The approvals that an outcome waits for, in each queue.
type Approvals = frozenset[tuple[str, int]]

_KEPT = 2_000  # entries of a cache
_GATHERED = 64
_UNMATCHED = object()  # the value of a table that matches no rule and has no default
_NO_MATCH = "\0no match"  # among what is known, where that is so for the entry decision


class Ending(msgspec.Struct, frozen=True, kw_only=True):
    """How a call ends. `result` is `FAILED` for an error, and `holds` are the positions of those that fire."""

    result: Value
    holds: Sequence[int] = ()
    approvals: Approvals = frozenset()
    matched: bool = True

    @property
    def outcome(self) -> Hashable:
        """Equal for calls that end alike. A held one does not say whether a rule matched."""
        return None if self.result is FAILED else (key_of(self.result), self.approvals, self.matched or self.held)

    @property
    def held(self) -> bool:
        return bool(self.approvals)

    def say(self, model: Model) -> str:
        waits = [
            ("one approval" if count == 1 else f"{count} approvals") + (f" in {queue}" if queue else "")
            for queue, count in sorted(self.approvals)
        ]
        said = say_result(model.signature().measures.result.label(self.result)) if self.matched else "no matching rule"
        return said + (f", held for {listed(waits)}" if waits else "")


class Leaf(Ending, frozen=True):
    """A box of facts whose calls all end alike."""

    box: Box


def approvals_for(holds: Iterable[doc.Hold | FiredHold]) -> Approvals:
    return frozenset(dict(sorted((hold.queue, hold.approvals) for hold in holds)).items())


def follow(steps: Sequence[Step], box: Box, known: Bindings) -> Branches:
    """Every way through some steps, each of which may cut the box, add to what is known, or give nothing."""
    path = [iter([(box, known)])]
    while path:
        if (reached := next(path[-1], None)) is None:
            path.pop()
        elif len(path) > len(steps):
            yield reached
        else:
            path.append(iter(steps[len(path) - 1](*reached)))


def precedence(table: CompiledTable) -> list[int] | None:
    """The rules in the order in which one wins over another, if that order is fixed."""
    rows = list(range(len(table.table.rules)))
    if table.table.hit_policy == "FIRST":
        return rows
    ranked = [(column.order, column.cells) for column in table.outputs if column.order]
    computed = (cell.run and not cell.refusal for _, cells in ranked for cell in cells)
    if table.table.hit_policy != "PRIORITY" or any(computed):
        return None
    return sorted(rows, key=lambda row: [order.rank(cells[row].value) for order, cells in ranked])


class SymbolicExecutor:
    def __init__(self, model: Model, space: Space, deadline: Deadline, now: datetime | None = None) -> None:
        self.model, self.deadline, self.evaluator = model, deadline, SymbolicEvaluator(model, space, deadline, now)
        self._linked = {other for part in self.model.parts for other in part.links}
        self._reducers: dict[CompiledTable, tuple[RuleReducer, Mode]] = {}
        self._grids: dict[Hashable, tuple[RuleBoxes, Grid]] = {}
        self._decided: dict[Hashable, list[tuple[Box, Value]]] = {}

    def leaves(self, box: Box, facts: Bindings) -> Iterator[Leaf]:
        """The outcomes of the entry decision, holds included."""
        plan, holds = self.model.plan(), self.model.definitions.holds
        for piece, known in follow([partial(self.step, part) for part in plan.order], box, facts):
            if any(value is FAILED for value in known.values()):
                yield Leaf(piece, result=FAILED)
                continue
            outputs = list(plan.target.links) if isinstance(plan.target.source, doc.Service) else [plan.target]
            results = {part.source.name: known[part.key] for part in outputs}
            result = known[outputs[0].key] if len(outputs) == 1 else results
            if isinstance(plan.target.source, doc.Service):  # its declared type may refuse the result
                self.evaluator.noted(combined(plan.target.source.name, plan.target.id, facts, closed=False))
            steps = [partial(self._hold, index, {**facts, "result": result}) for index in range(len(holds))]
            for portion, firing in follow(steps, piece, {}):
                fired = tuple(map(int, firing))
                approvals = approvals_for(holds[at] for at in fired)
                yield Leaf(portion, result=result, holds=fired, approvals=approvals, matched=_NO_MATCH not in known)

    def may_fail(self, facts: Collection[str]) -> bool:
        """Whether calls may fail in ways that the leaves so far do not show, where these facts are free."""
        return bool(self.evaluator.terms or self.evaluator.space.mixed(facts))

    def _hold(self, index: int, variables: Bindings, box: Box, fired: Bindings) -> Branches:
        when = self.evaluator.formula(self.model.definitions.holds[index].when, self.model.hold_names)
        truths = self.evaluator.truths(when, variables, box)
        return [(piece, fired if truth is False else {**fired, str(index): True}) for piece, truth in truths]

    def step(self, part: CompiledPart, box: Box, known: Bindings) -> Branches:
        """Runs one decision. After an error, no further one runs."""
        if any(value is FAILED for value in known.values()):
            yield box, known
            return
        decide = self._decide_once if part in self._linked else self._decide
        for piece, value in decide(part, self.variables(part, known), box):
            given = self.model.tables[part.id].unmatched(Scope({})) if value is _UNMATCHED else value
            mark = {_NO_MATCH: True} if value is _UNMATCHED and part.id == self.model.entry else {}
            for portion, typed in self.evaluator.conformed(given, part.type, piece):
                yield portion, {**known, **mark, part.key: typed}

    def variables(self, part: CompiledPart, known: Bindings) -> Bindings:
        """What the names in a decision's logic stand for, as far as they are known."""
        found = {}
        for name, (other, output) in part.bindings.items():
            if other.is_function:
                found[name] = self.model.functions.variables[other.key]
            elif other.key in known:
                value = known[other.key]
                pick = Binding(name, other, output).pick
                found[name] = value.field(output) if type(value) is Term and output else pick(value)
        return found

    def _decide_once(self, part: CompiledPart, variables: Bindings, box: Box) -> Pieces:
        """An early decision is met again for each piece of the others, so a short answer is kept."""
        reads = {name for term in terms_in(variables) for name in term.reads}
        own = {axis: mask for axis, mask in box.items() if axis.term.reads <= reads}
        key = part, key_of(variables), frozenset(own.items())
        pieces: Iterable[tuple[Box, Value]] | None = self._decided.get(key)
        if pieces is None:
            rest = _gathered(self._decide(part, variables, own))
            first = list(islice(rest, _GATHERED))
            if len(first) < _GATHERED and len(self._decided) < _KEPT:
                self._decided[key] = first
            pieces = chain(first, rest)
        return ((box | piece, value) for piece, value in pieces)

    def _decide(self, part: CompiledPart, variables: Bindings, box: Box) -> Pieces:
        if table := self.model.tables.get(part.id):
            reads = [partial(self._read, part, position, variables) for position in range(len(table.inputs))]
            for piece, values in follow(reads, box, {}):
                if any(value is FAILED for value in values.values()):
                    yield piece, FAILED
                else:
                    yield from self._table(part, table, list(values.values()), variables, piece)
        elif isinstance(part.logic, doc.LiteralExpression):
            yield from self.evaluator.pieces(self.evaluator.formula(part.logic.text, part.names), variables, box)
        else:
            yield box, self._boxed(part, variables)

    def _boxed(self, part: CompiledPart, variables: Bindings) -> Value:
        """Other kinds of logic are run if they read only constants, and else not looked into."""
        evaluator = self.evaluator
        if part.decide and not evaluator.reads_clock and not evaluator.varies(list(variables), variables):
            by_key = {other.key: variables.get(name) for name, (other, portion) in part.bindings.items() if not portion}
            if len(by_key) == len(variables):
                try:
                    return part.decide(evaluator.scope(by_key), [])
                except Error:
                    return FAILED
        logic = sha256(msgspec.json.encode(part.logic)).hexdigest()
        key = f"{logic} {evaluator.library} {written(variables, keys=True)}"
        return evaluator.noted(combined(part.source.name, key, variables, closed=False))

    def _read(self, part: CompiledPart, position: int, variables: Bindings, box: Box, values: Bindings) -> Branches:
        table = self.model.tables[part.id]
        column, source = table.inputs[position], table.table.inputs[position]
        kind = narrowed(column.type, source.allowed, column.site) if column.checked else feel.ANY
        return self._cell(part, source.expression, kind, variables, box, values)

    def _cell(
        self, part: CompiledPart, text: str, kind: Type, variables: Bindings, box: Box, values: Bindings
    ) -> Branches:
        """Adds the value of one more text to those of a row."""
        for piece, value in self.evaluator.pieces(self.evaluator.formula(text, part.names), variables, box):
            for portion, typed in self.evaluator.conformed(value, kind, piece):
                yield portion, {**values, str(len(values)): typed}

    def _table(
        self, part: CompiledPart, table: CompiledTable, values: list[Value], variables: Bindings, box: Box
    ) -> Pieces:
        rules, grid, mode = self._grid(table, values, variables)
        for piece, covering in grid.pieces(box, grid.everyone, mode, self.deadline):
            rows = [rules.rows[position] for position in bits(covering)]
            if rules.failing.intersection(rows) or (len(rows) > 1 and mode == "two"):
                yield piece, FAILED
                continue
            sources: list[int | None] = [*rows] if rows or not table.has_default else [None]
            cells = product(sources, range(len(table.outputs)))
            steps = [partial(self._output, part, row, position, variables) for row, position in cells]
            for portion, results in follow(steps, piece, {}):
                yield from self._apply_policy(table, rows, list(results.values()), portion)

    def _grid(self, table: CompiledTable, values: list[Value], variables: Bindings) -> tuple[RuleBoxes, Grid, Mode]:
        if table not in self._reducers:
            # Under PRIORITY the losing rules' results are computed too, and may fail.
            computes = table.table.hit_policy == "PRIORITY" and any(c.run for one in table.outputs for c in one.cells)
            order = None if computes else precedence(table)
            mode: Mode = "first" if order else "two" if table.table.hit_policy == "UNIQUE" else "all"
            self._reducers[table] = RuleReducer(table, self.evaluator, order), mode
        reducer, mode = self._reducers[table]
        key = table, key_of(values), key_of(variables)
        if key not in self._grids:
            if len(self._grids) > _KEPT:
                self._grids.clear()
            rules = reducer.rules(values, variables)
            self._grids[key] = rules, Grid(rules.boxes, self.deadline)
        return *self._grids[key], mode

    def _output(
        self, part: CompiledPart, row: int | None, at: int, variables: Bindings, box: Box, results: Bindings
    ) -> Branches:
        """One result cell of a rule or, for no rule, the column's default."""
        table = self.model.tables[part.id]
        if row is not None and (cell := table.outputs[at].cells[row]).run is None:
            return [(box, {**results, str(len(results)): cell.value})]
        text = table.table.outputs[at].default if row is None else table.table.rules[row].then[at]
        return self._cell(part, text, table.outputs[at].type, variables, box, results)

    def _apply_policy(self, table: CompiledTable, rows: list[int], cells: list[Value], box: Box) -> Pieces:
        source, names = table.table, [column.name for column in table.outputs]
        if any(cell is FAILED for cell in cells):
            yield box, FAILED
            return
        chunks = [cells[start : start + len(names)] for start in range(0, len(cells), len(names))]
        hits = [dict(zip(names, chunk, strict=True)) if len(names) > 1 else chunk[0] for chunk in chunks]
        if not rows:
            yield box, (_UNMATCHED if not hits else hits if gives_list(source) else hits[0])
        elif len(rows) == 1 and not aggregates(source):
            yield box, (hits if gives_list(source) else hits[0])
        elif is_constant(hits) or source.aggregation == "COUNT" or _order_is_known(table, chunks):
            by_row = dict(zip(rows, hits, strict=True))
            try:
                settle = policy(source, table.outputs, lambda row, _: by_row[row], table.outputs[0].site)
                yield box, settle(rows, Scope({}))[0]
            except Error:
                yield box, FAILED
        else:
            yield box, self._merged(source, rows, hits)

    def _merged(self, table: doc.Table, rows: list[int], hits: list[Value]) -> Value:
        """What a hit policy makes of results that are not all constant."""
        if table.hit_policy == "ANY" and len(set(map(key_of, hits))) == 1:
            return hits[0]
        if not aggregates(table):
            key = f"{table.hit_policy} {[one.allowed for one in table.outputs]} {written(hits, keys=True)}"
            return self.evaluator.noted(combined(f"the {table.hit_policy} of {written(hits)}", key, hits, closed=False))
        hits = [hit for row, hit in zip(rows, hits, strict=True) if table.rules[row].then[0].strip() not in ("", "-")]
        texts, keys = [operand(hit) for hit in hits], sorted(operand(hit, keys=True) for hit in hits)
        function = str(table.aggregation).lower()
        text = " + ".join(texts) if function == "sum" else f"{function}([{', '.join(texts)}])"
        return self.evaluator.noted(combined(text, f"{table.aggregation} {keys}", hits))


def _gathered(pieces: Pieces) -> Pieces:
    """Joins pieces of equal value, since each piece multiplies the work of all later decisions."""
    for batch in batched(pieces, _GATHERED):
        groups: dict[Hashable, tuple[Value, list[Box]]] = {}
        for box, value in batch:
            groups.setdefault(key_of(value), (value, []))[1].append(box)
        yield from ((box, value) for value, boxes in groups.values() for box in merged(boxes))


def _order_is_known(table: CompiledTable, rows: list[list[Value]]) -> bool:
    """Whether the policy only picks or sorts the results, by cells that are constant."""
    if table.table.hit_policy == "ANY" or aggregates(table.table):
        return False
    ranked = (row[at] for at, column in enumerate(table.outputs) if column.order for row in rows)
    return table.table.hit_policy in ("COLLECT", "RULE ORDER") or all(map(is_constant, ranked))
