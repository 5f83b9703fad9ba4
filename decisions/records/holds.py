"""Which holds fired on a call."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from django.db.models import prefetch_related_objects

import dmn
from access.models import Account
from approvals.kinds import HoldReason
from approvals.models import Queue
from decisions.actions.deciding import to_hold_reason
from decisions.compiled import version_model
from decisions.models import Record, RuleSet
from decisions.records.final_outcome import FinalOutcome, final_outcomes


def with_holds(records: Sequence[Record], viewer: Account) -> list[FinalOutcome]:
    """Their `final_outcomes`, with the holds. A hold tells of the outcome, so the caller is shown none."""
    finals = final_outcomes(records, viewer)
    prefetch_related_objects([final.record.approval for final in finals if final.record.approval], "requirements")

    @cache
    def model_of(ruleset: RuleSet, version: int) -> dmn.Model:
        return version_model(ruleset.version(version))

    def holds(record: Record) -> list[HoldReason]:
        if record.approval is None:
            return []
        hold_reasons = [
            HoldReason(each.reason, each.approvals, each.queue.name, hold=each.hold, condition=each.condition)
            for each in record.approval.requirements.all()
        ]
        if record.approval.revision > 1 and not record.is_erased:
            # An amendment replaces the approval's holds with its own.
            hold_reasons = [*_first(record, model_of(record.ruleset, record.version)), *hold_reasons]
        distinct: dict[tuple[str, str], HoldReason] = {}
        for hold_reason in hold_reasons:
            distinct.setdefault((hold_reason.reason, hold_reason.queue), hold_reason)
        return list(distinct.values())

    return [replace(final, holds=holds(final.record)) if final.shows_first else final for final in finals]


def _first(record: Record, model: dmn.Model) -> list[HoldReason]:
    _, holds = model.decide(model.signature().restore(record.facts), record.at)
    return [to_hold_reason(hold)._replace(queue=hold.queue or Queue.DEFAULT) for hold in holds]
