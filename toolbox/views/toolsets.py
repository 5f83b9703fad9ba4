"""The pages on which toolsets are kept."""

from django.contrib import messages
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST

from access.pages import person, requires
from access.paging import page
from access.refusals import Refusal
from access.roles import RULE_READERS, Role
from decisions.actions import deciding
from decisions.models import RuleSet
from toolbox.actions import toolsets
from toolbox.importing import Found
from toolbox.models import Risk, Tool, Toolset
from toolbox.views.forms import ImportForm, NewToolsetForm, ToolForm, indented

_SKIPPED_SHOWN = 20


@requires(*RULE_READERS)
def index(request: HttpRequest) -> HttpResponse:
    rows = Toolset.objects.select_related("edited_by").annotate(
        count=Count("tools"), high=Count("tools", Q(tools__risk=Risk.HIGH))
    )
    return render(request, "toolbox/index.html", {"page": page(rows, request.GET.get("after"), order="slug")})


def _tell(request: HttpRequest, found: Found) -> None:
    if count := len(found.tools):
        text = f"Read {count} tool{pluralize(count)}. New and changed ones are high risk, until you say otherwise."
        messages.success(request, text)
    for each in found.skipped[:_SKIPPED_SHOWN]:
        messages.warning(request, f"Left out {each}")
    if len(found.skipped) > _SKIPPED_SHOWN:
        messages.warning(request, f"{len(found.skipped)} were left out in all.")


@requires(Role.PUBLISHER)
def new(request: HttpRequest) -> HttpResponse:
    form = NewToolsetForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        tools = list(form.found.tools.values())
        try:
            toolset, _ = toolsets.put(form.cleaned_data["slug"], tools, actor=person(request), must_be_new=True)
        except Refusal as refusal:
            form.add_error(None, refusal.detail)
        else:
            _tell(request, form.found)
            return redirect(toolset)
    return render(request, "toolbox/new.html", {"form": form})


@requires(Role.PUBLISHER)
def import_tools(request: HttpRequest, slug: str) -> HttpResponse:
    toolset = Toolset.named(slug)
    form = ImportForm(request.POST, request.FILES) if request.method == "POST" else ImportForm()
    if form.is_valid():
        try:
            toolsets.merge(toolset, list(form.found.tools.values()), actor=person(request))
        except Refusal as refusal:
            form.add_error(None, refusal.detail)
        else:
            _tell(request, form.found)
            return redirect(toolset)
    return render(request, "toolbox/import.html", {"toolset": toolset, "form": form})


@requires(*RULE_READERS)
def detail(request: HttpRequest, slug: str) -> HttpResponse:
    toolset = Toolset.named(slug)
    tools = list(toolset.tools.defer("examples"))
    named = RuleSet.objects.filter(slug__in={tool.ruleset for tool in tools}).exclude(live=None)
    context = {
        "toolset": toolset,
        "tools": tools,
        "ask_human": Tool.ask_human(),
        "published": set(named.values_list("slug", flat=True)),
    }
    return render(request, "toolbox/tools.html", context)


def _mismatches(tool: Tool) -> list[str]:
    """Where a tool's arguments and its rule set's facts do not meet."""
    try:
        facts = deciding.live(tool.ruleset).model.signature().facts
    except Refusal as refusal:
        return [f"{refusal.detail} Until that changes, every call is held."]
    if not (names := tool.parameters.get("properties")):
        return []
    notes = [
        f"The rules use the fact {fact.key}, which is no argument, so "
        + ("every call is held." if fact.required else "they always go without it.")
        for fact in facts
        if fact.key not in names and fact.name not in names
    ]
    if unseen := [name for name in names if not any(name in (fact.key, fact.name) for fact in facts)]:
        notes.append(f"The rules do not look at: {', '.join(unseen)}.")
    return notes


def _edit(request: HttpRequest, toolset: Toolset, old: Tool) -> HttpResponse:
    form = ToolForm(request.POST or None, old, toolset.revision)
    if form.is_valid():
        seen = form.cleaned_data["revision"]
        try:
            toolsets.save_tool(toolset, form.tool, actor=person(request), replaces=old.name, revision=seen)
        except Refusal as refusal:
            form.add_error(None, refusal.detail)
            if refusal.code == "stale":
                form.data = {**request.POST.dict(), "revision": toolset.revision}
        else:
            messages.success(request, f"Saved {form.tool}. It counts from the next call.")
            for note in _mismatches(form.tool) if form.tool.ruleset else ():
                messages.warning(request, note)
            return redirect(toolset)
    context = {
        "toolset": toolset,
        "tool": old,
        "form": form,
        "schema": indented(old.parameters),
        "notes": _mismatches(old) if old.ruleset else [],
    }
    return render(request, "toolbox/tool.html", context)


@requires(Role.PUBLISHER)
def new_tool(request: HttpRequest, slug: str) -> HttpResponse:
    return _edit(request, Toolset.named(slug), Tool())


@requires(*RULE_READERS)
def tool(request: HttpRequest, slug: str, name: str) -> HttpResponse:
    if request.method == "POST":
        person(request).require(Role.PUBLISHER)
    toolset = Toolset.named(slug)
    return _edit(request, toolset, get_object_or_404(toolset.tools, name=name))


@requires(Role.PUBLISHER)
@require_POST
def remove_tool(request: HttpRequest, slug: str, name: str) -> HttpResponse:
    toolset = Toolset.named(slug)
    toolsets.remove_tool(toolset, name, actor=person(request))
    messages.success(request, f"Removed {name}. Calls to it are now denied.")
    return redirect(toolset)
