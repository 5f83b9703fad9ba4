"""Settles what the names in an uploaded decision mean.

The standard reads a required decision by its name. Camunda 7 reads it by the names of its outputs, Camunda 8 by its
id, and some tools by the name of its variable.
"""

from collections.abc import Mapping

from dmn import document as doc
from dmn.formats.inference.scan import Scan
from dmn.naming import UniqueNames
from dmn.rewriting import names_in


class Links:
    """`variables` and `lenient` are as for `infer`."""

    def __init__(self, model: doc.Definitions, variables: Mapping[str, str], *, lenient: bool) -> None:
        self.known = set(_model_names(model))
        self._model, self._lenient = model, lenient
        self._read_by_name: list[tuple[doc.Decision, str, str]] = []
        self._facts = {fact.name: fact.id for fact in model.facts}
        self._decisions = {decision.id: decision for decision in model.decisions}
        self._labels = {decision.name for decision in model.decisions} if lenient else set()
        self._variables = {id: name for name, id in variables.items()}
        self._fact_variables = {self._variables[id]: id for id in self._facts.values() if id in self._variables}
        self._offered = {name for decision in model.decisions for name in (decision.name, *self._other_names(decision))}

    def resolve(self, decision: doc.Decision, scan: Scan) -> set[str]:
        """Adds the aliases that the decision needs, and gives back the names that mean facts, declared or not."""
        facts = set()
        for name in scan.reads | scan.maybe:
            if name in decision.aliases:
                continue
            standard = name in self.known and name != decision.name and not self._lenient
            if standard or self._facts.get(name) in decision.requires:
                facts |= {name} & self._facts.keys()
            elif target := self._required(decision, name, scan):
                if target in self._decisions and self._decisions[target].name == name:
                    self._read_by_name.append((decision, name, target))
                else:
                    decision.aliases[name] = target
            elif name in self._fact_variables and name not in self.known:
                decision.aliases[name] = self._fact_variables[name]
            elif name in self._facts or (name in scan.reads and self._is_free(name, decision)):
                facts.add(name)
        return facts

    def rename_labels(self) -> None:
        """In Camunda a decision's name is a label, which may repeat. Here it must be the decision's own."""
        names = UniqueNames(fact.name for fact in self._model.facts)
        for decision in self._model.decisions:
            decision.name = names.like(decision.name + " decision" * (decision.name in names.taken), " ")
        for decision, name, target in self._read_by_name:
            if self._decisions[target].name != name:
                decision.aliases[name] = target

    def _is_free(self, name: str, decision: doc.Decision) -> bool:
        return name not in self.known or name == decision.name or name in self._labels

    def _required(self, decision: doc.Decision, name: str, scan: Scan) -> str | None:
        """The id of what the name means among the decisions that this one requires, directly or not."""
        found, seen = [decision], {decision.id}
        for current in found if name in self._offered else ():
            if current is not decision:
                # Where a table and one of its columns share a name, the use tells Camunda 8 from Camunda 7.
                if name in (current.id, current.name) and any(len(path) > 1 and path[0] == name for path in scan.paths):
                    return current.id
                if target := self._other_names(current).get(name, name == current.name and current.id):
                    return target
            found += [self._decisions[id] for id in current.requires if id in self._decisions and id not in seen]
            seen.update(current.requires)
        return None

    def _other_names(self, decision: doc.Decision) -> dict[str, str]:
        outputs = decision.logic.outputs if isinstance(decision.logic, doc.Table) else []
        names = dict.fromkeys((decision.id, self._variables.get(decision.id, decision.id)), decision.id)
        return names | {one.name: one.id if len(outputs) > 1 else decision.id for one in outputs if one.name}


def _model_names(model: doc.Definitions) -> list[str]:
    """The names of a model's parts, and of those that it imports."""
    imported = {other.namespace: other for other in model.imported}
    names = names_in(model)
    for entry in model.imports:
        others = names_in(imported[entry.namespace]) if entry.namespace in imported else []
        names += [entry.name, *(f"{entry.name}.{name}" for name in others)] if entry.name else others
    return names
