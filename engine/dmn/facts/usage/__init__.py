"""What the logic does with the facts, where their declarations are silent.

    usage = Usage(facts, parts, entry, site)
    usage.type_of(fact, consumers)      the fact's type, as callers must meet it

A field that a rule reads would be null if it were left out, and the rule would be skipped. So it is required, unless
the logic tests it for null. Likewise, a value with no type that is used as a date must be read as one.

`trees` makes one syntax tree of a decision's logic, and `flow` follows the facts through it, noting on each `FactPlace`
what happens to it. `kinds` narrows down the type of each place, and `refinement` turns the notes into types.
"""

from collections.abc import Collection, Mapping, Sequence

from dmn import document as doc
from dmn.compiler.graph import dependency_order
from dmn.compiler.parts import CompiledPart
from dmn.compiler.site import Site
from dmn.errors import Error
from dmn.facts.usage.flow import FlowAnalysis, TooComplex
from dmn.facts.usage.places import HOLDS, Consumer, FactPlace
from dmn.facts.usage.refinement import Refiner, is_open_to_use
from dmn.facts.usage.trees import parsed
from dmn.facts.usage.values import Ref, only
from dmn.feel import Type
from dmn.feel.messages import shortened
from dmn.naming import normal_name

__all__ = ["HOLDS", "Consumer", "Usage"]


class Usage:
    def __init__(
        self, facts: Mapping[str, CompiledPart], parts: Sequence[CompiledPart], entry: CompiledPart | None, site: Site
    ) -> None:
        """`site` is that of the holds, and `facts` go by the names under which those know them."""
        self._guarantee_text = normal_name(" ".join(f"{one.when} {one.then}" for one in site.model.guarantees))
        self._places = {part: FactPlace(part.type) for part in facts.values()}
        if any(is_open_to_use(part.type) for part in self._places):
            analysis = FlowAnalysis({part: only(Ref(place)) for part, place in self._places.items()})
            try:
                for part in dependency_order(parts, into_services=True):
                    analysis.follow(part)
                analysis.follow_holds([parsed(hold.when, site.names) for hold in site.model.holds], facts, entry)
            except (TooComplex, RecursionError):
                message = "The logic is too tangled to tell which fields it reads."
                site.remark(Error("limit", message, hint="Use fewer functions that call each other."))
            analysis.kinds.solve()
        for part, place in self._places.items():
            _mark(part, place)

    def type_of(self, fact: CompiledPart, consumers: Collection[Consumer]) -> Type:
        """Only what these decisions, or the `HOLDS`, read is required."""
        places = frozenset([self._places[fact]] if fact in self._places else [])
        return Refiner(set(consumers), self._guarantee_text).of(fact.type, places)


def _mark(part: CompiledPart, root: FactPlace) -> None:
    if not isinstance(fact := part.source, doc.Fact):
        return
    for field, paths in (("optional_fields", fact.optional_fields), ("required_fields", fact.required_fields)):
        for path in paths:
            if place := root.at(path):
                place.optional = field == "optional_fields"
            else:
                message = f"It has no field `{shortened(path)}` that could be {field.removesuffix('_fields')}."
                part.site().at(field=field).warn("unknown_field", message)
