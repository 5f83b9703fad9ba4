"""The calls that were made."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

import dmn
from access.authorization import Permission, is_allowed
from access.db.pagination import PAGE_SIZE
from access.pages.decorators import person, requires
from access.pages.downloads import csv_download
from access.pages.forms import whole_number
from decisions.actions.cases import case_from_record
from decisions.models import Record, RuleSet
from decisions.records import counts, export
from decisions.records.chart import PERIODS, chart
from decisions.records.forms import SearchForm
from decisions.records.holds import with_holds
from decisions.records.search import Search
from decisions.records.trace import RecordTrace
from decisions.records.units import with_measures

LATEST_CALLS = 10
_FIRST_FIELDS = ("reference", "ruleset", "outcome", "fact", "value")
_MORE_FIELDS = ("status", "rule", "caller", "since", "before", "version")


@requires(Permission.READ_ALL_CALLS)
def index(request: HttpRequest) -> HttpResponse:
    me = person(request)
    form = SearchForm(request.GET, me)
    found = form.search().page(form.cleaned_data["after"], PAGE_SIZE) if form.is_valid() else None
    context = {
        "form": form,
        "first": [form[name] for name in _FIRST_FIELDS],
        "more": [form[name] for name in _MORE_FIELDS],
        "more_open": any(request.GET.get(name) for name in _MORE_FIELDS),
        "filtered": any(request.GET.get(name) for name in (*_FIRST_FIELDS, *_MORE_FIELDS, "after")),
        "page": found,
        "rows": with_measures([each.listed() for each in found.items]) if found else [],
    }
    return render(request, "decisions/records.html", context)


@requires(Permission.READ_RULES, RuleSet.objects.find)
def activity(request: HttpRequest, ruleset: RuleSet) -> HttpResponse:
    """What one rule set has been answering."""
    me = person(request)
    period = PERIODS.get(request.GET.get("period", ""), PERIODS["month"])
    starts = period.starts(timezone.now())
    counted = counts.window(ruleset, starts[0], whole="all" in request.GET, few_held=True)
    latest = Search(viewer=me, ruleset=ruleset).page(None, LATEST_CALLS).items
    context = {
        "ruleset": ruleset,
        "periods": PERIODS,
        "period": period,
        "counted": counted,
        "chart": chart(counted, starts, period.step, me),
        "rows": with_measures([each.listed() for each in latest]),
    }
    return render(request, "decisions/activity.html", context)


@requires(Permission.READ_RULES)
def download(request: HttpRequest) -> HttpResponseBase:
    form = SearchForm(request.GET, person(request))
    if not form.is_valid():
        return index(request)
    search = form.search()
    name = f"{search.ruleset.slug}-calls.csv" if search.ruleset else "calls.csv"
    return csv_download(name, export.rows(search))


@requires(Permission.READ_ALL_CALLS, Record.objects.find)
def detail(request: HttpRequest, record: Record) -> HttpResponse:
    me = person(request)
    [final] = with_measures(with_holds([record], me))
    marks = record.has_decision and final.shows_first and is_allowed(me, Permission.READ_RULES, record)
    context: dict[str, object] = {"record": record, "final": final, "marks": marks}
    if marks:
        try:
            trace = RecordTrace(record)
            start, run = (whole_number(request.GET, name) for name in ("start", "run"))
            marked = trace.decisions(request.GET.get("table", ""), start, run)
            context["decisions"] = list(marked) if trace.agrees else []
        except dmn.Error:
            # Whatever a later engine makes of it, the record itself must stay readable.
            context["decisions"] = []
    return render(request, "decisions/record.html", context)


@requires(Permission.EDIT_RULES, Record.objects.find)
@require_POST
def make_case(request: HttpRequest, record: Record) -> HttpResponse:
    case = case_from_record(record, actor=person(request))
    messages.success(request, f"The draft has this call as the test case “{case.name}”, which expects {case.result}.")
    return redirect(record.ruleset)
