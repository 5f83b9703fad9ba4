"""Claiming deliveries, sending them, and trying again. Each endpoint is a lane of its own, and all mail is one more."""

import logging
import random
import threading
from collections.abc import Sequence
from datetime import timedelta

from django.db import close_old_connections, connection, transaction
from django.db.models import F, OuterRef, QuerySet, Subquery
from django.utils import timezone

from approvals.outbox import actions, chat, events, mail, webhooks
from approvals.outbox.models import Delivery, Endpoint, Notice, SendResult

# An endpoint's id.
type Lane = int | None
MAIL: Lane = None

# The waits between attempts: a little over three days in all.
BACK_OFF = [timedelta(seconds=5), *(timedelta(minutes=n) for n in (1, 5, 30))]
BACK_OFF += [timedelta(hours=n) for n in (2, 5, 10, 14, 20, 24)]
KEPT = timedelta(days=30)
MAX_BUNDLED = 1000

logger = logging.getLogger(__name__)
_running: dict[Lane, threading.Thread] = {}
_starting = threading.Lock()


def _ready() -> QuerySet[Endpoint]:
    return Endpoint.objects.filter(is_active=True, rests_until__lte=timezone.now())


def due_lanes() -> dict[Lane, str]:
    """The lanes that have work, each with the id of what is first in line."""
    due = Delivery.objects.due().order_by("due_at").values_list("pk", flat=True)
    heads: dict[Lane, object] = {MAIL: Notice.objects.values_list("pk", flat=True).first()}
    if due.exists():
        heads[MAIL] = heads[MAIL] or due.filter(endpoint=None).first()
        head = Subquery(due.filter(endpoint=OuterRef("pk"))[:1])
        heads.update(_ready().annotate(head=head).values_list("pk", "head"))
    return {lane: str(id) for lane, id in heads.items() if id}


def start(lane: Lane) -> None:
    """Drain the lane in a thread of its own, so that slow receivers never occupy the worker's few threads."""
    with _starting:
        if lane not in _running or not _running[lane].is_alive():
            _running[lane] = threading.Thread(target=_run, args=[lane], name=f"outbox-{lane}", daemon=False)
            _running[lane].start()


def _run(lane: Lane) -> None:
    try:
        drain(lane)
    except Exception as error:
        logger.warning("Sending stopped, and will be taken up again: %r", error)
    finally:
        connection.close()


def drain(lane: Lane) -> None:
    """Send what is due, one message at a time, until the process is told to stop."""
    while threading.main_thread().is_alive():
        endpoint = None
        if lane is None:
            mail.gather()
        elif (endpoint := _ready().filter(pk=lane).first()) is None:
            return
        if not (claimed := claim(lane, MAX_BUNDLED if endpoint and not endpoint.is_signed else 1)):
            return
        if endpoint and endpoint.is_signed:
            events.add_reference(claimed[0])
        if not connection.in_atomic_block:
            # Give a pooled connection back while the receiver takes its time.
            close_old_connections()
        record_result(claimed, _attempt(endpoint, claimed), endpoint)


def claim(lane: Lane, most: int) -> list[Delivery]:
    ids = list(Delivery.objects.due().filter(endpoint=lane).order_by("due_at").values_list("pk", flat=True)[:most])
    rows = Delivery.objects.all().select_related("person").order_by("pk")
    return rows.claim(ids, tried_at=timezone.now(), attempts=F("attempts") + 1)


def _attempt(endpoint: Endpoint | None, claimed: Sequence[Delivery]) -> SendResult:
    first = claimed[0]
    try:
        if endpoint:
            return webhooks.send(endpoint, first) if endpoint.is_signed else chat.send(endpoint, claimed)
        return mail.send(first)
    except Exception as error:
        # Counted as an attempt, so that one bad message cannot come back for ever.
        logger.exception("The delivery %s could not be sent.", first.pk)
        return SendResult(f"It could not be sent ({type(error).__name__}). The worker's log has more.")


@transaction.atomic
def record_result(claimed: Sequence[Delivery], result: SendResult, endpoint: Endpoint | None) -> None:
    """Write down how it went, unless the lease has passed to another worker."""
    now = timezone.now()
    if endpoint and result.gone:
        actions.switch_off_gone(endpoint)
    elif endpoint and result.pause:
        Endpoint.objects.filter(pk=endpoint.pk, url=endpoint.url).update(rests_until=now + result.pause)
    ours = Delivery.objects.still_held(*claimed)
    for attempts in {each.attempts for each in claimed}:
        status, wait = result.status, timedelta(0)
        if status == Delivery.Status.PENDING and attempts > len(BACK_OFF):
            status = Delivery.Status.FAILED
        elif status == Delivery.Status.PENDING:
            # The jitter spreads out what failed together.
            wait = max(BACK_OFF[attempts - 1] * random.uniform(1, 1.1), result.pause)  # noqa: S311
        ours.filter(attempts=attempts).release(now + wait, status=status, answer=result.answer)


def has_old() -> bool:
    """With an hour's slack, so that a steady stream is pruned in lumps."""
    return Delivery.objects.filter(due_at__lt=timezone.now() - KEPT - timedelta(hours=1)).exists()


def prune() -> None:
    old = Delivery.objects.filter(due_at__lt=timezone.now() - KEPT)
    # In short transactions, between which other writers get their turn.
    while ids := list(old.values_list("pk", flat=True)[:MAX_BUNDLED]):
        old.filter(pk__in=ids).delete()
