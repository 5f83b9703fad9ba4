"""Making an edit of a toolset: at once or, where it loosens a protected tool, when a second publisher agrees."""

from collections.abc import Iterable
from typing import NamedTuple
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from access.authorization import Permission, ResourceName, authorize, is_allowed, require_visible
from access.models import Account
from access.refusals import Conflict, Forbidden, NotFound
from audit import states
from audit.actions import log
from decisions.actions import drafts
from decisions.models import RuleSet
from toolbox.models import PendingChange, Protection, Risk, Tool, Toolset
from toolbox.selection.models import Correction, Pick
from toolbox.toolsets.changes import checks, protection
from toolbox.toolsets.changes.differences import equal
from toolbox.toolsets.changes.edits import Edit, by_name

MAX_PENDING = 50
_CLOSINGS = {"approved": "Approved", "rejected": "Rejected", "withdrawn": "Withdrew", "dropped": "Overtook"}


class Saved(NamedTuple):
    toolset: Toolset
    new: bool = False
    # Set if nothing has changed yet.
    pending: PendingChange | None = None


def locked(toolset: Toolset) -> Toolset:
    """The toolset as it is now, held until the transaction ends. It must not have been renamed or deleted."""
    current = Toolset.objects.current().select_for_update(no_key=True).filter(pk=toolset.pk, slug=toolset.slug).first()
    if current is None:
        raise toolset.resource_name.not_found()
    return current


def locked_with_tools(toolset: Toolset) -> tuple[Toolset, dict[str, Tool]]:
    """The locked toolset, and its tools."""
    current = locked(toolset)
    return current, by_name(current.tools.all())


def require_rulesets_visible(tools: Iterable[Tool], actor: Account) -> None:
    for tool in tools:
        if tool.ruleset:
            require_visible(actor, ResourceName("ruleset", tool.ruleset))


def apply_or_request(toolset: Toolset, edit: Edit, actor: Account, *, new: bool = False) -> Saved:
    """Making the very edit that another publisher has asked for is agreeing to it."""
    known = _lock_and_check(toolset, edit)
    reasons = protection.loosenings(edit, known)
    same = toolset.pending.filter(digest=edit.digest).first()
    if new:
        states.added(toolset)
    with states.changing(toolset):
        if not reasons:
            _apply(toolset, edit, known, actor, new=new)
        elif same is None or not is_allowed(same.asked_by, Permission.EDIT_TOOLSETS, toolset):
            if new:
                _apply(toolset, Edit({}, {}), known, actor, new=True)
            return Saved(toolset, new, _request_approval(toolset, edit, reasons, actor))
        elif same.asked_by == actor:
            return Saved(toolset, new, same)
        else:
            _apply(toolset, edit, known, actor, approved=same)
    return Saved(toolset, new)


@transaction.atomic
def approve(toolset: Toolset, id: UUID, *, actor: Account) -> Toolset:
    authorize(actor, Permission.EDIT_TOOLSETS, toolset)
    toolset, before = locked_with_tools(toolset)
    change = find_pending(toolset, id)
    if change.asked_by == actor:
        raise Forbidden("two_people", "You asked for this change, so another publisher must approve it.")
    if not is_allowed(change.asked_by, Permission.EDIT_TOOLSETS, toolset):
        raise Conflict("two_people", f"{change.asked_by} asked for this, and is not a publisher. Make the change anew.")
    wanted = by_name(Tool(**each, imported=change.imported[name]) for name, each in change.after.items())
    require_rulesets_visible(wanted.values(), actor)
    kept = {name: tool for name, tool in before.items() if name not in change.before}
    places = {name: place for place, name in enumerate(change.order)}
    after = by_name(sorted((kept | wanted).values(), key=lambda tool: places.get(tool.name, len(places))))
    edit = Edit(before, after, change.renamed)
    with states.changing(toolset):
        _apply(toolset, edit, _lock_and_check(toolset, edit), actor, approved=change)
    return toolset


@transaction.atomic
def reject(toolset: Toolset, id: UUID, *, actor: Account) -> Toolset:
    """Whoever asked for the change withdraws it this way."""
    authorize(actor, Permission.EDIT_TOOLSETS, toolset)
    toolset = locked(toolset)
    change = find_pending(toolset, id)
    with states.changing(toolset):
        close(change, "withdrawn" if change.asked_by == actor else "rejected", actor)
    return toolset


def close(change: PendingChange, event: str, actor: Account) -> None:
    summary = f"{_CLOSINGS[event]} the change of the toolset {change.toolset} that {change.asked_by} asked for"
    after = {"change": change.pk, "reasons": change.reasons}
    log(f"toolset.change_{event}", change.toolset.subject, summary, actor=actor, after=after)
    change.delete()


def keep_protections(slug: str, edit: Edit, known: protection.Protections) -> None:
    """Keep the protection of each tool that is removed or made high risk, so that two steps do no more than one."""
    kept = []
    for name in edit.touched:
        if (tool := edit.after.get(name)) is None:
            kept += [Protection.of(slug, known[name], known[name].ruleset)] if name in known else []
        elif tool.risk == Risk.HIGH:
            earlier = (each for each in known.values() if protection.is_successor(tool, each, edit))
            if old := known.get(name) or next(earlier, None):
                kept.append(Protection.of(slug, tool, old.ruleset))
    replaced = Protection.objects.filter(toolset=slug, name__in=edit.touched)
    with states.changing(*replaced, *kept):
        replaced.delete()
        Protection.objects.bulk_create(kept)


def find_pending(toolset: Toolset, id: UUID) -> PendingChange:
    change = toolset.pending.filter(pk=id).first()
    if change is None:
        raise NotFound("no_change", "No such change waits. It may have been decided, or overtaken by another.")
    return change


def _lock_and_check(toolset: Toolset, edit: Edit) -> protection.Protections:
    """Holds the rule sets that the edit concerns, so that none is published or made to need two people meanwhile."""
    checks.check_size(list(edit.after.values()))
    slugs = {side[name].ruleset for side in (edit.before, edit.after) for name in edit.touched if name in side}
    for ruleset in RuleSet.objects.filter(slug__in=slugs).order_by("pk"):
        drafts.locked(ruleset)
    rewired = [(at, tool) for at, tool in enumerate(edit.after.values()) if tool.is_rewired(edit.before.get(tool.name))]
    checks.raise_errors([error for at, tool in rewired for error in checks.with_pointers(at, tool, checks.unfed(tool))])
    return protection.protections(toolset.slug, edit.before.values())


def _request_approval(toolset: Toolset, edit: Edit, reasons: list[str], actor: Account) -> PendingChange:
    for other in toolset.pending.all():
        if other.digest == edit.digest or (other.asked_by == actor and other.concerns(edit.touched)):
            close(other, "dropped", actor)
    if toolset.pending.count() >= MAX_PENDING:
        raise Conflict("too_many_changes", f"{MAX_PENDING} changes of this toolset wait already. Decide on some first.")
    before, after = edit.sides
    change = toolset.pending.create(
        asked_by=actor,
        reasons=reasons,
        digest=edit.digest,
        before=before,
        after=after,
        order=list(edit.after),
        renamed=edit.renamed,
        imported={name: edit.after[name].imported for name in after},
    )
    log(
        "toolset.change_asked",
        toolset.subject,
        f"Asked for a second publisher to loosen the toolset {toolset}",
        actor=actor,
        before={"tools": before},
        after={"change": change.pk, "reasons": reasons, "tools": after},
    )
    return change


def _apply(
    toolset: Toolset,
    edit: Edit,
    known: protection.Protections,
    actor: Account,
    *,
    new: bool = False,
    approved: PendingChange | None = None,
) -> None:
    if approved:
        close(approved, "approved", actor)
    _write(toolset, edit)
    if not new and not edit.touched and list(edit.before) == list(edit.after):
        return
    for name, old_name in edit.renamed.items():
        Correction.objects.filter(toolset=toolset, tool=old_name).update(tool=name)
        Pick.objects.filter(toolset=toolset, choice=old_name).update(choice=name)
    keep_protections(toolset.slug, edit, known)
    toolset.revision += not new
    toolset.edited_at, toolset.edited_by = timezone.now(), actor
    toolset.save()
    before, after = edit.sides
    more = {"renamed": edit.renamed, "asked_by": approved and str(approved.asked_by)}
    log(
        "toolset.created" if new else "toolset.changed",
        toolset.subject,
        f"{'Created' if new else 'Changed'} the toolset {toolset}",
        actor=actor,
        before=None if new else {"revision": toolset.revision - 1, "tools": before},
        after={"revision": toolset.revision, "tools": after} | {key: each for key, each in more.items() if each},
    )
    # What a second publisher approves must start from the tools as they are.
    for change in toolset.pending.all():
        if change.concerns(edit.touched):
            close(change, "dropped", actor)


def _write(toolset: Toolset, edit: Edit) -> None:
    """A tool keeps its row while it keeps its name, so that other rows can point at it."""
    toolset.tools.filter(name__in=edit.before.keys() - edit.after.keys()).delete()
    touched, rows = set(edit.touched), []
    for position, (name, tool) in enumerate(edit.after.items()):
        old = edit.before.get(edit.renamed.get(name, name))
        imported = tool.imported or (old.imported if old else {})
        if old is None or name in touched or old.position != position or not equal(old.imported, imported):
            source = tool if old is None or name in touched else old
            rows.append(source.copy_with(toolset=toolset, position=position, imported=imported))
    fields = ["position", "imported", *Tool.FIELDS[1:]]
    Tool.objects.bulk_create(rows, update_conflicts=True, unique_fields=["toolset", "name"], update_fields=fields)
