"""Jobs have a queue and workers of their own, so that a long solve delays nothing else."""

from typing import Any

from celery import shared_task, signals

from optimizer.actions import worker
from optimizer.models import Job

QUEUE = "jobs"


@shared_task(queue=QUEUE)
def run_jobs(prompted_by: str) -> None:
    """The worker chooses the job. The argument only tells one wake-up call from the next."""
    worker.work()


@signals.worker_shutting_down.connect
def _hand_back(**_: Any) -> None:
    worker.stopping.set()


def sweep() -> None:
    for id, claims in Job.objects.due().values_list("pk", "claims"):
        run_jobs.delay(f"{id}/{claims}")
