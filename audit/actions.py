"""Writing to the log."""

from django.db import connection

from audit.models import CHAINED, Entry, chain_hash
from dmn import jsontext

# Account names cannot hold brackets, so nobody can pose as these.
SYSTEM = "(system)"
COMMAND_LINE = "(command line)"

_CHAIN_LOCK = 0x52574C47


def log(
    action: str, subject: str, summary: str, *, actor: object, before: object = None, after: object = None
) -> Entry:
    """Add an entry in the transaction of the change that it tells of. `subject` reads like `ruleset:refund`.

    Entries form one chain, so writers queue from here until they commit: lock your rows first, and do slow work before.
    """
    if not connection.in_atomic_block:
        raise RuntimeError("An audit entry must share a transaction with its change.")
    lock_chain()
    last, previous = head()
    entry = Entry(
        id=last + 1, actor=str(actor), action=action, subject=subject, summary=summary, before=before, after=after
    )
    texts = {"before": jsontext.write(before).decode(), "after": jsontext.write(after).decode()}
    entry.hash = chain_hash(previous, [texts.get(name, getattr(entry, name)) for name in CHAINED])
    entry.save(force_insert=True)
    return entry


def lock_chain() -> None:
    """Make other writers wait until this transaction ends. Sealed rows change only under this lock, so it is theirs."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(%s)", [_CHAIN_LOCK])


def head() -> tuple[int, str]:
    """The number and the hash of the last entry."""
    return Entry.objects.order_by("-id").values_list("id", "hash").first() or (0, "")
