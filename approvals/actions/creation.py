"""Putting an outcome in the queue, once, however often it is asked for."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from access.models import Account
from access.refusals import Invalid
from approvals import kinds, search
from approvals.actions import transitions
from approvals.kinds import Content, HoldReason
from approvals.models import OPEN, Approval, ApprovalRequirement, Queue, Status
from approvals.references import reference_digest
from audit import states
from dmn import jsontext

REJECTION_STANDS = timedelta(days=1)


@dataclass(frozen=True, kw_only=True)
class Request:
    """What a caller asked for. `question` is all that the caller chose, in a normal form."""

    kind: str
    requester: Account
    question: object
    reference: str = ""
    # As in Approval.
    about: str = ""
    steered_by: str = ""
    recipient: Account | None = None

    @cached_property
    def digest(self) -> str:
        return question_digest(self.kind, self.question)


def question_digest(kind: str, question: object) -> str:
    return jsontext.digest([kind, question])


def lock_requesters(requesters: Iterable[Account]) -> None:
    """Make these callers' other transactions wait, so that two like requests cannot both find no earlier approval."""
    if ids := {requester.pk for requester in requesters}:
        # One order for everybody rules out a deadlock.
        list(Account.objects.filter(pk__in=ids).order_by("pk").select_for_update(no_key=True).values_list("pk"))


def by_reference(request: Request) -> Approval | None:
    """The approval that this reference already has. Ask even for a call that today's rules would not hold."""
    if not request.reference:
        return None
    kept = Q(requester=request.requester, reference=request.reference) & ~Q(reference="")
    erased = Q(reference_digest=reference_digest(request.requester.pk, request.reference))
    approval = next(iter(Approval.objects.filter(kept | erased)), None)
    if approval and approval.asked != request.digest and not approval.erased_at:
        detail = f"The reference `{request.reference}` was used for another request. Use a new one for a new request."
        raise Invalid.at("", "reference_reused", detail)
    return approval


def repeatable() -> QuerySet[Approval]:
    """Those that a caller gets again by asking for the same thing without a reference."""
    now = timezone.now()
    just_rejected = Q(status=Status.REJECTED, settled_at__gt=now - REJECTION_STANDS)
    return Approval.objects.filter(Q(status__in=OPEN, expires_at__gt=now) | just_rejected)


@transaction.atomic
def hold(request: Request, content: Content, *, title: str, alone: bool = False) -> tuple[Approval, bool]:
    """The approval for this request, and whether it is an earlier one. With `alone` it is never taken for a repeat."""
    lock_requesters([request.requester])
    window = min(hold_reason.expires_in for hold_reason in content.hold_reasons)
    now = timezone.now()
    approval = Approval(
        kind=request.kind,
        title=title[:200],
        about=request.about,
        steered_by=request.steered_by,
        requester=request.requester,
        owner_id=request.requester.owner_id,
        recipient=None if request.recipient == request.requester else request.recipient,
        reference=request.reference,
        asked=request.digest,
        created_at=now,
        window=window,
        expires_at=now + window,
    )
    fill(approval, request.digest, content)
    approval.first_content = approval.content
    if not alone and (earlier := by_reference(request) if request.reference else _by_content(approval)):
        return earlier, True

    # A review may start from facts that others have changed, which the caller must not find by searching.
    described = kinds.describe(approval)
    first, *changed = [*described.former_facts, described.facts]
    approval.keywords = search.keywords(request.reference, first)
    approval.amended_keywords = search.keywords(changed)
    approval.save(force_insert=True)
    ApprovalRequirement.objects.bulk_create(new_requirements(approval, content.hold_reasons))
    states.added(approval)
    after = {"status": approval.status, "revision": approval.revision, "expires_at": approval.expires_at}
    transitions.note(approval, "requested", "Asked for approval", actor=request.requester, after=after)
    return approval, False


def fill(approval: Approval, question: str, content: Content) -> None:
    """Put the content into the approval, in the one form that is shown, stored and handed out."""
    approval.details, approval.payload = jsontext.restore(jsontext.write([content.details, content.payload]))
    approval.content = jsontext.digest([question, content.payload])
    approval.similarity_key = jsontext.digest([approval.kind, content.similarity_key])


def new_requirements(approval: Approval, hold_reasons: Sequence[HoldReason]) -> list[ApprovalRequirement]:
    now = timezone.now()
    requirements = []
    for hold_reason in hold_reasons:
        queue = Queue.objects.get(name=hold_reason.queue or Queue.DEFAULT)
        requirement = ApprovalRequirement(
            approval=approval, reason=hold_reason.reason, approvals=hold_reason.approvals, queue=queue
        )
        requirement.hold, requirement.condition = hold_reason.hold, hold_reason.condition
        requirement.remind_at = now + queue.remind_after if queue.remind_after else None
        requirement.escalate_at = now + queue.escalate_after if queue.escalate_after else None
        requirements.append(requirement)
    return requirements


def _by_content(new: Approval) -> Approval | None:
    return repeatable().filter(first_content=new.content, requester=new.requester).order_by("-id").first()
