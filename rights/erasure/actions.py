"""Erasing facts, on request or when their time is up. What happened, when and by whom, stays on record."""

import re
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from itertools import batched, chain
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from access.api import idempotency
from access.authorization import Permission, authorize, is_limited, is_visible
from access.models import Account
from access.refusals import Forbidden, Invalid, NotFound
from approvals.actions import erasure
from approvals.models import OPEN, Approval
from audit import scrubbing, sealing
from audit.actions import SYSTEM, lock_chain, log
from audit.paging import pages
from decisions.models import DraftChange, Record
from decisions.proving.models import Replay
from decisions.records.search import first_id
from dmn import jsontext
from optimizer.actions import ending
from optimizer.models import Job
from rights.erasure import search
from rights.erasure.identifiers import Identifier
from rights.erasure.search import Matches, among
from toolbox.models import Verdict
from toolbox.selection.models import Correction, Pick, forget_before

MAX_TEXT = 255
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def find(*, actor: Account, call: str = "", value: str = "", fact: str = "") -> Matches:
    """What an erasure would reach: one `call`, by its id or its reference, or all that have a `value`."""
    authorize(actor, Permission.ERASE)
    if is_limited(actor):
        raise Forbidden("limited_token", "This looks through every rule set and toolset, so a limited token cannot.")
    if bool(call.strip()) == bool(value.strip()) or (fact and call):
        raise Invalid.at("", "bad_erasure", "Give either a call's id or reference, or the value of a fact.")
    return search.by_id_or_reference(call) if call.strip() else search.by_value(Identifier(value, fact))


def erase(id: UUID, *, actor: Account) -> int:
    """Erase a record or a verdict, with its repeats, approvals and reviews. Returns how many calls that touched."""
    authorize(actor, Permission.ERASE)
    # Not by `visible_to`: an administrator may erase calls, but not read them.
    call = Record.objects.filter(pk=id).first() or Verdict.objects.filter(pk=id).first()
    # A question outside any toolset lies beyond every limited token.
    if call is None or not is_visible(actor, call) or (is_limited(actor) and call.resource_name is None):
        raise NotFound("no_record", "There is no such record.")
    authorize(actor, Permission.ERASE, call)
    erase_all(matches := search.by_id(id), actor=actor)
    return len(matches.records) + len(matches.verdicts)


def erase_all(matches: Matches, *, actor: Account) -> None:
    """All or nothing. Reading the kept replies is slow, so most of that comes before the transaction."""
    authorize(actor, Permission.ERASE)
    began = timezone.now()
    replies = idempotency.find_replies(_reply_filter(matches))
    with transaction.atomic():
        # Rows are locked before the log is, as in every action. Once they are, nothing more can join them.
        for model, ids in ((Job, matches.jobs), (Approval, matches.approvals)):
            for rows in among(model, "pk", ids):
                list(rows.order_by("pk").select_for_update(no_key=True).values_list("pk"))
        lock_chain()
        matches.add_related()
        idempotency.erase_replies([*replies, *idempotency.find_replies(_reply_filter(matches), since=began)])
        ending.erase(matches.jobs, actor=actor)
        for some in batched(sorted(matches.approvals), 200):
            erasure.erase(some, actor=actor, why="request")
        for rows in (*among(Record, "pk", matches.records), *among(Verdict, "pk", matches.verdicts)):
            sealing.erase(rows, actor=actor, why="request")
        for rows in among(Record, "pk", matches.records):
            # Their totals name outcomes.
            Replay.objects.filter(ruleset__in=rows.values("ruleset")).delete()
        # They may hold a test case that has left its draft. Editors then fetch the whole draft instead.
        DraftChange.objects.exclude(delta="").update(delta="")
        for rows in (*among(Pick, "pk", matches.picks), *among(Correction, "pk", matches.corrections)):
            rows.delete()
        if others := len(matches.jobs) + len(matches.picks) + len(matches.corrections):
            summary = f"Erased {others:,} of the jobs and the requests to select a tool"
            log(sealing.ERASED, "erasure", summary, actor=actor, after={"why": "request", "ids": []})
        transaction.on_commit(scrubbing.scrub, robust=True)


def _reply_filter(matches: Matches) -> Callable[[str], bool]:
    """Whether a reply names one of the calls. A refusal names none, but it may quote a reference or the value."""
    ids = set(map(str, matches.ids))
    calls = [rows for model in (Record, Verdict, Approval, Job) for rows in among(model, "pk", matches.ids)]
    references = {each for rows in calls for each in rows.exclude(reference="").values_list("reference", flat=True)}

    def concerns(body: str) -> bool:
        if not ids.isdisjoint(_UUID.findall(body)):
            return True
        if '"code"' not in body:
            return False
        problem = jsontext.restore(body)
        if problem.get("code") == "reference_reused":
            return any(f"`{each}`" in problem["detail"] for each in references)
        return matches.identifier is not None and matches.identifier.is_mentioned_in(problem)

    return concerns


def _older(rows: QuerySet[Any], moment: datetime, size: int) -> Iterator[list[UUID]]:
    """The ids of the rows made before this moment, some at a time."""
    return ([row.pk for row in page] for page in pages(rows.filter(pk__lt=first_id(moment)).only("pk"), size))


def erase_before(moment: datetime) -> None:
    """Erase what is older than this, except while people are still deciding on it."""
    settled = Approval.objects.filter(erased_at=None).exclude(status__in=OPEN)
    settled = settled.exclude(records__reviews__approval__status__in=OPEN)
    # A review holds the facts of its record, so it is as old as that.
    reviews = settled.filter(review__record__lt=first_id(moment))
    reviews = reviews.exclude(review__record__reviews__approval__status__in=OPEN)
    for ids in chain(_older(settled, moment, 200), _older(reviews, timezone.now() + timedelta(seconds=1), 200)):
        erasure.erase(ids, actor=SYSTEM, why="retention")
    waiting = Q(approval__status__in=OPEN)
    under_review = Q(reviews__approval__status__in=OPEN)
    for rows in (Record.objects.exclude(waiting | under_review), Verdict.objects.exclude(waiting)):
        for ids in _older(rows.filter(erased_by=None), moment, sealing.BATCH):
            sealing.erase(rows.model.objects.filter(pk__in=ids), actor=SYSTEM, why="retention")
    ending.erase_before(moment)
    forget_before(moment)
    idempotency.erase_replies_before(moment)
