from celery import shared_task

from approvals.actions import timers
from approvals.models import Approval, ApprovalRequirement
from approvals.outbox import dispatcher


@shared_task
def advance_due() -> None:
    overdue = Approval.objects.overdue().values_list("pk", flat=True)
    for id in {*overdue, *ApprovalRequirement.objects.due().values_list("approval", flat=True)}:
        timers.advance(id)


@shared_task
def deliver(lane: int | None, head: str) -> None:
    """`head` names what is first in line, by which the sweep tells new work from a repeat."""
    dispatcher.start(lane)


@shared_task
def prune_deliveries() -> None:
    dispatcher.prune()


def sweep() -> None:
    for lane, head in dispatcher.due_lanes().items():
        deliver.delay(lane, head)
    if dispatcher.has_old():
        prune_deliveries.delay()
    if Approval.objects.overdue().exists() or ApprovalRequirement.objects.due().exists():
        advance_due.delay()
