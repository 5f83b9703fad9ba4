"""What every kind speaks of: problems, pairs and their constraints, checks and conflicts."""

from decimal import Decimal
from functools import cached_property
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


class PlanningProblem(Part, frozen=True, kw_only=True, dict=True):
    time_limit: Annotated[
        Number,
        Meta("Seconds to search for. The search ends early with a proof.", exclusiveMinimum=0, maximum=MAX_SECONDS),
    ] = 10
    # Stored problems have these under the key `verdicts`.
    constraints: Annotated[list[PairConstraint], Meta(hidden=True)] = msgspec.field(default=[], name="verdicts")

    @cached_property
    def bans(self) -> dict[tuple[str, str], list[str]]:
        return {(each.who, each.what): each.rules for each in self.constraints if not each.allowed}

    @cached_property
    def rule_costs(self) -> dict[tuple[str, str], Number]:
        return {(each.who, each.what): each.cost for each in self.constraints if each.allowed and each.cost is not None}

    def allows(self, who: str, what: str) -> bool:
        return (who, what) not in self.bans

    def rule_cost(self, who: str, what: str) -> Number:
        return self.rule_costs.get((who, what), 0)

    def banning_rules(self, who: str, what: str) -> list[str]:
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
