"""The parent's side: keeps a few child processes, asks them, and ends one that overruns its time."""

from __future__ import annotations

import atexit
import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, Self

from dmn.analysis.proofs.claims import OUT_OF_TIME, Answer, Claim, Question
from dmn.formats import encode
from dmn.limits import MAX_PROVERS
from dmn.model import Model

_GRACE_SECONDS = 1.0  # The child watches the time itself, and is killed only if it fails to.
_START_SECONDS = 30.0
_SESSIONS_PER_CHILD = 200  # z3 gives little memory back.
_IDLE_CHILDREN = 2
_A_WHILE = timedelta(hours=6)
_STOPPED = Answer(
    "unknown", reason="The proof needed more memory than it may have, or its process was stopped.", unfinished=True
)


class _Child:
    def __init__(self) -> None:
        self.sessions = 0
        self.process = subprocess.Popen(
            [sys.executable, "-m", "dmn.analysis.proofs.solver"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=Path(__file__).parents[3],
        )

    def ask(self, message: object, seconds: float) -> Any:
        """The reply, or None if the child is dead by then."""
        requests, replies = self.process.stdin, self.process.stdout
        if requests is None or replies is None or self.process.poll() is not None:
            return None
        watchdog = threading.Timer(seconds, self.process.kill)
        watchdog.daemon = True
        watchdog.start()
        try:
            pickle.dump(message, requests)
            requests.flush()
            return pickle.load(replies)  # noqa: S301 - written by our own child
        except (EOFError, OSError, pickle.UnpicklingError):
            self.end()
            return None
        except BaseException:
            self.end()  # Its reply would be taken for that to the next question.
            raise
        finally:
            watchdog.cancel()

    def end(self) -> None:
        self.process.kill()
        with suppress(OSError):
            self.process.__exit__(None, None, None)


class _Pool:
    """Starting a child takes most of a second, so those that have done well are used again."""

    def __init__(self) -> None:
        self.idle: list[_Child] = []
        self.places = threading.BoundedSemaphore(MAX_PROVERS)

    def take(self) -> _Child:
        with suppress(IndexError):
            while (child := self.idle.pop()).process.poll() is not None:
                child.end()
            return child
        child = _Child()
        child.ask([], _START_SECONDS)
        return child

    def give_back(self, child: _Child) -> None:
        child.sessions += 1
        if child.sessions < _SESSIONS_PER_CHILD and len(self.idle) < _IDLE_CHILDREN and child.process.poll() is None:
            self.idle.append(child)
        else:
            child.end()


_pools: dict[int, _Pool] = {}  # by process, since a forked worker must not talk to its parent's children


def _pool() -> _Pool:
    return _pools.setdefault(os.getpid(), _Pool())


@atexit.register
def _end_idle() -> None:
    for child in _pool().idle:
        child.end()


class Prover:
    """Questions about one model or two, for one thread. Nothing starts before the first; `close` frees the child.

    The models of a pair get the same value for facts of the same key. Valid facts are those that both accept.
    """

    def __init__(self, model: Model, other: Model | None = None, *, seconds: float = 10) -> None:
        self._models = [model] if other is None else [model, other]
        self._deadline = time.monotonic() + seconds
        self._child: _Child | None = None

    @property
    def seconds_left(self) -> float:
        return self._deadline - time.monotonic()

    def find(
        self,
        claim: Claim,
        *,
        fixed: Mapping[str, Any] | None = None,
        apart: Collection[str] = (),
        near: Mapping[str, Any] | None = None,
        now: datetime | None = None,
        seconds: float | None = None,
        shown: bool = True,
    ) -> Answer:
        """Valid facts for which the claim is true. Facts go by key, as JSON data or FEEL values.

        `fixed` facts have just these values, which must be valid. The facts named in `apart` may differ between the
        two models. Those in `near` come as close to the given values as they can, in steps that people would use.
        Without `now`, the clock may show any time. `seconds` caps this question's share of the time. An example
        that is not to be `shown` need not be in round numbers, and is found sooner.
        """
        child = self._child or self._start()
        allowed = min(self.seconds_left, self.seconds_left if seconds is None else seconds)
        if child is None or allowed <= 0:
            return OUT_OF_TIME
        question = Question(claim, dict(fixed or {}), sorted(apart), dict(near or {}), now, allowed, shown)
        began = time.monotonic()
        answer: Answer | None = child.ask(question, allowed + _GRACE_SECONDS)
        if answer is None:
            self.close()
            return OUT_OF_TIME if time.monotonic() - began >= allowed else _STOPPED
        return answer

    def find_for_the_present(
        self, claim: Claim, works: Callable[[Answer, datetime], bool], *, seconds: float
    ) -> Answer | None:
        """People try an example by the real clock. So this is one that `works` now and, if it can, for some hours."""
        present, best = datetime.now(UTC).replace(second=0, microsecond=0), None
        for now in (present, present + _A_WHILE):
            answer = self.find(claim, now=now, seconds=seconds)
            if answer.status == "found" and works(answer, datetime.now(UTC)):
                best = answer
            if best is None or works(best, present + _A_WHILE):
                break
        return best

    def _start(self) -> _Child | None:
        if self.seconds_left <= 0 or not _pool().places.acquire(timeout=max(self.seconds_left, 0)):
            return None
        left = self.seconds_left
        try:
            self._child = _pool().take()
        except OSError:
            _pool().places.release()
            raise
        self._deadline = time.monotonic() + left  # An answer should not depend on whether a child was at hand.
        self._child.ask([encode(model.definitions) for model in self._models], _START_SECONDS)
        return self._child

    def close(self) -> None:
        if self._child:
            child, self._child = self._child, None
            _pool().give_back(child)
            _pool().places.release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *raised: object) -> None:
        self.close()
