"""The units of recorded numbers, which are those of the version that answered."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from operator import or_

from django.db.models import Q

from decisions.models import Version
from decisions.records.final_outcome import Answer, FinalOutcome
from dmn.measures import CallMeasures


def with_measures(outcomes: Sequence[FinalOutcome]) -> list[FinalOutcome]:
    """For a page. It takes one query for any number of records, and compiles no version."""
    wanted = {
        (final.record.ruleset_id, each.version)
        for final in outcomes
        for each in (final.first, final.last, *final.given)
    }
    if not wanted:
        return []
    versions = Version.objects.filter(reduce(or_, (Q(ruleset=ruleset, number=number) for ruleset, number in wanted)))
    rows = versions.values_list("ruleset", "number", "signature")
    known = {(ruleset, number): CallMeasures.stored_in(signature) for ruleset, number, signature in rows}

    def measured(final: FinalOutcome) -> FinalOutcome:
        def own(answer: Answer) -> Answer:
            return answer._replace(measures=known[final.record.ruleset_id, answer.version])

        return replace(final, first=own(final.first), last=own(final.last), given=list(map(own, final.given)))

    return list(map(measured, outcomes))
