"""Whether a rule set needs two people. One can ask for that; lifting it takes two as well."""

from django.db import transaction

from access.authorization import Permission, authorize, is_allowed
from access.models import Account
from audit import states
from audit.actions import log
from decisions.actions.drafts import locked
from decisions.models import RuleSet


@transaction.atomic
def set_two_people(ruleset: RuleSet, required: bool, *, actor: Account) -> RuleSet:
    """The first to switch it off only asks, and may be an author. Switching it on again drops that request."""
    authorize(actor, Permission.SUBMIT_RULES, ruleset)
    ruleset = locked(ruleset)
    before, asker = _state(ruleset), ruleset.lift_asked_by
    if required:
        if actor != asker:
            authorize(actor, Permission.PUBLISH_RULES, ruleset)
        ruleset.two_people, ruleset.lift_asked_by = True, None
        summary = f"Required two people for {ruleset}"
    elif ruleset.two_people and (
        asker is None or asker == actor or not is_allowed(asker, Permission.SUBMIT_RULES, ruleset)
    ):
        ruleset.lift_asked_by = actor
        summary = f"Asked to let one person publish {ruleset}"
    else:
        authorize(actor, Permission.PUBLISH_RULES, ruleset)
        ruleset.two_people, ruleset.lift_asked_by = False, None
        summary = f"Agreed to let one person publish {ruleset}"
    if _state(ruleset) != before:
        with states.changing(ruleset):
            ruleset.save()
        log("ruleset.two_people", ruleset.subject, summary, actor=actor, before=before, after=_state(ruleset))
    return ruleset


def _state(ruleset: RuleSet) -> dict[str, object]:
    return {"two_people": ruleset.two_people, "lift_asked_by": ruleset.lift_asked_by and str(ruleset.lift_asked_by)}
