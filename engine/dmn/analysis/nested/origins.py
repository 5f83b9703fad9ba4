"""Where a table inside other logic gets its values, as far as they are simply facts, their fields, or their items.

In `for one in order.lines return Fee(one.price)`, the function's parameter is `("order", "lines", 0, "price")`.
"""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import takewhile
from operator import is_not

from dmn import document as doc
from dmn import feel
from dmn.compiler.parts import CompiledPart
from dmn.facts.usage.trees import tree_of, untyped
from dmn.feel import syntax as s
from dmn.feel.walk import children, is_condition
from dmn.model import Model

# A fact's name, and then names of fields. A 0 stands for any item of a list.
type Origin = tuple[str | int, ...]


class _Logic:
    """One decision's or function's logic, as a syntax tree."""

    def __init__(self, part: CompiledPart) -> None:
        self.part = part
        self.nodes = list(feel.walk(tree_of(part.logic, part.names)))
        self._parents = {id(child): node for node in self.nodes for child in children(node)}

    def origin(self, node: s.Node) -> Origin | None:
        match node := untyped(node):
            case s.Path(source, name):
                return (outer := self.origin(source)) and (*outer, name)
            case s.Name(name) if definition := self._definition(node):
                return self._item(definition) if isinstance(definition, s.Loop) else None
            case s.Name(name) if name in self.part.bindings:
                other = self.part.bindings[name][0]
                return (other.key,) if isinstance(other.source, doc.Fact) else None
        return None

    def _definition(self, use: s.Name) -> s.Part | None:
        """The nearest part of the tree that gives the name a meaning."""
        node: s.Part = use
        while parent := self._parents.get(id(node)):
            defining: list[tuple[str, s.Part]] = []
            match parent:
                case s.For(loops) | s.Quantified(_, loops):
                    defining = [(one.name, one) for one in takewhile(partial(is_not, node), loops)]
                case s.Lambda(parameters):
                    defining = [(one.name, one) for one in parameters]
                case s.ContextOf(entries):
                    defining = [(one.key, one) for one in entries]
                case s.Filter(_, condition) if node is condition:
                    defining = [("item", parent)]
            if found := dict(defining).get(use.name):
                return found
            node = parent
        return None

    def _item(self, loop: s.Loop) -> Origin | None:
        items = loop.source
        while isinstance(items := untyped(items), s.Filter) and is_condition(items.condition):
            items = items.source
        return None if loop.end else (whole := self.origin(items)) and (*whole, 0)

    def variable(self, name: str) -> Origin | None:
        """Of the loops that call their item so, if they agree."""
        return _agreed(self._item(node) for node in self.nodes if isinstance(node, s.Loop) and node.name == name)

    def arguments(self, function: str, parameters: list[str]) -> Iterator[dict[str, Origin | None]]:
        """For each use of a function. One that is no call could give it anything."""
        calls = [node for node in self.nodes if isinstance(node, s.Call) and _is_named(node.function, function)]
        if len(calls) < sum(_is_named(node, function) for node in self.nodes):
            yield {}
        for call in calls:
            yield dict(zip(call.names or parameters, map(self.origin, call.arguments), strict=False))


def _agreed(found: Iterable[Origin | None]) -> Origin | None:
    distinct = set(found)
    return distinct.pop() if len(distinct) == 1 else None


def _is_named(node: s.Part, name: str) -> bool:
    return isinstance(node, s.Name) and node.name == name


def origins(model: Model, part: CompiledPart, table: doc.Table, around: list[doc.Logic]) -> dict[str, Origin]:
    """By the names that the boxes `around` the table give to it. Those that are computed are left out."""
    logic, found = _Logic(part), dict[str, Origin | None]()
    for box in around:
        if isinstance(box, doc.Function):
            names = [one.name for one in box.parameters]
            calls = list(_calls(model, logic, box, around, names))
            found |= {name: _agreed(call.get(name) for call in calls) for name in names}
        elif isinstance(box, doc.Loop) and box.operator != "filter":
            found[box.variable] = logic.variable(box.variable)
        else:
            found |= dict.fromkeys(doc.names_defined_by(box))
    if table.each:
        found[table.each.variable] = logic.variable(table.each.variable)
    return {name: origin for name, origin in found.items() if origin}


def _calls(
    model: Model, logic: _Logic, function: doc.Function, around: list[doc.Logic], parameters: list[str]
) -> Iterator[dict[str, Origin | None]]:
    if isinstance(logic.part.source, doc.KnowledgeModel) and logic.part.source.logic is function:
        for user in model.parts:
            for name in (name for name, (other, _) in user.bindings.items() if other is logic.part):
                yield from _Logic(user).arguments(name, parameters)
    for context in (box for box in around if isinstance(box, doc.Context)):
        for entry in (entry for entry in context.entries if entry.logic is function):
            # A context with no result of its own hands the function out.
            yield from logic.arguments(entry.name, parameters) if not context.entries[-1].name else [{}]
