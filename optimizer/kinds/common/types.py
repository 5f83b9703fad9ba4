"""What every kind speaks of: problems, pairs and their constraints, checks and conflicts."""

from decimal import Decimal
from typing import Annotated, Any

import msgspec

from optimizer.kinds.common.limits import MAX_SECONDS
from optimizer.kinds.common.schemas import Meta, Number, Part


class Pair(msgspec.Struct, frozen=True):
    """One question for a rule set: may `who` do `what`? `cost` is the problem's own cost of that, if it has one.

    The attributes are the caller's `attributes`, over the entry's own plain fields such as `skills` or `duration`.
    """

    who: str
    what: str
    who_attributes: dict[str, Any]
    what_attributes: dict[str, Any]
    cost: Number | None = None


class PairConstraint(msgspec.Struct, frozen=True, array_like=True):
    """A rule set's answer. `cost` replaces the pair's own cost, and None keeps it. `rules` are the ids that fired."""

    who: str
    what: str
    allowed: bool = True
    cost: Number | None = None
    rules: list[str] = []


class PlanningProblem(Part, frozen=True, kw_only=True):
    time_limit: Annotated[
        Number,
        Meta("Seconds to search for. The search ends early with a proof.", exclusiveMinimum=0, maximum=MAX_SECONDS),
    ] = 10
    # Stored problems have these under the key `verdicts`.
    constraints: Annotated[list[PairConstraint], Meta(hidden=True)] = msgspec.field(default=[], name="verdicts")


class ConstraintIndex:
    """A problem's constraints, for looking up."""

    def __init__(self, problem: PlanningProblem) -> None:
        self.bans = {(v.who, v.what): v.rules for v in problem.constraints if not v.allowed}
        self.costs = {(v.who, v.what): v.cost for v in problem.constraints if v.allowed and v.cost is not None}

    def allows(self, who: str, what: str) -> bool:
        return (who, what) not in self.bans

    def cost(self, who: str, what: str) -> Number:
        return self.costs.get((who, what), 0)

    def rules(self, who: str, what: str) -> list[str]:
        """The rules that forbid the pair."""
        return self.bans.get((who, what), [])


class CheckResult(msgspec.Struct, frozen=True):
    """A plan is valid if it has no violations. `objective` is recomputed from the problem, valid or not."""

    violations: list[str]
    objective: int | Decimal


class Conflict(msgspec.Struct, frozen=True):
    """Why there is no plan: `reasons` that cannot all hold, with the caller's `names` and the `rules` in them.

    `message` says it all in one text. If it is not `proved`, it only tells what the search could not fit in.
    """

    message: str
    reasons: list[str] = []
    names: list[str] = []
    rules: list[str] = []
    proved: bool = True
