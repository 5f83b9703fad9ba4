"""Calls that their client has given up, so that none of them spends an outcome which is handed out only once.

Before MCP's revision of 2026, a client leaves the connection open and sends a notice, which may reach another process.
So the notice is kept in the database, as an idempotency record with no reply. Two clients with one token may use the
same request id. Then the other's wait ends with `pending`, and it asks again.
"""

from datetime import datetime, timedelta

from django.utils import timezone

from access.api.requests import MAX_WAIT
from access.models import IdempotencyRecord
from dmn import jsontext

_KEPT_FOR = timedelta(seconds=2 * MAX_WAIT)


def _scope(authorization: str, id: str | int) -> str:
    return jsontext.digest(["cancelled", authorization, str(id)])


def record(authorization: str, id: str | int) -> None:
    expires_at = timezone.now() + _KEPT_FOR
    IdempotencyRecord.objects.update_or_create(scope=_scope(authorization, id), defaults={"expires_at": expires_at})


def cancelled_since(moment: datetime, authorization: str, id: str | int) -> bool:
    notices = IdempotencyRecord.objects.filter(scope=_scope(authorization, id))
    return notices.filter(expires_at__gte=moment + _KEPT_FOR).exists()
