"""What a kind's solver is given: its time, and the means to report."""

import time
from collections.abc import Callable
from typing import Any

import msgspec

from optimizer.kinds.common.numbers import Number
from optimizer.kinds.common.wording import Conflict

EXPLAINING_SECONDS = 2.0  # A problem that is proved infeasible at the last moment still gets this long for its reason.


class SolverUpdate[A](msgspec.Struct, omit_defaults=True):
    """The best plan and the best bound of all updates count, and the latest conflict."""

    plan: A | None = None
    bound: Number | None = None
    greedy: Number | None = None
    conflict: Conflict | None = None
    error: str | None = None


class Search[A]:
    """A solver states no status. Its plan is optimal when the checked cost equals a bound that it has proved."""

    def __init__(self, seconds: float, cores: int, send: Callable[[SolverUpdate[A]], None]) -> None:
        self.cores = cores
        self._deadline = time.monotonic() + seconds
        self._send = send

    @property
    def seconds_left(self) -> float:
        return max(0.0, self._deadline - time.monotonic())

    def report(self, **found: Any) -> None:
        """The keywords are the fields of `SolverUpdate`."""
        self._send(SolverUpdate(**found))
