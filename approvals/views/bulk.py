"""Deciding several requests at once: a GET lists what would be decided, and its form decides exactly those."""

from collections.abc import Mapping
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.html import format_html
from django.views.decorators.cache import never_cache

from access.authorization import Permission
from access.models import Account
from access.pages.decorators import person, requires
from access.refusals import Invalid, Refusal
from approvals import kinds
from approvals.actions import voting
from approvals.models import Status
from approvals.views import amounts, return_url
from approvals.views.forms import CommentsForm
from approvals.views.inbox import MAX_SHOWN
from approvals.views.rows import LONGEST, Row, listable, rows_of

# The revision that was on the screen, by request.
type Choices = Mapping[UUID, int]


def _choices(values: list[str]) -> Choices:
    """Each value is `ID/REVISION`."""
    try:
        choices = {UUID(id): int(revision) for id, revision in (each.split("/") for each in values)}
    except ValueError:
        raise Invalid("bad_choice", "That is no list of requests. Go back, and tick them again.") from None
    if len(choices) > MAX_SHOWN or not all(0 < each <= voting.MAX_AMENDMENTS + 1 for each in choices.values()):
        raise Invalid("bad_choice", f"Go back, and tick from 1 to {MAX_SHOWN} requests.")
    return choices


def _rows(choices: Choices, me: Account) -> list[Row]:
    return rows_of(list(listable(me).filter(pk__in=choices).order_by("id")), me)


def _obstacle(row: Row, revision: int, *, approves: bool) -> str:
    """Why this request is not to be decided with the others, if so."""
    if row.why_not:
        return row.why_not
    if revision != row.approval.revision:
        return "It was amended after you ticked it. Open it to decide."
    if not approves:
        return ""
    if row.why_open:
        return f"{row.why_open} Open it to approve it."
    drift = kinds.of(row.approval).drift(row.approval)
    return "The rules have changed since it was asked. Open it to approve it." if drift and drift.differs else ""


def _confirm(request: HttpRequest, form: CommentsForm, choices: Choices, *, approves: bool) -> HttpResponse:
    rows = _rows(choices, person(request))
    obstacles = [(row, _obstacle(row, choices[row.approval.pk], approves=approves)) for row in rows]
    ready = [row for row, why in obstacles if not why]
    handed_out = [row for row in ready if row.described.hands_out]
    back = return_url.list_url(request)
    context = {
        "approves": approves,
        "form": form,
        "items": ready,
        "totals": amounts.totals((row.source, row.approval.title, each) for row in handed_out for each in row.amounts),
        "without_amount": sum(not any(each.can_be_added for each in row.amounts) for row in ready),
        "longest": LONGEST,
        "short": sum(row.approval.progress.needed - row.approval.progress.given > 1 for row in ready),
        "left": [(row, choices[row.approval.pk], why) for row, why in obstacles if why],
        "unseen": len(choices) - len(rows),
        "back": back,
        "next": return_url.query_for(back),
    }
    return render(request, "approvals/bulk.html", context, status=422 if form.errors else 200)


def _decide(request: HttpRequest, form: CommentsForm, chosen: Choices, left: Choices) -> None:
    """Each is decided by itself. Those that the confirmation `left` out are only reported."""
    me, back = person(request), return_url.query_for(return_url.list_url(request))
    seen = {**left, **chosen}
    done, still_pending, refused = 0, 0, []
    rows = _rows(seen, me)
    for row in rows:
        id = row.approval.pk
        why = _obstacle(row, seen[id], approves=form.approves)
        if id not in chosen:
            refused.append((row, why or "It was not on the list that you confirmed."))
        elif why and not form.repeats(id, seen[id], me):
            refused.append((row, why))
        else:
            try:
                still_pending += form.vote(id, seen[id], me).status == Status.PENDING
                done += 1
            except Refusal as refusal:
                refused.append((row, refusal.detail))
    said = f"You {'approved' if form.approves else 'rejected'} {done} of {len(seen)}."
    if still_pending:
        said += f" {still_pending} still need{'s' * (still_pending == 1)} another person."
    messages.add_message(request, messages.SUCCESS if done else messages.WARNING, said)
    for row, why in refused:
        url = f"{row.approval.get_absolute_url()}{back}"
        messages.warning(request, format_html('Left: <a href="{}"><bdi>{}</bdi></a>. {}', url, row, why))
    if unseen := len(seen) - len(rows):
        messages.warning(request, f"Left: {unseen} that moved to a queue that you are not in.")


@requires(Permission.APPROVE)
@never_cache
def vote_on_several(request: HttpRequest) -> HttpResponse:
    posted = request.method == "POST"
    data = request.POST if posted else request.GET
    chosen, left = _choices(data.getlist("chosen")), _choices(data.getlist("left"))
    if not chosen or data.get("verdict") not in ("approve", "reject"):
        messages.info(request, "Tick the requests first, and then choose to approve or to reject them.")
        return redirect(return_url.list_url(request))
    form = CommentsForm(data if posted else None)
    if not form.is_valid():
        return _confirm(request, form, {**left, **chosen}, approves=data["verdict"] == "approve")
    _decide(request, form, chosen, left)
    return redirect(return_url.list_url(request))
