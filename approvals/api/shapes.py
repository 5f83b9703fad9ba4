"""Approvals as the API shows them."""

from datetime import datetime
from typing import Annotated, Any
from uuid import UUID

from msgspec import UNSET, Meta, Struct, UnsetType

from access.api.calls import PREFIX
from access.models import Account
from approvals import kinds
from approvals.models import Approval, Status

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


def advice(approval: Approval) -> str:
    """What the requester should do next, worded for a language model."""
    return _ADVICE[approval.state].format(redeem=f"{PREFIX}/approvals/{approval.id}/redeem")


class ApprovalLink(Struct):
    id: UUID
    status: StatusName
    url: Annotated[str, Meta(description="The page where a person decides.")]
    expires_at: datetime

    @staticmethod
    def of(approval: Approval) -> "ApprovalLink":
        return ApprovalLink(approval.id, approval.state.value, approval.url, approval.expires_at)


class ApprovalState(ApprovalLink, kw_only=True):
    """An approval. The facts, outcome and reasons are shown to the people who judge it, never to its requester."""

    title: str
    requester: str
    reference: str
    created_at: datetime
    redeemed_at: datetime | None
    approvals_needed: int
    approvals_given: int
    comment: Annotated[str | None, Meta(description="Why it was rejected.")]
    message: str
    facts: dict[str, Any] | UnsetType = UNSET
    outcome: Any = UNSET
    reasons: list[str] | UnsetType = UNSET

    @staticmethod
    def shown_to(account: Account, approval: Approval) -> "ApprovalState":
        votes = approval.votes.all()
        state = ApprovalState(
            approval.id,
            approval.state.value,
            approval.url,
            approval.expires_at,
            title=approval.title,
            requester=approval.requester.username,
            reference=approval.reference,
            created_at=approval.created_at,
            redeemed_at=approval.redeemed_at,
            approvals_needed=max(need.approvals for need in approval.needs.all()),
            approvals_given=sum(vote.approves for vote in votes),
            comment=next((vote.comment for vote in votes if not vote.approves), None),
            message=advice(approval),
        )
        if approval.shows_outcome_to(account):
            described = kinds.describe(approval)
            state.facts, state.outcome, state.reasons = (
                dict(described.facts),
                described.outcome,
                list(described.reasons),
            )
        return state


class ApprovalList(Struct):
    items: list[ApprovalState]
    next: Annotated[str | None, Meta(description="Pass it as `after` for the next page.")]


class Redeemed(Struct, tag="redeemed", tag_field="status"):
    """The approved outcome, handed out once."""

    id: UUID
    approved_by: list[str]
    automated: Annotated[bool, Meta(description="False, because a person took part.")]
    result: Any = UNSET

    @staticmethod
    def of(approval: Approval) -> "Redeemed":
        approvers = [vote.voter.username for vote in approval.votes.select_related("voter")]
        return Redeemed(approval.id, approvers, automated=False, **approval.handout)
