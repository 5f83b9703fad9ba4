"""Approvals as the API shows them."""

from datetime import datetime
from typing import Annotated, Any
from uuid import UUID

from msgspec import UNSET, Meta, Struct, UnsetType

from access.api.calls import PREFIX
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
_AMENDED = "An approver has amended the request, so the outcome may differ from what you asked for."


def advice(approval: Approval) -> str:
    """What the requester should do next, worded for a language model."""
    text = _ADVICE[approval.state].format(redeem=f"{PREFIX}/approvals/{approval.id}/redeem")
    return f"{text} {_AMENDED}" if approval.revision > 1 and approval.state in OPEN else text


class AmendmentState(Struct):
    by: str
    at: datetime
    comment: str
    changes: Annotated[dict[str, Any], Meta(description="`from` and `to`, for each fact or argument that changed.")]

    @staticmethod
    def all_of(approval: Approval) -> "list[AmendmentState]":
        amendments = approval.amendments.all() if approval.revision > 1 else []
        return [AmendmentState(each.by.username, each.at, each.comment, each.changes) for each in amendments]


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
    revision: int
    amended: bool
    approvals_needed: int
    approvals_given: int
    comment: Annotated[str | None, Meta(description="Why it was rejected.")]
    message: str
    facts: dict[str, Any] | UnsetType = UNSET
    outcome: Any = UNSET
    reasons: list[str] | UnsetType = UNSET
    warnings: list[str] | UnsetType = UNSET
    amendments: list[AmendmentState] | UnsetType = UNSET

    @staticmethod
    def shown_to(account: Account, approval: Approval, *, listed: kinds.Description | None = None) -> "ApprovalState":
        """`listed` is its description as a row of a list."""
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
            approvals_given=sum(vote.approves for vote in approval.valid_votes),
            revision=approval.revision,
            amended=approval.revision > 1,
            comment=approval.rejection,
            message=advice(approval),
        )
        if approval.shows_outcome_to(account):
            described = listed or kinds.describe(approval)
            state.facts = described.listed_facts if listed else dict(described.facts)
            state.outcome = described.listed_outcome if listed else described.outcome
            # A warning may quote a value, and so may an error among the reasons.
            if not (listed and listed.sensitive):
                state.reasons, state.warnings = list(described.reasons), list(described.warnings)
            state.amendments = UNSET if listed else AmendmentState.all_of(approval)
        return state


class ApprovalList(Struct):
    items: list[ApprovalState]
    next: Annotated[str | None, Meta(description="Pass it as `after` for the next page.")]


class Redeemed(Struct, tag="redeemed", tag_field="status"):
    """The approved outcome, handed out once."""

    id: UUID
    approved_by: list[str]
    automated: Annotated[bool, Meta(description="False, because a person took part.")]
    amended: Annotated[bool, Meta(description="Whether an approver changed the request. Act on the outcome here.")]
    amendments: list[AmendmentState]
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
            **approval.handout,
        )
