"""An approval's life after it is opened. Each step locks the row first, so the database settles every race."""

from uuid import UUID

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from access.models import Account
from access.refusals import Conflict, Forbidden, Invalid, NotFound, Refusal
from access.roles import Role
from approvals.models import OPEN, Approval, Need, Status, Vote
from audit.actions import SYSTEM, log

MAX_COMMENT = 2000


def missing() -> NotFound:
    return NotFound("no_approval", "There is no such approval, or it is not yours to see.")


def _locked(id: UUID) -> Approval:
    approval = Approval.objects.select_for_update(no_key=True).filter(pk=id).first()
    if approval is None:
        raise missing()
    return approval


def _settled(approval: Approval) -> Conflict:
    state = approval.state
    rejection = approval.votes.filter(approves=False).first()
    details = {
        Status.APPROVED: "This request is already approved.",
        Status.REJECTED: "This request was rejected. Do not carry it out.",
        Status.EXPIRED: "This request has expired. Do not carry it out.",
        Status.CANCELLED: "This request was cancelled.",
        Status.REDEEMED: "This outcome was already handed out. Do not carry it out again.",
    }
    comment = rejection.comment if rejection else None
    return Conflict(state, details[state], comment=comment, redeemed_at=approval.redeemed_at)


def _move(approval: Approval, status: Status, *, actor: object) -> None:
    before = {"status": approval.status}
    approval.status = status
    approval.save(update_fields=["status", "expires_at", "settled_at", "redeemed_at"])
    summary = f"{status.label}: {approval}"
    log(f"approval.{status}", f"approval:{approval.id}", summary, actor=actor, before=before, after={"status": status})


def vote_refusal(approval: Approval, voter: Account) -> Refusal | None:
    """Why this person cannot vote on the approval now, if they cannot."""
    if voter.pk in (approval.requester_id, approval.requester.owner_id):
        return Forbidden("own_request", "You or your agent asked for this, so someone else must decide.")
    if not voter.may(Role.APPROVER) or not approval.needs.filter(Need.served_by(voter)).exists():
        return Forbidden("not_in_queue", "Only the approvers of this request's queue can decide.")
    if approval.state != Status.PENDING:
        return _settled(approval)
    if approval.votes.filter(voter=voter).exists():
        return Conflict("already_voted", "You have approved this. It now needs another person.")
    return None


@transaction.atomic
def vote(id: UUID, *, actor: Account, approves: bool, comment: str = "") -> Approval:
    """One rejection settles it. Approving settles it once every need is met."""
    approval = _locked(id)
    if refusal := vote_refusal(approval, actor):
        raise refusal
    comment = comment.strip()
    if not approves and not comment:
        raise Invalid.at("/comment", "comment_needed", "Say why you reject it. The requester gets your comment.")
    Vote.objects.create(approval=approval, voter=actor, approves=approves, comment=comment)
    summary = f"Voted to {'approve' if approves else 'reject'}: {approval}"
    log("approval.voted", f"approval:{id}", summary, actor=actor, after={"approves": approves, "comment": comment})

    approval.settled_at = now = timezone.now()
    if not approves:
        _move(approval, Status.REJECTED, actor=actor)
        return approval
    approval.needs.filter(Need.served_by(actor)).update(given=F("given") + 1)
    if approval.needs.filter(given__lt=F("approvals")).exists():
        approval.settled_at = None
    else:
        approval.expires_at = now + approval.window
        _move(approval, Status.APPROVED, actor=actor)
    return approval


def check_requester(approval: Approval, account: Account) -> None:
    if approval.requester_id != account.pk:
        if not Approval.objects.visible_to(account).filter(pk=approval.pk).exists():
            raise missing()
        raise Forbidden("not_requester", "Only the caller who asked can do this.")


@transaction.atomic
def redeem(id: UUID, *, actor: Account) -> Approval:
    """Take an approved outcome, once. The approval comes back redeemed, or still pending."""
    approval = _locked(id)
    check_requester(approval, actor)
    state = approval.state
    if state not in OPEN:
        raise _settled(approval)
    if state == Status.APPROVED:
        approval.redeemed_at = timezone.now()
        _move(approval, Status.REDEEMED, actor=actor)
    return approval


@transaction.atomic
def expire(id: UUID) -> None:
    approval = _locked(id)
    if approval.status in OPEN and approval.state == Status.EXPIRED:
        approval.settled_at = approval.settled_at or approval.expires_at
        _move(approval, Status.EXPIRED, actor=SYSTEM)
