"""Waiting for rows to change. However many wait, a process asks the database one question a tick."""

import asyncio
import logging
from collections.abc import Callable
from itertools import batched
from typing import Any
from uuid import UUID

from django.db import DatabaseError
from django.db.models import QuerySet

from access.api.threads import in_thread
from access.endpoints import EndpointRequest

TICK = 0.2

logger = logging.getLogger(__name__)
_stopping = False


def stop_waiting() -> None:
    """End all waits within a tick, because the process is stopping. Callers ask again, as after any time-out."""
    global _stopping
    _stopping = True


class Watcher:
    def __init__(self, unsettled: Callable[[], QuerySet[Any]]) -> None:
        """`unsettled` gives the rows that are still worth waiting for."""
        self._unsettled = unsettled
        self._waiting: dict[asyncio.Future[None], UUID] = {}
        self._poller: asyncio.Task[None] | None = None

    async def wait(self, id: UUID, seconds: float, request: EndpointRequest[Any]) -> bool:
        """Return when the row settles or the time is up. False if the request's sender has given up instead.

        The token may be revoked meanwhile, so the request must be admitted again.
        """
        request.token = None
        woken: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._waiting[woken] = id
        if self._poller is None or self._poller.done():
            self._poller = asyncio.create_task(self._poll())
        disconnected: asyncio.Future[Any] = asyncio.ensure_future(request.receive())
        try:
            await asyncio.wait([woken, disconnected], timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
            return not (request.is_cancelled and await request.is_cancelled()) and not disconnected.done()
        finally:
            del self._waiting[woken]
            disconnected.cancel()

    async def _poll(self) -> None:
        while self._waiting:
            await asyncio.sleep(TICK)
            ids = set(self._waiting.values())
            settled = ids if _stopping else await in_thread(self._settled, ids)
            for woken, id in self._waiting.items():
                if id in settled and not woken.done():
                    woken.set_result(None)

    def _settled(self, ids: set[UUID]) -> set[UUID]:
        try:
            unsettled = self._unsettled().values_list("pk", flat=True)
            return ids - {id for some in batched(ids, 900) for id in unsettled.filter(pk__in=some)}
        except DatabaseError as error:
            logger.warning("Cannot look for settled rows: %s", error)
            return set()
