"""The pages on which toolsets are kept."""

from django.contrib import messages
from django.db.models import Count, Exists, OuterRef, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST

from access.authorization import Permission
from access.db.pagination import page
from access.pages.decorators import person, requires
from access.pages.forms import refusal_to_form
from toolbox.models import PendingChange, Risk, Toolset
from toolbox.toolsets.actions import lifecycle, toolsets
from toolbox.toolsets.importer import ImportResult
from toolbox.toolsets.views.changes import after_saving
from toolbox.toolsets.views.forms import ImportForm, NewToolsetForm, RenameForm

_SKIPPED_SHOWN = 20


@requires(Permission.READ_TOOLSETS)
def index(request: HttpRequest) -> HttpResponse:
    waits = Exists(PendingChange.objects.filter(toolset=OuterRef("pk")))
    rows = Toolset.objects.visible_to(person(request)).select_related("edited_by")
    rows = rows.annotate(count=Count("tools"), high=Count("tools", Q(tools__risk=Risk.HIGH)), waits=waits)
    return render(request, "toolbox/index.html", {"page": page(rows, request.GET.get("after"), order="slug")})


def _warn_of_skipped(request: HttpRequest, found: ImportResult) -> None:
    for each in found.skipped[:_SKIPPED_SHOWN]:
        messages.warning(request, f"Left out {each}")
    if len(found.skipped) > _SKIPPED_SHOWN:
        messages.warning(request, f"{len(found.skipped)} were left out in all.")


@requires(Permission.EDIT_TOOLSETS)
def new(request: HttpRequest) -> HttpResponse:
    form = NewToolsetForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        tools = list(form.found.tools.values())
        with refusal_to_form(form):
            saved = toolsets.put(form.cleaned_data["slug"], tools, actor=person(request), must_be_new=True)
            _warn_of_skipped(request, form.found)
            added = f" Its {len(tools)} tool{pluralize(len(tools), ' is,s are')} high risk, until you say otherwise."
            return after_saving(request, saved, f"Created {saved.toolset}.{added if tools else ''}")
    return render(request, "toolbox/new.html", {"form": form})


@requires(Permission.EDIT_TOOLSETS, Toolset.objects.find)
def import_tools(request: HttpRequest, toolset: Toolset) -> HttpResponse:
    form = ImportForm(request.POST, request.FILES) if request.method == "POST" else ImportForm()
    if form.is_valid():
        with refusal_to_form(form):
            saved, changes = toolsets.import_tools(toolset, form.found.tools, actor=person(request))
            if saved.pending:
                _warn_of_skipped(request, form.found)
                return after_saving(request, saved, "")
            context = {
                "toolset": saved.toolset,
                "found": form.found,
                "added": [each.tool for each in changes if each.status == "added"],
                "changed": [each for each in changes if each.differences],
                "kept": [each for each in changes if each.kept],
            }
            return render(request, "toolbox/imported.html", context)
    return render(request, "toolbox/import.html", {"toolset": toolset, "form": form})


@requires(Permission.EDIT_TOOLSETS, Toolset.objects.find)
def settings(request: HttpRequest, toolset: Toolset) -> HttpResponse:
    form = RenameForm(request.POST or None, initial={"slug": toolset.slug})
    if form.is_valid():
        with refusal_to_form(form, "slug"):
            toolset = lifecycle.rename(toolset, form.cleaned_data["slug"], actor=person(request))
            messages.success(request, f"The toolset is called {toolset}.")
            return redirect(toolset)
    context = {"toolset": toolset, "form": form, "waiting": lifecycle.open_approvals(toolset).count()}
    return render(request, "toolbox/settings.html", context)


@requires(Permission.EDIT_TOOLSETS, Toolset.objects.find)
@require_POST
def delete(request: HttpRequest, toolset: Toolset) -> HttpResponse:
    lifecycle.delete(toolset, actor=person(request))
    messages.success(request, f"Deleted {toolset}. Its calls stay on record.")
    return redirect("toolsets")
