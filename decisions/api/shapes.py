"""Decisions and records as the API shows them."""

from datetime import datetime
from typing import Annotated, Any, Literal, cast
from uuid import UUID

from msgspec import UNSET, Meta, Struct, UnsetType

from access.models import Account
from access.refusals import Invalid, Refusal
from approvals.api.shapes import ApprovalLink, advice
from decisions.actions.deciding import DECIDED, Judgement
from decisions.models import Record

type Automated = Annotated[bool, Meta(description="Whether rules alone decide, with no person taking part.")]
type RecordId = Annotated[UUID, Meta(description="The id of the call's record.")]


class FiredRule(Struct):
    id: str
    reason: str
    decision: Annotated[str, Meta(description="The id of the decision whose table holds the rule.")]


class Decided(Struct, kw_only=True):
    """The answer, with the rules that gave it."""

    id: RecordId
    status: Literal["decided", "no_match"]
    result: Any
    rules: list[FiredRule]
    ruleset: str
    version: int
    automated: Automated


class Held(Struct, kw_only=True):
    """The outcome waits for people, and is not in this reply."""

    id: RecordId
    status: Literal["held"]
    approval: ApprovalLink
    repeat: Annotated[bool, Meta(description="Whether this was asked before, so that the approval is the earlier one.")]
    message: str
    ruleset: str
    version: int
    automated: Automated


def answer(judgement: Judgement) -> Decided | Held | Refusal:
    """What the caller is told of a committed judgement."""
    record = judgement.record
    slug = record.ruleset.slug
    if judgement.refusal:
        return judgement.refusal
    if record.approval:
        return Held(
            id=record.id,
            status="held",
            approval=ApprovalLink.of(record.approval),
            repeat=judgement.repeat,
            message=advice(record.approval),
            ruleset=slug,
            version=record.version,
            automated=False,
        )
    if record.errors:
        detail = f"The rules cannot decide these facts. {record.errors[0]['detail']}"
        return Invalid(
            "evaluation_failed", detail, errors=record.errors, id=record.id, ruleset=slug, version=record.version
        )
    matched = record.status == DECIDED
    return Decided(
        id=record.id,
        status="decided" if matched else "no_match",
        # A count of no rules is 0; any other table that matches nothing has no result.
        result=record.result if matched or record.result == 0 else None,
        rules=cast("list[FiredRule]", record.rules) if matched else [],
        ruleset=slug,
        version=record.version,
        automated=True,
    )


class RecordState(Struct, kw_only=True):
    """One call as it was logged. A held call shows its caller neither result nor rules."""

    id: UUID
    at: datetime
    caller: str
    ruleset: str
    version: int
    status: Annotated[str, Meta(extra_json_schema={"enum": Record.Status.values})]
    reference: str
    facts: dict[str, Any]
    erased: bool
    approval: ApprovalLink | None
    automated: Automated
    result: Any = UNSET
    rules: list[FiredRule] | UnsetType = UNSET
    errors: list[dict[str, Any]] | UnsetType = UNSET

    @staticmethod
    def shown_to(account: Account, record: Record, *, in_list: bool = False) -> "RecordState":
        state = RecordState(
            id=record.id,
            at=record.at,
            caller=record.caller.username,
            ruleset=record.ruleset.slug,
            version=record.version,
            status=record.status,
            reference=record.reference,
            facts=record.listed_facts if in_list else record.facts,
            erased=record.is_erased,
            approval=ApprovalLink.of(record.approval) if record.approval else None,
            automated=record.approval is None,
        )
        if record.shows_outcome_to(account):
            state.result, state.rules = record.result, record.rules
            state.errors = record.listed_errors if in_list else record.errors
        return state
