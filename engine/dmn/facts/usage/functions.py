"""What FEEL's built-in functions do with the values that they are given."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import get_args

from dmn import feel
from dmn.facts.usage.kinds import ALL, Constraints, Kinds, kinds_of_classes, narrow
from dmn.facts.usage.values import NOTHING, NULL, Computed, ContextValue, Flow, ListValue, items_of, only, side, union
from dmn.feel import syntax as s
from dmn.feel.builtins import CALLABLE
from dmn.feel.builtins.ranges import RELATIONS
from dmn.feel.builtins.registry import Overload

_NULL_TESTS = {"is defined", "isDefined", "isUndefined"}
_OF_ALL_ITEMS = {"sum", "product", "mean", "avg", "median", "stddev", "mode", "all", "any", "and", "or"}
_SAME_ITEMS = {"sublist", "append", "appendAll", "concatenate", "union", "insert before", "remove", "removeAll"}
_SAME_ITEMS |= {"reverse", "distinct values", "duplicate values", "flatten", "partition", "sort", "list replace"}
_LOOKS_FOR = {"list contains", "index of"}


@dataclass
class Builtins:
    """`field` reads a field of a value, and `call` calls a function that the logic has defined."""

    kinds: Constraints
    field: Callable[[Flow, str], Flow]
    call: Callable[[Flow, Sequence[Flow]], Flow]
    test_for_null: Callable[[Flow], None]

    def result(self, name: str, node: s.Call, given: Sequence[Flow]) -> Flow:
        forms = [form for form in CALLABLE[name].forms if form.takes(len(given), node.names)]
        if not forms:
            return NOTHING
        order = sorted(range(len(given)), key=lambda at: forms[0].names.index(node.names[at]) if node.names else at)
        nodes, values = [node.arguments[at] for at in order], [given[at] for at in order]
        if values and (special := self._special(name, nodes, values)) is not None:
            return special
        for at, value in enumerate(given):
            slots = [
                form.slots[form.names.index(node.names[at])] if node.names else form.slots_for(len(given))[at]
                for form in forms
            ]
            if not any(list in slot.classes for slot in slots):
                narrow(side(value), kinds_of_classes(each for slot in slots for each in slot.classes))
        kinds = frozenset(kind for form in forms for kind in _result_kinds(form))
        result = only(Computed(kinds or ALL, union(values), fixed=True))
        if name in RELATIONS:
            self.kinds.alike(side(values[0]), side(values[1]))
        elif name in ("time", "date and time") and values:
            self.kinds.on_one_clock(side(values[-1] | result))
        return result

    def _special(self, name: str, nodes: Sequence[s.Node], values: Sequence[Flow]) -> Flow | None:
        first, *others = values
        if name in _NULL_TESTS or name == "get or else":
            self.test_for_null(first)
            self.kinds.alike(side(first), side(union(others)))
            return union([first - NULL, *others]) if others else NOTHING
        if name == "is" and any(map(is_null, nodes)):
            self.test_for_null(union(value for value in values if value != NULL))
        elif name in _LOOKS_FOR and others:
            if is_null(nodes[1]):
                self.test_for_null(items_of(first))
            self.kinds.alike(side(items_of(first)), side(others[0]))
        elif name in _OF_ALL_ITEMS or name in ("min", "max"):
            items = union(values) if others else items_of(first, visited=True)
            if name in _OF_ALL_ITEMS:
                return NOTHING
            for other in others:
                self.kinds.alike(side(first), side(other))
            # An empty list gives null too, so a test of the result for null is none of the items.
            self.kinds.alike(side(items), side(result := only(Computed())))
            return result
        elif name in _SAME_ITEMS:
            if name == "sort" and others:
                self.call(others[0], [items_of(first, visited=True)] * 2)
            lists = [first] if name in ("sublist", "remove", "removeAll", "partition", "sort") else values
            return only(ListValue(items_of(union(lists)), first))
        elif name == "assert":
            return first
        elif name in ("context merge", "put all"):
            return union(values) if others else items_of(first)
        return self._of_context(name, nodes, values)

    def _of_context(self, name: str, nodes: Sequence[s.Node], values: Sequence[Flow]) -> Flow | None:
        if name not in ("get value", "context put", "put") or len(nodes) < 2:
            return None
        keys = nodes[1].items if isinstance(nodes[1], s.ListOf) else (nodes[1],)
        names = [key.value for key in keys if isinstance(key, s.Literal) and type(key.value) is str]
        if len(names) < len(keys):
            return NOTHING
        if name != "get value":
            return only(ContextValue({names[0]: values[-1]}, values[0])) if len(names) == 1 else NOTHING
        found = values[0]
        for key in names:
            found = self.field(found, key)
        return found


def is_null(node: s.Node) -> bool:
    return isinstance(node, s.Literal) and node.value is None


@cache
def _result_kinds(form: Overload) -> Kinds:
    returns = inspect.signature(form.code).return_annotation
    if returns is feel.temporal.Temporal:
        return kinds_of_classes(feel.TYPES["duration"].classes)
    return kinds_of_classes(each for each in get_args(returns) or [returns] if isinstance(each, type))
