"""Writing the records of calls. Model instances and `bulk_create` would cost several times as much as deciding does."""

from collections.abc import Sequence
from datetime import datetime
from itertools import batched
from typing import Any
from uuid import UUID

from django.db import connection
from msgspec import Struct

from access.models import Account
from approvals.models import Approval
from audit.models import new_salt
from decisions.models import Record, RuleSet
from dmn.jsontext import write


class NewRecord(Struct, kw_only=True, gc=False):
    """A Record that is yet to be written."""

    id: UUID
    at: datetime
    caller: Account
    ruleset: RuleSet
    version: int
    status: str
    reference: str
    facts: dict[str, Any]
    result: Any
    rules: list[dict[str, str]]
    errors: list[dict[str, object]]
    approval: Approval | None = None


_COLUMNS = "id, at, caller_id, ruleset_id, version, status, reference, facts, result, rules, errors, approval_id, salt"
_TABLE = Record._meta.db_table
_PLACES = f"({', '.join('?' for _ in _COLUMNS.split())})"
_ROWS_A_STATEMENT = 64


def _row(record: NewRecord) -> tuple[object, ...]:
    """As text that both databases read. The clock is UTC, which is how Django keeps time on SQLite."""
    return (
        record.id.hex,
        record.at.isoformat(" ")[:-6],
        record.caller.id,
        record.ruleset.id,
        record.version,
        record.status,
        record.reference,
        write(record.facts).decode(),
        write(record.result).decode(),
        write(record.rules).decode(),
        write(record.errors).decode(),
        record.approval and record.approval.id.hex,
        new_salt(),
    )


def insert(records: Sequence[NewRecord]) -> None:
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if connection.vendor == "postgresql":
            with cursor.copy(f"COPY {_TABLE} ({_COLUMNS}) FROM STDIN") as copy:
                for record in records:
                    copy.write_row(_row(record))
            return
        # Not `executemany`: it gives up the interpreter's lock for each row, and must then wait to get it back.
        for some in batched(records, _ROWS_A_STATEMENT):
            statement = f"INSERT INTO {_TABLE} ({_COLUMNS}) VALUES {', '.join([_PLACES] * len(some))}"  # noqa: S608
            connection.connection.execute(statement, [value for record in some for value in _row(record)])
