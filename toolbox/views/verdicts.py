"""What the guard has answered, and what it would answer."""

from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from access.pages import person, requires
from access.paging import page
from access.roles import RULE_READERS
from dmn import jsontext
from toolbox.guard.judging import judge
from toolbox.models import Tool, Toolset, Verdict
from toolbox.views.forms import TrialForm, indented


@requires(*RULE_READERS)
def index(request: HttpRequest, slug: str) -> HttpResponse:
    toolset, status = Toolset.named(slug), request.GET.get("status", "")
    rows = Verdict.objects.visible_to(person(request)).filter(toolset=toolset).defer("proposed", "message")
    if status in Verdict.Status.values:
        rows = rows.filter(status=status)
    context = {"toolset": toolset, "page": page(rows, request.GET.get("after")), "status": status}
    return render(request, "toolbox/verdicts.html", context | {"statuses": Verdict.Status.choices})


@requires(*RULE_READERS)
def detail(request: HttpRequest, id: UUID) -> HttpResponse:
    me = person(request)
    verdict = get_object_or_404(Verdict.objects.visible_to(me), pk=id)
    context = {
        "verdict": verdict,
        "shows_outcome": verdict.shows_outcome_to(me),
        "proposed": verdict.proposed if isinstance(verdict.proposed, str) else indented(verdict.proposed),
    }
    return render(request, "toolbox/verdict.html", context)


@requires(*RULE_READERS)
def trial(request: HttpRequest, slug: str) -> HttpResponse:
    """Judge a call as the guard would, with no record and no approval."""
    toolset = Toolset.named(slug)
    name = request.GET.get("tool", "")
    chosen = toolset.tools.filter(name=name).first() if name.isprintable() else None
    tool = chosen or toolset.tools.first() or Tool.ask_human()
    blank = {"tool": tool.name, "args": dict.fromkeys(tool.parameters.get("properties", ()), "")}
    form = TrialForm(request.POST or None, initial={"call": jsontext.write(blank).decode()})
    context: dict[str, object] = {"toolset": toolset, "form": form}
    if form.is_valid():
        context["ruling"] = judge(
            toolset, form.cleaned_data["call"], form.cleaned_data["message"], actor=person(request)
        )
    return render(request, "toolbox/trial.html", context)
