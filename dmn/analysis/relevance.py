"""Which of the facts that a caller has not given can still change the outcome."""

from collections import Counter
from collections.abc import Hashable
from datetime import UTC, datetime
from functools import lru_cache
from random import Random
from typing import Any

from msgspec.structs import replace

from dmn import feel
from dmn.analysis.axes import is_exact
from dmn.analysis.clock import Clock, OutOfReach
from dmn.analysis.examples import as_example, facts_in, value_in
from dmn.analysis.formulas import Calculator
from dmn.analysis.grid import Grid
from dmn.analysis.proofs import Differs, Prover
from dmn.analysis.search import Run, obstacle
from dmn.analysis.space import Space
from dmn.analysis.terms import is_constant, terms_in
from dmn.analysis.walk import Known, Leaf, Walker
from dmn.facts.faults import InvalidFacts
from dmn.facts.signature import Signature
from dmn.model import Model

_TRIALS = 24
_MAX_LEAVES = 30_000


@lru_cache(maxsize=16)
def space_of(model: Model) -> Space:
    return Space([model], model.signature().facts)


def missing(model: Model, partial_facts: dict[str, Any], *, seconds: float = 2) -> list[str]:
    """The keys of the facts that can still change the result or its hold, most telling first.

    A fact is left out only where it is proved not to matter. Null for an optional fact means that it is known to be
    absent. Raises `InvalidFacts`.
    """
    clock, now, signature = Clock(seconds), datetime.now(UTC), model.signature()
    sent = partial_facts if isinstance(partial_facts, dict) else {}
    given = [fact for fact in signature.facts if fact.key in sent or fact.name in sent]
    unknown = {fact.name: fact.key for fact in signature.facts if fact not in given}
    known = _read(signature, partial_facts, unknown)
    if not unknown or obstacle(model):
        return list(unknown.values())
    space = space_of(model).fork()
    scores = _scores(model, space, known, list(unknown), now, clock)
    doubtful = [name for name in unknown if not scores[name]]
    idle = _idle(model, Calculator(model, space, clock, now), known, doubtful) if doubtful else set()
    return [unknown[name] for name in sorted(unknown, key=lambda name: -scores[name]) if name not in idle]


def _read(signature: Signature, sent: dict[str, Any], unknown: dict[str, str]) -> Known:
    facts = [replace(fact, required=False) if fact.name in unknown else fact for fact in signature.facts]
    values = Signature(facts, signature.result_type, {}).read(sent)
    return {name: value for name, value in values.items() if name not in unknown}


def _scores(model: Model, space: Space, known: Known, unknown: list[str], now: datetime, clock: Clock) -> Counter[str]:
    """How often another value of each fact alone changes the outcome, in real calls with random facts."""
    chance, scores = Random(0), Counter[str]()  # noqa: S311 - no secret
    for _ in range(_TRIALS):
        example = as_example(space, facts_in(space, {}, chance) | known)
        try:
            outcome = Run.of(model, example, now).outcome
            for name in unknown:
                other = {space.facts[name].key: feel.to_json(value_in(space, space.terms[name], {}, chance))}
                scores[name] += Run.of(model, example | other, now).outcome != outcome
        except InvalidFacts:
            continue
        if clock.left == 0:
            break
    return scores


def _idle(model: Model, calculator: Calculator, known: Known, doubtful: list[str]) -> set[str]:
    """Those of the doubtful facts that are proved not to matter."""
    space, clock = calculator.space, calculator.clock
    read = {unit.key for unit in model.plan().needed}
    holds = (feel.parse(hold.when, model.hold_names) for hold in model.definitions.holds)
    read.update(name.name for tree in holds for name in feel.free_names(tree))
    idle = {name for name in doubtful if name not in read}
    if len(idle) == len(doubtful):
        return idle
    try:
        leaves: list[Leaf] = []
        for leaf in Walker(calculator).leaves({}, {**space.terms, **known}):
            leaves.append(leaf)
            if len(leaves) > _MAX_LEAVES:
                return idle
        grid = Grid([leaf.box for leaf in leaves], clock)
        fixed = {space.facts[name].key: value for name, value in known.items()}
        with Prover(model, model, seconds=clock.left) as prover:
            for name in (name for name in doubtful if name not in idle):
                matters = _matters(name, leaves, grid, calculator)
                if matters is None:
                    answer = prover.find(Differs(), fixed=fixed, apart=[space.facts[name].key], now=calculator.now)
                    matters = answer.status != "none"
                idle |= set() if matters else {name}
    except OutOfReach:
        pass  # what is not proved idle stays listed
    return idle


def _matters(name: str, leaves: list[Leaf], grid: Grid, calculator: Calculator) -> bool | None:
    """Whether two boxes with different outcomes meet on all axes but the fact's. None if calculations must tell."""
    moved = [one.axis for one in grid.dimensions if name in one.axis.term.reads]
    alike: dict[Hashable, int] = {}
    for position, leaf in enumerate(leaves):
        alike[leaf.outcome] = alike.get(leaf.outcome, 0) | 1 << position
    sure = sum(1 << at for at, leaf in enumerate(leaves) if is_exact(leaf.box) and is_constant(leaf.result))
    terms = [*calculator.terms.values(), *terms_in([leaf.result for leaf in leaves])]
    unsure = any(name in term.reads for term in terms)
    for position, leaf in enumerate(leaves if moved else ()):
        calculator.clock.check()
        others = grid.touching(leaf.box, ignoring=moved) & ~alike[leaf.outcome]
        if sure >> position & 1 and others & sure:
            return True
        unsure |= bool(others)
    return None if unsure else False
