"""What a requester does with an approval: redeem it, or cancel it."""

from uuid import UUID

from django.db import transaction
from django.utils import timezone

from access.models import Account
from access.refusals import Forbidden
from approvals.actions import steps
from approvals.models import OPEN, Approval, Status


def check_requester(approval: Approval, account: Account) -> None:
    if approval.requester_id != account.pk:
        if not Approval.objects.visible_to(account).filter(pk=approval.pk).exists():
            raise steps.missing()
        raise Forbidden("not_requester", "Only the caller who asked can do this.")


def _open(id: UUID, account: Account) -> Approval:
    approval = steps.locked(id)
    steps.check_limits(approval, account)
    check_requester(approval, account)
    if approval.state not in OPEN:
        raise steps.settled(approval)
    return approval


@transaction.atomic
def redeem(id: UUID, *, actor: Account) -> Approval:
    """Take an approved outcome, once. The approval comes back redeemed, or still pending."""
    approval = _open(id, actor)
    if approval.status == Status.APPROVED:
        approval.redeemed_at = timezone.now()
        steps.move(approval, Status.REDEEMED, actor=actor)
    return approval


@transaction.atomic
def cancel(id: UUID, *, actor: Account) -> Approval:
    approval = _open(id, actor)
    approval.settled_at = timezone.now()
    steps.move(approval, Status.CANCELLED, actor=actor)
    return approval
