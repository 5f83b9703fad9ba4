"""What approvers do: vote, and amend."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from access.authorization import Permission
from access.models import Account
from access.refusals import Conflict, Invalid
from approvals import kinds, search
from approvals.actions import creation, transitions
from approvals.eligibility import eligibility_of, recount
from approvals.models import Approval, ApprovalRequirement, Status, Vote
from approvals.staffing import Roster
from audit import states

MAX_COMMENT = 2000
MAX_AMENDMENTS = 20


def _locked_for_voter(id: UUID, person: Account, revision: int | None) -> Approval:
    """The approval, locked, provided that its content is what this person has seen."""
    approval = transitions.locked_for(person, Permission.APPROVE, id)
    if refusal := eligibility_of(approval, person).refusal:
        raise refusal
    if revision is None:
        last = approval.amendments.last()
        revision = approval.revision if last is None or last.by_id == person.pk else 0
    if revision != approval.revision:
        detail = "Somebody has amended this request. Look at it again, and decide on its present revision."
        raise Conflict("amended", detail, revision=approval.revision)
    return approval


@transaction.atomic
def vote(
    id: UUID,
    *,
    actor: Account,
    approves: bool,
    comment: str = "",
    note: str = "",
    for_customer: str = "",
    revision: int | None = None,
) -> Approval:
    """One rejection settles it, even from somebody who approved before. Approving must meet every requirement."""
    approval = _locked_for_voter(id, actor, revision)
    words = {"comment": comment.strip(), "note": note.strip(), "for_customer": for_customer.strip()}
    if approves and eligibility_of(approval, actor).voted:
        raise Conflict("already_voted", "You have approved this. It now needs another person.")
    if not approves and not (words["comment"] or words["for_customer"]):
        raise Invalid.at("/comment", "comment_needed", "Say why you reject it. The requester gets your comment.")
    if approves and not words["comment"] and kinds.of(approval).needs_answer:
        raise Invalid.at("/comment", "comment_needed", "Write your answer. The requester gets it.")
    with states.changing(approval):
        _record_vote(approval, actor, approves, words)
        after = {"approves": approves, "revision": approval.revision}
        transitions.note(approval, "voted", f"Voted to {'approve' if approves else 'reject'}", actor=actor, after=after)
        if not approves or not approval.requirements.filter(given__lt=F("approvals")).exists():
            approval.settled_at = timezone.now()
            if approves:
                approval.expires_at = approval.settled_at + approval.window
                kinds.of(approval).approved(approval, actor, words["comment"])
            transitions.move(approval, Status.APPROVED if approves else Status.REJECTED, actor=actor)
    return approval


def _record_vote(approval: Approval, voter: Account, approves: bool, words: Mapping[str, str]) -> None:
    """Somebody who approves again, for a queue that they have joined since, still has one vote."""
    written = {name: text for name, text in words.items() if text}
    _, is_first = Vote.objects.update_or_create(
        written, approval=approval, revision=approval.revision, voter=voter, approves=approves
    )
    roster = Roster()
    for requirement in approval.requirements.filter(ApprovalRequirement.served_by(voter)) if approves else ():
        requirement.given += is_first
        requirement.given = recount(approval, requirement, roster)
        requirement.save()


def amend(
    id: UUID, *, actor: Account, changes: Mapping[str, Any], comment: str = "", revision: int | None = None
) -> Approval:
    """Change facts or the outcome. The rules decide anew, earlier votes are void, and amending is itself no vote."""
    return prepare_amendment(id, actor=actor, changes=changes, comment=comment, revision=revision)()


def prepare_amendment(
    id: UUID, *, actor: Account, changes: Mapping[str, Any], comment: str = "", revision: int | None = None
) -> Callable[[], Approval]:
    """Runs the rules, and returns the step that writes, for which the approval must still be as it was."""
    with transaction.atomic():
        approval = _locked_for_voter(id, actor, revision)
    if approval.revision > MAX_AMENDMENTS:
        raise Conflict("amended_too_often", f"A request can be amended {MAX_AMENDMENTS} times. Approve or reject it.")
    try:
        # Outside the lock, which on SQLite would stop every call for as long as the rules run.
        question, content = kinds.of(approval).reevaluate(approval, changes)
    except Invalid as invalid:
        if invalid.code == "bad_facts":
            invalid.errors = [{**error, "pointer": f"/changes{error['pointer']}"} for error in invalid.errors]
        raise
    return partial(_store_amendment, id, actor, approval.revision, question, content, comment)


@transaction.atomic
def _store_amendment(
    id: UUID, actor: Account, revision: int, question: object, content: kinds.Content, comment: str
) -> Approval:
    approval = _locked_for_voter(id, actor, revision)
    kind = kinds.of(approval)
    old, before = kind.describe(approval), {"revision": approval.revision}
    creation.fill(approval, creation.question_digest(approval.kind, question), content)
    new = kind.describe(approval)
    if other_unit := old.measures.say_other_unit(new.measures):
        # Its numbers would keep their digits, and change their meaning.
        detail = f"The rules have changed since this was asked. {other_unit} Approve it as it stands, or reject it."
        raise Conflict("unit_changed", detail)
    if not (changed := _difference(old, new)):
        raise Invalid.at("/changes", "no_change", "That changes nothing.")

    escalations = sorted(set(approval.requirements.exclude(escalated_to=None).values_list("queue", "escalated_to")))
    approval.revision += 1
    deadlines = [timezone.now() + each.expires_in for each in content.hold_reasons]
    approval.expires_at = min([approval.expires_at, *deadlines])
    approval.amended_keywords += search.keywords(*(change["to"] for change in changed.values()))
    with states.changing(approval):
        approval.amendments.create(by=actor, changes=changed, comment=comment.strip(), escalations=escalations)
        _renew_requirements(approval, content.hold_reasons)
        approval.save()
    after = {"revision": approval.revision, "changed": list(changed)}
    transitions.note(approval, "amended", "Amended", actor=actor, before=before, after=after)
    return approval


def _difference(old: kinds.Description, new: kinds.Description) -> dict[str, dict[str, object]]:
    """An outcome that only follows from the facts is no change of the approver's."""
    was, now = (old.amendable, new.amendable) if old.by_hand or new.by_hand else (old.facts, new.facts)
    changed = [name for name in {**was, **now} if was.get(name) != now.get(name)]
    return {name: {"from": was.get(name), "to": now.get(name)} for name in changed}


def _renew_requirements(approval: Approval, hold_reasons: Sequence[kinds.HoldReason]) -> None:
    """A queue that already had the request keeps its clocks, and whoever it escalated to keeps their say."""
    former = {requirement.queue_id: requirement for requirement in approval.requirements.all()}
    escalated = {queue: to for each in approval.amendments.all() for queue, to in each.escalations}
    # An amended request stays in the queue even if the rules would let it through, so somebody still answers for it.
    why = "An amended request needs approval."
    unheld = [kinds.HoldReason(why, queue=requirement.queue.name) for requirement in former.values()]
    requirements = creation.new_requirements(approval, hold_reasons or unheld)
    for requirement in requirements:
        if earlier := former.get(requirement.queue_id):
            requirement.remind_at = earlier.remind_at or requirement.remind_at
            requirement.escalate_at = earlier.escalate_at or requirement.escalate_at
        if requirement.queue_id in escalated:
            requirement.escalate_at, requirement.escalated_to_id = None, escalated[requirement.queue_id]
    approval.requirements.all().delete()
    ApprovalRequirement.objects.bulk_create(requirements)
