"""Publishing at a set time, and replays."""

from uuid import UUID

from celery import shared_task
from django.utils import timezone

from decisions.actions import submissions
from decisions.models import Submission
from decisions.proving import replays
from decisions.proving.models import Replay


@shared_task
def publish_due(id: str) -> None:
    submissions.publish_due(UUID(id))


@shared_task
def replay(id: str) -> None:
    replays.take_turn(UUID(id))


@shared_task
def forget_replays() -> None:
    replays.outdated().delete()


def sweep() -> None:
    for waiting in Replay.objects.due().values_list("pk", flat=True):
        replay.delay(str(waiting))
    if replays.outdated().exists():
        forget_replays.delay()
    due = Submission.objects.filter(status=Submission.Status.SCHEDULED, publish_at__lte=timezone.now())
    for id in due.values_list("pk", flat=True):
        publish_due.delay(str(id))
