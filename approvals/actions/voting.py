"""What approvers do: vote, and amend."""

from collections.abc import Mapping
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from access.models import Account
from access.refusals import Conflict, Forbidden, Invalid, Refusal
from access.roles import Role
from approvals import kinds
from approvals.actions import holding, steps
from approvals.models import Amendment, Approval, Need, Status, Vote

MAX_COMMENT = 2000
MAX_AMENDMENTS = 20


def bar(approval: Approval, person: Account) -> Refusal | None:
    """Why this person can have no say in the approval now, if they cannot."""
    concerned = [approval, *kinds.of(approval).also_concerns(approval)]
    if any(person.pk in (each.requester_id, each.owner_id, each.requester.owner_id) for each in concerned):
        return Forbidden("own_request", "You or your agent asked for this, so someone else must decide.")
    if not person.may(Role.APPROVER) or not approval.needs.filter(Need.served_by(person)).exists():
        return Forbidden("not_in_queue", "Only the approvers of this request's queue can decide.")
    if approval.state != Status.PENDING:
        return steps.settled(approval)
    return None


def _open_to(id: UUID, person: Account, revision: int | None) -> Approval:
    """The approval, locked, provided that its content is what this person has seen."""
    approval = steps.locked(id)
    steps.check_limits(approval, person)
    if refusal := bar(approval, person):
        raise refusal
    if revision is None:
        last = approval.amendments.last()
        revision = approval.revision if last is None or last.by_id == person.pk else 0
    if revision != approval.revision:
        detail = "Somebody has amended this request. Look at it again, and decide on its present revision."
        raise Conflict("amended", detail, revision=approval.revision)
    return approval


@transaction.atomic
def vote(id: UUID, *, actor: Account, approves: bool, comment: str = "", revision: int | None = None) -> Approval:
    """One rejection settles it, even from somebody who approved before. Approving settles it once every need is met."""
    approval = _open_to(id, actor, revision)
    comment = comment.strip()
    if approves and any(each.voter_id == actor.pk for each in approval.valid_votes):
        raise Conflict("already_voted", "You have approved this. It now needs another person.")
    if not comment and not approves:
        raise Invalid.at("/comment", "comment_needed", "Say why you reject it. The requester gets your comment.")
    if not comment and kinds.of(approval).needs_answer:
        raise Invalid.at("/comment", "comment_needed", "Write your answer. The requester gets it.")
    Vote.objects.create(approval=approval, revision=approval.revision, voter=actor, approves=approves, comment=comment)
    after = {"approves": approves, "revision": approval.revision}
    steps.note(approval, "voted", f"Voted to {'approve' if approves else 'reject'}", actor=actor, after=after)

    if approves:
        approval.needs.filter(Need.served_by(actor)).update(given=F("given") + 1)
        if approval.needs.filter(given__lt=F("approvals")).exists():
            return approval
    approval.settled_at = timezone.now()
    if approves:
        approval.expires_at = approval.settled_at + approval.window
        kinds.of(approval).approved(approval, actor, comment)
    steps.move(approval, Status.APPROVED if approves else Status.REJECTED, actor=actor)
    return approval


@transaction.atomic
def amend(
    id: UUID, *, actor: Account, changes: Mapping[str, Any], comment: str = "", revision: int | None = None
) -> Approval:
    """Change some facts. The rules judge them anew, earlier votes are void, and amending is itself no vote."""
    approval = _open_to(id, actor, revision)
    if approval.revision > MAX_AMENDMENTS:
        raise Conflict("amended_too_often", f"A request can be amended {MAX_AMENDMENTS} times. Approve or reject it.")
    kind = kinds.of(approval)
    question, content = kind.judge_again(approval, changes)
    old, before = kind.describe(approval).amendable, {"revision": approval.revision}
    holding.fill(approval, holding.question_digest(approval.kind, question), content)
    new = kind.describe(approval).amendable
    changed = {
        name: {"from": old.get(name), "to": new.get(name)} for name in {**old, **new} if old.get(name) != new.get(name)
    }
    if not changed:
        raise Invalid.at("/changes", "no_change", "That changes nothing.")

    # An amended request stays in the queue even if the rules would let it through, so somebody still answers for it.
    queues = dict.fromkeys(need.queue.name for need in approval.needs.select_related("queue"))
    grounds = content.grounds or [kinds.Ground("An amended request needs approval.", queue=name) for name in queues]
    approval.needs.all().delete()
    holding.add_needs(approval, grounds)
    approval.revision += 1
    approval.expires_at = min([approval.expires_at, *(timezone.now() + each.expires_in for each in content.grounds)])
    approval.save()
    Amendment.objects.create(approval=approval, by=actor, changes=changed, comment=comment.strip())
    after = {"revision": approval.revision, "changed": list(changed)}
    steps.note(approval, "amended", "Amended", actor=actor, before=before, after=after)
    return approval
