"""A model's facts, decisions and functions, and how they are linked. All go by id, `namespace#id` if imported."""

from collections.abc import Iterator

from dmn.compiler.graph import Plan, dependency_order
from dmn.compiler.units import Unit
from dmn.document import Decision, Service
from dmn.model import Model


def decision_of(model: Model, id: str) -> Unit:
    """`Model` itself would take an id for the name of another decision, if there is one so named."""
    return next(unit for unit in model.units if unit.id == id and isinstance(unit.source, Decision | Service))


def top_plans(model: Model) -> Iterator[Plan]:
    """Of each decision that may answer a call, the entry decision first."""
    return (Plan(decision_of(model, id)) for id in (*filter(None, [model.entry]), *model.entry_choices))


def part_names(model: Model) -> dict[str, str]:
    return {unit.id: unit.source.name for unit in model.units}


def names_read(model: Model) -> dict[str, list[str]]:
    """For each part, the names of those that its logic really uses."""
    return {unit.id: [other.source.name for other in unit.links if other in unit.reads] for unit in model.units}


def parts_called(model: Model) -> set[str]:
    """Those that a call needs. A model that cannot run has none."""
    plan = model.plan() if model.entry else None
    return {unit.id for unit in dependency_order([plan.target])} if plan and not plan.errors else set()
