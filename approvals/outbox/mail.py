"""Mail to the people who can act: one at once, then at most one a minute each, however much is held."""

import smtplib
import ssl
from collections import defaultdict
from collections.abc import Iterable
from contextlib import closing
from datetime import timedelta
from uuid import UUID

from django.conf import settings
from django.core.mail import EmailMessage, mailers
from django.db import transaction
from django.db.models import Max
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone

from access.models import Account
from approvals import eligibility
from approvals.models import Approval
from approvals.outbox.models import DIGEST, TEST, Delivery, Event, Notice, SendResult
from approvals.staffing import Roster

GAP = timedelta(minutes=1)
LISTED = 20
# Of notices in one step, and of requests that one mail counts.
MAX_GATHERED = 5000


def _pending(ids: Iterable[UUID | str]) -> list[Approval]:
    rows = Approval.objects.all().pending().filter(pk__in=set(ids)).defer("details", "payload").order_by("id")
    return list(rows.select_related("requester").prefetch_related("requirements", "votes"))


def _audience(notice: Notice, approval: Approval, roster: Roster) -> set[int]:
    """The ids of those who can still act. If the notice names queues, only in those, and where they escalated to."""
    asked, voters = set[int](), {vote.voter_id for vote in approval.valid_votes}
    for requirement in approval.requirements.all():
        # Somebody who approved before the request came to their queue has to do so again.
        done = voters if eligibility.recount(approval, requirement, roster) == requirement.given else set()
        for queue in filter(None, (requirement.queue, requirement.escalated_to)):
            is_named = not notice.queues or {requirement.queue.name, queue.name} & {*notice.queues}
            if is_named and requirement.given < requirement.approvals:
                asked |= roster.approvers(queue.pk) - done
    return asked


def gather() -> None:
    """Turn the notices into at most one waiting mail for each person."""
    if not (notices := list(Notice.objects.order_by("pk")[:MAX_GATHERED])):
        return
    approvals = {each.pk: each for each in _pending(notice.approval for notice in notices)}
    roster, barred = Roster(), eligibility.parties(list(approvals.values()))
    # For each person, the latest event of each approval, by its id.
    latest = defaultdict[int, dict[str, str]](dict)
    for notice in notices:
        if approval := approvals.get(notice.approval):
            for person in _audience(notice, approval, roster) - barred[approval.pk]:
                latest[person][str(approval.pk)] = notice.event
    with transaction.atomic():
        taken, _ = Notice.objects.filter(pk__in=[notice.pk for notice in notices]).delete()
        if taken < len(notices):
            # Another worker was quicker.
            transaction.set_rollback(True)
            return
        for each in Account.objects.filter(pk__in=latest).exclude(email="").order_by("pk"):
            _add_to_digest(each, latest[each.pk])


def _add_to_digest(person: Account, latest: dict[str, str]) -> None:
    theirs = Delivery.objects.filter(person=person, event=DIGEST)
    waiting = theirs.filter(endpoint=None, status=Delivery.Status.PENDING, lease=None).select_for_update().first()
    digest = waiting or Delivery(person=person, event=DIGEST, data={})
    digest.data = dict(list((digest.data | latest).items())[-MAX_GATHERED:])
    last = theirs.aggregate(last=Max("tried_at"))["last"]
    digest.due_at = max(timezone.now(), last + GAP) if last else timezone.now()
    digest.attempts = 0
    digest.save()


def send(delivery: Delivery) -> SendResult:
    person = delivery.person
    if not settings.MAILERS:
        return SendResult("The worker has no RULEWRIGHT_MAIL_URL.")
    if not person or not person.email or not (composed := _compose(delivery, person)):
        return SendResult("Nothing was left for them to do.", Delivery.Status.SKIPPED)
    subject, body = composed
    headers = {"Auto-Submitted": "auto-generated"}
    try:
        # Django leaves the socket open if STARTTLS or the password fails.
        with closing(mailers.default) as mailer:
            mailer.send_messages([EmailMessage(" ".join(subject.split()), body, to=[person.email], headers=headers)])
    except smtplib.SMTPRecipientsRefused as error:
        code = error.recipients.popitem()[1][0]
        status = Delivery.Status.FAILED if code >= 500 else Delivery.Status.PENDING
        return SendResult(f"The mail server refused the recipient with code {code}.", status)
    except smtplib.SMTPAuthenticationError:
        return SendResult("The mail server refused the name or password in RULEWRIGHT_MAIL_URL.")
    except smtplib.SMTPNotSupportedError as error:
        return SendResult(
            f"The mail server does not offer what RULEWRIGHT_MAIL_URL needs, so nothing was sent: {error}"
        )
    except UnicodeEncodeError:
        return SendResult("The name and password in RULEWRIGHT_MAIL_URL can have only ASCII characters.")
    except ssl.SSLCertVerificationError as error:
        return SendResult(f"The mail server's certificate is not trusted ({error.verify_message.rstrip('.')}).")
    except OSError as error:
        return SendResult(f"The mail server did not take it: {str(error)[:200]}")
    return SendResult("The mail server took it.", Delivery.Status.SENT)


def _compose(delivery: Delivery, person: Account) -> tuple[str, str] | None:
    """The subject and the body, about what still waits for this person now."""
    if delivery.event == TEST:
        return "A test from Rulewright", f"Mail from {settings.SITE_URL} reaches you.\n"
    approvals = _pending(delivery.data)
    eligibilities = eligibility.eligibilities_of(approvals, person)
    waiting = [
        {"news": Event(delivery.data[str(each.pk)]).label, "title": " ".join(each.title.split()), "approval": each}
        for each in approvals
        if eligibilities[each.pk].needed
    ]
    if not waiting:
        return None
    first = waiting[0]
    subject = f"{len(waiting):,} requests wait for you" if waiting[1:] else f"{first['news']}: {first['title']}"
    context = {"listed": waiting[:LISTED], "more": len(waiting[LISTED:]), "inbox": settings.SITE_URL + reverse("inbox")}
    return subject, render_to_string("approvals/outbox/digest.txt", context)
