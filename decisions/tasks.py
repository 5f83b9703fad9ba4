"""Publishing at a set time."""

from uuid import UUID

from celery import shared_task
from django.utils import timezone

from decisions.actions import reviewing
from decisions.models import Submission


@shared_task
def publish_due(id: str) -> None:
    reviewing.publish_due(UUID(id))


def sweep() -> None:
    due = Submission.objects.filter(status=Submission.Status.SCHEDULED, publish_at__lte=timezone.now())
    for id in due.values_list("pk", flat=True):
        publish_due.delay(str(id))
