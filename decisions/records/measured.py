"""The units of recorded numbers, which are those of the version that answered."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from operator import or_

from django.db.models import Q

from decisions.models import Version
from decisions.records.final import Answer, Final
from dmn.engine.measuring import CallMeasures


def with_measures(ends: Sequence[Final]) -> list[Final]:
    """For a page. It takes one query for any number of records, and compiles no version."""
    wanted = {(end.record.ruleset_id, each.version) for end in ends for each in (end.first, end.last, *end.given)}
    if not wanted:
        return []
    versions = Version.objects.filter(reduce(or_, (Q(ruleset=ruleset, number=number) for ruleset, number in wanted)))
    rows = versions.values_list("ruleset", "number", "signature")
    known = {(ruleset, number): CallMeasures.stored_in(signature) for ruleset, number, signature in rows}

    def measured(end: Final) -> Final:
        def own(answer: Answer) -> Answer:
            return answer._replace(measures=known[end.record.ruleset_id, answer.version])

        return replace(end, first=own(end.first), last=own(end.last), given=list(map(own, end.given)))

    return list(map(measured, ends))
