"""The approver's pages."""

from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path

from access.pages import person, requires
from access.paging import page
from access.refusals import Refusal
from access.roles import Role
from approvals import kinds
from approvals.actions import settling
from approvals.models import Approval, Status


class VoteForm(forms.Form):
    verdict = forms.ChoiceField(choices=[("approve", "Approve"), ("reject", "Reject")])
    comment = forms.CharField(
        max_length=settling.MAX_COMMENT,
        required=False,
        widget=forms.Textarea({"rows": 2}),
        help_text="Needed if you reject. The requester then gets it.",
    )


@requires(Role.APPROVER, Role.AUDITOR)
def inbox(request: HttpRequest, *, waiting: bool) -> HttpResponse:
    me = person(request)
    rows = Approval.objects.visible_to(me).select_related("requester").prefetch_related("needs", "votes")
    found = page(rows.pending() if waiting else rows, request.GET.get("after"), order="id" if waiting else "-id")
    items = [
        {
            "approval": each,
            "described": kinds.describe(each) if each.shows_outcome_to(me) else None,
            "voted": any(vote.voter_id == me.pk for vote in each.votes.all()),
        }
        for each in found.items
    ]
    return render(request, "approvals/inbox.html", {"items": items, "page": found, "waiting": waiting})


@requires(Role.APPROVER, Role.AUDITOR)
def detail(request: HttpRequest, id: UUID) -> HttpResponse:
    me = person(request)
    visible = Approval.objects.visible_to(me)
    approval = get_object_or_404(visible, pk=id)
    form = VoteForm(request.POST or None)
    status = 200
    if form.is_valid():
        approves = form.cleaned_data["verdict"] == "approve"
        try:
            approval = settling.vote(id, actor=me, approves=approves, comment=form.cleaned_data["comment"])
        except Refusal as refusal:
            messages.error(request, refusal.detail)
            status = refusal.status
            approval.refresh_from_db()
        else:
            waits = approval.status == Status.PENDING
            messages.success(
                request,
                "You approved. It still needs another person." if waits else f"{approval.state.label}: {approval}.",
            )
            return redirect("inbox")
    context = {
        "approval": approval,
        "described": kinds.describe(approval) if approval.shows_outcome_to(me) else None,
        "votes": approval.votes.select_related("voter"),
        "needs": approval.needs.select_related("queue"),
        "twins": visible.filter(content=approval.content, id__lt=id).order_by("-id")[:3],
        "refusal": settling.vote_refusal(approval, me),
        "form": form,
    }
    return render(request, "approvals/detail.html", context, status=status)


urlpatterns = [
    path("approvals/", inbox, {"waiting": True}, name="inbox"),
    path("approvals/all/", inbox, {"waiting": False}, name="approvals"),
    path("approvals/<uuid:id>/", detail, name="approval"),
]
