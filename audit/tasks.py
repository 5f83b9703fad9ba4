from celery import shared_task

from audit import sealing


@shared_task
def seal_all() -> None:
    sealing.seal_all(sealing.TURN_SECONDS)


def sweep() -> None:
    if any(sealing.unsealed(model).exists() for model in sealing.sealed_models()):
        seal_all.delay()
