"""Keeping a recorded call as a test case."""

from django.db import transaction
from msgspec.structs import replace

import dmn
from access.authorization import Permission, authorize
from access.models import Account
from access.refusals import Conflict, Forbidden
from decisions.actions import drafts
from decisions.models import Record
from decisions.records.final_outcome import Standing, final_outcomes
from decisions.records.trace import RecordTrace
from dmn import feel
from dmn.document import Case


def case_from_record(record: Record, *, actor: Account) -> Case:
    """Add it to the draft, unless the draft has the same case under any name. Returns the draft's.

    It has the final facts. It tests the rules, so it expects their answer to those, even where people gave another.
    """
    authorize(actor, Permission.EDIT_RULES)
    final = final_outcomes([record], actor)[0]
    if not final.shows_outcome:
        raise Forbidden("held", "You made this call and it was held, so its outcome is not yours to see.")
    if record.status == Record.Status.INQUIRY:
        raise Conflict("no_result", "This call only asked which facts were missing.")
    if record.is_erased:
        raise Conflict("no_result", "The facts of this call were erased.")
    # The record has only JSON, in which a date is a text. Running it again gives the values their types.
    no_result = Conflict("no_result", "This call has no result that a test case could expect.")
    rerun = RecordTrace(record, final.last)
    try:
        rerun.model.signature().read(dmn.to_json(rerun.facts))
    except dmn.InvalidFacts:
        raise no_result from None
    outcome, holds = rerun.trace.outcome, rerun.trace.holds
    overruled = final.last.by_hand or final.standing == Standing.VOID
    if outcome.errors or not (overruled or rerun.agrees):
        raise no_result
    case = Case(
        name=f"Call of {record.at:%Y-%m-%d %H:%M:%S} UTC",
        facts={name: feel.to_text(value) for name, value in rerun.facts.items() if value is not None},
        result=feel.to_text(outcome.result),
        held=bool(holds),
    )
    with transaction.atomic():
        ruleset = drafts.locked(record.ruleset)
        draft = dmn.decode(ruleset.draft)
        if same := next((each for each in draft.cases if replace(each, name=case.name) == case), None):
            return same
        drafts.save_draft(ruleset, replace(draft, cases=[*draft.cases, case]), actor=actor)
    return case
