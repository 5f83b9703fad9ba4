"""All that the editor shows about a saved draft. Its shape is `Report` in frontend/sync/report.ts."""

from collections.abc import Mapping
from typing import Any

import dmn
from decisions import checks
from decisions.editor.typed import with_cause
from dmn import feel
from dmn.cases import CaseResult, run_cases
from dmn.engine.types import base_name, enumeration


def report(model: dmn.Model) -> dict[str, Any]:
    cases = run_cases(model)
    answering = [decision.id for decision in model.definitions.decisions] + ([model.entry] if model.entry else [])
    needs = {id: model.signature(id).facts for id in answering}
    facts = {fact.name: fact for specs in needs.values() for fact in specs}
    return {
        "problems": [with_cause(model, problem) for problem in checks.problems(model, cases)],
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
        **shape(fact.feel_type),
        "fields": [{"name": name, **shape(kind)} for name, kind in fields_of(fact.feel_type).items()],
        "optional": not fact.required,
        "default": "" if fact.default is None else feel.to_text(fact.default),
        "description": fact.description,
    }


def shape(kind: feel.Type) -> dict[str, str]:
    """What an input needs to know of a type, and what reading its text needs."""
    return {"type": base_name(kind), "allowed": ", ".join(feel.to_text(value) for value in enumeration(kind) or ())}


def fields_of(kind: feel.Type) -> Mapping[str, feel.Type]:
    return kind.structure.fields if isinstance(kind.structure, feel.ContextType) else {}


def _case(result: CaseResult) -> dict[str, Any]:
    outcome = result.outcome
    text = feel.to_text(outcome.result) if outcome and not outcome.errors else None
    return {"passed": result.passed, "result": text, "held": result.held}
