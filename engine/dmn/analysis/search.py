"""Turns regions into examples that the real evaluator confirms, and asks the prover where samples do not."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from datetime import UTC, datetime
from functools import reduce
from itertools import islice
from random import Random
from typing import Any, NamedTuple

from dmn import feel
from dmn.analysis.axes import Box, is_exact
from dmn.analysis.clock import Clock
from dmn.analysis.examples import as_example, facts_in
from dmn.analysis.proofs.claims import AllOf, Answer, Claim
from dmn.analysis.proofs.prover import Prover
from dmn.analysis.results import Example, Timed, clock_of
from dmn.analysis.space import Space
from dmn.analysis.terms import FAILED
from dmn.analysis.walk import Demand, demand_of, outcome_of
from dmn.engine.types import Structure
from dmn.errors import Error
from dmn.facts.faults import InvalidFacts
from dmn.feel import ListType, Type, Value
from dmn.model import Model

type Check = Callable[[Example], bool]
type Variants = Callable[[dict[str, Value]], Iterable[dict[str, Value]]]

_BOXES_SAMPLED = 8
_SAMPLES = 12


class Found(NamedTuple):
    """An example or, with `doubt`, why none was found. With neither, it is proved that there is none."""

    example: Example | None = None
    doubt: str = ""
    unfinished: bool = False


class Search:
    """`given` is what the space takes for granted about valid facts, where the prover does not.

    `variants` gives further facts to try in place of some, where a box is not exact.
    """

    def __init__(
        self,
        space: Space,
        clock: Clock,
        prover: Prover,
        now: datetime | None = None,
        given: Sequence[Claim] = (),
        variants: Variants = lambda facts: (),
    ) -> None:
        self._given, self._variants = given, variants
        self.space, self.clock, self.prover, self.now = space, clock, prover, now
        self._parts = 3
        self._chance = Random(0)  # noqa: S311 - the same model always gives the same examples

    def sample(self, box: Box, check: Check, fixed: dict[str, Value] | None = None) -> Example | None:
        for attempt in range(_SAMPLES):
            self.clock.check()
            facts = facts_in(self.space, box, self._chance if attempt else None) | (fixed or {})
            if passes(check, example := as_example(self.space, facts)):
                return example
        for facts in () if box and is_exact(box) else self._variants(facts_in(self.space, box)):
            self.clock.check()
            if passes(check, example := as_example(self.space, facts | (fixed or {}))):
                return example
        return None

    def find(self, boxes: Iterable[Box], check: Check, claim: Callable[[], Claim]) -> Found:
        """All facts that pass the check lie in the boxes. `claim` says the same as `check` to the prover."""
        candidates = False
        for box in islice(boxes, _BOXES_SAMPLED):
            candidates = True
            if (example := self.sample(box, check)) is not None:
                return Found(example)
        return self.prove(claim(), check) if candidates else Found()

    def prove(self, claim: Claim, check: Check, fixed: Example | None = None) -> Found:
        self.clock.check()
        claim = AllOf([claim, *self._given])
        # Once the prover has failed, the next question is likely beyond it too, and gets less time.
        answer = self.prover.find(claim, fixed=fixed, now=self.now, seconds=self.clock.left / self._parts)
        self._parts *= 3 if answer.status == "unknown" and self._parts < 100 else 1
        if answer.status != "found":
            return Found(doubt=answer.reason, unfinished=answer.unfinished)
        if not answer.now or self.now:
            return self._checked(self._example(answer), check)

        def works(one: Answer, now: datetime) -> bool:
            return passes(check, Timed(self._example(one), now))

        if present := self.prover.find_for_the_present(claim, works, seconds=self.clock.left / self._parts):
            return Found(self._example(present))
        return self._checked(Timed(self._example(answer), answer.now), check)

    def _example(self, answer: Answer) -> Example:
        given: Example = reduce(overlaid, answer.examples)
        usual = as_example(self.space, facts_in(self.space, {}))
        return {key: given.get(key, value) for key, value in usual.items()}

    def _checked(self, example: Example, check: Check) -> Found:
        return Found(example) if passes(check, example) else Found(doubt="The prover's example does not bear it out.")


def overlaid(under: Any, over: Any) -> Any:
    """The facts and fields of both. Where both have one, that of `over` counts."""
    if type(under) is dict and type(over) is dict:
        return under | {name: overlaid(under.get(name), value) for name, value in over.items()}
    if type(under) is list and type(over) is list and len(under) == len(over) == 1:
        return [overlaid(under[0], over[0])]
    return over


def passes(check: Check, example: Example) -> bool:
    try:
        return check(example)
    except InvalidFacts:
        return False


class Run(NamedTuple):
    """One real call of the entry decision."""

    result: Value
    error: str | None
    rules: Sequence[tuple[str, str]]
    holds: Sequence[int]
    demand: Demand
    matched: bool = True

    @classmethod
    def of(cls, model: Model, example: Example, now: datetime | None = None) -> "Run":
        """Leaves out the facts and fields that the model does not know. Raises `InvalidFacts`."""
        facts, now = read_known(model, example), now or clock_of(example) or datetime.now(UTC)
        outcome, holds = model.decide(facts, now)
        if outcome.errors:
            return cls(None, str(outcome.errors[0]), (), (), frozenset())
        rules = tuple((rule.decision, rule.id) for rule in outcome.rules)
        return cls(outcome.result, None, rules, [hold.index for hold in holds], demand_of(holds), outcome.matched)

    @property
    def outcome(self) -> Hashable:
        return outcome_of(self.value, self.demand, matched=self.matched)

    @property
    def value(self) -> Value:
        return FAILED if self.error else self.result


def read_known(model: Model, example: Example) -> dict[str, Value]:
    signature = model.signature()
    return signature.read({fact.key: _known(example[fact.key], fact.feel_type) for fact in signature.facts})


def _known(value: Any, kind: Type) -> Any:
    structure = kind.structure
    if type(value) is list and isinstance(structure, ListType):
        return [_known(item, structure.item) for item in value]
    if type(value) is not dict or type(structure) is not Structure or not structure.fields:
        return value
    return {name: _known(value[name], field) for name, field in structure.fields.items() if name in value}


def facts_read(model: Model) -> set[str]:
    """The names of those that the entry decision or a hold may read."""
    holds = (feel.parse(hold.when, model.hold_names) for hold in model.definitions.holds)
    return {unit.key for unit in model.plan().needed} | {name.name for tree in holds for name in feel.free_names(tree)}


def obstacle(model: Model) -> str:
    """Why the entry decision cannot be followed with its holds, as a sentence. Empty if it can."""
    try:
        faults = [*model.plan().errors, *(one for one in model.problems if one.place.hold is not None)]
    except Error as error:
        return str(error)
    return next((str(fault) for fault in faults if fault.severity == "error"), "")
