"""Writing the records of calls. It goes past the ORM, so a new column of `Record` must be added here too."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any
from uuid import UUID

from msgspec import Struct, field

from access.db.inserts import insert_rows, stored_time
from access.models import Account
from approvals.models import Approval
from audit.fields import new_id
from audit.models import new_salt
from decisions.models import Record, RuleSet
from dmn.jsontext import write


class NewRecord(Struct, kw_only=True, gc=False):
    """A Record that is yet to be written."""

    id: UUID = field(default_factory=new_id)
    at: datetime
    caller: Account
    ruleset: RuleSet
    version: int
    status: str
    reference: str = ""
    facts: dict[str, Any]
    result: Any
    rules: list[dict[str, str]] = []
    errors: list[dict[str, object]] = []
    approval: Approval | None = None


_COLUMNS = "id, at, caller_id, ruleset_id, version, status, reference, facts, result, rules, errors, approval_id, salt"


def _row(record: NewRecord) -> tuple[object, ...]:
    return (
        record.id.hex,
        stored_time(record.at),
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
    insert_rows(Record, _COLUMNS, [_row(record) for record in records])
