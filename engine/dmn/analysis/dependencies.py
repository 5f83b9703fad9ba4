"""A model's facts, decisions and functions, and how they are linked. All go by id, `namespace#id` if imported."""

from collections.abc import Iterator

from dmn.compiler.graph import Plan, dependency_order
from dmn.compiler.parts import CompiledPart
from dmn.document import Decision, Service
from dmn.model import Model


def decision_of(model: Model, id: str) -> CompiledPart:
    """`Model` itself would take an id for the name of another decision, if there is one so named."""
    return next(part for part in model.parts if part.id == id and isinstance(part.source, Decision | Service))


def top_plans(model: Model) -> Iterator[Plan]:
    """Of each decision that may answer a call, the entry decision first."""
    return (Plan(decision_of(model, id)) for id in (*filter(None, [model.entry]), *model.entry_choices))


def part_names(model: Model) -> dict[str, str]:
    return {part.id: part.source.name for part in model.parts}


def names_read(model: Model) -> dict[str, list[str]]:
    """For each part, the names of those that its logic really uses."""
    return {part.id: [other.source.name for other in part.links if other in part.reads] for part in model.parts}


def parts_called(model: Model) -> set[str]:
    """Those that a call needs. A model that cannot run has none."""
    plan = model.plan() if model.entry else None
    return {part.id for part in dependency_order([plan.target])} if plan and not plan.errors else set()
