"""Settles what the names in an uploaded decision mean.

The standard reads a required decision by its name. Camunda 7 reads it by the names of its outputs, Camunda 8 by its
id, and some tools by the name of its variable.
"""

from collections.abc import Collection, Mapping
from itertools import count

from dmn import document as doc
from dmn.formats.survey import Survey


def model_names(model: doc.Definitions) -> list[str]:
    """The names of a model's parts, and of those that it imports."""
    imported = {other.namespace: other for other in model.imported}
    names = _own_names(model)
    for entry in model.imports:
        others = _own_names(imported[entry.namespace]) if entry.namespace in imported else []
        names += [entry.name, *(f"{entry.name}.{name}" for name in others)] if entry.name else others
    return names


def _own_names(model: doc.Definitions) -> list[str]:
    return [part.name for parts in (model.facts, model.decisions, model.knowledge, model.services) for part in parts]


def link_names(
    model: doc.Definitions,
    decision: doc.Decision,
    survey: Survey,
    known: Collection[str],
    variables: Mapping[str, str],
    *,
    loose: bool,
) -> set[str]:
    """Adds the aliases that the decision needs, and gives back the names that mean facts, declared or not."""
    facts = {fact.name: fact.id for fact in model.facts}
    required = _required(model, decision)
    offered = {name: id for other in reversed(required) for name, id in _other_names(other, variables).items()}
    offered |= {name: id for name, id in variables.items() if id in facts.values()}
    required_names = {other.name for other in required}
    labels = {other.name for other in model.decisions} if loose else {decision.name}
    found = set()
    for name in survey.reads | survey.maybe:
        if facts.get(name) in decision.requires:
            found.add(name)
        elif name in decision.aliases or (name in required_names and not (loose and name in offered)):
            continue
        elif name in offered and (loose or name not in known):
            decision.aliases[name] = offered[name]
        elif name in facts or (name in survey.reads and (name not in known or name in labels)):
            found.add(name)
    return found


def _required(model: doc.Definitions, decision: doc.Decision) -> list[doc.Decision]:
    """The decisions that it declares to need, and those that they do, the nearest first."""
    by_id = {other.id: other for other in model.decisions} if decision.requires else {}
    found = [by_id.pop(decision.id, decision)]
    for current in found:
        found += [by_id.pop(id) for id in current.requires if id in by_id]
    return found[1:]


def _other_names(decision: doc.Decision, variables: Mapping[str, str]) -> dict[str, str]:
    outputs = decision.logic.outputs if isinstance(decision.logic, doc.Table) else []
    names = {column.name: column.id for column in outputs if column.name}
    names |= {name: id for name, id in variables.items() if id == decision.id}
    return names | {decision.id: decision.id}


def rename_labels(model: doc.Definitions) -> None:
    """In Camunda a decision's name is a label, which may repeat. Here it must be the decision's own."""
    taken = {fact.name for fact in model.facts}
    for decision in model.decisions:
        if decision.name in taken:
            names = (f"{decision.name} decision" + f" {number}" * (number > 1) for number in count(1))
            decision.name = next(name for name in names if name not in taken)
        taken.add(decision.name)
