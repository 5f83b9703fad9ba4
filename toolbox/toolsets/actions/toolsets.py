"""Changing a toolset's tools. Every way ends in `editing.apply_or_request`."""

from collections.abc import Mapping, Sequence

from django.db import transaction

from access.authorization import Permission, ResourceName, authorize
from access.models import Account
from access.refusals import Conflict, Invalid, Stale
from toolbox.models import ASK_HUMAN, Tool, Toolset
from toolbox.toolsets.actions import editing
from toolbox.toolsets.actions.editing import Saved
from toolbox.toolsets.actions.lifecycle import check_slug, taken
from toolbox.toolsets.changes import checks
from toolbox.toolsets.changes.edits import Edit, Tools, by_name, renames
from toolbox.toolsets.importer import merge


def errors(slug: str, tools: Sequence[Tool], *, actor: Account) -> checks.Errors:
    """All that is wrong with these as tools of that toolset. It may take a while, so call it before a transaction."""
    stored = by_name(Tool.objects.filter(toolset__slug=slug))
    editing.require_rulesets_visible([tool for tool in tools if tool.is_rewired(stored.get(tool.name))], actor)
    return checks.errors(tools, stored)


def put(slug: str, tools: Sequence[Tool], *, actor: Account, must_be_new: bool = False) -> Saved:
    """Make these the toolset's tools."""
    authorize(actor, Permission.EDIT_TOOLSETS, ResourceName("toolset", slug))
    check_slug(slug)
    checks.raise_errors(errors(slug, tools, actor=actor))
    with transaction.atomic():
        toolset, new = Toolset.objects.current().get_or_create(slug=slug, defaults={"edited_by": actor})
        if must_be_new and not new:
            raise taken(slug)
        toolset, before = editing.locked_with_tools(toolset)
        after = by_name(tools)
        return editing.apply_or_request(toolset, Edit(before, after, renames(before, after)), actor, new=new)


def save_tool(
    toolset: Toolset, tool: Tool, *, actor: Account, replaces: str = "", revision: int | None = None
) -> Saved:
    """Add a tool, or put it in the place of the one that it `replaces`. `revision` is the one that the editor saw."""
    authorize(actor, Permission.EDIT_TOOLSETS, toolset)
    checks.raise_errors(errors(toolset.slug, [tool], actor=actor))
    with transaction.atomic():
        toolset, before = editing.locked_with_tools(toolset)
        if tool.name == ASK_HUMAN or (tool.name != replaces and tool.name in before):
            raise Conflict("name_taken", f"There is already a tool `{tool.name}`.")
        if replaces and revision not in (None, toolset.revision):
            raise Stale("stale", "Somebody changed the toolset while you were editing. Save again to overrule them.")
        renamed = {tool.name: replaces} if replaces != tool.name and replaces in before else {}
        after = by_name((before | {replaces: tool}).values())
        return editing.apply_or_request(toolset, Edit(before, after, renamed), actor)


@transaction.atomic
def set_risks(
    toolset: Toolset, names: Sequence[str], choice: Mapping[str, str], *, actor: Account, revision: int
) -> Saved:
    """Give several tools one `risk` and `ruleset`. `revision` is the one in which they were chosen."""
    authorize(actor, Permission.EDIT_TOOLSETS, toolset)
    toolset, before = editing.locked_with_tools(toolset)
    if revision != toolset.revision:
        raise Stale("stale", "Somebody changed the toolset while you were choosing. Look at the ticked tools again.")
    if unknown := [name for name in names if name not in before]:
        raise Invalid.at("", "no_tool", f"There is no tool `{unknown[0][:100]}`.")
    chosen = [before[name].copy_with(**choice) for name in dict.fromkeys(names)]
    checks.raise_errors(errors(toolset.slug, chosen, actor=actor))
    return editing.apply_or_request(toolset, Edit(before, before | by_name(chosen)), actor)


@transaction.atomic
def remove_tool(toolset: Toolset, name: str, *, actor: Account) -> None:
    authorize(actor, Permission.EDIT_TOOLSETS, toolset)
    toolset, before = editing.locked_with_tools(toolset)
    after = by_name(tool for tool in before.values() if tool.name != name)
    editing.apply_or_request(toolset, Edit(before, after), actor)


def import_tools(toolset: Toolset, imported: Tools, *, actor: Account) -> tuple[Saved, list[merge.Changed]]:
    """Add imported tools, and bring the known ones up to date. Those that are new or changed are high risk."""
    authorize(actor, Permission.EDIT_TOOLSETS, toolset)
    # The merged schemas are checked here, so that the transaction is short.
    toolset = Toolset.objects.find(actor, toolset.slug)
    before = by_name(toolset.tools.all())
    after, changes = merge.merge(before, imported)
    checks.raise_errors(checks.errors(list(after.values()), before))
    with transaction.atomic():
        current = editing.locked(toolset)
        if current.revision != toolset.revision:
            raise Conflict("stale", "Somebody changed the toolset during the import. Import the file again.")
        return editing.apply_or_request(current, Edit(before, after), actor), changes
