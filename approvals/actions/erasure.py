"""Erasing what a request was about. Who asked, who voted how, and how it ended all stay."""

import secrets
from collections.abc import Collection
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from approvals.actions import transitions
from approvals.models import OPEN, Amendment, Approval, Status, Vote
from approvals.references import reference_digest
from audit import states
from audit.actions import log
from audit.sealing import ERASED


@transaction.atomic
def erase(ids: Collection[UUID], *, actor: object, why: str) -> None:
    """An open one is cancelled first."""
    rows = Approval.objects.filter(pk__in=ids, erased_at=None).order_by("pk").select_for_update(no_key=True)
    if not (approvals := list(rows)):
        return
    with states.changing(*approvals):
        for approval in approvals:
            if approval.reference:
                approval.reference_digest = reference_digest(approval.requester_id, approval.reference)
            # The digests go too, since the facts could be found from them by trying.
            approval.asked = approval.content = approval.first_content = approval.similarity_key = secrets.token_hex(16)
            approval.reference = approval.keywords = approval.amended_keywords = approval.salt = ""
            approval.details, approval.payload, approval.erased_at = {}, {}, timezone.now()
            approval.save()
            if approval.status in OPEN:
                transitions.move(approval, Status.CANCELLED, actor=actor)
        Vote.objects.filter(approval__in=approvals).update(comment="", note="", for_customer="")
        Amendment.objects.filter(approval__in=approvals).update(changes={}, comment="")
    summary = f"Erased the content of {len(approvals):,} of the approvals"
    log(ERASED, "approvals.approval", summary, actor=actor, after={"why": why, "ids": [each.pk for each in approvals]})
