"""A toolset's tools: their list, and each one's page."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST

from access.authorization import Permission
from access.pages.decorators import person, requires
from access.pages.forms import refusal_to_form
from access.refusals import Invalid, Refusal
from decisions.actions import deciding
from decisions.compiled import version_model
from decisions.models import RuleSet
from toolbox.guard import fact_mapping, members
from toolbox.models import Protection, Tool, Toolset
from toolbox.toolsets.actions import toolsets
from toolbox.toolsets.views.changes import after_saving
from toolbox.toolsets.views.forms import RisksForm, ToolForm, indented


@requires(Permission.READ_TOOLSETS, Toolset.objects.find, to_post=Permission.EDIT_TOOLSETS)
def index(request: HttpRequest, toolset: Toolset) -> HttpResponse:
    form, ticked = RisksForm(request.POST or None, person(request)), request.POST.getlist("tool")
    if form.is_valid():
        with refusal_to_form(form):
            if not ticked:
                raise Invalid("no_tool", "Tick the tools first.")
            decider, revision = form.cleaned_data["risk"], form.cleaned_data["revision"]
            saved = toolsets.set_risks(toolset, ticked, decider, actor=person(request), revision=revision)
            done = f"Saved {len(ticked)} tool{pluralize(len(ticked))}. It counts from the next call."
            return after_saving(request, saved, done)
    tools = list(toolset.tools.defer("examples", "imported"))
    named = RuleSet.objects.filter(slug__in={tool.ruleset for tool in tools})
    models = {each.slug: version_model(each.live) for each in named if each.live}
    strict = {each.slug for each in named if each.two_people}
    ruled = [tool for tool in tools if tool.ruleset in models]
    context = {
        "toolset": toolset,
        "rows": [(tool, members.arguments(tool.parameters)) for tool in tools],
        "ask_human": Tool.ask_human(),
        "published": models,
        "unfed": {tool.name for tool in ruled if fact_mapping.unmapped_facts(tool, models[tool.ruleset])},
        "protected": {*Protection.rulesets(toolset), *(tool.name for tool in tools if tool.ruleset in strict)},
        "pending": toolset.pending.select_related("asked_by").only("toolset", "asked_by", "asked_at", "reasons"),
        "form": form,
        "ticked": set(ticked),
    }
    return render(request, "toolbox/tools.html", context)


def _notes(toolset: Toolset, tool: Tool) -> list[str]:
    """What to know of a tool and its rule set."""
    if slug := Protection.rulesets(toolset, name=tool.name).get(tool.name):
        return [f"The rule set `{slug}` requires two people, so what it denies or holds still counts for this tool."]
    if not tool.ruleset:
        return []
    try:
        model = deciding.live(tool.ruleset).model
    except Refusal as refusal:
        return [f"{refusal.detail} Until that changes, every call is held."]
    mapping, unmapped = fact_mapping.mapping(tool, model)
    notes = [f"{each.message_for(tool.name)} So every call is held. {each.hint}" for each in unmapped]
    if unseen := [name for name, fact in mapping.fed.items() if not fact]:
        notes.append(f"The rules do not look at: {', '.join(unseen)}.")
    return notes


def _edit(request: HttpRequest, toolset: Toolset, old: Tool) -> HttpResponse:
    form = ToolForm(request.POST or None, old, toolset.revision, person(request))
    if form.is_valid():
        seen = form.cleaned_data["revision"]
        try:
            saved = toolsets.save_tool(toolset, form.tool, actor=person(request), replaces=old.name, revision=seen)
        except Refusal as refusal:
            form.add_error(None, refusal.detail)
            if refusal.code == "stale":
                form.data = {**request.POST.dict(), "revision": toolset.revision}
        else:
            response = after_saving(request, saved, f"Saved {form.tool}. It counts from the next call.")
            for note in () if saved.pending else _notes(toolset, form.tool):
                messages.warning(request, note.replace("`", ""))
            return response
    schema, notes = indented(old.parameters), _notes(toolset, old)
    context = {"toolset": toolset, "tool": old, "form": form, "schema": schema, "notes": notes}
    return render(request, "toolbox/tool.html", context)


@requires(Permission.EDIT_TOOLSETS, Toolset.objects.find)
def new(request: HttpRequest, toolset: Toolset) -> HttpResponse:
    return _edit(request, toolset, Tool())


@requires(Permission.READ_TOOLSETS, Toolset.objects.find, to_post=Permission.EDIT_TOOLSETS)
def detail(request: HttpRequest, toolset: Toolset, name: str) -> HttpResponse:
    return _edit(request, toolset, get_object_or_404(toolset.tools, name=name))


@requires(Permission.EDIT_TOOLSETS, Toolset.objects.find)
@require_POST
def remove(request: HttpRequest, toolset: Toolset, name: str) -> HttpResponse:
    toolsets.remove_tool(toolset, name, actor=person(request))
    messages.success(request, f"Removed {name}. Calls to it are now denied.")
    return redirect(toolset)
