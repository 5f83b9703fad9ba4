"""What one rule set has been answering."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone

from access.authorization import Permission
from access.pages.decorators import person, requires
from decisions.models import RuleSet
from decisions.records import counts
from decisions.records.chart import PERIODS, chart
from decisions.records.search import Search
from decisions.records.units import with_measures

LATEST_CALLS = 10


@requires(Permission.READ_RULES, RuleSet.objects.find)
def page(request: HttpRequest, ruleset: RuleSet) -> HttpResponse:
    me = person(request)
    period = PERIODS.get(request.GET.get("period", ""), PERIODS["month"])
    starts = period.starts(timezone.now())
    counted = counts.window(ruleset, starts[0], whole="all" in request.GET)
    if "all" not in request.GET:
        counted = counts.with_few_held(counted)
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
