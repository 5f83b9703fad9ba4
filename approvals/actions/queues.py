"""Who belongs to which queue."""

from collections.abc import Iterable

from django.db import transaction

from access.models import Account
from access.roles import Role
from approvals.models import Queue
from audit.actions import log


@transaction.atomic
def save_queue(queue: Queue, members: Iterable[Account], *, actor: Account) -> Queue:
    actor.require(Role.ADMIN)
    before = {"members": sorted(map(str, queue.members.all()))} if queue.pk else None
    queue.save()
    queue.members.set(members)
    after = {"members": sorted(map(str, queue.members.all()))}
    log("queue.saved", f"queue:{queue}", f"Saved the queue {queue}", actor=actor, before=before, after=after)
    return queue
