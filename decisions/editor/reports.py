"""All that the editor shows about a saved draft. Its shape is `Report` in frontend/sync/report.ts."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import dmn
from decisions import checks
from decisions.editor.shapes import MOST_FIELDS, shape
from decisions.editor.typed import with_cause
from decisions.models import RuleSet
from dmn import feel, plain
from dmn.cases import CaseResult, run_cases
from dmn.engine import types


def report(ruleset: RuleSet, model: dmn.Model) -> dict[str, Any]:
    cases = run_cases(model)
    answering = [decision.id for decision in model.definitions.decisions] + ([model.entry] if model.entry else [])
    needs = {id: model.signature(id).facts for id in answering}
    # What the entry decision asks of a fact counts, since callers meet that.
    facts = {fact.name: fact for specs in (*needs.values(), needs.get(model.entry or "", [])) for fact in specs}
    problems = [*checks.problems(model, cases), *checks.conflicts(ruleset, model)]
    return {
        "problems": [with_cause(model, problem) for problem in problems],
        "entry": model.entry or "",
        "facts": [_parameter(fact) for fact in facts.values()],
        "result": shape(model.signature().result_type),
        "needs": {id: [fact.name for fact in specs] for id, specs in needs.items()},
        "uses": {unit.id: [other.source.name for other in unit.links if other in unit.reads] for unit in model.units},
        "cases": [_case(result) for result in cases.results],
        "unreached": cases.unreached,
    }


def _parameter(fact: dmn.FactSpec) -> dict[str, Any]:
    return {
        "name": fact.name,
        **shape(fact.feel_type),
        "paths": list(islice(_paths(fact.feel_type), MOST_FIELDS)),
        "optional": not fact.required,
        "default": "" if fact.default is None else feel.to_text(fact.default),
        "description": fact.description,
    }


def _paths(kind: feel.Type, above: str = "", around: tuple[feel.Type, ...] = ()) -> Iterator[dict[str, Any]]:
    """Its fields at any depth, with those of its items. A structure within itself is listed once."""
    item = types.innermost(kind)
    if (structure := types.undeclared(item) or item.structure) in around:
        return
    required = types.requirements(item)
    for name, field in types.fields_of(item).items():
        unless = required.get(name)
        note = f"{unless.field} is {' or '.join(map(plain.say_value, unless.values))}" if unless else ""
        yield {"path": above + name, "optional": name not in required, "unless": note}
        yield from _paths(field, f"{above}{name}.", (*around, structure))


def _case(result: CaseResult) -> dict[str, Any]:
    outcome = result.outcome
    text = feel.to_text(outcome.result) if outcome and not outcome.errors else None
    return {"passed": result.passed, "result": text, "held": result.held}
