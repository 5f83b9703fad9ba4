"""Which of the facts that a caller has not given can still change the outcome.

The answer must not give a held outcome away, nor where one held outcome ends and the next begins. So the given facts
are only used to ask what can change a call that is answered at once. What can change a held outcome into another, or
into an error, is worked out with no facts at all.
"""

from collections.abc import Hashable
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property, lru_cache
from itertools import islice
from random import Random
from typing import Any

from msgspec.structs import replace

from dmn import feel
from dmn.analysis.deadline import Deadline, Inconclusive, inconclusive_on_crash
from dmn.analysis.examples import as_example, facts_in, value_in
from dmn.analysis.proofs.claims import Claim, Differs, Fails, Held
from dmn.analysis.proofs.prover import Prover
from dmn.analysis.search import Evaluation, facts_read, why_cannot_run
from dmn.analysis.symbolic.axes import is_exact
from dmn.analysis.symbolic.executor import Bindings, Ending, Leaf, SymbolicExecutor
from dmn.analysis.symbolic.grid import Grid
from dmn.analysis.symbolic.space import Space
from dmn.analysis.symbolic.terms import FAILED, is_constant, terms_in
from dmn.facts.faults import InvalidFacts, InvalidValue
from dmn.facts.readers import Readers
from dmn.facts.signature import FactSpec, Signature
from dmn.model import Model
from dmn.naming import normal_name

_TRIALS = 24
_MAX_LEAVES = 30_000


@lru_cache(maxsize=16)
def space_of(model: Model) -> Space:
    return Space([model], model.signature().facts)


def missing(model: Model, partial_facts: dict[str, Any], *, seconds: float = 2) -> list[str]:
    """The keys of the facts that can still change the result or its hold, most telling first.

    A fact is left out only where it is proved not to matter. Null for an optional fact means that it is known to be
    absent, and a structure that lacks a required field is not known yet. Raises `InvalidFacts`.
    """
    known = known_facts(model.signature(), partial_facts)
    unknown = {fact.name: fact.key for fact in model.signature().facts if fact.name not in known}
    if not unknown or why_cannot_run(model):
        return list(unknown.values())
    with suppress(Inconclusive), inconclusive_on_crash():
        hidden = _among_unanswered(model, seconds) if model.definitions.holds else {}
        with Prover(model, model, seconds=seconds) as prover:
            relevance = _Relevance(model, known, datetime.now(UTC), prover)
            scores = relevance.relevant(hidden=False)
            if (hidden.keys() & unknown.keys()) - scores.keys() and relevance.may_be_held():
                scores = dict.fromkeys(hidden, 0) | scores
        order = sorted((one for one in unknown if one in scores), key=lambda one: (-scores[one], -hidden.get(one, 0)))
        return [unknown[name] for name in order]
    return list(unknown.values())


def known_facts(signature: Signature, sent: dict[str, Any]) -> Bindings:
    """Those that a call could carry as they are, by name. Raises `InvalidFacts`."""
    names = {normal_name(name): value for name, value in sent.items()} if isinstance(sent, dict) else {}
    given = {fact.name: names[name] for fact in signature.facts for name in (fact.key, fact.name) if name in names}
    lacking = {fact.name for fact in signature.facts if fact.name in given and _is_partial(fact, given[fact.name])}
    facts = [
        replace(fact, feel_type=feel.ANY)
        if fact.name in lacking
        else replace(fact, required=fact.name in given and fact.required)
        for fact in signature.facts
    ]
    values = Signature(facts, signature.result_type).read(sent)
    return {name: value for name, value in values.items() if name in given.keys() - lacking}


def _is_partial(fact: FactSpec, value: object) -> bool:
    """Whether all that is wrong with it is that required fields are absent."""

    def fits(*, partial: bool) -> bool:
        try:
            Readers(strict=True, partial=partial).of(fact.feel_type)(value)
        except (InvalidValue, RecursionError):
            return False
        return True

    return isinstance(value, dict | list) and not fits(partial=False) and fits(partial=True)


@lru_cache(maxsize=16)
def _among_unanswered(model: Model, seconds: float) -> dict[str, int]:
    with Prover(model, model, seconds=seconds) as prover:
        return _Relevance(model, {}, None, prover).relevant(hidden=True)


def _is_hidden(call: Ending) -> bool:
    return call.result is FAILED or call.held


class _Relevance:
    """About all calls that have the `known` facts."""

    def __init__(self, model: Model, known: Bindings, now: datetime | None, prover: Prover) -> None:
        self.model, self.known, self.now, self.prover = model, known, now, prover
        self.space, self.deadline = space_of(model).fork(), Deadline(prover.seconds_left)
        self.executor = SymbolicExecutor(model, self.space, self.deadline, now)
        read = facts_read(model)
        self.unknown = [name for name in self.space.facts if name in read and name not in known]
        self._seen_held = False

    def relevant(self, *, hidden: bool) -> dict[str, int]:
        """The facts that may matter, with how often each did in random calls.

        With `hidden`, only a change between two calls that are held or fail counts. Without, any other change does.
        """
        scores = self._scores(hidden)
        unanswered = (Held() | Fails()) & (Held(side=1) | Fails(side=1))
        claim = Differs() & (unanswered if hidden else ~unanswered)
        for name in [name for name in self.unknown if not scores[name]]:
            matters = None
            with suppress(Inconclusive):
                matters = self._matters(name, hidden)
            if matters is False or (matters is None and not self._is_possible(claim, name)):
                del scores[name]
        return scores

    def may_be_held(self) -> bool:
        if self._seen_held:
            return True
        if self._leaves is not None and not self.executor.may_fail(self.unknown):
            held = [leaf for leaf in self._leaves if leaf.held]
            if not held or any(is_exact(leaf.box) for leaf in held):
                return bool(held)
        return self._is_possible(Held())

    def _is_possible(self, claim: Claim, *apart: str) -> bool:
        fixed = {self.space.facts[name].key: value for name, value in self.known.items()}
        keys = [self.space.facts[name].key for name in apart]
        return self.prover.find(claim, fixed=fixed, apart=keys, now=self.now, shown=False).status != "none"

    def _scores(self, hidden: bool) -> dict[str, int]:
        rng, scores, space = Random(0), dict.fromkeys(self.unknown, 0), self.space  # noqa: S311 - no secret
        now = self.now or datetime.now(UTC)
        for _ in range(_TRIALS):
            example = as_example(space, facts_in(space, {}, rng) | self.known)
            with suppress(InvalidFacts):
                run = Evaluation.of(self.model, example, now)
                self._seen_held |= run.held
                for name in self.unknown:
                    value = feel.to_json(value_in(space, space.terms[name], {}, rng))
                    other = Evaluation.of(self.model, example | {space.facts[name].key: value}, now)
                    scores[name] += other.outcome != run.outcome and hidden == (_is_hidden(run) and _is_hidden(other))
            if self.deadline.left == 0:
                break
        return scores

    @cached_property
    def _leaves(self) -> list[Leaf] | None:
        """None if they are out of reach."""
        with suppress(Inconclusive):
            found = self.executor.leaves({}, {**self.space.terms, **self.known})
            leaves = list(islice(found, _MAX_LEAVES))
            return leaves if len(leaves) < _MAX_LEAVES else None
        return None

    @cached_property
    def _grid(self) -> Grid:
        return Grid([leaf.box for leaf in self._leaves or ()], self.deadline)

    def _matters(self, name: str, hidden: bool) -> bool | None:
        """Whether two boxes with different outcomes meet on all axes but the fact's. None if the prover must tell."""
        if (leaves := self._leaves) is None:
            return None
        grid = self._grid
        moved = [one.axis for one in grid.dimensions if name in one.axis.term.reads]
        alike: dict[Hashable, int] = {}
        for position, leaf in enumerate(leaves):
            alike[leaf.outcome] = alike.get(leaf.outcome, 0) | 1 << position
        sure = sum(1 << at for at, leaf in enumerate(leaves) if is_exact(leaf.box) and is_constant(leaf.result))
        unanswered = sum(1 << at for at, leaf in enumerate(leaves) if _is_hidden(leaf))
        unsure = self.executor.may_fail(self.unknown) or any(
            name in term.reads for term in terms_in([leaf.result for leaf in leaves])
        )
        for position, leaf in enumerate(leaves if moved else ()):
            self.deadline.check()
            among = unanswered if unanswered >> position & 1 else 0
            counting = among if hidden else ~among
            others = grid.touching(leaf.box, ignoring=moved) & ~alike[leaf.outcome] & counting
            if sure >> position & 1 and others & sure and not self.executor.evaluator.terms:
                return True
            unsure |= bool(others)
        return None if unsure else False
