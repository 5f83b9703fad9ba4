"""Approvals as the API shows them."""

from datetime import datetime
from typing import Annotated, Any
from uuid import UUID

from msgspec import UNSET, Meta, Struct, UnsetType, structs

from access.api.requests import PREFIX
from access.models import Account
from approvals import kinds
from approvals.models import OPEN, Approval, Status

type StatusName = Annotated[str, Meta(extra_json_schema={"enum": Status.values})]

_ADVICE = {
    Status.PENDING: "A person must approve this first. Do not act yet. To wait for the verdict and collect the "
    "outcome, POST {redeem}?wait=30 until it answers 200.",
    Status.APPROVED: "This was approved. To collect the outcome, POST {redeem}.",
    Status.REJECTED: "A person rejected this. Do not carry it out, and do not ask again.",
    Status.EXPIRED: "This expired before it was approved and collected. Do not carry it out.",
    Status.CANCELLED: "This request was cancelled. Do not carry it out.",
    Status.REDEEMED: "This was approved, and its outcome was already handed out. Do not carry it out again.",
}
_ADVICE_TO_OTHERS = {
    Status.PENDING: "A person must decide on this. If they approve, the caller of the first decision collects it.",
    Status.APPROVED: "This was approved. The caller of the first decision collects the outcome.",
}
_AMENDED = "An approver has amended the request, so the outcome may differ from what you asked for."


def advice(approval: Approval, reader: Account | None = None) -> str:
    """What to do next, worded for a language model. The reader is the requester, unless another is given."""
    if approval.recipient_id and approval.state in OPEN and not (reader and reader.pk == approval.recipient_id):
        return _ADVICE_TO_OTHERS[approval.state]
    text = _ADVICE[approval.state].format(redeem=f"{PREFIX}/approvals/{approval.id}/redeem")
    return f"{text} {_AMENDED}" if approval.revision > 1 and approval.state in OPEN else text


class AmendmentState(Struct):
    by: str
    at: datetime
    comment: str
    changes: Annotated[dict[str, Any], Meta(description="`from` and `to`, for each name that an approver changed.")]

    @staticmethod
    def all_of(approval: Approval) -> "list[AmendmentState]":
        amendments = approval.amendments.all() if approval.revision > 1 else []
        return [AmendmentState(each.by.username, each.at, each.comment, each.changes) for each in amendments]


class HoldState(Struct):
    """One reason why it is held, and whose approval that needs."""

    number: Annotated[int | None, Meta(description="Which of the rule set's holds fired, counted from 1, if one did.")]
    when: Annotated[str | None, Meta(description="That hold's condition.")]
    reason: str
    queue: str
    escalated_to: str | None
    approvals_needed: int
    approvals_given: int

    @staticmethod
    def all_of(approval: Approval) -> "list[HoldState]":
        return [
            HoldState(
                requirement.hold,
                requirement.condition or None,
                requirement.reason,
                requirement.queue.name,
                requirement.escalated_to.name if requirement.escalated_to else None,
                requirement.approvals,
                requirement.met,
            )
            for requirement in approval.requirements.all()
        ]


class VoteState(Struct):
    by: str
    at: datetime
    approves: bool
    revision: Annotated[int, Meta(description="A vote on an earlier revision is void.")]
    comment: str
    note: str
    for_customer: str

    @staticmethod
    def all_of(approval: Approval) -> "list[VoteState]":
        return [
            VoteState(v.voter.username, v.at, v.approves, v.revision, v.comment, v.note, v.for_customer)
            for v in approval.votes.select_related("voter")
        ]


class ApprovalLink(Struct):
    id: UUID
    status: StatusName
    url: Annotated[str, Meta(description="The page where a person decides.")]
    expires_at: datetime

    @staticmethod
    def of(approval: Approval) -> "ApprovalLink":
        return ApprovalLink(approval.id, approval.state.value, approval.url, approval.expires_at)


class ApprovalState(ApprovalLink, kw_only=True):
    """An approval. Its facts, outcome, holds and votes are shown to the people who judge it, never to its requester."""

    title: str
    requester: str
    reference: str
    created_at: datetime
    redeemed_at: datetime | None
    revision: int
    amended: bool
    approvals_needed: int
    approvals_given: Annotated[int, Meta(description="Those that count. It is approved once they are all given.")]
    comment: Annotated[str | None, Meta(description="Why it was rejected.")]
    for_customer: Annotated[str | None, Meta(description="Once it is rejected, words that may be passed on.")]
    message: str
    facts: dict[str, Any] | UnsetType = UNSET
    outcome: Any = UNSET
    reasons: list[str] | UnsetType = UNSET
    warnings: list[str] | UnsetType = UNSET
    holds: list[HoldState] | UnsetType = UNSET
    votes: list[VoteState] | UnsetType = UNSET
    amendments: list[AmendmentState] | UnsetType = UNSET

    @staticmethod
    def shown_to(account: Account, approval: Approval, *, listed: kinds.Description | None = None) -> "ApprovalState":
        """`listed` is its description as a row of a list."""
        progress = approval.progress
        state = ApprovalState(
            **structs.asdict(ApprovalLink.of(approval)),
            title=approval.title,
            requester=approval.requester.username,
            reference=approval.reference,
            created_at=approval.created_at,
            redeemed_at=approval.redeemed_at,
            approvals_needed=progress.needed,
            approvals_given=progress.given,
            revision=approval.revision,
            amended=approval.revision > 1,
            comment=approval.rejection,
            for_customer=approval.for_customer or None if approval.status == Status.REJECTED else None,
            message=advice(approval, account),
        )
        if approval.shows_outcome_to(account):
            described = listed or kinds.describe(approval)
            state.facts = described.listed_facts if listed else dict(described.facts)
            state.outcome = described.listed_outcome if listed else described.outcome
            # A warning may quote a value, and so may an error among the reasons.
            if not (listed and listed.sensitive):
                state.reasons, state.warnings = list(described.reasons), list(described.warnings)
            state.holds = HoldState.all_of(approval)
            if listed:
                state.reference = listed.mask(approval.reference)
                state.comment, state.for_customer = listed.mask([state.comment, state.for_customer])
            else:
                state.votes, state.amendments = VoteState.all_of(approval), AmendmentState.all_of(approval)
        return state


class Redeemed(Struct, tag="redeemed", tag_field="status"):
    """The approved outcome, handed out once."""

    id: UUID
    approved_by: list[str]
    automated: Annotated[bool, Meta(description="False, because a person took part.")]
    amended: Annotated[bool, Meta(description="Whether an approver changed the request. Act on the outcome here.")]
    amendments: list[AmendmentState]
    for_customer: Annotated[str | None, Meta(description="The approvers' words that may be passed on.")]
    result: Any = UNSET
    call: Annotated[dict[str, Any], Meta(description="The `tool` to run, with its `args`.")] | UnsetType = UNSET
    review: (
        Annotated[dict[str, Any], Meta(description="Of a review. Only if `changed` is there a result.")] | UnsetType
    ) = UNSET

    @staticmethod
    def of(approval: Approval) -> "Redeemed":
        return Redeemed(
            approval.id,
            approved_by=[vote.voter.username for vote in approval.valid_votes],
            automated=False,
            amended=approval.revision > 1,
            amendments=AmendmentState.all_of(approval),
            for_customer=approval.for_customer or None,
            **approval.payload,
        )
