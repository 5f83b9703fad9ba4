"""The units of recorded numbers, which are those of the version that answered."""

from collections.abc import Sequence
from dataclasses import replace

from django.db.models import Q

from decisions.models import Version
from decisions.records.final_outcome import Answer, FinalOutcome
from dmn.measures import CallMeasures


def with_measures(outcomes: Sequence[FinalOutcome]) -> list[FinalOutcome]:
    """For a page. It takes one query for any number of records, and compiles no version."""
    answers = [(final.record, each) for final in outcomes for each in (final.first, final.last, *final.given)]
    if not answers:
        return []
    wanted = {Q(ruleset=record.ruleset_id, number=answer.version) for record, answer in answers}
    versions = Version.objects.filter(Q(*wanted, _connector=Q.OR))
    rows = versions.values_list("ruleset", "number", "signature")
    known = {(ruleset, number): CallMeasures.stored_in(signature) for ruleset, number, signature in rows}

    def measured(final: FinalOutcome) -> FinalOutcome:
        def own(answer: Answer) -> Answer:
            return answer._replace(measures=known[final.record.ruleset_id, answer.version])

        return replace(final, first=own(final.first), last=own(final.last), given=list(map(own, final.given)))

    return list(map(measured, outcomes))
