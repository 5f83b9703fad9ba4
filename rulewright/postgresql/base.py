"""Django's PostgreSQL backend, with a pool that gets over an outage, and no state outside a transaction.

Left alone, the pool hands out connections that the server has closed. While the server is away it lets each caller
wait out a time-out that names no cause, so that calls pile up behind our few threads.
"""

import select
import threading
import time
from typing import Any

import psycopg
from django.db.backends.postgresql import base

# For this long, a failure to connect stands for all threads.
REST_SECONDS = 0.25


class Reachability:
    """Whether this process can reach the server. While that is in doubt, one thread at a time finds out."""

    def __init__(self) -> None:
        self.in_doubt = True
        self._lock = threading.Lock()
        self._cause, self._rests_until = "", 0.0

    def confirm(self, pool: Any, params: dict[str, Any]) -> None:
        with self._lock:
            if not self.in_doubt:
                return
            if time.monotonic() < self._rests_until:
                raise psycopg.OperationalError(self._cause)
            try:
                psycopg.connect(**params).close()
            except psycopg.OperationalError as error:
                self._cause, self._rests_until = str(error), time.monotonic() + REST_SECONDS
                raise
            pool.drain()
            self.in_doubt = False


_reachability = Reachability()


def _was_closed(connection: psycopg.Connection[Any]) -> bool:
    """An idle connection has something to read only if the server has said goodbye. This costs no round trip."""
    poll = select.poll()
    poll.register(connection.fileno(), select.POLLIN)
    return bool(poll.poll(0))


class DatabaseWrapper(base.DatabaseWrapper):
    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        if not self.pool:
            return super().get_new_connection(conn_params)
        connection = self._borrow(conn_params)
        if not _was_closed(connection):
            return connection
        _reachability.in_doubt = True
        connection.close()
        self.pool.putconn(connection)
        return self._borrow(conn_params)

    def _borrow(self, params: dict[str, Any]) -> Any:
        if _reachability.in_doubt:
            _reachability.confirm(self.pool, params)
        try:
            return super().get_new_connection(params)
        except psycopg.OperationalError:
            _reachability.in_doubt = True
            raise

    def chunked_cursor(self) -> Any:
        """A server-side cursor only within a transaction: outside one, PgBouncer may send its next fetch elsewhere."""
        return super().chunked_cursor() if self.in_atomic_block else self.cursor()

    def close(self) -> None:
        if self.connection is not None and self.connection.broken:
            _reachability.in_doubt = True
        super().close()
