"""What time does to an approval: reminders, escalation and expiry."""

from uuid import UUID

from django.db import transaction
from django.utils import timezone

from approvals.actions import transitions
from approvals.models import OPEN, ApprovalRequirement, Status
from audit import states
from audit.actions import SYSTEM


@transaction.atomic
def advance(id: UUID) -> None:
    approval = transitions.locked(id)
    if approval.status in OPEN and approval.state == Status.EXPIRED:
        approval.settled_at = approval.settled_at or approval.expires_at
        transitions.move(approval, Status.EXPIRED, actor=SYSTEM)
        return
    now = timezone.now()
    escalated, reminded = set(), set()
    for requirement in ApprovalRequirement.objects.due().filter(approval=approval).select_related("queue__escalate_to"):
        if requirement.given >= requirement.approvals:
            requirement.remind_at = requirement.escalate_at = None
        if requirement.escalate_at and requirement.escalate_at <= now:
            requirement.escalate_at, requirement.escalated_to = None, requirement.queue.escalate_to
            escalated |= {requirement.escalated_to.name} if requirement.escalated_to else set()
        if requirement.remind_at and requirement.remind_at <= now:
            requirement.remind_at = now + requirement.queue.remind_after if requirement.queue.remind_after else None
            reminded.add(requirement.queue.name)
        with states.changing(approval):
            requirement.save()
    if escalated:
        transitions.note(approval, "escalated", "Escalated", actor=SYSTEM, after={"queues": sorted(escalated)})
    if reminded:
        transitions.note(approval, "reminded", "Sent a reminder", actor=SYSTEM, after={"queues": sorted(reminded)})
