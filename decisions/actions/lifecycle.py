"""Renaming a rule set, and deleting one that was never published."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator

from django.db import transaction

from access.authorization import Permission, authorize
from access.models import Account
from access.refusals import Conflict, Invalid
from audit import states
from audit.actions import log
from decisions.actions import drafts
from decisions.models import RuleSet

MAX_NAME = 200

type Obstacles = Callable[[RuleSet], Iterable[str]]

_registered: list[Obstacles] = []


def register(obstacles: Obstacles) -> None:
    """For the apps above this one that rely on a rule set. Each sentence says why it cannot be deleted."""
    _registered.append(obstacles)


@transaction.atomic
def rename(ruleset: RuleSet, name: str, *, actor: Account, revision: int | None = None) -> RuleSet:
    """The name is part of the draft, so pages show it at once, and agents from the next version on."""
    authorize(actor, Permission.EDIT_RULES, ruleset)
    name = " ".join(name.split())
    if any(unicodedata.category(character) == "Cc" for character in name):
        raise Invalid.at("/name", "bad_name", "A name cannot hold control characters.")
    ruleset = drafts.locked(ruleset, revision)
    if name == (old := ruleset.name):
        return ruleset
    ruleset = drafts.change_draft(ruleset, actor=actor, name=name)
    if ruleset.name != name:
        raise Invalid.at("/name", "bad_name", "Give a name that says what the rules decide.")
    summary = f"Renamed the rule set {old} to {name}"
    log("ruleset.renamed", ruleset.subject, summary, actor=actor, before={"name": old}, after={"name": name})
    return ruleset


def obstacles(ruleset: RuleSet) -> Iterator[str]:
    """Why it cannot be deleted."""
    if ruleset.versions.exists():
        yield "It has been published, and its versions and records are kept for good. Retire it to stop its answers."
        return
    if ruleset.two_people:
        # Or one person could be rid of that, by making it anew.
        yield "It requires two people. Lift that first, under Versions."
    if ruleset.open_submissions.exists():
        yield "It is submitted or scheduled. Withdraw that first."
    for more in _registered:
        yield from more(ruleset)


@transaction.atomic
def delete(ruleset: RuleSet, *, actor: Account, revision: int | None = None) -> RuleSet:
    """Its address is free afterwards. Limited tokens keep that name: one with no names would reach everything."""
    authorize(actor, Permission.EDIT_RULES, ruleset)
    ruleset = drafts.locked(ruleset, revision)
    if reasons := list(obstacles(ruleset)):
        raise Conflict("cannot_delete", f"{ruleset} cannot be deleted. {' '.join(reasons)}")
    with states.changing(ruleset):
        ruleset.submissions.all().delete()
        RuleSet.objects.filter(pk=ruleset.pk).delete()
    before = {"name": ruleset.name, "revision": ruleset.revision, "digest": ruleset.draft_digest}
    log("ruleset.deleted", ruleset.subject, f"Deleted the rule set {ruleset}", actor=actor, before=before)
    return ruleset
