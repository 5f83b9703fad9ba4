"""What an erasure reaches, told without any fact: an administrator may erase calls, but not read them."""

from collections import Counter
from datetime import datetime
from typing import Annotated
from uuid import UUID

from msgspec import Meta, Struct

from approvals.models import OPEN, Approval
from decisions.models import Record
from optimizer.models import Job
from rights.erasure.search import Matches, among
from toolbox.models import Verdict

MAX_LISTED = 100


class ErasedCall(Struct):
    id: UUID
    at: datetime
    caller: str
    to: Annotated[str, Meta(description="The rule set, the tool or the kind of job.")]
    status: str


class Erasure(Struct):
    erased: Annotated[bool, Meta(description="False after a dry run, and where nothing matches.")]
    records: Annotated[int, Meta(description="Calls to rule sets and to the guard.")]
    approvals: Annotated[int, Meta(description="With reviews.")]
    cancelled: Annotated[int, Meta(description="Those of the approvals that were still open.")]
    jobs: int
    selection_requests: int
    facts: Annotated[list[str], Meta(description="The names under which the value was found.")]
    other_facts: Annotated[list[str], Meta(description="Other names that have the value, in calls that are kept.")]
    rulesets: Annotated[list[str], Meta(description="Those whose rules or test cases have the value. That is kept.")]
    calls: Annotated[list[ErasedCall], Meta(description=f"The latest {MAX_LISTED}.")]


def summary_of(matches: Matches, *, erased: bool) -> Erasure:
    """Call it before erasing."""
    latest = sorted(matches.records | matches.verdicts | matches.jobs, reverse=True)[:MAX_LISTED]
    rows = [
        *Record.objects.filter(pk__in=latest).values_list("pk", "at", "caller__username", "ruleset__name", "status"),
        *Verdict.objects.filter(pk__in=latest).values_list("pk", "at", "caller__username", "tool", "status"),
        *Job.objects.filter(pk__in=latest).values_list("pk", "created_at", "requester__username", "kind", "status"),
    ]
    return Erasure(
        erased=erased and bool(matches),
        records=len(matches.records) + len(matches.verdicts),
        approvals=len(matches.approvals),
        cancelled=sum(each.filter(status__in=OPEN).count() for each in among(Approval, "pk", matches.approvals)),
        jobs=len(matches.jobs),
        selection_requests=len(matches.picks) + len(matches.corrections),
        facts=_commonest(matches.names),
        other_facts=_commonest(matches.other_names),
        rulesets=sorted(matches.rulesets),
        calls=[ErasedCall(*row) for row in sorted(rows, reverse=True)],
    )


def _commonest(names: Counter[str]) -> list[str]:
    return [name for name, _ in names.most_common(20) if name]
