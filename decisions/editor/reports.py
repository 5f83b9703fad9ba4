"""All that the editor shows about a saved draft. Its shape is `Report` in frontend/sync/report.ts."""

from typing import Any

import dmn
from decisions import checks
from dmn import feel
from dmn.cases import CaseResult, run_cases


def report(model: dmn.Model) -> dict[str, Any]:
    cases = run_cases(model)
    answering = [decision.id for decision in model.definitions.decisions] + ([model.entry] if model.entry else [])
    needs = {id: model.signature(id).facts for id in answering}
    facts = {fact.name: fact for specs in needs.values() for fact in specs}
    return {
        "problems": checks.problems(model, cases),
        "entry": model.entry or "",
        "facts": [_parameter(fact) for fact in facts.values()],
        "needs": {id: [fact.name for fact in specs] for id, specs in needs.items()},
        "uses": {unit.id: [other.source.name for other in unit.links if other in unit.reads] for unit in model.units},
        "cases": [_case(result) for result in cases.results],
        "unreached": cases.unreached,
    }


def _parameter(fact: dmn.FactSpec) -> dict[str, Any]:
    return {
        "name": fact.name,
        "type": fact.type,
        "allowed": allowed_text(fact),
        "optional": not fact.required,
        "default": "" if fact.default is None else feel.to_text(fact.default),
        "description": fact.description,
    }


def allowed_text(fact: dmn.FactSpec) -> str:
    return ", ".join(feel.to_text(value) for value in fact.allowed or ())


def _case(result: CaseResult) -> dict[str, Any]:
    outcome = result.outcome
    text = feel.to_text(outcome.result) if outcome and not outcome.errors else None
    return {"passed": result.passed, "result": text, "held": result.held}
