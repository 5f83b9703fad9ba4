"""Recording what `evaluate` has said of calls, and opening their approvals, for many at once."""

from collections.abc import Sequence
from datetime import UTC, datetime
from uuid import UUID

from django.db import transaction
from msgspec import Struct, field

from access.db.inserts import insert_rows, stored_time
from access.models import Account
from access.refusals import Refusal
from approvals.actions import creation
from approvals.kinds import Content
from approvals.models import Approval
from audit import sealing
from audit.actions import SYSTEM
from audit.fields import new_id
from audit.models import new_salt
from decisions import recording
from decisions.actions import deciding
from decisions.models import Record
from dmn.jsontext import write
from toolbox.guard.evaluation import HELD, QUESTION, GuardResult, evaluate
from toolbox.models import ASK_HUMAN, Verdict
from toolbox.toolsets.actions import editing


class NewVerdict(Struct):
    """A Verdict that is yet to be written. Until `commit` returns, nobody may be told."""

    result: GuardResult
    reference: str
    # What an approver would be asked to approve, if the call is held.
    content: Content | None = None
    id: UUID = field(default_factory=new_id)
    approval: Approval | None = None
    # Whether the approval is an earlier one.
    repeat: bool = False
    refusal: Refusal | None = None

    def __post_init__(self) -> None:
        # It may be slow, so it is worked out before the transaction.
        if self.result.hold_reasons:
            self.content = self.result.content


def ask_human(reason: str, *, actor: Account, message: str = "", reference: str = "") -> NewVerdict:
    """Put a question in the queue, with no toolset. Redeeming it gives `{"result": {"answer": ...}}`."""
    call = {"tool": ASK_HUMAN, "args": {"reason": reason}}
    commit([verdict := NewVerdict(evaluate(None, call, message, actor=actor), reference)])
    return verdict


@transaction.atomic(savepoint=False)
def commit(verdicts: Sequence[NewVerdict]) -> None:
    """Open the approvals, and write the verdicts and their records. One that is refused gets its `refusal`."""
    may_wait = [each for each in verdicts if each.content or each.reference]
    _lock_toolsets(may_wait)
    creation.lock_requesters(each.result.caller for each in may_wait)
    for verdict in may_wait:
        try:
            if verdict.refusal is None:
                _attach_approval(verdict)
        except Refusal as refusal:
            verdict.refusal = refusal
    kept = [each for each in verdicts if each.refusal is None]
    recording.insert([each.result.evaluation.record for each in kept if each.result.evaluation])
    _insert(kept)
    # A retry must not bring back what was erased.
    if late := [each.id for each in kept if each.approval and each.approval.erased_at]:
        own = Verdict.objects.filter(pk__in=late)
        for rows in (Record.objects.filter(pk__in=own.values("record")), own):
            sealing.erase(rows, actor=SYSTEM, why="repeat")


def _lock_toolsets(verdicts: Sequence[NewVerdict]) -> None:
    """Renaming or deleting a toolset must find every one of its approvals. One order rules out a deadlock."""
    held = [(each.result.toolset, each) for each in verdicts if each.result.toolset and each.content]
    for toolset, verdict in sorted(held, key=lambda pair: pair[0].pk):
        try:
            editing.locked(toolset)
        except Refusal as refusal:
            verdict.refusal = refusal


def _attach_approval(verdict: NewVerdict) -> None:
    result = verdict.result
    request = creation.Request(
        kind=result.kind,
        requester=result.caller,
        question=result.question,
        reference=verdict.reference,
        about=result.toolset.subject if result.toolset else "",
    )
    if verdict.content:
        title = "A question" if result.kind == QUESTION else f"Run {result.tool}"
        verdict.approval, verdict.repeat = creation.hold(request, verdict.content, title=title)
    elif earlier := creation.by_reference(request):
        verdict.approval, verdict.repeat = earlier, True
    # The rule set's record shares the call's approval, which keeps a held answer from its caller.
    evaluation = result.evaluation
    if verdict.approval and evaluation and (evaluation.hold_reasons or evaluation.record.status == deciding.DECIDED):
        evaluation.record.approval, evaluation.record.status = verdict.approval, deciding.HELD


_COLUMNS = (
    "id, at, caller_id, toolset_id, revision, tool, status, reference, "
    "proposed, call, message, reason, approval_id, record_id, salt"
)


def _insert(verdicts: Sequence[NewVerdict]) -> None:
    """It goes past the ORM, so a new column of `Verdict` must be added here too."""
    at = stored_time(datetime.now(UTC))

    def row(verdict: NewVerdict) -> tuple[object, ...]:
        result, toolset = verdict.result, verdict.result.toolset
        return (
            verdict.id.hex,
            at,
            result.caller.id,
            toolset and toolset.id,
            toolset and toolset.revision,
            result.tool.name if result.tool else "",
            HELD if verdict.approval else result.status,
            verdict.reference,
            write(result.proposed).decode(),
            write(result.call).decode(),
            write(result.message).decode(),
            write(result.reason).decode(),
            verdict.approval and verdict.approval.id.hex,
            result.evaluation and result.evaluation.record.id.hex,
            new_salt(),
        )

    insert_rows(Verdict, _COLUMNS, [row(each) for each in verdicts])
