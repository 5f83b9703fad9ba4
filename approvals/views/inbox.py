"""The list of what waits, and of all requests."""

import re

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.views.decorators.cache import never_cache

from access.authorization import Permission, is_allowed
from access.db.pagination import PAGE_SIZE, page
from access.models import Account
from access.pages.decorators import person, requires
from approvals import search
from approvals.models import ApprovalQuerySet, Queue, Status
from approvals.views import return_url
from approvals.views.rows import listable, rows_of

# A refresh sends the ids of the rows on its screen in this header, to learn what has become of each.
SHOWN = "Rulewright-Shown"
MAX_SHOWN = 3 * PAGE_SIZE


class FilterForm(forms.Form):
    q = forms.CharField(
        required=False,
        label="Search",
        widget=forms.SearchInput({"placeholder": "Reference, order or any fact", "maxlength": search.MAX_LENGTH}),
    )
    requester = forms.CharField(required=False, label="Who asked", widget=forms.TextInput({"placeholder": "Who asked"}))
    queue = forms.ModelChoiceField(
        Queue.objects.none(),
        required=False,
        empty_label="Any queue",
        to_field_name="name",
        error_messages={"invalid_choice": "There is no such queue."},
    )
    status = forms.ChoiceField(
        choices=[("", "Any status"), *Status.choices],
        required=False,
        error_messages={"invalid_choice": "There is no such status."},
    )

    def __init__(self, data: QueryDict, viewer: Account) -> None:
        super().__init__(data)
        self.viewer = viewer
        self.fields["queue"].queryset = Queue.objects.visible_to(viewer).order_by("name")  # type: ignore[attr-defined]

    def narrow(self, rows: ApprovalQuerySet) -> ApprovalQuerySet:
        """A filter that cannot be read matches nothing, or its rows would pass for those that were asked for."""
        if not self.is_valid():
            return rows.none()
        wanted = self.cleaned_data
        rows = search.search(rows, wanted["q"], self.viewer)
        if name := wanted["requester"]:
            rows = rows.filter(requester__in=list(Account.objects.filter(username__iexact=name)))
        if queue := wanted["queue"]:
            rows = rows.in_queue(queue)
        return rows.in_state(Status(wanted["status"])) if wanted.get("status") else rows


@requires(Permission.READ_QUEUE)
@never_cache
def inbox(request: HttpRequest, *, waiting: bool) -> HttpResponse:
    me = person(request)
    filters, visible = FilterForm(request.GET, me), listable(me)
    if waiting:
        del filters.fields["status"]
    matching = filters.narrow(visible.pending() if waiting else visible)
    found = page(matching, request.GET.get("after"), order="id" if waiting else "-id")
    shown = re.findall(r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b", request.headers.get(SHOWN, ""))
    departed = set(shown[:MAX_SHOWN]) - {str(each.pk) for each in found.items}
    context = {
        "items": rows_of([*found.items, *visible.filter(pk__in=departed)], me),
        "page": found,
        "waiting": waiting,
        "ticking": waiting and is_allowed(me, Permission.APPROVE),
        "filters": filters,
        "next": return_url.query_for(request.get_full_path()),
    }
    if SHOWN in request.headers:
        return render(request, "approvals/inbox/list.html", context)
    # A repeated tap leaves the same message twice.
    context["notices"] = list({each.message: each for each in messages.get_messages(request)}.values())
    return render(request, "approvals/inbox.html", context)
