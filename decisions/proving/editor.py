"""Findings as the editor shows them. The shape is `Findings` in frontend/proving/findings.ts."""

from typing import Any

from msgspec.structs import asdict

import dmn
from decisions.compiled import draft_model
from decisions.models import RuleSet
from decisions.proving import soundness
from dmn import analysis, feel, plain
from dmn.analysis import Finding
from dmn.analysis.proofs import Verdict
from dmn.document import Table


def findings(ruleset: RuleSet) -> object:
    model = draft_model(ruleset)
    found = soundness.examine(model, soundness.TYPING_SECONDS)
    runs = soundness.can_run(model)
    unproved = [verdict for verdict in found.guarantees if runs and verdict.status != "proved"]
    listed = [finding for finding in found.findings if runs or finding.kind != "not_proved"]
    # That nothing matches in an empty table is no news.
    tables = {one.id: one.logic for one in model.definitions.decisions if isinstance(one.logic, Table)}
    empty = {id for id, table in tables.items() if not table.rules and not table.inputs and not table.each}
    listed = [finding for finding in listed if finding.decision not in empty]
    return {
        "revision": ruleset.revision,
        "problems": [
            *(_verdict(model, verdict) for verdict in unproved),
            *(_finding(model, finding) for finding in listed),
        ],
        "verdicts": [verdict.status for verdict in found.guarantees],
    }


def _problem(model: dmn.Model, flaw: soundness.Flaw) -> dict[str, Any]:
    """The example becomes FEEL by the facts' names, as "try it" holds it."""
    if flaw.example is None:
        return asdict(flaw)
    facts = analysis.read_example(model, flaw.example)
    return asdict(flaw) | {"example": {name: feel.to_text(value) for name, value in facts.items() if value is not None}}


def _verdict(model: dmn.Model, verdict: Verdict) -> dict[str, Any]:
    problem = _problem(model, soundness.of_verdict(verdict)) | {"where": f"Guarantee {verdict.guarantee + 1}"}
    if verdict.example is not None:
        facts = model.signature().measures.facts.label(analysis.read_example(model, verdict.example))
        problem["shown"] = [(fact.name, _in_words(facts.get(fact.name))) for fact in model.signature().facts]
    return problem


def _in_words(value: feel.Value) -> str:
    return "left out" if value is None else plain.say_value(value)


def _finding(model: dmn.Model, finding: Finding) -> dict[str, Any]:
    shown = _problem(model, soundness.of_finding(model, finding))
    shown |= {"related": finding.related, "advice": finding.severity == "info"}
    # The example of a decision that no call runs has to be tried on the decision itself.
    if finding.example is not None and finding.decision not in analysis.parts_called(model):
        shown["tried"] = finding.decision
    logic = next((one.logic for one in model.definitions.decisions if one.id == finding.decision), None)
    if finding.cells is not None and isinstance(logic, Table):
        shown["cells"] = {column.id: cell for column, cell in zip(logic.inputs, finding.cells, strict=True)}
    return shown
