"""The audit log's pages. They lie here because `audit` is below accounts and roles."""

from collections.abc import Iterator
from datetime import UTC, datetime, time, timedelta

from django import forms
from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render

from access.exports import csv_download
from access.pages import requires
from access.paging import distinct_values, page
from access.roles import Role
from audit.actions import head
from audit.models import CHAINED, Entry
from audit.sealing import SEALED

_SAVED = "draft.saved"
# How far the clocks of two machines that write entries may differ.
_CLOCK_SKEW = timedelta(hours=1)
_EARLIEST, _LATEST = datetime(2000, 1, 1, tzinfo=UTC), datetime(9000, 1, 1, tzinfo=UTC)


class FilterForm(forms.Form):
    actor = forms.CharField(required=False, label="Who")
    action = forms.CharField(required=False, widget=forms.TextInput({"placeholder": "approval, or approval.voted"}))
    subject = forms.CharField(required=False, widget=forms.TextInput({"placeholder": "ruleset:refund"}))
    since = forms.DateField(required=False, label="From (UTC)", widget=forms.DateInput({"type": "date"}))
    until = forms.DateField(required=False, label="To", widget=forms.DateInput({"type": "date"}))
    drafts = forms.BooleanField(required=False, label="Every save of a draft")

    def entries(self) -> QuerySet[Entry]:
        if not self.is_valid():
            return Entry.objects.none()
        data = self.cleaned_data
        rows = Entry.objects.filter(**{name: data[name] for name in ("actor", "subject") if data[name]})
        if "." in (action := data["action"]):
            rows = rows.filter(action=action)
        elif action:
            known = distinct_values(Entry, "action")
            rows = rows.filter(action__in=[each for each in known if each.startswith(action.lower())])
        # Entries are numbered in the order of their times, so a bound on the number spares reading all the others.
        numbers = Entry.objects.values_list("id", flat=True)
        if data["since"]:
            since = datetime.combine(data["since"], time.min, UTC)
            before = numbers.filter(at__lt=max(since, _EARLIEST) - _CLOCK_SKEW).order_by("at").last()
            rows = rows.filter(at__gte=since, id__gt=before or 0)
        if data["until"]:
            until = datetime.combine(data["until"], time.max, UTC)
            after = numbers.filter(at__gt=min(until, _LATEST) + _CLOCK_SKEW).order_by("at").first()
            rows = rows.filter(at__lte=until, id__lt=after or 2**63 - 1)
        return rows


def _without_early_saves(rows: QuerySet[Entry]) -> QuerySet[Entry]:
    """Of the saves that one person makes in a row, only the last."""
    later = Entry.objects.filter(subject=OuterRef(OuterRef("subject")), id__gt=OuterRef(OuterRef("id")))
    following = Entry.objects.filter(id=Subquery(later.order_by("id").values("id")[:1]))
    return rows.filter(~Q(action=_SAVED) | ~Exists(following.filter(action=_SAVED, actor=OuterRef("actor"))))


@requires(Role.AUDITOR)
def entries(request: HttpRequest) -> HttpResponse:
    form = FilterForm(request.GET)
    rows = form.entries()
    if form.is_valid() and not form.cleaned_data["action"]:
        # Seals under steady traffic, and the editor's saves at every pause, would crowd out all else.
        rows = rows.exclude(action=SEALED)
        if not form.cleaned_data["drafts"]:
            rows = _without_early_saves(rows)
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
