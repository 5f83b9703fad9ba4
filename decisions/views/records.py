"""The calls that were made."""

from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from access.pages import person, requires
from access.paging import page
from access.roles import RULE_READERS
from decisions.models import Record


@requires(*RULE_READERS)
def index(request: HttpRequest) -> HttpResponse:
    me = person(request)
    found = page(Record.objects.visible_to(me), request.GET.get("after"))
    rows = [(record, record.shows_outcome_to(me)) for record in found.items]
    return render(request, "decisions/records.html", {"page": found, "rows": rows})


@requires(*RULE_READERS)
def detail(request: HttpRequest, id: UUID) -> HttpResponse:
    me = person(request)
    record = get_object_or_404(Record.objects.visible_to(me), pk=id)
    return render(request, "decisions/record.html", {"record": record, "shows_outcome": record.shows_outcome_to(me)})
