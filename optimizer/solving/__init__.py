"""Solving one problem in a child process, with a time and a memory limit. Free of Django, and loads no solver.

Since every better plan is sent at once, killing the child is the only way of stopping that is needed.
"""

import os
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from typing import Any

import msgspec

from dmn import jsontext
from dmn.subprocesses import Child, Died, TimedOut
from optimizer.kinds.common.kind import Kind
from optimizer.kinds.common.schemas import PlanningProblem
from optimizer.kinds.common.search import EXPLAINING_SECONDS, SolverUpdate
from optimizer.solving.incumbent import Incumbent, SolveResult

__all__ = ["SolveResult", "solve"]

MEMORY = 2 * 1024**3
_MOST_CORES = 8
_TICK_SECONDS = 0.2
_START_SECONDS = 60.0
_GRACE_SECONDS = EXPLAINING_SECONDS + 1  # The child watches the time itself, and is killed only if it fails to.


def solve(
    kind: Kind[Any, Any],
    problem: PlanningProblem,
    *,
    on_progress: Callable[[SolveResult], object] = lambda progress: None,
    cancelled: Callable[[], bool] = lambda: False,
    memory: int = MEMORY,
) -> SolveResult:
    """Blocks, and calls both functions in this thread, so they may use the database. What they raise ends the child.

    `on_progress` gets the result so far when its plan or bound improves. `cancelled` is asked before anything starts,
    and once it is true the best plan so far is the result. Both are called at most five times a second, and
    `cancelled` that often, so it can serve as a heartbeat. `memory` is in bytes.
    """
    incumbent = Incumbent(kind, problem)
    if cancelled():
        return incumbent.result(cancelled=True)
    decoder = msgspec.json.Decoder(SolverUpdate[kind.plan_type])  # type: ignore[name-defined]
    updates = deque[SolverUpdate[Any]]()
    loaded, stopped, reported = False, False, None

    def receive(text: bytes) -> None:
        nonlocal loaded
        if not loaded:
            loaded = True
            child.set_time_limit(float(problem.time_limit) + _GRACE_SECONDS)
        updates.append(decoder.decode(text))

    def catch_up() -> None:
        nonlocal reported
        for _ in range(len(updates)):  # Not until it is empty, since a quick solver would starve the heartbeat.
            incumbent.take(updates.popleft())
        progress = incumbent.result()
        if progress.plan is not None and reported != (progress.objective, progress.bound):
            reported = progress.objective, progress.bound
            on_progress(progress)

    with Child("optimizer.kinds.child:run_solver", memory=memory) as child:
        arguments = kind.name, jsontext.write(problem), _cores()
        running = child.submit(*arguments, seconds=_START_SECONDS, on_report=receive)
        while not wait([running], _TICK_SECONDS).done:
            catch_up()
            if (stopped := cancelled()) or incumbent.settled:
                break
        else:
            updates.append(SolverUpdate(error=_failure(running, memory)))
    catch_up()
    return incumbent.result(cancelled=stopped)


def _failure(ended: Future[None], memory: int) -> str | None:
    try:
        with suppress(TimedOut):
            ended.result()
    except MemoryError:
        return f"The solver needed more than its {memory // 1024**2:,} MiB of memory."
    except Died:
        return "The solver stopped early: it needed more memory than it may have, or its process was killed."
    return None


def _cores() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(usable or 1, _MOST_CORES)
