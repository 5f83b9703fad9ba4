"""What `audit verify` checks of approvals and queues."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

from approvals import kinds
from approvals.models import Amendment, Approval, ApprovalRequirement, Queue, Vote
from audit.models import Entry
from audit.paging import pages
from audit.states import Part, Tracked, miscount, watch


def _approvals_against_log() -> Iterator[str]:
    yield from miscount(Approval.objects.all(), "approval.requested")
    rows = Approval.objects.select_related("requester").prefetch_related(
        "requirements", "votes__voter", "amendments__by"
    )
    for page in pages(rows, APPROVALS.page):
        steps = defaultdict[str, list[Entry]](list)
        for entry in Entry.objects.filter(subject__in=[each.subject for each in page]).order_by("id"):
            steps[entry.subject].append(entry)
        for approval in page:
            if what := _differs_in(approval, steps[approval.subject]):
                yield f"The log and the approval {approval.pk} differed in its {what}."


def _differs_in(approval: Approval, steps: Sequence[Entry]) -> str:
    if not steps or steps[0].actor != approval.requester.username:
        return "requester"
    statuses = [
        (step.before and step.before["status"], step.after["status"]) for step in steps if "status" in step.after
    ]
    if [before for before, _ in statuses[1:]] + [approval.status] != [after for _, after in statuses]:
        return "status"
    amended = [step.actor for step in steps if step.action == "approval.amended"]
    if amended != [each.by.username for each in approval.amendments.all()] or approval.revision != len(amended) + 1:
        return "amendments"
    voted = [(step.actor, step.after["approves"], step.after["revision"]) for step in steps if "approves" in step.after]
    if voted != [(vote.voter.username, vote.approves, vote.revision) for vote in approval.votes.all()]:
        return "votes"
    given = [requirement.given for requirement in approval.requirements.all()]
    if not given or max(given) > len(approval.valid_votes):
        return "needs"
    first_expiry = datetime.fromisoformat(steps[0].after["expires_at"])
    approved = next((step.at for step in steps if step.action == "approval.approved"), None)
    latest = approved + approval.window if approved else first_expiry
    if approval.created_at + approval.window != first_expiry or approval.expires_at > latest:
        return "expiry"
    # Entries hold no outcome, but until an amendment it is the one in the sealed record of the call.
    recorded = () if amended or approval.erased_at else kinds.of(approval).recorded(approval)
    return "outcome" if recorded and approval.payload not in recorded else ""


def _queues_against_log() -> Iterator[str]:
    """A queue of which the log never speaks is the default one, or was made in a shell. It is taken as it is."""
    saves = Entry.objects.filter(action="queue.saved")
    for subject in saves.values_list("subject", flat=True).distinct():
        if not Queue.objects.filter(name=subject.removeprefix("queue:")).exists():
            yield f"The log tells of the {subject.replace(':', ' ', 1)}, which was not there."
    for queue in Queue.objects.all():
        last = saves.filter(subject=f"queue:{queue}").order_by("id").last()
        found = (sorted(map(str, queue.members.all())), str(queue.escalate_to or ""))
        if last and (last.after["members"], last.after["escalate_to"]) != found:
            yield f"The log and the queue {queue} differed in its members."


def seal_members(instance: Any, action: str, reverse: bool, pk_set: set[int] | None, **_: object) -> None:
    """As `Queue.save` does for the rest of a queue. Django sends both signals in the change's transaction."""
    if action.startswith("post_"):
        vars(instance).pop("_seal_members")()
    else:
        queues = (Queue.objects.filter(pk__in=pk_set) if pk_set else instance.queues.all()) if reverse else [instance]
        instance._seal_members = watch(*queues)


# Left out: the keywords, the clocks of requirements, and `about`, which follows a toolset's name.
APPROVALS = Tracked(
    Approval,
    [
        *("kind", "title", "steered_by", "requester", "owner", "recipient", "reference", "reference_digest"),
        *("salt", "revision", "asked", "first_content", "content", "similarity_key", "details", "payload"),
        *("status", "created_at", "window", "expires_at", "settled_at", "redeemed_at", "erased_at"),
    ],
    parts=[
        Part(
            ApprovalRequirement,
            "approval",
            ["reason", "hold", "condition", "queue", "escalated_to", "approvals", "given"],
        ),
        Part(Vote, "approval", ["revision", "voter", "approves", "comment", "note", "for_customer", "at"]),
        Part(Amendment, "approval", ["by", "changes", "comment", "at", "escalations"]),
    ],
    page=100,
    discrepancies=_approvals_against_log,
)
QUEUES = Tracked(
    Queue,
    ["name", "remind_after", "escalate_after", "escalate_to"],
    parts=[Part(Queue.members.through, "queue", ["account"])],
    discrepancies=_queues_against_log,
)
