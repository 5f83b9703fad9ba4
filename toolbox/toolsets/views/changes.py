"""A change that waits for a second publisher."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from msgspec import UNSET

from access.authorization import Permission
from access.pages.decorators import person, requires
from toolbox.models import Toolset
from toolbox.toolsets.actions import editing
from toolbox.toolsets.changes import differences


def after_saving(request: HttpRequest, saved: editing.Saved, done: str) -> HttpResponse:
    if saved.pending:
        messages.warning(request, "No tool has changed yet. A second publisher must approve this, on this page.")
        return redirect(saved.pending)
    messages.success(request, done)
    return redirect(saved.toolset)


@requires(Permission.READ_TOOLSETS, Toolset.objects.find)
def detail(request: HttpRequest, toolset: Toolset, id: UUID) -> HttpResponse:
    if request.method == "POST":
        if request.POST.get("answer") == "approve":
            editing.approve(toolset, id, actor=person(request))
            messages.success(request, "Approved. The change counts from the next call.")
        else:
            editing.reject(toolset, id, actor=person(request))
            messages.success(request, "The change will not be made.")
        return redirect(toolset)
    change = editing.find_pending(toolset, id)
    # A renamed tool is compared with what it was.
    before = {name: each for name, each in change.before.items() if name not in change.renamed.values()}
    before |= {name: change.before[old] for name, old in change.renamed.items()}
    sides = {name: (before.get(name, UNSET), change.after.get(name, UNSET)) for name in change.after | before}
    tools = [(name, list(differences.between(*pair))) for name, pair in sides.items()]
    return render(request, "toolbox/change.html", {"toolset": toolset, "change": change, "tools": tools})
