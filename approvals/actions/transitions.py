"""What every step in an approval's life shares. Each locks the row first, so the database settles every race."""

from uuid import UUID

from django.utils import timezone

from access.authorization import Permission, authorize, is_limited
from access.models import Account
from access.refusals import Conflict
from approvals.models import Approval, Status
from approvals.outbox.events import announce_step
from audit import states
from audit.actions import log

_SETTLED = {
    Status.APPROVED: "This request is already approved.",
    Status.REJECTED: "This request was rejected. Do not carry it out.",
    Status.EXPIRED: "This request has expired. Do not carry it out.",
    Status.CANCELLED: "This request was cancelled. Do not carry it out.",
    Status.REDEEMED: "This outcome was already handed out. Do not carry it out again.",
}


def locked(id: UUID) -> Approval:
    approval = Approval.objects.select_for_update(no_key=True).filter(pk=id).first()
    if approval is None:
        raise Approval.objects.not_found(id)
    return approval


def locked_for(actor: Account, permission: Permission, id: UUID) -> Approval:
    """One that the actor cannot see is absent only for a limited token. Others are told why they have no say in it."""
    approval = locked(id)
    authorize(actor, permission, Approval.objects.find(actor, id) if is_limited(actor) else approval)
    return approval


def settled(approval: Approval) -> Conflict:
    state = approval.state
    words = approval.for_customer or None if state == Status.REJECTED else None
    return Conflict(
        state, _SETTLED[state], comment=approval.rejection, for_customer=words, redeemed_at=approval.redeemed_at
    )


def note(
    approval: Approval, event: str, what: str, *, actor: object, before: object = None, after: object = None
) -> None:
    """Log and announce a step. The log can never be erased, so no fact, outcome or comment may go into it."""
    log(f"approval.{event}", approval.subject, f"{what}: {approval}", actor=actor, before=before, after=after)
    announce_step(approval, f"approval.{event}", after.get("queues", ()) if isinstance(after, dict) else ())


def move(approval: Approval, status: Status, *, actor: object) -> None:
    before = {"status": approval.status}
    approval.status = status
    if status == Status.CANCELLED:
        approval.settled_at = timezone.now()
    with states.changing(approval):
        approval.save()
    approval.requirements.update(remind_at=None, escalate_at=None)
    after = {"status": status, "revision": approval.revision}
    note(approval, status, str(status.label), actor=actor, before=before, after=after)
