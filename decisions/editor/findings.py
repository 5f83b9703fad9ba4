"""Findings as the editor shows them."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import asdict, replace

import dmn
from decisions.compiled import draft_model
from decisions.models import RuleSet
from decisions.proving import soundness
from dmn import analysis, feel, plain
from dmn.analysis import GuaranteeResult
from dmn.document import Table, decision_tables


class Finding(dmn.Problem, frozen=True, kw_only=True):
    """It is about `rules`, and `related` ones play a part. With `advice`, nothing is wrong, but it could be neater."""

    rules: list[str] = []
    related: list[str] = []
    advice: bool = False
    # FEEL by the facts' names, as "try it" holds it, and the same in words.
    example: dict[str, str] | None = None
    shown: list[tuple[str, str]] | None = None
    # The decision to try the example on, where a call would not run it.
    tried: str | None = None
    # The conditions of a gap's missing rule, by column id.
    cells: dict[str, str] | None = None


class Findings(Struct):
    revision: int
    problems: list[Finding]
    verdicts: list[Literal["proved", "refuted", "not_proved"]]


def findings(ruleset: RuleSet) -> Findings:
    model = draft_model(ruleset)
    found = soundness.examine(model, soundness.TYPING_SECONDS)
    runs = soundness.can_run(model)
    unproved = [proof for proof in found.guarantees if runs and proof.status != "proved"]
    listed = [finding for finding in found.findings if runs or finding.kind != "not_proved"]
    # That nothing matches in an empty table is no news.
    tables = {decision.id: table for decision, table in decision_tables(model.definitions)}
    empty = {id for id, table in tables.items() if not table.rules and not table.inputs and not table.each}
    listed = [finding for finding in listed if finding.decision not in empty]
    problems = [_guarantee(model, proof) for proof in unproved]
    problems += [_finding(model, finding, tables.get(finding.decision or "")) for finding in listed]
    return Findings(ruleset.revision, problems, [proof.status for proof in found.guarantees])


def _problem(model: dmn.Model, found: soundness.AnalysisProblem) -> Finding:
    problem = Finding(**asdict(found))
    if found.example is None:
        return problem
    facts = analysis.read_example(model, found.example)
    return replace(problem, example={name: feel.to_text(value) for name, value in facts.items() if value is not None})


def _guarantee(model: dmn.Model, proof: GuaranteeResult) -> Finding:
    problem = replace(_problem(model, soundness.of_guarantee(proof)), where=f"Guarantee {proof.guarantee + 1}")
    if proof.example is None:
        return problem
    facts = model.signature().measures.facts.label(analysis.read_example(model, proof.example))
    return replace(problem, shown=[(fact.name, _in_words(facts.get(fact.name))) for fact in model.signature().facts])


def _in_words(value: feel.Value) -> str:
    return "left out" if value is None else plain.say_value(value)


def _finding(model: dmn.Model, finding: analysis.Finding, table: Table | None) -> Finding:
    shown = _problem(model, soundness.of_finding(model, finding))
    if finding.example is not None and finding.decision not in analysis.parts_called(model):
        shown = replace(shown, tried=finding.decision)
    if finding.cells is not None and table:
        cells = {column.id: cell for column, cell in zip(table.inputs, finding.cells, strict=True)}
        shown = replace(shown, cells=cells)
    return replace(shown, related=finding.related, advice=finding.severity == "info")
