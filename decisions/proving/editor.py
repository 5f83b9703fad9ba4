"""Findings as the editor shows them. The shape is `Findings` in frontend/proving/findings.ts."""

from typing import Any

from msgspec.structs import asdict

import dmn
from decisions.compiled import draft_model
from decisions.models import RuleSet
from decisions.proving import soundness
from dmn import feel, plain
from dmn.analysis import Finding
from dmn.analysis.proofs import Verdict
from dmn.analysis.proofs.witness import all_facts
from dmn.document import Table
from dmn.engine.graph import reach
from dmn.facts.readers import tolerant_reader


def findings(ruleset: RuleSet) -> object:
    model = draft_model(ruleset)
    found = soundness.examine(model, soundness.TYPING_SECONDS)
    runs = soundness.can_run(model)
    unproved = [verdict for verdict in found.guarantees if runs and verdict.status != "proved"]
    listed = [finding for finding in found.findings if runs or finding.kind != "not_proved"]
    # That nothing matches in an empty table is no news.
    empty = {id for id, compiled in model.tables.items() if not compiled.table.rules and not compiled.table.inputs}
    listed = [finding for finding in listed if finding.decision not in empty]
    return {
        "revision": ruleset.revision,
        "problems": [
            *(_verdict(model, verdict) for verdict in unproved),
            *(_finding(model, finding) for finding in listed),
        ],
        "verdicts": [verdict.status for verdict in found.guarantees],
    }


def _facts(model: dmn.Model, example: dict[str, Any]) -> dict[str, feel.Value]:
    """By the facts' names."""
    return tolerant_reader([fact.as_field() for fact in all_facts(model) if fact.key in example])(example)


def _problem(model: dmn.Model, flaw: soundness.Flaw) -> dict[str, Any]:
    """The example becomes FEEL by the facts' names, as "try it" holds it."""
    if flaw.example is None:
        return asdict(flaw)
    facts = _facts(model, flaw.example)
    return asdict(flaw) | {"example": {name: feel.to_text(value) for name, value in facts.items() if value is not None}}


def _verdict(model: dmn.Model, verdict: Verdict) -> dict[str, Any]:
    problem = _problem(model, soundness.of_verdict(verdict)) | {"where": f"Guarantee {verdict.guarantee + 1}"}
    if verdict.example is not None:
        facts = model.signature().measures.facts.label(_facts(model, verdict.example))
        problem["shown"] = [(fact.name, _in_words(facts.get(fact.name))) for fact in model.signature().facts]
    return problem


def _in_words(value: feel.Value) -> str:
    return "left out" if value is None else plain.say_value(value)


def _finding(model: dmn.Model, finding: Finding) -> dict[str, Any]:
    shown = _problem(model, soundness.of_finding(model, finding))
    shown |= {"related": finding.related, "advice": finding.severity == "info"}
    if finding.example is not None and not _is_called(model, finding.decision):
        shown["tried"] = finding.decision
    logic = next((one.logic for one in model.definitions.decisions if one.id == finding.decision), None)
    if finding.cells is not None and isinstance(logic, Table):
        shown["cells"] = {column.id: cell for column, cell in zip(logic.inputs, finding.cells, strict=True)}
    return shown


def _is_called(model: dmn.Model, decision: str | None) -> bool:
    """Whether a call runs it. If not, its example has to be tried on the decision itself."""
    plan = model.plan() if model.entry else None
    return plan is not None and not plan.errors and any(unit.id == decision for unit in reach([plan.target]))
