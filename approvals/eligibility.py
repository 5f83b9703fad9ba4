"""Who may decide a request, and whether enough people can."""

from collections import defaultdict
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from uuid import UUID

from django.db.models import Exists, F, OuterRef, Q, prefetch_related_objects

from access.authorization import Permission, is_allowed
from access.models import Account
from access.refusals import Forbidden, Refusal
from approvals import kinds
from approvals.actions import transitions
from approvals.models import Approval, ApprovalQuerySet, ApprovalRequirement, Status, Vote
from approvals.staffing import Roster, only, people

_ADVICE = "An administrator can add approvers."


@dataclass(frozen=True)
class Eligibility:
    """What one person can do about one request."""

    # Why they can have no say in it now, if they cannot.
    refusal: Refusal | None
    # Whether their approval is in, and giving it again would add nothing. They can still reject or amend.
    voted: bool
    # Whether their approval would bring it nearer to its end.
    needed: bool
    # Why too few people are left to approve it, if so.
    shortfall: str


def waiting_for(person: Account) -> ApprovalQuerySet:
    """The pending requests that this person may decide now, and that still lack their approval."""
    if not is_allowed(person, Permission.APPROVE):
        return Approval.objects.none()
    unmet = ApprovalRequirement.objects.filter(
        ApprovalRequirement.served_by(person), approval=OuterRef("pk"), given__lt=F("approvals")
    )
    voted = Vote.objects.filter(approval=OuterRef("pk"), revision=OuterRef("revision"), voter=person)
    own = Approval.objects.filter(Q(*((path, person) for path in kinds.parties()), _connector=Q.OR), pk=OuterRef("pk"))
    return Approval.objects.visible_to(person).pending().filter(Exists(unmet), ~Exists(voted), ~Exists(own))


def parties(approvals: Sequence[Approval]) -> dict[UUID, set[int]]:
    """By approval, the ids of those who asked for it, or answer for whoever did. They have no say in it."""
    found = defaultdict[UUID, set[int]](set)
    for id, *ids in Approval.objects.filter(pk__in=[each.pk for each in approvals]).values_list("pk", *kinds.parties()):
        found[id].update(filter(None, ids))
    return found


def eligibility_of(approval: Approval, person: Account) -> Eligibility:
    """On a copy, so that the requirements and votes that it reads are not kept with the approval while those change."""
    return eligibilities_of([copy(approval)], person)[approval.pk]


def eligibilities_of(approvals: Sequence[Approval], person: Account) -> dict[UUID, Eligibility]:
    """For any number of requests, in five queries or fewer."""
    prefetch_related_objects(approvals, "requirements", "votes")
    roster, barred = Roster(), parties(approvals)
    return {each.pk: _eligibility(each, person, roster, barred[each.pk]) for each in approvals}


def recount(approval: Approval, requirement: ApprovalRequirement, roster: Roster) -> int:
    """A vote that came before an escalation, or before its voter joined the queue, is not yet in `given`."""
    return max(requirement.given, len({vote.voter_id for vote in approval.valid_votes} & roster.serving(requirement)))


def _eligibility(approval: Approval, person: Account, roster: Roster, barred: set[int]) -> Eligibility:
    served = [requirement for requirement in approval.requirements.all() if person.pk in roster.serving(requirement)]
    unmet = [requirement for requirement in served if requirement.given < requirement.approvals]
    refusal: Refusal | None = None
    if person.pk in barred:
        refusal = Forbidden("own_request", "You or your agent asked for this, so someone else must decide.")
    elif not served:
        refusal = Forbidden("not_in_queue", "Only the approvers of this request's queue can decide.")
    elif approval.state != Status.PENDING:
        refusal = transitions.settled(approval)
    voted = any(vote.voter_id == person.pk for vote in approval.valid_votes) and not any(
        recount(approval, requirement, roster) > requirement.given for requirement in unmet
    )
    shortfall = _shortfall(approval, roster, barred) if approval.state == Status.PENDING else ""
    return Eligibility(refusal, voted, bool(unmet) and not (refusal or voted), shortfall)


def _shortfall(approval: Approval, roster: Roster, barred: set[int]) -> str:
    voters = {vote.voter_id for vote in approval.valid_votes}
    for requirement in approval.requirements.all():
        able = roster.serving(requirement)
        if requirement.escalate_at and requirement.escalate_at < approval.expires_at:
            able |= roster.approvers(roster.queues[requirement.queue_id].escalate_to_id)
        most = max(requirement.given, len(able & voters)) + len(able - voters - barred)
        if most < requirement.approvals:
            needs = f"it needs {people(requirement.approvals)} of the queue {roster.queues[requirement.queue_id]}"
            return f"This cannot be approved: {needs}, and {only(most)} there can approve it. {_ADVICE}"
    return ""


def stuck(approvals: Sequence[Approval]) -> dict[UUID, str]:
    """Those of these pending requests that too few people can approve, each with the reason."""
    prefetch_related_objects(approvals, "requirements", "votes")
    roster, barred = Roster(), parties(approvals)
    return {each.pk: why for each in approvals if (why := _shortfall(each, roster, barred[each.pk]))}
