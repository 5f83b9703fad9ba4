"""Replays: asking for one, and a worker's turn at it. A replay reads records, and writes only its own row."""

import time
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from functools import lru_cache
from typing import NamedTuple
from uuid import UUID

import msgspec
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from access.authorization import Permission, authorize
from access.db.pagination import PAGE_SIZE
from access.models import Account
from access.refusals import Invalid, NotFound
from approvals.masking import Mask
from audit.actions import log
from decisions.actions.drafts import locked
from decisions.compiled import content_model, version_model
from decisions.models import Record, RecordQuerySet, RuleSet, digest_of
from decisions.proving.models import Replay, ReplayQuerySet
from decisions.proving.soundness import can_run
from decisions.proving.tally import CallResult, RecordedCall, Tally, recorded_result, replayed_result
from dmn.measures import CallMeasures, Measures

KEPT = timedelta(days=7)
MAX_STALLS = 3
# After a turn the worker is free for other tasks, and the sweep hands the replay out again.
TURN_SECONDS = 15
_REPORT_SECONDS = 1
_CHUNK = 200

Status = Replay.Status


def content_of(ruleset: RuleSet, digest: str) -> str:
    """That of the draft, of a submission or of a version."""
    found = (
        RuleSet.objects.filter(pk=ruleset.pk, draft_digest=digest).values_list("draft", flat=True).first()
        or ruleset.submissions.filter(digest=digest).values_list("content", flat=True).first()
        or ruleset.versions.filter(digest=digest).values_list("content", flat=True).first()
    )
    if found is None:
        raise NotFound("no_content", "The draft has changed since this page was opened. Load the page again.")
    return found


def replays_of(ruleset: RuleSet, viewer: Account) -> QuerySet[Replay]:
    return ruleset.replays.filter(asked_by=viewer).defer("content").order_by("-id")


def calls_for(ruleset: RuleSet, viewer: Account) -> RecordQuerySet:
    rows = Record.objects.filter(ruleset=ruleset, erased_by=None).exclude(status=Record.Status.INQUIRY)
    return rows.with_outcome_for(viewer)


def start(ruleset: RuleSet, content: str, *, actor: Account) -> Replay:
    """It takes the place of their earlier replay of this rule set, unless that is of this content and under way."""
    authorize(actor, Permission.REPLAY_RECORDS, ruleset)
    if not can_run(content_model(content)):
        raise Invalid("draft_has_errors", "These rules have problems. Mend them first.")
    digest = digest_of(content)
    with transaction.atomic():
        earlier = replays_of(locked(ruleset), actor)
        if running := earlier.filter(digest=digest, status__in=Replay.OPEN).first():
            return running
        earlier.delete()
        summary = f"Replayed the calls of {ruleset}"
        log("replay.started", ruleset.subject, summary, actor=actor, after={"digest": digest})
        return ruleset.replays.create(asked_by=actor, digest=digest, content=content)


def tally_of(replay: Replay) -> Tally:
    tally = msgspec.convert(replay.tally, Tally)
    tally.shifts.sort(key=lambda shift: -shift.calls)
    return tally


def outdated() -> QuerySet[Replay]:
    return Replay.objects.filter(asked_at__lt=timezone.now() - KEPT)


def take_turn(id: UUID) -> None:
    """Any number of workers may try. One gets it, and goes on where the last one stopped."""
    rows = Replay.objects.all().select_related("ruleset", "asked_by").defer("ruleset__draft")
    for replay in rows.claim([id], status=Status.RUNNING, stalls=F("stalls") + 1):
        mine = Replay.objects.still_held(replay)
        if replay.stalls > MAX_STALLS:
            mine.release(status=Status.FAILED)
        else:
            _work(replay, mine)


def _work(replay: Replay, mine: ReplayQuerySet) -> None:
    tally, calls = tally_of(replay), calls_for(replay.ruleset, replay.asked_by)
    if replay.total is None:
        mine.update(total=calls.filter(id__lt=replay.cursor).count())
    began = reported = time.monotonic()
    for call, before, after, mask, _ in _replayed(replay, _newest_first(calls, replay.cursor)):
        tally.add(call.id, before, after, mask)
        if (now := time.monotonic()) - reported >= _REPORT_SECONDS:
            reported, goes_on = now, now - began < TURN_SECONDS
            save = mine.renew if goes_on else mine.release
            if not save(tally=tally, cursor=call.id, stalls=0) or not goes_on:
                return
    mine.release(status=Status.DONE, tally=tally, total=tally.done)


def _replayed(
    replay: Replay, calls: Iterable[RecordedCall]
) -> Iterator[tuple[RecordedCall, CallResult, CallResult, Mask, Measures]]:
    """Each call, with how it ended, how it would end, its mask, and the measures of its facts."""
    ruleset, model = replay.ruleset, content_model(replay.content)
    signatures = ruleset.versions.values_list("signature", flat=True)
    model_of = lru_cache(4)(lambda number: version_model(ruleset.version(number)))
    measures_of = lru_cache(100)(lambda number: CallMeasures.stored_in(signatures.get(number=number)))
    for call in calls:
        mask, measures = Mask(ruleset.sensitive, call.facts), measures_of(call.version)
        yield call, recorded_result(call, model_of, measures.result), replayed_result(model, call), mask, measures.facts


def _newest_first(calls: RecordQuerySet, below: UUID) -> Iterator[RecordedCall]:
    """In short queries: one long one would keep a snapshot open, and SQLite's log would grow behind it."""
    while chunk := list(calls.filter(id__lt=below).order_by("-id").values_list(*RecordedCall._fields)[:_CHUNK]):
        yield from map(RecordedCall._make, chunk)
        below = chunk[-1][0]


class ReplayedCall(NamedTuple):
    id: UUID
    at: datetime
    before: CallResult
    after: CallResult
    listed_facts: dict[str, object]
    shown_facts: object


def cases(replay: Replay, tally: Tally, after: str) -> tuple[list[ReplayedCall], str | None]:
    """A page of the calls that change, and the `after` of the next.

    They are worked out again for each look, so that the replay holds no facts that erasing a record would miss.
    """
    ids = [id for id in tally.cases if not after or str(id) < after]
    calls = calls_for(replay.ruleset, replay.asked_by).filter(id__in=ids[:PAGE_SIZE])
    rows = map(RecordedCall._make, calls.order_by("-id").values_list(*RecordedCall._fields))
    page = []
    for call, was, now, mask, measures in _replayed(replay, rows):
        facts = mask.facts(call.facts)
        page.append(ReplayedCall(call.id, call.at, was.masked(mask), now.masked(mask), facts, measures.label(facts)))
    return page, str(ids[PAGE_SIZE - 1]) if ids[PAGE_SIZE:] else None
