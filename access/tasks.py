"""Clearing away what has lapsed."""

from typing import Any

from cachetools.func import ttl_cache
from celery import shared_task
from django.contrib.sessions.models import Session
from django.db.models import QuerySet
from django.utils import timezone

from access.models import IdempotencyRecord, RefusedSignOn, SignInTry
from access.sign_in import identities, throttle


def _lapsed() -> list[QuerySet[Any]]:
    now = timezone.now()
    return [
        IdempotencyRecord.objects.filter(expires_at__lte=now),
        Session.objects.filter(expire_date__lte=now),
        SignInTry.objects.filter(at__lte=now - throttle.WINDOW),
        RefusedSignOn.objects.filter(at__lte=now - identities.REFUSED_KEPT),
    ]


@shared_task
def clear_lapsed() -> None:
    for rows in _lapsed():
        rows.delete()


# Every reader ignores lapsed rows, so once a minute is enough.
@ttl_cache(ttl=60)
def sweep() -> None:
    if any(rows.exists() for rows in _lapsed()):
        clear_lapsed.delay()
