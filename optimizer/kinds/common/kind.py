"""What a kind of problem provides, and what it gets for that."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterable, Iterator
from decimal import Decimal, localcontext
from importlib import import_module
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec

from optimizer.kinds.common.limits import MAX_FAULTS, MAX_PLACES, MAX_VIOLATIONS
from optimizer.kinds.common.numbers import EXACT, Number, normalize
from optimizer.kinds.common.schemas import Cost, PairConstraint, Part, PlanningProblem, Schema, schema
from optimizer.kinds.common.search import Search
from optimizer.kinds.common.validation import Fault, InvalidInput, Validator
from optimizer.kinds.common.wording import cited

# `example` must work without Django, so this cannot ask the settings. A wheel has examples/ inside rulewright/.
_ROOT = Path(__file__).parents[3]
EXAMPLES = (_ROOT / "rulewright" if (_ROOT / "rulewright" / "examples").is_dir() else _ROOT) / "examples" / "problems"
# The caller cannot round a rule's cost, so this speaks of the rule.
COST_LIMITS = (
    f"A cost has at most 12 digits, and {MAX_PLACES} decimal places. "
    "Have the rule round it, as in decimal(rate * minutes / 60, 2)."
)

type Row = list[str | Number | None]
type Violations = Generator[str, None, Number]  # yields the violations, and returns the objective


class Pair(msgspec.Struct, frozen=True):
    """One question for a rule set: may `who` do `what`? `cost` is the problem's own cost of that, if it has one.

    The attributes are the caller's `attributes`, over the entry's own plain fields such as `skills` or `duration`.
    """

    who: str
    what: str
    who_attributes: dict[str, Any]
    what_attributes: dict[str, Any]
    cost: Number | None = None


class CheckResult(msgspec.Struct, frozen=True):
    """A plan is valid if it has no violations. `objective` is recomputed from the problem, valid or not."""

    violations: list[str]
    objective: int | Decimal


class Kind[P: PlanningProblem, A: Part](ABC):
    name: str
    description: str
    who: str  # the word for a pair's first half, such as "resource"
    what: str  # and for its second, such as "task"
    problem_type: type[P]
    plan_type: type[A]
    example_file: str

    def example(self) -> dict[str, Any]:
        """A small problem, as decoded JSON."""
        return _decoded(EXAMPLES / self.example_file)

    def example_plan(self) -> dict[str, Any]:
        """A valid plan for that problem."""
        return _decoded(EXAMPLES / "plans" / self.example_file)

    def problem_schema(self) -> Schema:
        """Inline, with no `$ref`, and a new copy each time."""
        return schema(self.problem_type)

    def plan_schema(self) -> Schema:
        return schema(self.plan_type)

    def read(self, data: object, *, ruled: bool = False) -> P:
        """Raises InvalidInput with all faults. `ruled` says that a rule set will follow, which may supply the costs.

        It refuses fields that it does not know, so take out those that belong to the job.
        """
        return _read(data, self.problem_type, lambda problem: self.faults(problem, ruled=ruled))

    def read_plan(self, data: object) -> A:
        """Raises InvalidInput for a plan of the wrong shape. Names that the problem lacks are for `check` to find."""
        return _read(data, self.plan_type, lambda plan: ())

    def restore(self, text: str | bytes) -> P:
        """A problem that was read before, and encoded as JSON."""
        return msgspec.json.Decoder(self.problem_type, float_hook=Decimal).decode(text)

    def restore_plan(self, text: str | bytes) -> A:
        return msgspec.json.decode(text, type=self.plan_type)

    def check(self, problem: P, plan: A) -> CheckResult:
        """Check any plan, with no solver."""
        violations: list[str] = []
        found = self.find_violations(problem, plan)
        with localcontext(EXACT):
            try:
                while True:
                    violations.append(next(found))
            except StopIteration as end:
                if (more := len(violations) - MAX_VIOLATIONS) > 1:
                    violations[MAX_VIOLATIONS:] = [f"There are {more:,} more violations."]
                return CheckResult(violations, normalize(end.value))

    def apply(self, problem: P, constraints: Iterable[PairConstraint]) -> P:
        """The problem with a rule set's constraints. Raises InvalidInput for a cost that is not within the limits."""
        kept, validator, cost_schema = [], Validator(), schema(Cost)
        for constraint in constraints:
            if not constraint.allowed:
                kept.append(msgspec.structs.replace(constraint, cost=None))
            elif constraint.cost is not None:
                with localcontext(EXACT):
                    kept.append(msgspec.structs.replace(constraint, cost=validator.clean(constraint.cost, cost_schema)))
                if validator.faults:
                    source = f"The rule set's cost for {constraint.who} and {constraint.what}{cited(constraint.rules)}"
                    raise InvalidInput([Fault("", f"{source} cannot be used. {COST_LIMITS}")])
        ruled = msgspec.structs.replace(problem, constraints=kept)
        if faults := list(islice(self.faults(ruled, ruled=True), MAX_FAULTS)):
            raise InvalidInput(faults)
        return ruled

    def solver(self) -> Callable[[P, Search[A]], None]:
        """`solve` in the kind's solver.py. That imports a solver's library, so only the solving process calls this."""
        solve: Callable[[P, Search[A]], None] = import_module(f"{self.__module__}.solver").solve
        return solve

    def maximizes(self, problem: P) -> bool:
        return False

    @abstractmethod
    def faults(self, problem: P, *, ruled: bool) -> Iterator[Fault]:
        """What the schema cannot express."""

    @abstractmethod
    def find_violations(self, problem: P, plan: A) -> Violations:
        """The body of `check`."""

    @abstractmethod
    def pairs(self, problem: P) -> Iterator[Pair]:
        """The pairs that a rule set is asked about. Those that the problem itself rules out are left out."""

    @abstractmethod
    def rows(self, problem: P, plan: A) -> list[Row]:
        """A solver's plan as a table, the header first. Text is not yet made safe for a spreadsheet."""


def _decoded(path: Path) -> dict[str, Any]:
    return msgspec.json.Decoder(dict[str, Any], float_hook=Decimal).decode(path.read_bytes())


def attributes(entry: Part) -> dict[str, Any]:
    """What a rule set sees of an entry: its plain fields, and over them its `attributes`."""
    fields = msgspec.to_builtins(msgspec.structs.asdict(entry), builtin_types=[Decimal])
    own: dict[str, Any] = fields.pop("attributes")
    return {key: value for key, value in fields.items() if value is not None} | own


def _read[S: Part](data: object, shape: type[S], between: Callable[[S], Iterable[Fault]]) -> S:
    validator = Validator()
    with localcontext(EXACT):
        cleaned = validator.clean(data, schema(shape))
        if not validator.is_complete:
            raise InvalidInput(validator.faults)
        result = msgspec.convert(cleaned, shape)
        replaced = {fault.pointer for fault in validator.faults}
        for fault in between(result):
            if fault.pointer not in replaced:
                validator.fault(fault.pointer, fault.detail)
    if validator.faults:
        raise InvalidInput(validator.faults)
    return result
