"""The calls that arrive while one batch is being answered form the next, and share its queries and its commit."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import Context
from functools import partial

from django.db import InterfaceError, OperationalError

from access.api.replies import Reply, error_reply
from access.api.threads import database_threads, start_on

MAX_BATCH = 256
# A batch that takes longer than this, waiting for a lock, no longer holds back the next one.
OVERDUE_SECONDS = 0.1


class Batcher[Item, Answer]:
    def __init__(self, answer: Callable[[Sequence[Item]], Sequence[Answer | Reply]]) -> None:
        """`answer` must do all of its writing in one transaction."""
        self._answer = answer
        self._queue: list[tuple[Item, asyncio.Future[Answer | Reply]]] = []
        self._draining: asyncio.Task[None] | None = None
        # One thread means one connection. SQLite drops a connection's cache whenever another has written.
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="batches")
        self._on_thread: asyncio.Future[Sequence[Answer | Reply]] | None = None

    async def submit(self, item: Item) -> Answer | Reply:
        future: asyncio.Future[Answer | Reply] = asyncio.get_running_loop().create_future()
        self._queue.append((item, future))
        if self._draining is None:
            # It serves many requests, so what it logs must not carry this one's id.
            self._draining = asyncio.create_task(self._drain(), context=Context())
        return await future

    async def _drain(self) -> None:
        try:
            while self._queue:
                batch, self._queue = self._queue[:MAX_BATCH], self._queue[MAX_BATCH:]
                work = partial(self._answer_safely, [item for item, _ in batch])
                if self._on_thread is None or self._on_thread.done():
                    answers = self._on_thread = start_on(self._thread, work)
                else:
                    answers = start_on(database_threads, work)
                answers.add_done_callback(partial(self._deliver, [future for _, future in batch]))
                await asyncio.wait([answers], timeout=OVERDUE_SECONDS)
        finally:
            self._draining = None

    @staticmethod
    def _deliver[T](futures: list[asyncio.Future[T]], answers: asyncio.Future[Sequence[T]]) -> None:
        for future, answer in zip(futures, answers.result(), strict=True):
            if not future.done():
                future.set_result(answer)

    def _answer_safely(self, items: Sequence[Item]) -> Sequence[Answer | Reply]:
        try:
            return self._answer(items)
        except Exception as error:
            if len(items) == 1 or isinstance(error, OperationalError | InterfaceError):
                return [error_reply(error)] * len(items)
            # Nothing was committed, so each call can be tried alone, and only the culprit fails.
            return [self._answer_safely([item])[0] for item in items]
