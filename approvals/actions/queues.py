"""Who belongs to which queue."""

from collections.abc import Iterable

from django.db import transaction

from access.authorization import Permission, authorize
from access.models import Account
from approvals.models import Queue
from audit.actions import log


def _state(queue: Queue) -> dict[str, object]:
    timing = {name: str(getattr(queue, name) or "") for name in ("remind_after", "escalate_after", "escalate_to")}
    return {"members": sorted(map(str, queue.members.all())), **timing}


@transaction.atomic
def save_queue(queue: Queue, members: Iterable[Account], *, actor: Account) -> Queue:
    authorize(actor, Permission.MANAGE_SETTINGS)
    before = _state(Queue.objects.get(pk=queue.pk)) if queue.pk else None
    queue.save()
    queue.members.set(members)
    log("queue.saved", f"queue:{queue}", f"Saved the queue {queue}", actor=actor, before=before, after=_state(queue))
    return queue
