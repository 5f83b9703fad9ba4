"""What needs this person's attention, for the home page."""

from collections.abc import Iterator
from datetime import timedelta
from typing import Any, NamedTuple

from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone

from access.api.requests import PREFIX
from access.authorization import Permission, is_allowed
from access.models import Account, RefusedSignOn, Token
from access.templatetags.access import span
from approvals import eligibility, staffing
from approvals.models import Approval
from approvals.models import Status as ApprovalStatus
from approvals.outbox.models import Delivery
from audit.sealing import unsealed
from decisions.models import Record, RuleSet, Submission
from optimizer.models import Job, Status
from toolbox.models import PendingChange, Toolset

MOST = 99
LISTED = 10
LATEST_CALLS = 1000


class Item(NamedTuple):
    tone: str
    text: str
    url: str = ""


def _count(rows: QuerySet[Any], one: str, many: str) -> str:
    """Such as "3 jobs have failed", or nothing. Counting stops early, so a long backlog does not slow the page."""
    count = rows.order_by()[: MOST + 1].count()
    return "" if not count else f"1 {one}" if count == 1 else f"{count if count <= MOST else f'Over {MOST}'} {many}"


def _for_approvers(me: Account) -> Iterator[Item]:
    if text := _count(eligibility.waiting_for(me), "request waits", "requests wait"):
        yield Item("warn", f"{text} for approval", reverse("inbox"))


def _uncollected(me: Account) -> Iterator[Item]:
    """What people have approved lapses unless it is collected in time."""
    approved = Approval.objects.visible_to(me).in_state(ApprovalStatus.APPROVED).filter(Approval.collected_by(me))
    soonest = list(approved.order_by("expires_at")[:LISTED])
    jobs = {job.approval_id: job for job in Job.objects.filter(approval__in=soonest).only("approval").order_by("-id")}
    for each in soonest:
        text, left = f"{each} is approved", f"within {span(each.expires_at)}"
        if job := jobs.get(each.pk):
            yield Item("warn", f"{text}. Collect the plan {left}", job.get_absolute_url())
        else:
            url = each.get_absolute_url() if is_allowed(me, Permission.READ_QUEUE, each) else ""
            yield Item("warn", f"{text}. Collect it {left}, with `POST {PREFIX}/approvals/{each.pk}/redeem`", url)
    others = approved.exclude(pk__in=[each.pk for each in soonest])
    if text := _count(others, "more approved outcome waits", "more approved outcomes wait"):
        yield Item("warn", f"{text} for you to collect")


def _understaffed(me: Account) -> Iterator[Item]:
    queues = reverse("admin:approvals_queue_changelist") if is_allowed(me, Permission.MANAGE_SETTINGS) else ""
    for hold, why in staffing.understaffed_holds():
        if queues or is_allowed(me, Permission.SUBMIT_RULES, hold.resource):
            yield Item("bad", f"{hold.what} can never be met. {why}", queues or hold.url)
    if queues and (stuck := len(eligibility.stuck(list(Approval.objects.pending().order_by("id")[: MOST + 1])))):
        text = "1 waiting request has" if stuck == 1 else f"{stuck} waiting requests have"
        yield Item("bad", f"{text} too few people who can approve", queues)


def _for_rule_readers(me: Account) -> Iterator[Item]:
    day_ago = timezone.now() - timedelta(days=1)
    submissions = Submission.objects.filter(ruleset__in=RuleSet.objects.visible_to(me))
    submissions = submissions.select_related("ruleset").defer("ruleset__draft").order_by("-id")
    if is_allowed(me, Permission.PUBLISH_RULES):
        for each in submissions.filter(status=Submission.Status.PENDING)[:LISTED]:
            yield Item("warn", f"{each.ruleset}: {each} waits for review", each.get_absolute_url())
        changes = PendingChange.objects.filter(toolset__in=Toolset.objects.visible_to(me)).exclude(asked_by=me)
        for change in changes.select_related("toolset", "asked_by").defer("before", "after", "imported")[:LISTED]:
            yield Item("warn", f"{change.toolset}: {change} waits for review", change.get_absolute_url())
        for each in submissions.filter(status=Submission.Status.SCHEDULED)[:LISTED]:
            if each.stopped_because:
                yield Item("warn", f"{each.ruleset}: {each.label.lower()}", each.get_absolute_url())
    for each in submissions.filter(status__in=(Submission.Status.RETURNED, Submission.Status.FAILED))[:LISTED]:
        if me.pk in (each.submitted_by_id, each.reviewed_by_id) and each in each.ruleset.notable_submissions:
            yield Item("warn", f"{each.ruleset}: {each.get_status_display().lower()}", each.get_absolute_url())
    latest = Record.objects.visible_to(me).order_by("-id").values("pk")[:LATEST_CALLS]
    errors = Record.objects.filter(pk__in=latest, at__gte=day_ago, status=Record.Status.ERROR)
    if text := _count(errors, "recent call", "recent calls"):
        yield Item("bad", f"{text} ended in an error in the rules", f"{reverse('records')}?status=error")
    failed = Job.objects.visible_to(me).filter(status=Status.FAILED, finished_at__gte=day_ago)
    if text := _count(failed, "job has", "jobs have"):
        yield Item("bad", f"{text} failed in the last day", reverse("jobs"))


def _for_administrators(me: Account) -> Iterator[Item]:
    now = timezone.now()
    oldest = unsealed(Record).values_list("at", flat=True).first()
    if oldest and now - oldest > timedelta(minutes=5):
        yield Item("bad", "Records have waited over five minutes to be sealed. Are the worker and the sweep running?")
    failed = Delivery.objects.filter(status=Delivery.Status.FAILED, due_at__gte=now - timedelta(days=7))
    if text := _count(failed, "message", "messages"):
        yield Item("bad", f"{text} could not be delivered in the last week", reverse("notifications"))
    if text := _count(RefusedSignOn.objects.all(), "person was", "people were"):
        yield Item("warn", f"{text} refused at single sign-on, for want of an account", reverse("refused-sign-ons"))


def _expiring_tokens(me: Account) -> Iterator[Item]:
    for token in Token.objects.visible_to(me).usable().filter(expires_at__lte=timezone.now() + timedelta(days=7)):
        # The API page's own tokens last an hour.
        if token.expires_at and token.expires_at - token.created_at > timedelta(days=1):
            yield Item("warn", f"The token {token} of {token.account} expires within a week", reverse("tokens"))


def items(me: Account) -> list[Item]:
    sources = [
        (_for_administrators, [Permission.MANAGE_SETTINGS]),
        (_understaffed, [Permission.MANAGE_SETTINGS, Permission.SUBMIT_RULES]),
        (_uncollected, [Permission.USE_PAGES]),
        (_for_approvers, [Permission.APPROVE]),
        (_for_rule_readers, [Permission.READ_RULES]),
        (_expiring_tokens, [Permission.USE_PAGES]),
    ]
    return [item for source, any_of in sources if any(is_allowed(me, each) for each in any_of) for item in source(me)]
