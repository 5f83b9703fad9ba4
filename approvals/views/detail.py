"""The page on which an approver decides."""

from collections import Counter
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from access.authorization import Permission
from access.models import Account
from access.pages.decorators import person, requires
from access.refusals import Refusal
from approvals import kinds
from approvals.differences import differences
from approvals.eligibility import eligibility_of
from approvals.models import Approval, Status
from approvals.views import return_url
from approvals.views.forms import VoteForm
from approvals.views.rows import rows_of

SIMILAR_CASES = 20
_DECISIONS = {Status.APPROVED: "approved", Status.REDEEMED: "approved", Status.REJECTED: "rejected"}


def _similar_cases(approval: Approval, me: Account) -> dict[str, Any]:
    rows = Approval.objects.visible_to(me).filter(similarity_key=approval.similarity_key, status__in=_DECISIONS)
    latest = list(rows.exclude(pk=approval.pk).exclude(Approval.collected_by(me)).order_by("-id")[:SIMILAR_CASES])
    described = kinds.describe_listed(latest[:3])
    return {
        "count": len(latest),
        "verdicts": dict(Counter(_DECISIONS[each.state] for each in latest if each.state in _DECISIONS)),
        "latest": [
            (each, own.measures.result.label(own.listed_outcome), own.mask(each.rejection))
            for each, own in zip(latest, described.values(), strict=False)
        ],
    }


def _done(approval: Approval, me: Account) -> str:
    [row] = rows_of([approval], me)
    if approval.status == Status.PENDING:
        return f"You approved {row}. It still needs another person."
    rejected = approval.status == Status.REJECTED
    if not rejected and kinds.of(approval).needs_answer:
        return f"Your answer goes to {approval.requester}."
    if (row.described.reject_label if rejected else row.described.approve_label) == "Uphold":
        return f"Upheld: {row}."
    return f"{'Rejected' if rejected else 'Approved'}: {row}."


def _why_not_recorded(approval: Approval, me: Account, refusal: Refusal) -> str:
    if approval.state != Status.PENDING:
        return f"{rows_of([approval], me)[0].ending} in the meantime, so your decision was not recorded."
    if refusal.code == "amended":
        return "This was amended after you opened it, so your decision was not recorded. Look at it again."
    return (eligibility_of(approval, me).refusal or refusal).detail


@requires(Permission.READ_QUEUE, Approval.objects.find)
@never_cache
def detail(request: HttpRequest, approval: Approval) -> HttpResponse:
    me, back = person(request), return_url.list_url(request)
    form = VoteForm(request.POST or None)
    status = 422 if form.errors else 200
    if "revision" in form.errors or "verdict" in form.errors:
        messages.warning(request, "The form did not say what you decided on, so nothing was recorded. Decide again.")
    elif form.is_valid():
        try:
            approval = form.vote(approval.pk, form.cleaned_data["revision"], me)
        except Refusal as refusal:
            approval.refresh_from_db()
            messages.warning(request, _why_not_recorded(approval, me, refusal))
            status = refusal.status
        else:
            messages.success(request, _done(approval, me))
            return redirect(back)
    kind, duplicates = kinds.of(approval), Approval.objects.duplicates_of(approval).order_by("-id")[:3]
    context = {
        "approval": approval,
        "kind": kind,
        "requirements": approval.requirements.all(),
        "duplicates": [(each, kind.follow_up(each)) for each in duplicates],
        "eligibility": eligibility_of(approval, me),
        "form": form,
        "back": back,
        "next": return_url.query_for(back),
    }
    if approval.shows_outcome_to(me):
        described = kinds.describe(approval)
        context |= {
            "described": described,
            "preview_html": "" if approval.erased_at else kind.preview_html(approval),
            "drift": kind.drift(approval) if approval.state == Status.PENDING else None,
            "like": _similar_cases(approval, me),
            "votes": approval.votes.select_related("voter"),
            "amendments": [
                (each, differences(each, described.measures)) for each in approval.amendments.select_related("by")
            ],
        }
    return render(request, "approvals/detail.html", context, status=status)
