"""Guarding a call: it is judged first, and then everything is written in one short transaction."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple
from uuid import UUID

from django.db import transaction

from access.authorization import Permission, authorize
from access.models import Account
from access.refusals import Invalid
from approvals.actions import holding
from approvals.models import Approval
from audit import sealing
from audit.actions import SYSTEM
from decisions.actions import deciding
from decisions.models import Record
from toolbox.guard import evaluation
from toolbox.models import ASK_HUMAN, Toolset, Verdict
from toolbox.toolsets.actions import editing


class Guarded(NamedTuple):
    verdict: Verdict
    # Whether the verdict's approval is an earlier one.
    repeat: bool


def guard(
    toolset: Toolset | None,
    proposed: object,
    *,
    actor: Account,
    message: str = "",
    reference: str = "",
    defaults: Mapping[str, Any] | None = None,
) -> Guarded:
    """Allow, deny or hold what a model proposed, as JSON or as its raw text, and record that."""
    authorize(actor, Permission.CALL)
    if len(message) > evaluation.MAX_MESSAGE:
        raise Invalid.at("/message", "too_long", f"The message can have {evaluation.MAX_MESSAGE:,} characters.")
    ruling = evaluation.evaluate(toolset, proposed, message, actor=actor, defaults=defaults)
    with transaction.atomic():
        if toolset and ruling.hold_reasons:
            # Renaming or deleting the toolset must find every one of its approvals.
            editing.locked(toolset)
        approval, repeat = _approval(ruling, actor, reference)
        verdict = Verdict.objects.create(
            caller=actor,
            toolset=toolset,
            revision=toolset.revision if toolset else None,
            tool=ruling.tool.name if ruling.tool else "",
            status=Verdict.Status.HELD if approval else ruling.status,
            reference=reference,
            proposed=proposed,
            call=ruling.call,
            message=message,
            reason=ruling.reason,
            approval=approval,
            record_id=_record(ruling.evaluation, approval) if ruling.evaluation else None,
        )
        # A retry must not bring back what was erased.
        if approval and approval.erased_at:
            own = Verdict.objects.filter(pk=verdict.pk)
            for rows in (own, Record.objects.filter(pk__in=own.values("record"))):
                sealing.erase(rows, actor=SYSTEM, why="repeat")
    return Guarded(verdict, repeat)


def ask_human(reason: str, *, actor: Account, message: str = "", reference: str = "") -> Guarded:
    """Put a question in the queue, with no toolset. Redeeming it gives `{"result": {"answer": ...}}`."""
    call = {"tool": ASK_HUMAN, "args": {"reason": reason}}
    return guard(None, call, actor=actor, message=message, reference=reference)


def _approval(ruling: evaluation.GuardResult, actor: Account, reference: str) -> tuple[Approval | None, bool]:
    about = ruling.toolset.subject if ruling.toolset else ""
    request = holding.Request(
        kind=ruling.kind, requester=actor, question=ruling.question, reference=reference, about=about
    )
    if ruling.tool and ruling.hold_reasons:
        title = "A question" if ruling.kind == evaluation.QUESTION else f"Run {ruling.tool.name}"
        return holding.hold(request, ruling.content, title=title)
    if reference:
        holding.lock_requesters([actor])
    earlier = holding.by_reference(request)
    return earlier, earlier is not None


def _record(evaluation: deciding.Evaluation, approval: Approval | None) -> UUID:
    """The rule set's record shares the call's approval, which keeps a held answer from its caller."""
    record = evaluation.record
    if approval and (evaluation.hold_reasons or record.status == Record.Status.DECIDED):
        record.approval, record.status = approval, Record.Status.HELD
    deciding.commit([replace(evaluation, hold_reasons=[])])
    return record.id
