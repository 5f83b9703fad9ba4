"""From a solver's updates to a result. Nothing that a solver says of a plan is taken on trust."""

import logging
import time
from typing import Any, Literal

import msgspec

from optimizer.kinds.common.kind import Kind
from optimizer.kinds.common.numbers import Number
from optimizer.kinds.common.schemas import PlanningProblem
from optimizer.kinds.common.search import SolverUpdate
from optimizer.kinds.common.wording import Conflict

logger = logging.getLogger(__name__)

type SolveStatus = Literal["optimal", "feasible", "infeasible", "timed_out", "cancelled", "failed"]


class SolveResult(msgspec.Struct, frozen=True):
    """The plan has passed `kind.check`, which computed the objective.

    `greedy` is what an assignment's greedy plan would cost. `message` says what went wrong, and quotes no plan.
    """

    status: SolveStatus
    plan: Any = None
    objective: Number | None = None
    bound: Number | None = None
    greedy: Number | None = None
    conflict: Conflict | None = None
    message: str = ""
    seconds: float = 0.0


class Incumbent:
    """The best that is known so far."""

    def __init__(self, kind: Kind[Any, Any], problem: PlanningProblem) -> None:
        self._kind, self._problem = kind, problem
        self._sign = -1 if kind.maximizes(problem) else 1
        self._began = time.monotonic()
        self._plan: Any = None
        self._objective: Number | None = None
        self._bound: Number | None = None
        self._greedy: Number | None = None
        self._conflict: Conflict | None = None
        self._error = ""
        self._discredited = ""  # why nothing that this solver says can be trusted

    def take(self, update: SolverUpdate[Any]) -> None:
        if update.plan is not None:
            self._consider(update.plan)
        if update.bound is not None and self._better(self._bound, update.bound):
            self._bound = update.bound
        if update.greedy is not None:
            self._greedy = update.greedy
        self._conflict = update.conflict or self._conflict
        self._error = self._error or update.error or ""
        if self._objective is not None:
            beaten = self._bound is not None and self._better(self._objective, self._bound)
            if beaten or (self._conflict and self._conflict.proved):
                self._discredited = "The solver's proof is contradicted by a checked plan."

    def _better(self, one: Number | None, other: Number | None) -> bool:
        return one is None or other is None or self._sign * one < self._sign * other

    def _consider(self, plan: Any) -> None:
        checked = self._kind.check(self._problem, plan)
        if checked.violations:
            logger.error("A %s plan failed its check: %s", self._kind.name, checked.violations[0])
            self._discredited = "The solver gave a plan that failed the check."
        elif self._better(checked.objective, self._objective):
            self._plan, self._objective = plan, checked.objective

    @property
    def settled(self) -> bool:
        """Whether nothing that the solver could still report would matter."""
        return bool(self._discredited) or self._status() == "optimal"

    def result(self, *, cancelled: bool = False) -> SolveResult:
        seconds = round(time.monotonic() - self._began, 3)
        if self._discredited:
            return SolveResult("failed", message=self._discredited, seconds=seconds)
        status = "cancelled" if cancelled else self._status()
        bound = None if status == "infeasible" else self._bound
        conflict = self._conflict if self._plan is None else None
        return SolveResult(status, self._plan, self._objective, bound, self._greedy, conflict, self._error, seconds)

    def _status(self) -> SolveStatus:
        if self._plan is not None:
            return "optimal" if self._objective == self._bound else "feasible"
        if self._conflict and self._conflict.proved:
            return "infeasible"
        return "failed" if self._error else "timed_out"
