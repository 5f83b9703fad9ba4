"""Publishing at a set time, and replays."""

from uuid import UUID

from celery import shared_task
from django.utils import timezone

from decisions.actions import reviewing
from decisions.models import Submission
from decisions.proving import replaying
from decisions.proving.models import Replay


@shared_task
def publish_due(id: str) -> None:
    reviewing.publish_due(UUID(id))


@shared_task
def replay(id: str) -> None:
    replaying.take_turn(UUID(id))


@shared_task
def forget_replays() -> None:
    replaying.outdated().delete()


def sweep() -> None:
    for waiting in Replay.objects.due().values_list("pk", flat=True):
        replay.delay(str(waiting))
    if replaying.outdated().exists():
        forget_replays.delay()
    due = Submission.objects.filter(status=Submission.Status.SCHEDULED, publish_at__lte=timezone.now())
    for id in due.values_list("pk", flat=True):
        publish_due.delay(str(id))
