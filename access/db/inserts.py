"""Writing many rows at once. Model instances and `bulk_create` would cost several times as much as deciding does."""

from collections.abc import Sequence
from datetime import datetime
from itertools import batched, chain

from django.db import connection
from django.db.models import Model

_ROWS_A_STATEMENT = 64


def stored_time(utc: datetime) -> str:
    """As text that both databases read. UTC with no offset is how Django keeps time on SQLite."""
    return utc.isoformat(" ")[:-6]


def insert_rows(model: type[Model], columns: str, rows: Sequence[Sequence[object]]) -> None:
    """`columns` is their list in SQL. Each value must be text, an integer or None."""
    if not rows:
        return
    table = f"{model._meta.db_table} ({columns})"
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if connection.vendor == "postgresql":
            with cursor.copy(f"COPY {table} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
            return
        places = f"({', '.join('?' * len(rows[0]))})"
        # Not `executemany`: it gives up the interpreter's lock for each row, and must then wait to get it back.
        for some in batched(rows, _ROWS_A_STATEMENT):
            statement = f"INSERT INTO {table} VALUES {', '.join([places] * len(some))}"  # noqa: S608
            connection.connection.execute(statement, [*chain.from_iterable(some)])
