"""The list of what waits, and deciding on several at once."""

from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.db.models import Exists, OuterRef, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from access.models import Account
from access.pages import person, requires
from access.paging import MAX_DISTINCT, PAGE_SIZE, distinct_values, page
from access.refusals import Conflict, Invalid, Refusal
from access.roles import Role
from approvals import kinds
from approvals.actions import steps, voting
from approvals.models import Approval, ApprovalQuerySet, Need, Queue, Status
from approvals.views.forms import VoteForm

# Fewer matches than this are looked up by index. With more, reading the approvals in order soon fills a page.
FEW = 1000


def _titled_or_referred_to(words: str) -> Q:
    """Titles are mostly the names of rule sets and tools, so there are far fewer of them than approvals."""
    known = distinct_values(Approval, "title")
    titles = [title for title in known if words.casefold() in title.casefold()]
    titled = Q(title__in=titles) if len(known) < MAX_DISTINCT and len(titles) < FEW else Q(title__icontains=words)
    referred = Q(reference=words)
    return titled | referred if Approval.objects.filter(referred).exists() else titled


class FilterForm(forms.Form):
    q = forms.CharField(required=False, label="What, or reference")
    requester = forms.CharField(required=False, label="Who asked")
    queue = forms.ModelChoiceField(
        Queue.objects.order_by("name"), required=False, empty_label="Any", to_field_name="name"
    )
    status = forms.ChoiceField(choices=[("", "Any"), *Status.choices], required=False)

    def narrow(self, rows: ApprovalQuerySet) -> ApprovalQuerySet:
        wanted = self.cleaned_data if self.is_valid() else {}
        if words := wanted.get("q"):
            rows = rows.filter(_titled_or_referred_to(words))
        if name := wanted.get("requester"):
            rows = rows.filter(requester__in=list(Account.objects.filter(username__iexact=name)))
        if queue := wanted.get("queue"):
            needs = Need.objects.filter(Q(queue=queue) | Q(escalated_to=queue)).order_by()
            ids = list(needs.values_list("approval", flat=True)[:FEW])
            rows = rows.filter(Q(pk__in=ids) if len(ids) < FEW else Exists(needs.filter(approval=OuterRef("pk"))))
        return rows.in_state(Status(wanted["status"])) if wanted.get("status") else rows


def _item(approval: Approval, described: kinds.Description, me: Account, twinned: set[UUID]) -> dict[str, Any]:
    item: dict[str, Any] = {"approval": approval, "twinned": approval.pk in twinned}
    item["voted"] = any(vote.voter_id == me.pk for vote in approval.valid_votes)
    if approval.shows_outcome_to(me):
        item["described"] = described
    return item


@requires(Role.APPROVER, Role.AUDITOR)
def inbox(request: HttpRequest, *, waiting: bool) -> HttpResponse:
    me = person(request)
    filters = FilterForm(request.GET)
    rows = Approval.objects.visible_to(me).select_related("requester").prefetch_related("votes")
    if waiting:
        del filters.fields["status"]
        rows = rows.pending()
    found = page(filters.narrow(rows), request.GET.get("after"), order="id" if waiting else "-id")
    twinned = set(
        Approval.objects.filter(pk__in=[each.pk for each in found.items]).twinned().values_list("pk", flat=True)
    )
    described = kinds.describe_listed(found.items)
    context = {
        "items": [_item(each, described[each.pk], me, twinned) for each in found.items],
        "page": found,
        "waiting": waiting,
        "filters": filters,
        "form": VoteForm(),
    }
    return render(request, "approvals/inbox.html", context)


def _vote_unopened(id: UUID, revision: int, me: Account, *, approves: bool, comment: str) -> None:
    approval = Approval.objects.visible_to(me).filter(pk=id).first()
    if approval is None:
        raise steps.missing()
    if approves and not voting.bar(approval, me):
        kind = kinds.of(approval)
        drift = kind.drift(approval)
        warned = (
            kind.describe(approval).warnings
            or (drift and drift.differs)
            or Approval.objects.twins_of(approval).exists()
        )
        if warned or kind.needs_answer:
            raise Conflict("look_first", f"{approval} has something that you should see. Open it to decide.")
    voting.vote(id, actor=me, approves=approves, comment=comment, revision=revision)


@require_POST
@requires(Role.APPROVER)
def vote_on_several(request: HttpRequest) -> HttpResponse:
    """Each chosen value is `ID/REVISION`, and each is decided by itself."""
    form = VoteForm(request.POST)
    try:
        chosen = [
            (UUID(id), int(revision)) for id, revision in (each.split("/") for each in request.POST.getlist("chosen"))
        ]
    except ValueError:
        chosen = []
    if not form.is_valid() or not 0 < len(chosen) <= PAGE_SIZE:
        raise Invalid("bad_choice", f"Tick from 1 to {PAGE_SIZE} requests, and keep the comment short.")
    approves = form.cleaned_data["verdict"] == "approve"
    refusals = []
    for id, revision in chosen:
        try:
            _vote_unopened(id, revision, person(request), approves=approves, comment=form.cleaned_data["comment"])
        except Refusal as refusal:
            refusals.append(refusal.detail)
    if done := len(chosen) - len(refusals):
        messages.success(request, f"You {'approved' if approves else 'rejected'} {done} of {len(chosen)}.")
    for detail in dict.fromkeys(refusals):
        messages.error(request, f"{refusals.count(detail)} left as before. {detail}")
    return redirect("inbox")
