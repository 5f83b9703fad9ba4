"""What the guard has answered, and what it would answer."""

import re
from contextlib import suppress
from uuid import UUID

from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from access.api.samples import sample
from access.authorization import Permission, authorize
from access.db.pagination import page
from access.models import Account
from access.pages.decorators import person, requires
from access.pages.forms import search_text
from approvals import kinds, search
from approvals.models import Approval
from dmn import jsontext
from dmn.measures import CallMeasures, Measures
from toolbox.guard.evaluation import evaluate
from toolbox.models import Tool, Toolset, Verdict
from toolbox.toolsets.views.forms import TrialForm, indented


def _matching(text: str, viewer: Account) -> Q:
    """By an id, by part of the reference, or by what finds a held call's approval."""
    with suppress(ValueError):
        id = UUID(text)
        return Q(pk=id) | Q(approval=id) | Q(record=id) | Q(reference__iexact=text)
    # SQLite's LIKE knows the case of ASCII letters only.
    named = Q(reference__icontains=text) if text.isascii() else Q(reference__iregex=re.escape(text))
    return named | Q(tool__iexact=text) | Q(approval__in=search.search(Approval.objects.all(), text, viewer))


@requires(Permission.READ_ALL_CALLS, Toolset.objects.find)
def index(request: HttpRequest, toolset: Toolset | None = None) -> HttpResponse:
    """Those of one toolset or else of all, deleted ones included."""
    me = person(request)
    status, text = request.GET.get("status", ""), search_text(request)
    rows = Verdict.objects.visible_to(me).defer("proposed", "message").prefetch_related("approval__requirements")
    if toolset:
        authorize(me, Permission.READ_TOOLSETS, toolset)
        rows = rows.filter(toolset=toolset)
    if status in Verdict.Status.values:
        rows = rows.filter(status=status)
    if text:
        rows = rows.filter(_matching(text[: search.MAX_LENGTH], me))
    found = page(rows, request.GET.get("after"))
    held = {each.pk: each.approval for each in found.items if each.approval and each.shows_outcome_to(me)}
    described = kinds.describe_listed(list(held.values()))
    context = {
        "frame": "toolbox/toolset.html" if toolset else "toolbox/all_verdicts.html",
        "toolset": toolset,
        "page": found,
        "rows": [(each, described[held[each.pk].pk] if each.pk in held else None) for each in found.items],
        "status": status,
        "statuses": Verdict.Status.choices,
        "text": text,
    }
    return render(request, "toolbox/verdicts.html", context)


@requires(Permission.READ_ALL_CALLS, Verdict.objects.find)
def detail(request: HttpRequest, verdict: Verdict) -> HttpResponse:
    signature = verdict.record.ruleset.version(verdict.record.version).signature if verdict.record else {}
    measures = Measures.of_fields({"args": CallMeasures.stored_in(signature).facts})
    context = {
        "verdict": verdict,
        "first_call": measures.label(verdict.call),
        "latest_call": measures.label(verdict.latest_call),
        "shows_outcome": verdict.shows_outcome_to(person(request)),
        "proposed": verdict.proposed if isinstance(verdict.proposed, str) else indented(verdict.proposed),
    }
    return render(request, "toolbox/verdict.html", context)


@requires(Permission.READ_TOOLSETS, Toolset.objects.find)
def trial(request: HttpRequest, toolset: Toolset) -> HttpResponse:
    """Evaluate a call as the guard would, with no record and no approval."""
    name = request.GET.get("tool", "")
    chosen = toolset.tools.filter(name=name).first() if name.isprintable() else None
    tool = chosen or toolset.tools.first() or Tool.ask_human()
    call = {"tool": tool.name, "args": sample({"type": "object"} | tool.parameters, whole=True)}
    form = TrialForm(request.POST or None, initial={"call": jsontext.write(call).decode()})
    result = None
    if form.is_valid():
        result = evaluate(toolset, form.cleaned_data["call"], form.cleaned_data["message"], actor=person(request))
    return render(request, "toolbox/trial.html", {"toolset": toolset, "form": form, "result": result})
