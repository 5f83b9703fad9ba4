"""Creating a rule set and changing its draft. A draft is saved whatever its faults; they block only publishing."""

from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.utils import timezone
from msgspec.structs import replace

import dmn
from access.authorization import Permission, ResourceName, authorize
from access.models import Account
from access.refusals import Conflict, Invalid, Stale
from audit import states
from audit.actions import log
from decisions import edits
from decisions.models import DraftChange, RuleSet, digest_of
from decisions.tool_names import tool_name
from dmn.document import Decision, Output, Table

CHANGES_KEPT = 1000
LARGEST_CHANGE_KEPT = 32_000


def with_draft(ruleset: RuleSet) -> RuleSet:
    """The draft is a deferred field. Read by itself, it could be newer than the revision that goes with it."""
    if current := RuleSet.objects.defer(None).select_related(None).filter(pk=ruleset.pk).first():
        return current
    raise ruleset.resource_name.not_found()


def locked(ruleset: RuleSet, *revisions: int | None) -> RuleSet:
    """The rule set as it is now, held until the transaction ends. `revisions` are those that were seen or checked."""
    if not RuleSet.objects.filter(pk=ruleset.pk).select_related(None).select_for_update(no_key=True).values("pk"):
        raise ruleset.resource_name.not_found()
    current = RuleSet.objects.get(pk=ruleset.pk)
    if any(revision not in (None, current.revision) for revision in revisions):
        detail = f"{current.edited_by} has changed the draft since you read it. Read it again first."
        raise Stale("draft_changed", detail, revision=current.revision)
    return current


def starter(name: str) -> dmn.Definitions:
    """One empty table, so that callers get nothing that its author did not write."""
    table = Table(id="table", hit_policy="FIRST", outputs=[Output(id="output1", name="outcome")])
    return dmn.Definitions(name=name, decisions=[Decision(id="decision1", name="Decision", logic=table)])


def name_in(definitions: dmn.Definitions, otherwise: str) -> str:
    # Modelling tools leave these words where nobody named the file.
    if definitions.name.strip().lower() in ("", "definitions", "drd"):
        return otherwise
    return " ".join(definitions.name.split())[:200]


@transaction.atomic
def create(slug: str, definitions: dmn.Definitions, *, actor: Account) -> RuleSet:
    authorize(actor, Permission.EDIT_RULES, ResourceName("ruleset", slug))
    name = name_in(definitions, slug.replace("-", " ").replace("_", " ").capitalize())
    content = dmn.encode(definitions).decode()
    ruleset = RuleSet(
        slug=slug,
        tool=tool_name(slug),
        name=name,
        draft=content,
        draft_digest=digest_of(content),
        edited_by=actor,
        editors={str(actor.pk): 1},
    )
    try:
        RuleSet._meta.get_field("slug").clean(slug, ruleset)
        with transaction.atomic():
            ruleset.save()
    except ValidationError as error:
        detail = f"`{slug}` cannot be a rule set's address. {' '.join(error.messages)}"
        raise Invalid.at("", "bad_slug", detail) from None
    except IntegrityError:
        raise Conflict("slug_taken", f"Another rule set has the address `{slug}`. Choose another.") from None
    states.added(ruleset)
    log(edits.CREATED, ruleset.subject, f"Created {ruleset}", actor=actor, after={"digest": ruleset.draft_digest})
    return ruleset


def save_draft(
    ruleset: RuleSet,
    definitions: dmn.Definitions,
    *,
    actor: Account,
    revision: int | None = None,
    change: DraftChange | None = None,
) -> RuleSet:
    """Replace the draft, and return the rule set as saved. Raises Stale if `revision` is no longer the draft's.

    The editor also gives the `change` that it made, with its key and its delta, to be kept for other editors.
    """
    authorize(actor, Permission.EDIT_RULES, ruleset)
    content = dmn.encode(definitions).decode()
    digest = digest_of(content)
    # Comparing comes before the lock, which on SQLite stops every call's record too.
    compared = with_draft(ruleset)
    edit = edits.describe(compared.draft, definitions)
    with transaction.atomic():
        ruleset = locked(ruleset, revision)
        if digest == ruleset.draft_digest:
            return ruleset
        if compared.draft_digest != ruleset.draft_digest:
            edit = edits.describe(ruleset.draft, definitions)
        before = {"revision": ruleset.revision, "digest": ruleset.draft_digest, **edit.before}
        if change:
            _keep(change, ruleset, digest)
        ruleset.name = name_in(definitions, ruleset.name)
        ruleset.draft, ruleset.draft_digest = content, digest
        ruleset.revision += 1
        ruleset.edited_at, ruleset.edited_by = timezone.now(), actor
        ruleset.editors = ruleset.editors | {str(actor.pk): ruleset.revision} if ruleset.has_changes else {}
        ruleset.save()
        after = {"revision": ruleset.revision, "digest": digest, **edit.after}
        summary = f"Edited the draft of {ruleset}: {edit.summary}"
        log(edits.SAVED, ruleset.subject, summary, actor=actor, before=before, after=after)
    return ruleset


def _keep(change: DraftChange, ruleset: RuleSet, digest: str) -> None:
    """`ruleset` is as it was before the change."""
    change.ruleset, change.revision = ruleset, ruleset.revision + 1
    change.before, change.after = ruleset.draft_digest, digest
    if len(change.delta) > LARGEST_CHANGE_KEPT:
        change.delta = ""
    change.save()
    ruleset.changes.filter(revision__lte=change.revision - CHANGES_KEPT).delete()


@transaction.atomic
def change_draft(ruleset: RuleSet, *, actor: Account, revision: int | None = None, **parts: object) -> RuleSet:
    """Replace some parts of the draft, such as `holds`, and keep the rest."""
    ruleset = locked(ruleset, revision)
    return save_draft(ruleset, replace(dmn.decode(ruleset.draft), **parts), actor=actor)
