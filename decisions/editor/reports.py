"""All that the editor shows about a saved draft."""

from itertools import islice

from msgspec import Struct

import dmn
from decisions import checks
from decisions.compiled import draft_model
from decisions.editor.shapes import MOST_FIELDS, Field, Shape, shape
from decisions.models import RuleSet
from dmn import analysis, feel, plain, types
from dmn.analysis import CaseResult, run_cases
from dmn.editing import with_cause


class FieldPath(Struct):
    """A field at any depth. `unless` says when one that is required may be left out all the same."""

    path: str
    optional: bool
    unless: str


class Parameter(Field):
    """A fact as callers see it, with the model's own types resolved."""

    optional: bool
    default: str
    description: str
    paths: list[FieldPath]


class CaseRun(Struct):
    passed: bool
    result: str | None
    held: bool


class Report(Struct):
    """By decision id: all facts that it `needs`, the names that it `uses`, and the rules that no case reaches."""

    revision: int
    problems: list[dmn.Problem]
    entry: str
    facts: list[Parameter]
    result: Shape
    needs: dict[str, list[str]]
    uses: dict[str, list[str]]
    cases: list[CaseRun]
    unreached: dict[str, list[str]]


def report(ruleset: RuleSet) -> Report:
    model = draft_model(ruleset)
    cases = run_cases(model)
    answering = [decision.id for decision in model.definitions.decisions] + ([model.entry] if model.entry else [])
    needs = {id: model.signature(model.find_decision(id)).facts for id in answering}
    # What the entry decision asks of a fact counts, since callers meet that.
    facts = {fact.name: fact for specs in (*needs.values(), needs.get(model.entry or "", [])) for fact in specs}
    problems = [*checks.problems(model, cases), *checks.conflicts(ruleset, model)]
    return Report(
        revision=ruleset.revision,
        problems=[with_cause(model, problem) for problem in problems],
        entry=model.entry or "",
        facts=[_parameter(fact) for fact in facts.values()],
        result=shape(model.signature().result_type),
        needs={id: [fact.name for fact in specs] for id, specs in needs.items()},
        uses=analysis.names_read(model),
        cases=[_case(result) for result in cases.results],
        unreached=cases.unreached,
    )


def _parameter(fact: dmn.FactSpec) -> Parameter:
    return {
        **shape(fact.feel_type),
        "name": fact.name,
        "paths": [_path(*found) for found in islice(types.field_paths(fact.feel_type), MOST_FIELDS)],
        "optional": not fact.required,
        "default": "" if fact.default is None else feel.to_text(fact.default),
        "description": fact.description,
    }


def _path(path: str, field: types.Field) -> FieldPath:
    unless = field.unless
    note = f"{unless.field} is {' or '.join(map(plain.say_value, unless.values))}" if unless else ""
    return FieldPath(path, not field.required, note)


def _case(result: CaseResult) -> CaseRun:
    outcome = result.outcome
    text = feel.to_text(outcome.result) if outcome and not outcome.errors else None
    return CaseRun(result.passed, text, result.held)
