"""Turns regions into examples that the real evaluator confirms, and asks the prover where samples do not."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import reduce
from itertools import islice
from random import Random
from typing import Any, NamedTuple

from dmn import feel
from dmn.analysis.deadline import Deadline
from dmn.analysis.examples import as_example, facts_in
from dmn.analysis.proofs.claims import AllOf, Claim, ProverResult
from dmn.analysis.proofs.prover import Prover
from dmn.analysis.results import Example, TimedExample, time_of
from dmn.analysis.symbolic.axes import Box, is_exact
from dmn.analysis.symbolic.executor import Ending, approvals_for
from dmn.analysis.symbolic.space import Space
from dmn.analysis.symbolic.terms import FAILED
from dmn.compiler.types import Structure
from dmn.errors import Error
from dmn.facts.faults import InvalidFacts
from dmn.feel import ListType, Type, Value
from dmn.model import Model

type Check = Callable[[Example], bool]
type Variants = Callable[[dict[str, Value]], Iterable[dict[str, Value]]]

_BOXES_SAMPLED = 8
_SAMPLES = 12


class SearchResult(NamedTuple):
    """An example or, with `why_unknown`, why none was found. With neither, it is proved that there is none."""

    example: Example | None = None
    why_unknown: str = ""
    unfinished: bool = False


@dataclass
class Search:
    """`given` is what the space takes for granted about valid facts, where the prover does not.

    `variants` gives further facts to try in place of some, where a box is not exact.
    """

    space: Space
    deadline: Deadline
    prover: Prover
    now: datetime | None = None
    given: Sequence[Claim] = ()
    variants: Variants = lambda facts: ()

    def __post_init__(self) -> None:
        self._parts = 3
        self._rng = Random(0)  # noqa: S311 - the same model always gives the same examples

    def sample(self, box: Box, check: Check, fixed: dict[str, Value] | None = None) -> Example | None:
        for attempt in range(_SAMPLES):
            self.deadline.check()
            facts = facts_in(self.space, box, self._rng if attempt else None) | (fixed or {})
            if passes(check, example := as_example(self.space, facts)):
                return example
        for facts in () if box and is_exact(box) else self.variants(facts_in(self.space, box)):
            self.deadline.check()
            if passes(check, example := as_example(self.space, facts | (fixed or {}))):
                return example
        return None

    def find(self, boxes: Iterable[Box], check: Check, claim: Callable[[], Claim]) -> SearchResult:
        """All facts that pass the check lie in the boxes. `claim` says the same as `check` to the prover."""
        candidates = False
        for box in islice(boxes, _BOXES_SAMPLED):
            candidates = True
            if (example := self.sample(box, check)) is not None:
                return SearchResult(example)
        return self.prove(claim(), check) if candidates else SearchResult()

    def prove(self, claim: Claim, check: Check, fixed: Example | None = None) -> SearchResult:
        self.deadline.check()
        claim = AllOf([claim, *self.given])
        # Once the prover has failed, the next question is likely beyond it too, and gets less time.
        answer = self.prover.find(claim, fixed=fixed, now=self.now, seconds=self.deadline.left / self._parts)
        self._parts *= 3 if answer.status == "unknown" and self._parts < 100 else 1
        if answer.status != "found":
            return SearchResult(why_unknown=answer.reason, unfinished=answer.unfinished)
        if not answer.now or self.now:
            return self._checked(self._example(answer), check)

        def works(one: ProverResult, now: datetime) -> bool:
            return passes(check, TimedExample(self._example(one), now))

        if present := self.prover.find_for_the_present(claim, works, seconds=self.deadline.left / self._parts):
            return SearchResult(self._example(present))
        return self._checked(TimedExample(self._example(answer), answer.now), check)

    def _example(self, answer: ProverResult) -> Example:
        given: Example = reduce(overlaid, answer.examples)
        usual = as_example(self.space, facts_in(self.space, {}))
        return {key: given.get(key, value) for key, value in usual.items()}

    def _checked(self, example: Example, check: Check) -> SearchResult:
        if passes(check, example):
            return SearchResult(example)
        return SearchResult(why_unknown="The prover's example does not bear it out.")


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


class Evaluation(Ending, frozen=True):
    """One real call of the entry decision."""

    rules: Sequence[tuple[str, str]] = ()
    error: str | None = None

    @classmethod
    def of(cls, model: Model, example: Example, now: datetime | None = None) -> "Evaluation":
        """Leaves out the facts and fields that the model does not know. Raises `InvalidFacts`."""
        facts, now = read_known(model, example), now or time_of(example) or datetime.now(UTC)
        outcome, holds = model.decide(facts, now)
        if outcome.errors:
            return cls(result=FAILED, error=str(outcome.errors[0]))
        rules, fired = tuple((rule.decision, rule.id) for rule in outcome.rules), [hold.index for hold in holds]
        return cls(rules, result=outcome.result, holds=fired, approvals=approvals_for(holds), matched=outcome.matched)

    @property
    def json_result(self) -> Any:
        return None if self.error else feel.to_json(self.result)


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
    return {part.key for part in model.plan().needed} | {name.name for tree in holds for name in feel.free_names(tree)}


def why_cannot_run(model: Model) -> str:
    """Why the entry decision cannot be followed with its holds, as a sentence. Empty if it can."""
    try:
        faults = [*model.plan().errors, *(one for one in model.problems if one.place.hold is not None)]
    except Error as error:
        return str(error)
    return next((str(fault) for fault in faults if fault.severity == "error"), "")
