"""Lets the sweep look often without flooding the broker: while it runs, `task.delay()` leaves out needless repeats."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from celery import Task, current_app

REPEAT_SECONDS = 5

_pacer: ContextVar["Pacer | None"] = ContextVar("pacer", default=None)


def backlog() -> int:
    """How many messages lie in the broker, not yet taken by any worker."""
    with current_app.connection_for_write() as connection:
        connection.ensure_connection(max_retries=0)
        declared = connection.default_channel.queue_declare(current_app.conf.task_default_queue)  # type: ignore[attr-defined]
        return int(declared.message_count)


class Pacer:
    """A message that the last look did not ask for goes at once.

    One that every look asks for may have been lost, so it goes again now and then, but only if the broker is empty.
    """

    def __init__(self, backlog: Callable[[], int] = backlog, clock: Callable[[], float] = time.monotonic) -> None:
        self._backlog, self._clock = backlog, clock
        self._before: dict[str, float] = {}
        self._now: dict[str, float] = {}
        self._is_empty: bool | None = None

    @contextmanager
    def look(self) -> Iterator[None]:
        self._before, self._now, self._is_empty = self._now, {}, None
        token = _pacer.set(self)
        try:
            yield
        finally:
            _pacer.reset(token)

    def admits(self, message: str) -> bool:
        considered = self._before.get(message)
        if considered is not None and self._clock() - considered < REPEAT_SECONDS:
            self._now[message] = considered
            return False
        self._now[message] = self._clock()
        if considered is None:
            return True
        if self._is_empty is None:
            self._is_empty = not self._backlog()
        return self._is_empty


class PacedTask(Task):  # type: ignore[type-arg]
    def apply_async(self, args: Any = None, kwargs: Any = None, *more: Any, **options: Any) -> Any:
        pacer = _pacer.get()
        if pacer and not pacer.admits(repr((self.name, args, kwargs))):
            return None
        return super().apply_async(args, kwargs, *more, **options)
