"""What Signavio adds to the standard's files.

Its multi-instance decision runs other decisions once for each item of a list. In the standard's terms that is a
decision service, called in a loop.
"""

from typing import NamedTuple

from dmn import document as doc
from dmn.formats.xml.kept import Element

_AGGREGATIONS = {
    "COLLECT": "{}",
    "SUM": "sum({})",
    "COUNT": "count({})",
    "MIN": "min({})",
    "MAX": "max({})",
    "ALLTRUE": "all({})",
    "ANYTRUE": "any({})",
    "ALLFALSE": "not(any({}))",
}


class MultiInstance(NamedTuple):
    items: str  # an expression
    iterator: str  # the id of the fact that stands for one item
    aggregation: str
    decision: str  # the id of the decision that runs for each


def multi_instance(decision: Element) -> MultiInstance | None:
    element = decision.find("{*}extensionElements/{*}MultiInstanceDecisionLogic")
    tags = ("iterationExpression", "iteratorShapeId", "aggregationFunction", "topLevelDecisionId")
    return None if element is None else MultiInstance(*(element.findtext("{*}" + tag, "").strip() for tag in tags))


def expand(model: doc.Definitions, loops: dict[str, MultiInstance]) -> None:
    """Gives each decision in `loops` its logic. One that is not understood stays without, and is reported as such."""
    facts = {fact.id: fact for fact in model.facts}
    decisions = {decision.id: decision for decision in model.decisions}
    for id, loop in loops.items():
        if loop.iterator not in facts or loop.decision not in decisions or loop.aggregation not in _AGGREGATIONS:
            continue
        decision, inputs = decisions[id], [loop.iterator]
        inputs += [other for other in _needs(loop.decision, decisions, loops) if other in facts.keys() - inputs]
        service = doc.Service(
            id=f"{id}-instance", name=f"{decision.name} instance", outputs=[loop.decision], input_facts=inputs
        )
        names = [facts[fact].name for fact in inputs]
        text = f"for {names[0]} in ({loop.items}) return {service.name}({', '.join(names)})"
        decision.logic = doc.LiteralExpression(id=f"{id}-loop", text=_AGGREGATIONS[loop.aggregation].format(text))
        model.services.append(service)


def untype_zips(model: doc.Definitions) -> None:
    """Its `zip` names fields by their labels, where the declared type has their names. So that type cannot hold."""
    for decision in model.decisions:
        if isinstance(decision.logic, doc.LiteralExpression) and decision.logic.text.startswith("zip("):
            decision.type = ""


def _needs(start: str, decisions: dict[str, doc.Decision], loops: dict[str, MultiInstance]) -> list[str]:
    """The ids of all that a decision requires, but for the items of any loops within it."""
    found, seen = [start], {start}
    for id in found:
        links = [*(decisions[id].requires if id in decisions else ()), *([loops[id].decision] if id in loops else ())]
        found += [other for other in dict.fromkeys(links) if other not in seen]
        seen.update(links)
    inner = {loops[id].iterator for id in found if id in loops}
    return [id for id in found if id not in inner]
