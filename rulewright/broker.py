"""Lets the sweep look often without flooding the broker: while it runs, `task.delay()` leaves out needless repeats."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from celery import Task, current_app

REPEAT_SECONDS = 5

_throttle: ContextVar["WakeupThrottle | None"] = ContextVar("throttle", default=None)


def backlog(queue: str = "") -> int:
    """How many messages lie in a queue of the broker, not yet taken by any worker."""
    with current_app.connection_for_write() as connection:
        connection.ensure_connection(max_retries=0)
        declared = connection.default_channel.queue_declare(queue or current_app.conf.task_default_queue)  # type: ignore[attr-defined]
        return int(declared.message_count)


def is_embedded() -> bool:
    return bool(current_app.conf.broker_url.startswith("sqla+"))


def forget_delivered() -> None:
    """The embedded broker only hides a message that it has delivered, so its file would grow for ever."""
    with current_app.connection_for_write() as connection:
        channel: Any = connection.default_channel
        with channel.session as session:
            session.query(channel.message_cls).filter_by(visible=False).delete()
            session.commit()


class WakeupThrottle:
    """A message that the last sweep did not ask for goes at once.

    One that every sweep asks for may have been lost, so it goes again now and then, but only if its queue is empty.
    """

    def __init__(self, backlog: Callable[[str], int] = backlog, clock: Callable[[], float] = time.monotonic) -> None:
        self._backlog, self._clock = backlog, clock
        self._before: dict[str, float] = {}
        self._now: dict[str, float] = {}
        self._is_empty: dict[str, bool] = {}

    @contextmanager
    def sweeping(self) -> Iterator[None]:
        self._before, self._now, self._is_empty = self._now, {}, {}
        token = _throttle.set(self)
        try:
            yield
        finally:
            _throttle.reset(token)

    def admits(self, message: str, queue: str = "") -> bool:
        considered = self._before.get(message)
        if considered is not None and self._clock() - considered < REPEAT_SECONDS:
            self._now[message] = considered
            return False
        self._now[message] = self._clock()
        if considered is None:
            return True
        if queue not in self._is_empty:
            self._is_empty[queue] = not self._backlog(queue)
        return self._is_empty[queue]


class ThrottledTask(Task):  # type: ignore[type-arg]
    def apply_async(self, args: Any = None, kwargs: Any = None, *more: Any, **options: Any) -> Any:
        throttle = _throttle.get()
        if throttle and not throttle.admits(repr((self.name, args, kwargs)), getattr(self, "queue", "")):
            return None
        return super().apply_async(args, kwargs, *more, **options)
