"""Verdicts as the API shows them."""

from datetime import datetime
from typing import Annotated, Any, Literal
from uuid import UUID

from msgspec import UNSET, Meta, Struct, UnsetType

from access.models import Account
from approvals.api.schemas import ApprovalLink, HoldState, advice
from decisions.api.schemas import Automated, RecordId
from toolbox.guard.actions import NewVerdict
from toolbox.guard.evaluation import ALLOWED
from toolbox.models import Verdict

_CALL = "The final call, with any amendments. Null if it was rejected, expired or cancelled, or could not be read."
_FIRST_CALL = "The call as the guard first read it. Given only where that is not the final one."


class ToolCall(Struct):
    tool: str
    args: dict[str, Any]


class Allowed(Struct):
    """Run exactly this call."""

    id: RecordId
    status: Literal["allowed"]
    call: ToolCall
    automated: Automated


class Denied(Struct):
    """Do not run it. Give the reason to the model."""

    id: RecordId
    status: Literal["denied"]
    reason: str
    automated: Automated


class HeldCall(Struct):
    """It waits for people. Redeeming the approval gives the call to run, or the answer to a question."""

    id: RecordId
    status: Literal["held"]
    approval: ApprovalLink
    repeat: Annotated[bool, Meta(description="Whether this was asked before, so that the approval is the earlier one.")]
    message: str
    automated: Automated


def answer(verdict: NewVerdict) -> Allowed | Denied | HeldCall:
    """What the caller is told of a committed verdict. Raises its refusal, if it has one."""
    if verdict.refusal:
        raise verdict.refusal
    if approval := verdict.approval:
        return HeldCall(verdict.id, "held", ApprovalLink.of(approval), verdict.repeat, advice(approval), False)
    if verdict.result.status == ALLOWED and verdict.result.call:
        return Allowed(verdict.id, "allowed", ToolCall(**verdict.result.call), True)
    return Denied(verdict.id, "denied", verdict.result.reason, True)


class VerdictState(Struct, kw_only=True):
    """One proposed tool call as it was logged. A held one shows its caller only what the caller sent."""

    id: UUID
    at: datetime
    caller: str
    toolset: str | None
    revision: int | None
    tool: str
    status: Annotated[str, Meta(extra_json_schema={"enum": Verdict.Status.values})]
    reference: str
    proposed: Annotated[Any, Meta(description="The call as it was sent.")]
    message: str | None
    approval: ApprovalLink | None
    record: Annotated[UUID | None, Meta(description="The record of the tool's rule set, if one was asked.")]
    automated: Automated
    call: Annotated[ToolCall | None, Meta(description=_CALL)] | UnsetType = UNSET
    first_call: Annotated[ToolCall, Meta(description=_FIRST_CALL)] | UnsetType = UNSET
    holds: Annotated[list[HoldState], Meta(description="Why it was held, and for which queues.")] | UnsetType = UNSET
    reason: str | UnsetType | None = UNSET

    @staticmethod
    def shown_to(account: Account, verdict: Verdict) -> "VerdictState":
        state = VerdictState(
            id=verdict.id,
            at=verdict.at,
            caller=verdict.caller.username,
            toolset=verdict.toolset.slug if verdict.toolset else None,
            revision=verdict.revision,
            tool=verdict.tool,
            status=verdict.status,
            reference=verdict.reference,
            proposed=verdict.proposed,
            message=verdict.message,
            approval=ApprovalLink.of(verdict.approval) if verdict.approval else None,
            record=verdict.record_id,
            automated=verdict.approval is None,
        )
        if verdict.shows_outcome_to(account):
            final = None if verdict.is_void else verdict.latest_call
            state.call, state.reason = final and ToolCall(**final), verdict.reason
            state.holds = HoldState.all_of(verdict.approval) if verdict.approval else []
            if verdict.call and (verdict.is_void or verdict.is_amended):
                state.first_call = ToolCall(**verdict.call)
        return state
