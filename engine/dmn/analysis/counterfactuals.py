"""The smallest changes to a call's facts that would have given another outcome. For staff only."""

from collections.abc import Hashable, Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from decimal import Decimal
from itertools import combinations, islice
from typing import Any

from dmn import feel
from dmn.analysis.deadline import Deadline, Inconclusive, inconclusive_on_crash
from dmn.analysis.examples import as_example, value_in
from dmn.analysis.missing_facts import space_of
from dmn.analysis.proofs.claims import Claim, Condition, Gives
from dmn.analysis.proofs.prover import Prover
from dmn.analysis.results import Alternative
from dmn.analysis.search import Evaluation, Search, why_cannot_run
from dmn.analysis.symbolic.axes import Axis, Box, bits, is_exact
from dmn.analysis.symbolic.executor import Bindings, Leaf, SymbolicExecutor
from dmn.analysis.symbolic.scales import at_position, position
from dmn.analysis.symbolic.terms import FAILED, Term, is_constant
from dmn.analysis.wording import as_condition, listed
from dmn.facts.faults import InvalidFacts
from dmn.feel import Value
from dmn.model import Model
from dmn.plain import say_value

_SHOWN = 8


def why_not(
    model: Model, facts: Mapping[str, Any], now: datetime | None = None, *, seconds: float = 3
) -> list[Alternative]:
    """For each other outcome, the fewest facts to change, each by as little as it takes. Raises `InvalidFacts`."""
    values = model.signature().read(dict(facts))
    if why_cannot_run(model):
        return []
    found: list[Alternative] = []
    with Prover(model, seconds=seconds) as prover, suppress(Inconclusive), inconclusive_on_crash():
        search = Search(space_of(model).fork(), Deadline(seconds), prover, now or datetime.now(UTC))
        for alternative in islice(_Neighbourhood(model, search, values).alternatives(), _SHOWN):
            found.append(alternative)  # one by one, since the time may run out
    return found


class _Neighbourhood:
    def __init__(self, model: Model, search: Search, facts: Bindings) -> None:
        self.model, self.search, self.space, self.facts = model, search, search.space, facts
        self.executor = SymbolicExecutor(model, self.space, search.deadline, search.now)
        self.actual = Evaluation.of(model, as_example(self.space, facts), search.now)

    def alternatives(self) -> Iterator[Alternative]:
        """Changes of one fact first. Larger ones only for outcomes that smaller ones do not reach."""
        reached: set[Hashable] = set()
        for count in range(1, len(self.facts) + 1):
            earlier = set(reached)
            for names in combinations(self.facts, count):
                for facts, run in self._changing(names, earlier):
                    reached |= _outcome_keys(run)
                    yield self._alternative(facts, run)
            if count > 1 and reached:
                return

    def _changing(self, names: tuple[str, ...], earlier: set[Hashable]) -> list[tuple[Bindings, Evaluation]]:
        best: dict[Hashable, tuple[Decimal, Bindings, Evaluation]] = {}
        for leaf in self.executor.leaves({}, self.facts | {name: self.space.terms[name] for name in names}):
            if leaf.result is FAILED or leaf.outcome in earlier or leaf.outcome == self.actual.outcome:
                continue
            facts = self._facts_in(leaf, names)
            run = facts and self._run(facts)
            if not facts or not run or not self._is_other(run) or earlier & _outcome_keys(run):
                continue
            facts = self._moved_closer(facts, run, names)
            for name in names:
                facts = self._nearer_side(facts, name)
            distance = sum((_distance(self.facts[name], facts[name]) for name in names), Decimal(0))
            if leaf.outcome not in best or distance < best[leaf.outcome][0]:
                best[leaf.outcome] = distance, facts, self._run(facts) or run
        return [(facts, run) for _, facts, run in sorted(best.values(), key=lambda entry: entry[0])]

    def _is_other(self, run: Evaluation) -> bool:
        """Another amount from the same rules, such as a refund of another price, is no other outcome."""
        same_way = bool(run.rules) and (run.rules, run.approvals) == (self.actual.rules, self.actual.approvals)
        return run.outcome != self.actual.outcome and not run.error and not same_way

    def _run(self, facts: Bindings) -> Evaluation | None:
        self.search.deadline.check()
        try:
            return Evaluation.of(self.model, as_example(self.space, facts), self.search.now)
        except InvalidFacts:
            return None

    def _facts_in(self, leaf: Leaf, names: tuple[str, ...]) -> Bindings | None:
        near = self.facts | {name: self._nearest(self.space.terms[name], self.facts[name], leaf.box) for name in names}
        if is_exact(leaf.box):
            return near
        others = {name: value for name, value in self.facts.items() if name not in names}

        def reaches(example: dict[str, Any]) -> bool:
            run = Evaluation.of(self.model, example, self.search.now)
            return run.outcome == leaf.outcome if is_constant(leaf.result) else run.approvals == leaf.approvals

        example = self.search.sample(leaf.box, reaches, others) if is_constant(leaf.result) else None
        if example is None:
            claim: Claim = Condition(as_condition(leaf.box))
            claim = claim & Gives(leaf.result, leaf.held) if is_constant(leaf.result) else claim
            fixed = {self.space.facts[name].key: value for name, value in others.items()}
            example = self.search.prove(claim, reaches, fixed).example
        return None if example is None else self.model.signature().read(example)

    def _nearest(self, term: Term, value: Value, box: Box) -> Value:
        axis = self.space.axis(term)
        mask = box.get(axis, axis.full)
        if term.fields and mask & axis.values:
            fields = {
                name: self._nearest(term.field(name), (value or {}).get(name), box)
                for name in term.fields
                if self._is_named(term.field(name), box)
            }
            return dict.fromkeys(term.fields) | (value or {}) | fields if fields or not mask & axis.null else value
        if mask == axis.full or (own := axis.locate(value)) & mask:
            return value
        if not axis.ordered or value is None or not mask & axis.values:
            return value_in(self.space, term, box, None)
        return min(_beside(axis, mask & axis.values, own), key=lambda other: _distance(value, other))

    def _is_named(self, term: Term, box: Box) -> bool:
        return any(axis.term.path[: len(term.path)] == term.path for axis in box)

    def _moved_closer(self, facts: Bindings, run: Evaluation, names: tuple[str, ...]) -> Bindings:
        """Moves each changed number or date towards its real value, for as long as the same rules decide."""
        for name in names:
            start, like = position(self.facts[name]), facts[name]
            if start is None or (end := position(like)) is None:
                continue
            decimals = self.space.axis(self.space.terms[name]).decimals
            step = 1 if decimals is None else 10 ** max(2 - decimals, 0)
            near, far = int(start) // step + (end < start), int(end) // step + (end > start)
            while abs(far - near) > 1:
                middle = (near + far) // 2
                moved = facts | {name: at_position(middle * step, like)}
                other = self._run(moved) if moved[name] is not None else None
                if other and (other.rules, other.approvals) == (run.rules, run.approvals) and self._is_other(other):
                    far, facts = middle, min(facts, moved, key=lambda one: _distance(self.facts[name], one[name]))
                else:
                    near = middle
        return facts

    def _nearer_side(self, facts: Bindings, name: str) -> Bindings:
        """An outcome may lie both below and above the real value, and the search finds either."""
        start, end = position(self.facts[name]), position(facts[name])
        if start is None or end is None or (opposite := at_position(int(2 * start - end), facts[name])) is None:
            return facts
        mirrored = facts | {name: opposite}
        run, other = self._run(facts), self._run(mirrored)
        if not run or not other or other.outcome != run.outcome or not self._is_other(other):
            return facts
        moved = self._moved_closer(mirrored, other, (name,))
        return min(facts, moved, key=lambda one: _distance(self.facts[name], one[name]))

    def _alternative(self, facts: Bindings, run: Evaluation) -> Alternative:
        example = as_example(self.space, facts)
        names = [name for name, value in facts.items() if not feel.same(value, self.facts[name])]
        measures = self.model.signature().measures
        other, real = measures.facts.label(facts), measures.facts.label(self.facts)
        changes = [f"{name} had been {say_value(other[name])} instead of {say_value(real[name])}" for name in names]
        return Alternative(
            changes={self.space.facts[name].key: example[self.space.facts[name].key] for name in names},
            example=example,
            result=run.json_result,
            held=run.held,
            message=f"If {listed(changes)}: {run.say(self.model)}",
        )


def _outcome_keys(run: Evaluation) -> set[Hashable]:
    """What makes two outcomes count as one: the same result, or the same last rule, with the same hold."""
    return {run.outcome, (run.rules[-1], run.approvals)} if len(run.rules) > 0 else {run.outcome}


def _beside(axis: Axis, mask: int, own: int) -> list[Value]:
    """The samples of a set's atoms that lie next below and next above an atom."""
    below = mask & (own - 1)
    atoms = [below.bit_length() - 1] * bool(below) + [next(bits(mask ^ below), -1)] * (mask != below)
    return [axis.samples[atom] for atom in atoms]


def _distance(one: Value, other: Value) -> Decimal:
    start, end = position(one), position(other)
    if start is not None and end is not None:
        return abs(end - start)
    if type(one) is dict and type(other) is dict:
        return sum((_distance(one.get(name), value) for name, value in other.items()), Decimal(0))
    return Decimal(0 if feel.same(one, other) else "1e12")
