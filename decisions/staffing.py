"""Holds that ask more of a queue than it has people for."""

import threading
from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta

from cachetools import LRUCache, cached

import dmn
from approvals.kinds import HoldReason
from approvals.models import Queue
from approvals.staffing import ActiveHold, Roster
from decisions.models import RuleSet, Version


def _hold_reasons(definitions: dmn.Definitions) -> list[HoldReason]:
    return [
        HoldReason(each.reason, each.approvals, each.queue, _lifetime(each.expires_in)) for each in definitions.holds
    ]


def _lifetime(text: str) -> timedelta:
    """One that cannot be read is a problem of its own."""
    with suppress(dmn.Error, OverflowError):
        if isinstance(duration := dmn.feel.read_duration(text.strip()), dmn.feel.DaysDuration):
            return timedelta(microseconds=duration.key // 1000)
    return timedelta.max


def problems(model: dmn.Model) -> list[dmn.Problem]:
    """For the default queue these are only warnings, since a new installation gets its rules before its people."""
    if not model.definitions.holds:
        return []
    roster = Roster()
    return [
        dmn.Problem(
            code="too_few_approvers",
            severity="error" if hold_reason.queue not in ("", Queue.DEFAULT) else "warning",
            message=f"This hold can never be met. {why}",
            hint="An administrator can add approvers. Or ask for fewer approvals.",
            place=dmn.Place(hold=index, field="approvals"),
            where=f"Hold {index + 1}",
        )
        for index, hold_reason in enumerate(_hold_reasons(model.definitions))
        if (why := roster.shortfall(hold_reason))
    ]


@cached(LRUCache(10_000), key=lambda version: version.digest, lock=threading.Lock())
def _published_hold_reasons(version: Version) -> list[HoldReason]:
    return _hold_reasons(dmn.decode(version.content))


def active_holds() -> Iterator[ActiveHold]:
    """The holds of the live versions."""
    for ruleset in RuleSet.objects.exclude(live=None).order_by("name"):
        for index, hold_reason in enumerate(_published_hold_reasons(ruleset.live) if ruleset.live else ()):
            yield ActiveHold(f"{ruleset}, hold {index + 1}", ruleset.get_absolute_url(), hold_reason, ruleset)
