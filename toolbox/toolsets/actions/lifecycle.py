"""Renaming and deleting a toolset. Its verdicts stay, and so does the protection of the tools under its old name."""

from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils import timezone

from access.authorization import Permission, ResourceName, authorize, is_visible
from access.models import Account, Token
from access.refusals import Conflict, Forbidden, Invalid
from approvals.actions import transitions
from approvals.models import OPEN, Approval, Status
from audit import states
from audit.actions import log
from toolbox.models import BUILT_IN, Tool, Toolset
from toolbox.selection.models import Correction, Pick
from toolbox.toolsets.actions import editing
from toolbox.toolsets.changes import protection
from toolbox.toolsets.changes.edits import Edit, Tools


def check_slug(slug: str) -> None:
    try:
        Toolset._meta.get_field("slug").clean(slug, None)
    except ValidationError as error:
        raise Invalid.at("", "bad_slug", f"That cannot be a toolset's name. {error.messages[0]}") from None
    if slug == BUILT_IN:
        raise Invalid.at("", "bad_slug", f"`{slug}` is the name of the built-in toolset. Choose another.")


def taken(slug: str) -> Conflict:
    return Conflict("slug_taken", f"There is already a toolset `{slug}`.")


def _approvals(toolset: Toolset) -> QuerySet[Approval]:
    return Approval.objects.filter(pk__in=toolset.verdicts.values("approval"))


def open_approvals(toolset: Toolset) -> QuerySet[Approval]:
    return _approvals(toolset).filter(status__in=OPEN, expires_at__gt=timezone.now())


def _limited_tokens(toolset: Toolset) -> list[Token]:
    tokens = Token.objects.filter(revoked_at=None).select_related("account").order_by("pk")
    return [token for token in tokens if toolset.subject in token.only]


@transaction.atomic
def rename(toolset: Toolset, slug: str, *, actor: Account) -> Toolset:
    """Limited tokens and approvals follow, so that neither passes to a later toolset of the old name."""
    authorize(actor, Permission.EDIT_TOOLSETS, toolset)
    check_slug(slug)
    if not is_visible(actor, ResourceName("toolset", slug)):
        raise Forbidden("out_of_limits", f"This token does not reach the name `{slug}`.")
    toolset, tools = editing.locked_with_tools(toolset)
    old_slug, old_subject, tokens = toolset.slug, toolset.subject, _limited_tokens(toolset)
    if slug == old_slug:
        return toolset
    with states.changing(toolset), states.changing(*tokens):
        toolset.slug, toolset.edited_at, toolset.edited_by = slug, timezone.now(), actor
        try:
            with transaction.atomic():
                toolset.save()
        except IntegrityError:
            raise taken(slug) from None
        _approvals(toolset).update(about=toolset.subject)
        for token in tokens:
            token.only = list(dict.fromkeys(toolset.subject if each == old_subject else each for each in token.only))
        Token.objects.bulk_update(tokens, ["only"])
        _move_protections(old_slug, slug, tools)
    after = {"slug": slug, "tokens": [f"{token} of {token.account}" for token in tokens]}
    # Under both names, so that either trail leads to the other.
    for subject in (old_subject, toolset.subject):
        summary = f"Renamed the toolset {old_slug} to {slug}"
        log("toolset.renamed", subject, summary, actor=actor, before={"slug": old_slug}, after=after)
    return toolset


def _move_protections(old_slug: str, slug: str, tools: Tools) -> None:
    """Both names have them afterwards."""
    own, there = protection.protections(old_slug, tools.values()), protection.protections(slug, [])
    if reasons := protection.loosenings(Edit({}, tools), there) or protection.clashes(own, there):
        advice = "Make a new toolset of that name, for a second publisher to approve."
        raise Forbidden("two_people", f"An earlier toolset was called `{slug}`. Beside it, {reasons[0]} {advice}")
    editing.keep_protections(old_slug, Edit(tools, {}), own)
    # Of two for one name, the one that is in force stays.
    both = there | own | {name: each for name, each in there.items() if each.ruleset.two_people}
    editing.keep_protections(slug, Edit({name: Tool(name=name) for name in both if name not in tools}, tools), both)


@transaction.atomic
def delete(toolset: Toolset, *, actor: Account) -> Toolset:
    """Its open approvals are cancelled. Limited tokens keep its name: one with no names would reach everything."""
    authorize(actor, Permission.EDIT_TOOLSETS, toolset)
    toolset, tools = editing.locked_with_tools(toolset)
    waiting = list(open_approvals(toolset).order_by("pk").select_for_update(no_key=True))
    edit = Edit(tools, {})
    with states.changing(toolset), states.changing(*waiting):
        for model in (Tool, Correction, Pick):
            model.objects.filter(toolset=toolset).delete()
        editing.keep_protections(toolset.slug, edit, protection.protections(toolset.slug, tools.values()))
        toolset.deleted_at = toolset.edited_at = timezone.now()
        toolset.edited_by = actor
        toolset.save()
        for change in toolset.pending.all():
            editing.close(change, "dropped", actor)
        for approval in waiting:
            approval.settled_at = timezone.now()
            transitions.move(approval, Status.CANCELLED, actor=actor)
    before = {"revision": toolset.revision, "tools": edit.sides[0]}
    after = {"cancelled": len(waiting)}
    log("toolset.deleted", toolset.subject, f"Deleted the toolset {toolset}", actor=actor, before=before, after=after)
    return toolset
