"""The findings about some content, and the verdicts on its guarantees."""

from typing import Any

from msgspec import Struct

import dmn
from decisions.proving.cache import ResultCache, digest
from dmn import analysis
from dmn.analysis import GuaranteeResult, prove_guarantees

# For the findings, and as much again for the guarantees.
TYPING_SECONDS = 5
PUBLISHING_SECONDS = 20


class Flaw(dmn.Problem, frozen=True, kw_only=True):
    """A finding, or a guarantee that is not proved, among the content's problems."""

    rules: list[str] = []
    example: dict[str, Any] | None = None


class Soundness(Struct, frozen=True):
    """A finding whose severity is `error` blocks publishing, and so does a guarantee that is not `proved`."""

    findings: list[analysis.Finding]
    guarantees: list[GuaranteeResult]

    @property
    def is_settled(self) -> bool:
        open_verdicts = [verdict for verdict in self.guarantees if verdict.status == "not_proved"]
        return not open_verdicts and all(finding.kind != "not_proved" for finding in self.findings)

    @property
    def proved(self) -> list[GuaranteeResult]:
        return [verdict for verdict in self.guarantees if verdict.status == "proved"]


_results: ResultCache[Soundness] = ResultCache(lambda found: found.is_settled)


def examine(model: dmn.Model, seconds: float = PUBLISHING_SECONDS) -> Soundness:
    def work() -> Soundness:
        return Soundness(analysis.analyze(model, seconds=seconds), prove_guarantees(model, seconds=seconds))

    return _results.get(digest(model), seconds, work)


def can_run(model: dmn.Model) -> bool:
    """If not, its own faults block publishing, and they say more than that nothing could be proved."""
    return model.entry is not None and all(problem.severity != "error" for problem in model.problems)


def flaws(model: dmn.Model, found: Soundness) -> list[Flaw]:
    """What a publisher must see. Hints, such as that two rules could be one, are for the author alone."""
    unproved = [of_verdict(verdict) for verdict in found.guarantees if verdict.status != "proved"]
    return unproved + [of_finding(model, finding) for finding in found.findings if finding.severity != "info"]


def of_finding(model: dmn.Model, finding: analysis.Finding) -> Flaw:
    rule = finding.rules[0] if finding.rules else None
    where = analysis.part_names(model).get(
        finding.decision or "", "" if finding.hold is None else f"Hold {finding.hold + 1}"
    )
    return Flaw(
        code=finding.kind,
        message=finding.message.removeprefix(f"{where}: "),
        severity="error" if finding.severity == "error" else "warning",
        place=dmn.Place(decision=finding.decision, rule=rule, column=finding.column, hold=finding.hold),
        where=where,
        rules=finding.rules,
        example=finding.example,
    )


def of_verdict(verdict: GuaranteeResult) -> Flaw:
    return Flaw(
        code=f"guarantee_{verdict.status}",
        message=verdict.message,
        place=dmn.Place(guarantee=verdict.guarantee),
        rules=verdict.rules,
        example=verdict.example,
    )
