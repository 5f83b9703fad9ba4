"""The calls that arrive while one batch is being answered form the next, and share its queries and its commit."""

import asyncio
from collections.abc import Callable, Sequence
from contextvars import Context

from django.db import InterfaceError, OperationalError

from access.api.replies import Reply, failure
from access.api.threads import in_thread

MAX_BATCH = 256
# A batch that takes longer than this, waiting for a lock, no longer holds back the next one.
PATIENCE = 0.1


class Batcher[Item, Answer]:
    def __init__(self, answer: Callable[[Sequence[Item]], Sequence[Answer | Reply]]) -> None:
        """`answer` must do all of its writing in one transaction."""
        self._answer = answer
        self._queue: list[tuple[Item, asyncio.Future[Answer | Reply]]] = []
        self._draining = False
        self._tasks: set[asyncio.Task[None]] = set()

    async def submit(self, item: Item) -> Answer | Reply:
        future: asyncio.Future[Answer | Reply] = asyncio.get_running_loop().create_future()
        self._queue.append((item, future))
        if not self._draining:
            self._draining = True
            # It serves many requests, so what it logs must not carry this one's id.
            self._keep(asyncio.create_task(self._drain(), context=Context()))
        return await future

    def _keep(self, task: asyncio.Task[None]) -> asyncio.Task[None]:
        # The loop itself holds its tasks only weakly.
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def _drain(self) -> None:
        try:
            while self._queue:
                batch, self._queue = self._queue[:MAX_BATCH], self._queue[MAX_BATCH:]
                await asyncio.wait([self._keep(asyncio.create_task(self._serve(batch)))], timeout=PATIENCE)
        finally:
            self._draining = False

    async def _serve(self, batch: list[tuple[Item, asyncio.Future[Answer | Reply]]]) -> None:
        replies = await in_thread(self._answer_safely, [item for item, _ in batch])
        for (_, future), reply in zip(batch, replies, strict=True):
            if not future.done():
                future.set_result(reply)

    def _answer_safely(self, items: Sequence[Item]) -> Sequence[Answer | Reply]:
        try:
            return self._answer(items)
        except Exception as error:
            if len(items) == 1 or isinstance(error, OperationalError | InterfaceError):
                return [failure(error)] * len(items)
            # Nothing was committed, so each call can be tried alone, and only the culprit fails.
            return [self._answer_safely([item])[0] for item in items]
