"""Writing to the log."""

from django.db import connection

from audit.models import Entry

# Account names cannot hold brackets, so nobody can pose as these.
SYSTEM = "(system)"
COMMAND_LINE = "(command line)"


def log(
    action: str, subject: str, summary: str, *, actor: object, before: object = None, after: object = None
) -> Entry:
    """Add an entry in the transaction of the change that it tells of. `subject` reads like `ruleset:refund`."""
    if not connection.in_atomic_block:
        raise RuntimeError("An audit entry must share a transaction with its change.")
    return Entry.objects.create(
        actor=str(actor), action=action, subject=subject, summary=summary, before=before, after=after
    )
