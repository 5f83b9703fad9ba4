"""What a requester does with an approval: redeem it, or cancel it."""

from uuid import UUID

from django.db import transaction
from django.utils import timezone

from access.authorization import Permission
from access.models import Account
from access.refusals import Forbidden
from approvals.actions import transitions
from approvals.models import OPEN, Approval, Status


def _check_is(party: int, approval: Approval, account: Account, detail: str) -> None:
    if party != account.pk:
        # One that they cannot see is absent, rather than forbidden.
        Approval.objects.find(account, approval.pk)
        raise Forbidden("not_requester", detail)


def check_collector(approval: Approval, account: Account) -> None:
    who = "whose call is reviewed" if approval.recipient_id else "who asked"
    _check_is(approval.collector_id, approval, account, f"Only the caller {who} can do this.")


@transaction.atomic
def redeem(id: UUID, *, actor: Account) -> Approval:
    """Take an approved outcome, once. The approval comes back redeemed, or still pending."""
    approval = transitions.locked_for(actor, Permission.CALL, id)
    check_collector(approval, actor)
    if approval.state not in OPEN:
        raise transitions.settled(approval)
    if approval.status == Status.APPROVED:
        approval.redeemed_at = timezone.now()
        transitions.move(approval, Status.REDEEMED, actor=actor)
    return approval


@transaction.atomic
def cancel(id: UUID, *, actor: Account) -> Approval:
    """What was approved for somebody else is theirs, and cannot be taken back."""
    approval = transitions.locked_for(actor, Permission.CANCEL_OWN_APPROVALS, id)
    _check_is(approval.requester_id, approval, actor, "Only the caller who asked can do this.")
    if approval.state not in ([Status.PENDING] if approval.recipient_id else OPEN):
        raise transitions.settled(approval)
    transitions.move(approval, Status.CANCELLED, actor=actor)
    return approval
