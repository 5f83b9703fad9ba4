"""Clearing away what has lapsed."""

from celery import shared_task
from django.contrib.sessions.models import Session
from django.utils import timezone

from access.models import Receipt


@shared_task
def clear_lapsed() -> None:
    now = timezone.now()
    Receipt.objects.filter(expires_at__lte=now).delete()
    Session.objects.filter(expire_date__lte=now).delete()


def sweep() -> None:
    now = timezone.now()
    if Receipt.objects.filter(expires_at__lte=now).exists() or Session.objects.filter(expire_date__lte=now).exists():
        clear_lapsed.delay()
