"""Reading several tables as they are at one moment."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections, transaction


@contextmanager
def snapshot() -> Iterator[None]:
    """It holds up no writer. Within a transaction it adds nothing."""
    source: Any = connections[DEFAULT_DB_ALIAS]
    source.ensure_connection()
    if source.in_atomic_block:
        yield
    elif source.vendor == "sqlite":
        # Our other transactions take the write lock as they begin.
        usual, source.transaction_mode = source.transaction_mode, "DEFERRED"
        try:
            with transaction.atomic():
                yield
        finally:
            source.transaction_mode = usual
    else:
        with transaction.atomic(), source.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
            yield
