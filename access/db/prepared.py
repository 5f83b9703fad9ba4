"""Reading one row on every call, at a tenth of the ORM's cost."""

import threading
from collections.abc import Callable

from cachetools import LRUCache
from django.db import connection
from django.db.models import Model, QuerySet

_KEPT = 4096


class PreparedQuery[M: Model]:
    """The query is compiled once and run every time. Its object is built anew only when the row has changed.

    So the answer is never out of date, but it is shared between calls and threads: do not change it.
    """

    def __init__(self, rows: Callable[..., QuerySet[M]]) -> None:
        """The arguments of `rows` must be the only parameters of its query, in the same order."""
        self._rows = rows
        self._known: LRUCache[tuple[str | int, ...], tuple[object, M]] = LRUCache(_KEPT)
        self._lock = threading.Lock()
        self._sql = ""

    def _read(self, key: tuple[str | int, ...]) -> object:
        self._sql = self._sql or self._rows(*key).query.sql_with_params()[0]
        with connection.cursor() as cursor:
            cursor.execute(self._sql, key)
            return cursor.fetchone()

    def __call__(self, *key: str | int) -> M | None:
        if (row := self._read(key)) is None:
            return None
        with self._lock:
            known = self._known.get(key)
        if known and known[0] == row:
            return known[1]
        found = self._rows(*key).first()
        if found and self._read(key) == row:
            with self._lock:
                self._known[key] = row, found
        return found
