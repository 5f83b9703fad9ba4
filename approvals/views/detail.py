"""The page on which an approver decides."""

from collections import Counter
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from access.models import Account
from access.pages import person, requires
from access.refusals import Refusal
from access.roles import Role
from approvals import kinds
from approvals.actions import voting
from approvals.models import Approval, Status
from approvals.views.forms import AmendForm, VoteForm

LIKE_CASES = 20
_VERDICTS = {Status.APPROVED: "approved", Status.REDEEMED: "approved", Status.REJECTED: "rejected"}


def _like_cases(approval: Approval, me: Account) -> dict[str, Any]:
    rows = Approval.objects.visible_to(me).filter(likeness=approval.likeness, status__in=_VERDICTS)
    latest = list(rows.exclude(pk=approval.pk).exclude(requester=me).order_by("-id")[:LIKE_CASES])
    described = kinds.describe_listed(latest[:3])
    return {
        "count": len(latest),
        "verdicts": dict(Counter(_VERDICTS[each.state] for each in latest if each.state in _VERDICTS)),
        "latest": [(each, described[each.pk]) for each in latest[:3]],
    }


def _done(approval: Approval) -> str:
    if approval.status == Status.PENDING:
        return "You approved. It still needs another person."
    if approval.status == Status.APPROVED and kinds.of(approval).needs_answer:
        return f"Your answer goes to {approval.requester}."
    return f"{approval.state.label}: {approval}."


@requires(Role.APPROVER, Role.AUDITOR)
def detail(request: HttpRequest, id: UUID) -> HttpResponse:
    me = person(request)
    approval = get_object_or_404(Approval.objects.visible_to(me), pk=id)
    form = VoteForm(request.POST or None)
    status = 200
    if form.is_valid():
        data = form.cleaned_data
        try:
            approval = voting.vote(
                id, actor=me, approves=data["verdict"] == "approve", comment=data["comment"], revision=data["revision"]
            )
        except Refusal as refusal:
            messages.error(request, refusal.detail)
            status = refusal.status
            approval.refresh_from_db()
        else:
            messages.success(request, _done(approval))
            return redirect("inbox")
    kind = kinds.of(approval)
    context = {
        "approval": approval,
        "kind": kind,
        "needs": approval.needs.select_related("queue", "escalated_to"),
        "twins": Approval.objects.twins_of(approval).order_by("-id")[:3],
        "refusal": voting.bar(approval, me),
        "voted": any(vote.voter_id == me.pk for vote in approval.valid_votes),
        "form": form,
    }
    if approval.shows_outcome_to(me):
        context |= {
            "described": kinds.describe(approval),
            "exhibit": "" if approval.erased_at else kind.exhibit(approval),
            "drift": kind.drift(approval) if approval.state == Status.PENDING else None,
            "like": _like_cases(approval, me),
            "votes": approval.votes.select_related("voter"),
            "amendments": approval.amendments.select_related("by"),
        }
    return render(request, "approvals/detail.html", context, status=status)


@requires(Role.APPROVER)
def amend(request: HttpRequest, id: UUID) -> HttpResponse:
    me = person(request)
    approval = get_object_or_404(Approval.objects.visible_to(me), pk=id)
    if barred := voting.bar(approval, me):
        raise barred
    form = AmendForm(request.POST or None, kinds.describe(approval).amendable, revision=approval.revision)
    refused = ""
    if form.is_valid():
        data = form.cleaned_data
        try:
            voting.amend(id, actor=me, changes=form.changes, comment=data["comment"], revision=data["revision"])
        except Refusal as refusal:
            refused = refusal.detail
        else:
            messages.success(request, "Amended. Check the new outcome: it still has to be approved.")
            return redirect(approval)
    return render(request, "approvals/amend.html", {"approval": approval, "form": form, "refused": refused})
