"""The parent's side: starts the child, reads its reports, and ends it."""

import os
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from optimizer.kinds import Kind, Problem
from optimizer.kinds.common.search import EXPLAINING_SECONDS, SolverUpdate
from optimizer.solving.outcomes import Incumbent, Outcome, Progress

MEMORY = 2 * 1024**3
_MOST_CORES = 8
_TICK_SECONDS = 0.2
_START_SECONDS = 60.0
_GRACE_SECONDS = EXPLAINING_SECONDS + 1  # The child watches the time itself, and is killed only if it fails to.
_DIED = "The solver stopped early: it needed more memory than it may have, or its process was killed."


def solve(
    kind: Kind[Any, Any],
    problem: Problem,
    *,
    on_progress: Callable[[Progress], object] = lambda progress: None,
    cancelled: Callable[[], bool] = lambda: False,
    memory: int = MEMORY,
    cores: int | None = None,
) -> Outcome:
    """`memory` is in bytes. `cores` is by default all that this process may use, up to eight."""
    standing = Incumbent(kind, problem)
    if cancelled():
        return standing.outcome(cancelled=True)
    child = _Child(kind, problem, memory, cores or _cores())
    stopped, told = False, None
    try:
        while not child.ended.wait(_TICK_SECONDS):
            standing.take(*child.news())
            if (progress := standing.progress()) and told != (progress.objective, progress.bound):
                told = progress.objective, progress.bound
                on_progress(progress)
            stopped = cancelled()
            if stopped or standing.settled or time.monotonic() > child.deadline:
                break
        else:
            if child.process.wait() != 0:
                standing.error = _DIED
    finally:
        child.end()
    standing.take(*child.news())
    if (progress := standing.progress()) and told != (progress.objective, progress.bound):
        on_progress(progress)
    return standing.outcome(cancelled=stopped)


def _cores() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(usable or 1, _MOST_CORES)


class _Child:
    """The problem goes down as one line of JSON, and each report comes up as one.

    Since every better plan is sent at once, killing is the only way of stopping that is needed. It works whatever the
    solver is doing, and cannot be lost as a request to stop can.
    """

    def __init__(self, kind: Kind[Any, Any], problem: Problem, memory: int, cores: int) -> None:
        self.process = subprocess.Popen(  # noqa: S603 - our own module, with a kind's name and two numbers
            [sys.executable, "-m", "optimizer.solving.child", kind.name, str(memory), str(cores)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=Path(__file__).parents[2],
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},  # NumPy would reserve memory for a thread per core.
            start_new_session=True,  # Ctrl-C is for the parent, which must not mistake it for a failed solve.
        )
        self.deadline = time.monotonic() + _START_SECONDS
        self.ended = threading.Event()
        self._decoder = msgspec.json.Decoder(SolverUpdate[kind.plan_type])  # type: ignore[name-defined]
        self._news: deque[SolverUpdate[Any]] = deque()
        self._thread = threading.Thread(target=self._talk, args=[problem], daemon=True)
        self._thread.start()

    def _talk(self, problem: Problem) -> None:
        down, up = self.process.stdin, self.process.stdout
        assert down is not None  # noqa: S101
        assert up is not None  # noqa: S101
        try:
            with suppress(BrokenPipeError):
                down.write(msgspec.json.Encoder(decimal_format="number").encode(problem) + b"\n")
                down.flush()
            if line := up.readline():  # The first says that the solver is loaded, and its time runs.
                self.deadline = time.monotonic() + float(problem.time_limit) + _GRACE_SECONDS
            while line.endswith(b"\n"):  # A line that a kill cut short is dropped.
                self._news.append(self._decoder.decode(line))
                line = up.readline()
        except Exception:
            self.process.kill()
            raise
        finally:
            self.ended.set()

    def news(self) -> list[SolverUpdate[Any]]:
        """What has been reported since the last call."""
        return [self._news.popleft() for _ in range(len(self._news))]

    def end(self) -> None:
        self.process.kill()
        self._thread.join()
        with suppress(BrokenPipeError):
            self.process.__exit__(None, None, None)
        self.process.wait()
