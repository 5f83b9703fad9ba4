"""Mail to the people who can act: one at once, then at most one a minute each, however much is held."""

import smtplib
from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import timedelta
from functools import cache
from uuid import UUID

from django.conf import settings
from django.core.mail import EmailMessage
from django.db import transaction
from django.db.models import Max
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone

from access.models import Account
from approvals.models import Approval, Queue
from approvals.outbox.models import DIGEST, TEST, Delivery, Event, Notice
from approvals.outbox.outcome import Outcome

GAP = timedelta(minutes=1)
LISTED = 20
# Of notices in one step, and of requests that one mail counts.
MAX_GATHERED = 5000

# For each approval's id, its latest event.
type News = dict[str, str]


class Audience:
    """Who can still act on these approvals, in a fixed number of queries for each queue."""

    def __init__(self, ids: Iterable[UUID | str]) -> None:
        rows = Approval.objects.all().pending().filter(pk__in=set(ids)).defer("details", "handout").order_by("id")
        rows = rows.select_related("requester").prefetch_related("needs__queue", "needs__escalated_to", "votes")
        self.approvals = {str(approval.pk): approval for approval in rows}
        self._approvers = cache(Queue.approvers)

    def of(self, id: str, queues: Collection[str] = ()) -> set[Account]:
        """With `queues`, only their people, and those whom they have escalated to."""
        if (approval := self.approvals.get(id)) is None:
            return set()
        barred = {approval.requester_id, approval.owner_id, approval.requester.owner_id}
        barred |= {vote.voter_id for vote in approval.valid_votes}
        asked = {
            queue
            for need in approval.needs.all()
            for queue in (need.queue, need.escalated_to)
            if queue
            and need.given < need.approvals
            and (not queues or need.queue.name in queues or queue.name in queues)
        }
        return {each for queue in asked for each in self._approvers(queue) if each.email and each.pk not in barred}


def gather() -> None:
    """Turn the notices into at most one waiting mail for each person."""
    if not (notices := list(Notice.objects.order_by("pk")[:MAX_GATHERED])):
        return
    audience = Audience(notice.approval for notice in notices)
    news: dict[Account, News] = defaultdict(dict)
    for notice in notices:
        for person in audience.of(str(notice.approval), notice.queues):
            news[person][str(notice.approval)] = notice.event
    with transaction.atomic():
        taken, _ = Notice.objects.filter(pk__in=[notice.pk for notice in notices]).delete()
        if taken < len(notices):
            # Another worker was quicker.
            transaction.set_rollback(True)
            return
        for person in sorted(news, key=lambda each: each.pk):
            _add(person, news[person])


def _add(person: Account, news: News) -> None:
    theirs = Delivery.objects.filter(person=person, event=DIGEST)
    waiting = theirs.filter(endpoint=None, status=Delivery.Status.PENDING, lease=None).select_for_update().first()
    digest = waiting or Delivery(person=person, event=DIGEST, data={})
    digest.data = dict(list((digest.data | news).items())[-MAX_GATHERED:])
    last = theirs.aggregate(last=Max("tried_at"))["last"]
    digest.due_at = max(timezone.now(), last + GAP) if last else timezone.now()
    digest.attempts = 0
    digest.save()


def send(delivery: Delivery) -> Outcome:
    person = delivery.person
    if not settings.MAILERS:
        return Outcome("The worker has no RULEWRIGHT_MAIL_URL.")
    if not person or not person.email or not (words := _words(delivery, person)):
        return Outcome("Nothing was left for them to do.", Delivery.Status.SKIPPED)
    subject, body = words
    headers = {"Auto-Submitted": "auto-generated"}
    try:
        EmailMessage(" ".join(subject.split()), body, to=[person.email], headers=headers).send()
    except smtplib.SMTPRecipientsRefused as error:
        code = error.recipients.popitem()[1][0]
        status = Delivery.Status.FAILED if code >= 500 else Delivery.Status.PENDING
        return Outcome(f"The mail server refused the recipient with code {code}.", status)
    except smtplib.SMTPAuthenticationError:
        return Outcome("The mail server refused the name or password in RULEWRIGHT_MAIL_URL.")
    except OSError as error:
        return Outcome(f"The mail server did not take it: {str(error)[:200]}")
    return Outcome("The mail server took it.", Delivery.Status.SENT)


def _words(delivery: Delivery, person: Account) -> tuple[str, str] | None:
    """The subject and the body, about what still waits for this person now."""
    if delivery.event == TEST:
        return "A test from Rulewright", f"Mail from {settings.SITE_URL} reaches you.\n"
    audience = Audience(delivery.data)
    waiting = [
        {"news": Event(delivery.data[id]).label, "title": " ".join(approval.title.split()), "approval": approval}
        for id, approval in audience.approvals.items()
        if person in audience.of(id)
    ]
    if not waiting:
        return None
    first = waiting[0]
    subject = f"{len(waiting):,} requests wait for you" if waiting[1:] else f"{first['news']}: {first['title']}"
    context = {"listed": waiting[:LISTED], "more": len(waiting[LISTED:]), "inbox": settings.SITE_URL + reverse("inbox")}
    return subject, render_to_string("approvals/outbox/digest.txt", context)
