"""Whether the queues have enough people for what is asked of them."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from django.db.models import F

from access.authorization import Permission, Resource, holders_of
from access.models import Account
from approvals.kinds import HoldReason
from approvals.models import ApprovalRequirement, Queue


def people(count: int) -> str:
    return "one person" if count == 1 else f"{count} people"


def only(count: int) -> str:
    return f"only {people(count)}" if count else "nobody"


class Roster:
    """Who can approve in each queue at this moment. A member who is switched off, or has lost the role, cannot."""

    def __init__(self) -> None:
        self.queues: dict[int, Queue] = {}
        self._members = defaultdict[int | None, set[int]](set)
        for queue in Queue.objects.annotate(member=F("members")):
            self.queues[queue.pk] = queue
            self._members[queue.pk].add(queue.member)  # type: ignore[attr-defined]
        self._approvers = {
            each.pk for each in holders_of(Permission.APPROVE, Account.objects.only("is_active", "roles"))
        }

    def approvers(self, queue: int | None) -> set[int]:
        """The ids of their accounts."""
        if queue is not None and self.queues[queue].name == Queue.DEFAULT:
            return set(self._approvers)
        return self._members[queue] & self._approvers

    def serving(self, requirement: ApprovalRequirement) -> set[int]:
        return self.approvers(requirement.queue_id) | self.approvers(requirement.escalated_to_id)

    def shortfall(self, hold_reason: HoldReason) -> str:
        """Why such a request could never be approved, if so. A queue that it escalates to in time counts."""
        queue = next((each for each in self.queues.values() if each.name == (hold_reason.queue or Queue.DEFAULT)), None)
        if queue is None:
            return ""
        able = self.approvers(queue.pk)
        if queue.escalate_after and queue.escalate_after < hold_reason.expires_in:
            able |= self.approvers(queue.escalate_to_id)
        if len(able) >= hold_reason.approvals:
            return ""
        where = "" if queue.name == Queue.DEFAULT else f" in the queue `{queue}`"
        return f"It needs the approval of {people(hold_reason.approvals)}, and {only(len(able))}{where} can approve."


class ActiveHold(NamedTuple):
    """A hold that is in force. `what` reads like "Refund, hold 2", and `url` is its page."""

    what: str
    url: str
    hold_reason: HoldReason
    resource: Resource | None = None


_sources: list[Callable[[], Iterable[ActiveHold]]] = []


def register(source: Callable[[], Iterable[ActiveHold]]) -> None:
    """The apps that have holds lie above this one."""
    _sources.append(source)


def understaffed_holds() -> list[tuple[ActiveHold, str]]:
    """The holds in force that can never be met, each with the reason."""
    roster = Roster()
    return [(hold, why) for source in _sources for hold in source() if (why := roster.shortfall(hold.hold_reason))]
