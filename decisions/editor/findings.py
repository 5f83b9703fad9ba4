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
from dmn.document import Table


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
    unproved = [verdict for verdict in found.guarantees if runs and verdict.status != "proved"]
    listed = [finding for finding in found.findings if runs or finding.kind != "not_proved"]
    # That nothing matches in an empty table is no news.
    tables = {one.id: one.logic for one in model.definitions.decisions if isinstance(one.logic, Table)}
    empty = {id for id, table in tables.items() if not table.rules and not table.inputs and not table.each}
    listed = [finding for finding in listed if finding.decision not in empty]
    problems = [*(_verdict(model, verdict) for verdict in unproved), *(_finding(model, finding) for finding in listed)]
    return Findings(ruleset.revision, problems, [verdict.status for verdict in found.guarantees])


def _problem(model: dmn.Model, flaw: soundness.Flaw) -> Finding:
    problem = Finding(**asdict(flaw))
    if flaw.example is None:
        return problem
    facts = analysis.read_example(model, flaw.example)
    return replace(problem, example={name: feel.to_text(value) for name, value in facts.items() if value is not None})


def _verdict(model: dmn.Model, verdict: GuaranteeResult) -> Finding:
    problem = replace(_problem(model, soundness.of_verdict(verdict)), where=f"Guarantee {verdict.guarantee + 1}")
    if verdict.example is None:
        return problem
    facts = model.signature().measures.facts.label(analysis.read_example(model, verdict.example))
    return replace(problem, shown=[(fact.name, _in_words(facts.get(fact.name))) for fact in model.signature().facts])


def _in_words(value: feel.Value) -> str:
    return "left out" if value is None else plain.say_value(value)


def _finding(model: dmn.Model, finding: analysis.Finding) -> Finding:
    shown = _problem(model, soundness.of_finding(model, finding))
    if finding.example is not None and finding.decision not in analysis.parts_called(model):
        shown = replace(shown, tried=finding.decision)
    logic = next((one.logic for one in model.definitions.decisions if one.id == finding.decision), None)
    if finding.cells is not None and isinstance(logic, Table):
        cells = {column.id: cell for column, cell in zip(logic.inputs, finding.cells, strict=True)}
        shown = replace(shown, cells=cells)
    return replace(shown, related=finding.related, advice=finding.severity == "info")
