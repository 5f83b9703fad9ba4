"""The findings about some content, and the proofs of its guarantees."""

from typing import Any

from msgspec import Struct

import dmn
from decisions.models import digest_of
from decisions.proving.cache import ResultCache
from dmn import analysis
from dmn.analysis import GuaranteeResult, prove_guarantees

# For the findings, and as much again for the guarantees.
TYPING_SECONDS = 5
PUBLISHING_SECONDS = 20


class AnalysisProblem(dmn.Problem, frozen=True, kw_only=True):
    """A finding, or a guarantee that is not proved, among the content's problems."""

    rules: list[str] = []
    example: dict[str, Any] | None = None


class Soundness(Struct, frozen=True):
    """A finding whose severity is `error` blocks publishing, and so does a guarantee that is not `proved`."""

    findings: list[analysis.Finding]
    guarantees: list[GuaranteeResult]

    @property
    def is_settled(self) -> bool:
        states = [*(each.status for each in self.guarantees), *(each.kind for each in self.findings)]
        return "not_proved" not in states

    @property
    def proved(self) -> list[GuaranteeResult]:
        return [proof for proof in self.guarantees if proof.status == "proved"]


_results: ResultCache[Soundness] = ResultCache(lambda found: found.is_settled)


def examine(model: dmn.Model, seconds: float = PUBLISHING_SECONDS) -> Soundness:
    def work() -> Soundness:
        return Soundness(analysis.analyze(model, seconds=seconds), prove_guarantees(model, seconds=seconds))

    return _results.get(digest_of(dmn.encode(model.definitions).decode()), seconds, work)


def can_run(model: dmn.Model) -> bool:
    """If not, its own faults block publishing, and they say more than that nothing could be proved."""
    return model.entry is not None and all(problem.severity != "error" for problem in model.problems)


def analysis_problems(model: dmn.Model, found: Soundness) -> list[AnalysisProblem]:
    """What a publisher must see. Hints, such as that two rules could be one, are for the author alone."""
    unproved = [of_guarantee(proof) for proof in found.guarantees if proof.status != "proved"]
    return unproved + [of_finding(model, finding) for finding in found.findings if finding.severity != "info"]


def of_finding(model: dmn.Model, finding: analysis.Finding) -> AnalysisProblem:
    rule = finding.rules[0] if finding.rules else None
    hold = "" if finding.hold is None else f"Hold {finding.hold + 1}"
    where = analysis.part_names(model).get(finding.decision or "", hold)
    return AnalysisProblem(
        code=finding.kind,
        message=finding.message.removeprefix(f"{where}: "),
        severity="error" if finding.severity == "error" else "warning",
        place=dmn.Place(decision=finding.decision, rule=rule, column=finding.column, hold=finding.hold),
        where=where,
        rules=finding.rules,
        example=finding.example,
    )


def of_guarantee(proof: GuaranteeResult) -> AnalysisProblem:
    return AnalysisProblem(
        code=f"guarantee_{proof.status}",
        message=proof.message,
        place=dmn.Place(guarantee=proof.guarantee),
        rules=proof.rules,
        example=proof.example,
    )
