"""Announcing an event, inside the transaction that makes it true. This only writes rows: it never sends or wakes."""

from collections.abc import Collection, Mapping

from django.conf import settings
from django.db import connection
from msgspec import to_builtins

from approvals import kinds
from approvals.api.schemas import HoldState
from approvals.models import Approval
from approvals.outbox.models import Delivery, Endpoint, Event, Notice

_CALL_FOR_PEOPLE = (Event.REQUESTED, Event.AMENDED, Event.REMINDED, Event.ESCALATED)


def announce(event: str, title: str, path: str, **data: object) -> None:
    """Tell the endpoints that subscribe to an `Event`. `path` is the page to link to, such as `/jobs/ID/`.

    All of this leaves the building: give ids, names and a status, but never facts, references, comments or results.
    """
    _enqueue(_subscribers(event), event, title, path, data)


def announce_step(approval: Approval, event: str, queues: Collection[str] = ()) -> None:
    """The same for a step of an approval, which may also call for mail: to these queues, or else to all of its own."""
    if event not in Event.values:
        return
    if settings.MAILERS and event in _CALL_FOR_PEOPLE:
        Notice.objects.create(approval=approval.pk, event=event, queues=list(queues))
    if not (endpoints := _subscribers(event)):
        return
    # Of a bare copy, since the approval may have kept its requirements as they were before this step.
    holds = HoldState.all_of(Approval(pk=approval.pk))
    names = {name for hold in holds for name in (hold.queue, hold.escalated_to) if name}
    data = {
        "id": approval.pk,
        "kind": approval.kind,
        "status": str(approval.status),
        "revision": approval.revision,
        "requester": str(approval.requester),
        "collector": str(approval.collector),
        "queues": sorted(names),
        "holds": to_builtins(holds),
        "expires_at": approval.expires_at,
    }
    concerned = [each for each in endpoints if not each.queues or names.intersection(each.queues)]
    _enqueue(concerned, event, approval.title, approval.get_absolute_url(), data)


def add_reference(delivery: Delivery) -> None:
    """For one attempt. A reference may name a customer, so only its approval keeps it, where erasure finds it."""
    if delivery.event.startswith("approval."):
        # A request that has none of its own, such as a review, goes by that of the call that it is about.
        columns = ["reference", *(f"{path}__reference" for path in kinds.calls())]
        references = Approval.objects.filter(pk=delivery.data["id"]).values_list(*columns).first() or ()
        delivery.data = {**delivery.data, "reference": next(filter(None, references), "")}


def _subscribers(event: str) -> list[Endpoint]:
    if not connection.in_atomic_block:
        raise RuntimeError("An event must share a transaction with its change.")
    event = Event(event)
    return [each for each in Endpoint.objects.all() if each.is_active and (not each.events or event in each.events)]


def _enqueue(endpoints: list[Endpoint], event: str, title: str, path: str, data: Mapping[str, object]) -> None:
    data = {**data, "title": title, "url": f"{settings.SITE_URL}{path}"}
    Delivery.objects.bulk_create(Delivery(endpoint=endpoint, event=event, data=data) for endpoint in endpoints)
