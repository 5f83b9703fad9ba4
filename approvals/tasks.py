from celery import shared_task

from approvals.actions.settling import expire
from approvals.models import Approval


@shared_task
def expire_overdue() -> None:
    for id in Approval.objects.overdue().values_list("pk", flat=True):
        expire(id)


def sweep() -> None:
    if Approval.objects.overdue().exists():
        expire_overdue.delay()
