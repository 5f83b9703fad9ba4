"""The audit log's pages. They lie here because `audit` is below accounts and roles."""

from collections.abc import Iterator
from datetime import UTC, datetime, time

from django import forms
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render

from access.exports import csv_download
from access.pages import requires
from access.paging import page
from access.roles import Role
from audit.actions import head
from audit.models import CHAINED, Entry
from audit.sealing import SEALED


class FilterForm(forms.Form):
    actor = forms.CharField(required=False, label="Who")
    action = forms.CharField(required=False, widget=forms.TextInput({"placeholder": "approval, or approval.voted"}))
    subject = forms.CharField(required=False, widget=forms.TextInput({"placeholder": "ruleset:refund"}))
    since = forms.DateField(required=False, label="From (UTC)", widget=forms.DateInput({"type": "date"}))
    until = forms.DateField(required=False, label="To", widget=forms.DateInput({"type": "date"}))

    def entries(self) -> QuerySet[Entry]:
        if not self.is_valid():
            return Entry.objects.none()
        data = self.cleaned_data
        wanted = {
            "actor": data["actor"],
            "subject": data["subject"],
            "action" if "." in data["action"] else "action__startswith": data["action"],
            "at__gte": data["since"] and datetime.combine(data["since"], time.min, UTC),
            "at__lte": data["until"] and datetime.combine(data["until"], time.max, UTC),
        }
        return Entry.objects.filter(**{name: value for name, value in wanted.items() if value})


@requires(Role.AUDITOR)
def entries(request: HttpRequest) -> HttpResponse:
    form = FilterForm(request.GET)
    rows = form.entries()
    if not request.GET.get("action"):
        # Under steady traffic the seals would crowd out what people did.
        rows = rows.exclude(action=SEALED)
    context = {"form": form, "page": page(rows, request.GET.get("after")), "head": head()}
    return render(request, "access/log.html", context)


def _rows(found: QuerySet[Entry]) -> Iterator[list[object]]:
    columns = [*CHAINED, "hash"]
    yield list(columns)
    after = None
    while True:
        some = page(found, after, order="id", size=1000)
        yield from ([getattr(entry, name) for name in columns] for entry in some.items)
        if not (after := some.next):
            return


@requires(Role.AUDITOR)
def export(request: HttpRequest) -> HttpResponseBase:
    form = FilterForm(request.GET)
    return csv_download("audit-log.csv", _rows(form.entries())) if form.is_valid() else entries(request)
