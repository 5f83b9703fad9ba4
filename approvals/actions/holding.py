"""Putting an outcome in the queue, once, however often it is asked for."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from typing import Protocol

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from access.models import Account
from access.refusals import Invalid
from approvals.models import OPEN, Approval, Need, Queue, Status
from audit.actions import log
from dmn import jsontext

REJECTION_STANDS = timedelta(days=1)


class Ground(Protocol):
    """A reason for holding, such as a rule set's hold that fired."""

    @property
    def reason(self) -> str: ...
    @property
    def approvals(self) -> int: ...
    @property
    def queue(self) -> str: ...
    @property
    def expires_in(self) -> timedelta: ...


@dataclass(frozen=True, kw_only=True)
class Request:
    """What a caller asked for. `question` is all that the caller chose, in a normal form."""

    kind: str
    requester: Account
    question: object
    reference: str = ""

    @cached_property
    def digest(self) -> str:
        return _digest([self.kind, self.question])


def _digest(value: object) -> str:
    return hashlib.sha256(jsontext.canonical(value)).hexdigest()


def take_turns(requesters: Iterable[Account]) -> None:
    """Make these callers' other transactions wait, so that two like requests cannot both find no earlier approval."""
    if ids := {requester.pk for requester in requesters}:
        # One order for everybody rules out a deadlock.
        list(Account.objects.filter(pk__in=ids).order_by("pk").select_for_update(no_key=True).values_list("pk"))


def by_reference(request: Request) -> Approval | None:
    """The approval that this reference already has. Ask even for a call that today's rules would not hold."""
    if not request.reference:
        return None
    earlier = Approval.objects.exclude(reference="").filter(requester=request.requester, reference=request.reference)
    approval = earlier.first()
    if approval and approval.asked != request.digest:
        detail = f"The reference `{request.reference}` was used for another request. Use a new one for a new request."
        raise Invalid.at("", "reference_reused", detail)
    return approval


@transaction.atomic
def hold(
    request: Request, *, title: str, details: object, handout: object, grounds: Sequence[Ground], alone: bool = False
) -> tuple[Approval, bool]:
    """The approval for this request, and whether it is an earlier one. With `alone` it is never taken for a repeat."""
    take_turns([request.requester])
    content = _digest([request.digest, handout])
    if not alone and (earlier := by_reference(request) if request.reference else _by_content(request, content)):
        return earlier, True

    window = min(ground.expires_in for ground in grounds)
    now = timezone.now()
    approval = Approval.objects.create(
        kind=request.kind,
        title=title,
        requester=request.requester,
        reference=request.reference,
        asked=request.digest,
        content=content,
        details=details,
        handout=handout,
        created_at=now,
        window=window,
        expires_at=now + window,
    )
    Need.objects.bulk_create(
        Need(
            approval=approval,
            reason=ground.reason,
            approvals=ground.approvals,
            queue=Queue.objects.get(name=ground.queue) if ground.queue else None,
        )
        for ground in grounds
    )
    after = {"status": approval.status, "expires_at": approval.expires_at}
    log(
        "approval.requested",
        f"approval:{approval.id}",
        f"Asked for approval: {title}",
        actor=request.requester,
        after=after,
    )
    return approval, False


def _by_content(request: Request, content: str) -> Approval | None:
    now = timezone.now()
    stands = Q(status__in=OPEN, expires_at__gt=now) | Q(status=Status.REJECTED, settled_at__gt=now - REJECTION_STANDS)
    return Approval.objects.filter(stands, content=content, requester=request.requester).order_by("-id").first()
