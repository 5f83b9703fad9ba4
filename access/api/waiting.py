"""Waiting for rows to change. However many wait, a process asks the database one question a tick."""

import asyncio
import logging
from collections.abc import Callable, Iterable
from itertools import batched
from typing import Any
from uuid import UUID

from django.db import DatabaseError
from starlette.requests import Request

from access.api.endpoints import in_thread

TICK = 0.2
# In a request's scope: an async function that tells whether its sender has given it up without hanging up.
GIVEN_UP = "rulewright.given_up"

logger = logging.getLogger(__name__)
_stopping = False


def stop_waiting() -> None:
    """End all waits within a tick, because the process is stopping. Callers ask again, as after any time-out."""
    global _stopping
    _stopping = True


class Watcher:
    def __init__(self, settled: Callable[[tuple[UUID, ...]], Iterable[UUID]]) -> None:
        """`settled` picks the ids that need no more waiting."""
        self._settled = settled
        self._waiting: dict[asyncio.Future[None], UUID] = {}
        self._poller: asyncio.Task[None] | None = None

    async def wait(self, id: UUID, seconds: float, request: Request | None = None) -> bool:
        """Return when the row settles or the time is up. False if the request's sender hung up instead."""
        woken: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._waiting[woken] = id
        if self._poller is None or self._poller.done():
            self._poller = asyncio.create_task(self._poll())
        # The body has been read, so the only message left to receive is the disconnection.
        gone: list[asyncio.Future[Any]] = [asyncio.ensure_future(request.receive())] if request else []
        try:
            await asyncio.wait([woken, *gone], timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
            given_up = request.scope.get(GIVEN_UP) if request else None
            return not (given_up and await given_up()) and not any(each.done() for each in gone)
        finally:
            del self._waiting[woken]
            for each in gone:
                each.cancel()

    async def _poll(self) -> None:
        while self._waiting:
            await asyncio.sleep(TICK)
            ids = set(self._waiting.values())
            settled = ids if _stopping else await in_thread(self._ask, ids)
            for woken, id in self._waiting.items():
                if id in settled and not woken.done():
                    woken.set_result(None)

    def _ask(self, ids: set[UUID]) -> set[UUID]:
        try:
            return {id for some in batched(ids, 900) for id in self._settled(some)}
        except DatabaseError as error:
            logger.warning("Cannot look for settled rows: %s", error)
            return set()
