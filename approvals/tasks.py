from celery import shared_task

from approvals.actions import timing
from approvals.models import Approval, Need


@shared_task
def advance_due() -> None:
    for id in timing.due():
        timing.advance(id)


def sweep() -> None:
    if Approval.objects.overdue().exists() or Need.objects.due().exists():
        advance_due.delay()
