"""The pages of selection: trying, correcting, the report, and the back end."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from access.authorization import Permission
from access.db.pagination import page
from access.pages.decorators import person, requires
from access.pages.forms import refusal_to_form
from access.refusals import Invalid, Refusal
from dmn import Error
from dmn.formats.sheets import MAX_SHEET_BYTES
from toolbox.models import ASK_HUMAN
from toolbox.selection import actions, labels, local, remote
from toolbox.selection.choices import Option
from toolbox.selection.forms import BackendForm, CorrectionForm, ReportForm, RequestForm
from toolbox.selection.models import Backend
from toolbox.selection.ranking import ranker
from toolbox.selection.sources import Source, request_key

# Each row has a list of all the tools.
ROWS = 20


def _render(request: HttpRequest, name: str, source: Source, **context: object) -> HttpResponse:
    frame = "toolbox/toolset.html" if source.toolset else "toolbox/selection/built_in.html"
    names = sorted((option.name for option in source.options), key=str.lower)
    shared = {"frame": frame, "toolset": source.toolset, "slug": source.slug, "names": names}
    return render(request, f"toolbox/selection/{name}.html", shared | context)


def _readiness(source: Source) -> dict[str, Any]:
    """Looking starts the preparation, so that it is done by the time a request is typed."""
    try:
        ranker(source, Backend.current(), wait=False)
    except local.Preparing as preparing:
        return {"preparing": preparing.what, "percent": preparing.members["percent"]}
    except Refusal as refusal:
        return {"failure": refusal.detail}
    return {}


@requires(Permission.READ_TOOLSETS, Source.find)
def readiness(request: HttpRequest, source: Source) -> HttpResponse:
    return render(request, "toolbox/selection/readiness.html", {"slug": source.slug, **_readiness(source)})


# A service charges for each call, so trying one is not for those who only read.
@requires(Permission.READ_TOOLSETS, Source.find, to_post=Permission.TEST_SELECTION)
def picks(request: HttpRequest, source: Source) -> HttpResponse:
    form, ranking = RequestForm(request.POST or None), None
    if form.is_valid():
        with refusal_to_form(form):
            ranking = ranker(source, Backend.current())(form.cleaned_data["request"], actions.DEFAULT_K)
    shown = page(source.picks.select_related("caller"), request.GET.get("after"), size=ROWS)
    keys = [request_key(pick.request) for pick in shown.items]
    taught = dict(source.corrections.filter(key__in=keys).values_list("key", "tool"))
    rows = [(pick, taught.get(key)) for pick, key in zip(shown.items, keys, strict=True)]
    state = {} if form.errors else _readiness(source)
    return _render(request, "picks", source, form=form, ranking=ranking, page=shown, rows=rows, **state)


@requires(Permission.READ_TOOLSETS, Source.find)
def corrections(request: HttpRequest, source: Source) -> HttpResponse:
    shown = page(source.corrections.select_related("teacher"), request.GET.get("after"), size=ROWS)
    return _render(request, "corrections", source, page=shown)


@requires(Permission.EDIT_TOOLSETS, Source.find)
@require_POST
def teach(request: HttpRequest, source: Source) -> HttpResponse:
    forgets = "forget" in request.POST
    form = (RequestForm if forgets else CorrectionForm)(request.POST)
    if not form.is_valid():
        raise Invalid("bad_values", "Give a request and its tool.")
    if forgets:
        actions.forget(source, form.cleaned_data["request"], actor=person(request))
        messages.success(request, "Deleted that request, and what was learned from it.")
    else:
        tool = form.cleaned_data["tool"]
        actions.teach(source, form.cleaned_data["request"], tool, actor=person(request))
        correction = "no tool fits that request" if tool == ASK_HUMAN else f"{tool} is right for that request"
        messages.success(request, f"Learned that {correction}. It counts from the next call.")
    return redirect("selection-corrections" if "from_corrections" in request.POST else "selection", source.slug)


@requires(Permission.TEST_SELECTION, Source.find)
def report(request: HttpRequest, source: Source) -> HttpResponse:
    result = None
    form = ReportForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        file, names = form.cleaned_data["file"], [option.name for option in source.options]
        try:
            labelled = labels.read(file.read(MAX_SHEET_BYTES + 1), file.name, names)
            result = actions.report(source, labelled, form.cleaned_data["k"])
        except Error as error:
            form.add_error("file", f"{error.message} {error.hint}")
        except Refusal as refusal:
            form.add_error(None, refusal.detail)
    return _render(request, "report", source, form=form, report=result)


@requires(Permission.MANAGE_SETTINGS)
@sensitive_post_parameters("key")
def backend(request: HttpRequest) -> HttpResponse:
    form = BackendForm(request.POST or None, Backend.current())
    if form.is_valid():
        try:
            if not form.backend.is_local:
                remote.rank(form.backend, [Option("greet", "Answer a greeting.")], "Hello", 1)
        except Refusal as refusal:
            form.add_error(None, f"Nothing was saved, because a trial call failed. {refusal.detail}")
        else:
            actions.set_backend(form.backend, actor=person(request))
            messages.success(request, "Saved. It counts from the next call.")
            return redirect("selection-backend")
    return render(request, "toolbox/selection/backend.html", {"form": form})
