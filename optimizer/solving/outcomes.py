"""From a solver's reports to an outcome. Nothing that a solver says of a plan is taken on trust."""

import logging
import time
from typing import Any, Literal

import msgspec

from optimizer.kinds import Conflict, Kind, Number, Problem
from optimizer.kinds.common.search import SolverUpdate

logger = logging.getLogger(__name__)

type Status = Literal["optimal", "feasible", "infeasible", "timed_out", "cancelled", "failed"]


class Progress(msgspec.Struct, frozen=True):
    plan: Any
    objective: Number
    bound: Number | None
    seconds: float


class Outcome(msgspec.Struct, frozen=True):
    status: Status
    plan: Any = None
    objective: Number | None = None
    bound: Number | None = None
    greedy: Number | None = None
    conflict: Conflict | None = None
    message: str = ""
    seconds: float = 0.0


class Incumbent:
    """The best that is known so far."""

    def __init__(self, kind: Kind[Any, Any], problem: Problem) -> None:
        self._kind, self._problem = kind, problem
        self._sign = -1 if kind.maximizes(problem) else 1
        self._began = time.monotonic()
        self._plan: Any = None
        self._objective: Number | None = None
        self._bound: Number | None = None
        self._greedy: Number | None = None
        self._conflict: Conflict | None = None
        self.error = ""
        self._discredited = False

    def take(self, *reports: SolverUpdate[Any]) -> None:
        for news in reports:
            self._take(news)

    def _take(self, news: SolverUpdate[Any]) -> None:
        if news.plan is not None:
            self._consider(news.plan)
        if news.bound is not None and self._better(self._bound, news.bound):
            self._bound = news.bound
        if news.greedy is not None:
            self._greedy = news.greedy
        self._conflict = news.conflict or self._conflict
        self.error = self.error or news.error or ""
        if self._objective is not None:
            beaten = self._bound is not None and self._better(self._objective, self._bound)
            if beaten or (self._conflict and self._conflict.proved):
                self._discredit("The solver's proof is contradicted by a checked plan.")

    def _better(self, one: Number | None, other: Number | None) -> bool:
        return one is None or other is None or self._sign * one < self._sign * other

    def _consider(self, plan: Any) -> None:
        checked = self._kind.check(self._problem, plan)
        if checked.violations:
            logger.error("A %s plan failed its check: %s", self._kind.name, checked.violations[0])
            self._discredit("The solver gave a plan that failed the check.")
        elif self._better(checked.objective, self._objective):
            self._plan, self._objective = plan, checked.objective

    def _discredit(self, why: str) -> None:
        self.error, self._discredited = why, True

    @property
    def seconds(self) -> float:
        return round(time.monotonic() - self._began, 3)

    @property
    def settled(self) -> bool:
        """Whether nothing that the solver could still report would matter."""
        return self._discredited or self._status() == "optimal"

    def progress(self) -> Progress | None:
        if self._objective is None or self._discredited:
            return None
        return Progress(self._plan, self._objective, self._bound, self.seconds)

    def outcome(self, *, cancelled: bool) -> Outcome:
        if self._discredited:
            return Outcome("failed", message=self.error, seconds=self.seconds)
        status = "cancelled" if cancelled else self._status()
        bound = None if status == "infeasible" else self._bound
        conflict = self._conflict if self._plan is None else None
        return Outcome(status, self._plan, self._objective, bound, self._greedy, conflict, self.error, self.seconds)

    def _status(self) -> Status:
        if self._plan is not None:
            return "optimal" if self._objective == self._bound else "feasible"
        if self._conflict and self._conflict.proved:
            return "infeasible"
        return "failed" if self.error else "timed_out"
