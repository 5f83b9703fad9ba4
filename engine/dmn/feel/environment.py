"""What the compiler knows at one place in a tree: the names in scope and, where declared, their types."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from dmn.errors import Error
from dmn.feel import syntax as s
from dmn.feel.builtins import ADVICE, BUILTINS
from dmn.feel.messages import near_name_hint, shortened
from dmn.feel.names import Names
from dmn.feel.scope import Evaluator, Scope
from dmn.feel.types import TYPES, ContextType, FunctionType, ListType, RangeType, Type
from dmn.feel.values import Value
from dmn.feel.walk import Counts, counts

INPUT = "?"


def located(error: Error, span: s.Span) -> Error:
    """The error, placed here unless something further in has placed it."""
    error.span = error.span or span
    return error


def locating(run: Evaluator, span: s.Span) -> Evaluator:
    """The same closure, with its errors `located`. The commonest nodes do this themselves, to save a call."""

    def evaluate(scope: Scope) -> Value:
        try:
            return run(scope)
        except Error as error:
            raise located(error, span) from None

    return evaluate


def item_type(kind: Type | None) -> Type | None:
    """The type of a list's items. Anything else counts as a list of one."""
    structure = kind and kind.structure
    return structure.item if isinstance(structure, ListType) else kind


def declared_fields(kind: Type | None) -> Mapping[str, Type]:
    """The fields of a structure, or of the structures in a list; none if they are not known."""
    item = item_type(kind)
    structure = item and item.structure
    return structure.fields if isinstance(structure, ContextType) else {}


@dataclass(slots=True)
class Environment:
    names: Names
    compiler: Callable[[s.Node, Environment], Evaluator]
    local: dict[str, Type | None] = field(default_factory=dict)
    parent: Environment | None = None
    # In a filter over items of unknown type, any name may be a field.
    open: bool = False
    counted: dict[int, Counts] = field(default_factory=dict)

    def counts(self, part: s.Part) -> Counts:
        return counts(part, self.counted)

    def compile(self, node: s.Node) -> Evaluator:
        return self.compiler(node, self)

    def compile_passed(self, node: s.Node) -> Evaluator:
        """Compiles a value that is only handed on, which may thus be a built-in function, as in `sort(x, before)`."""
        if isinstance(node, s.Name) and node.name in BUILTINS and not self.knows(node.name) and not self.open:
            name, function = node.name, BUILTINS[node.name]
            return lambda scope: scope.get(name, function)
        return self.compile(node)

    def inner(self, local: dict[str, Type | None], *, open: bool = False) -> Environment:
        return replace(self, local=local, parent=self, open=self.open or open)

    def _owner(self, name: str) -> Environment | None:
        place: Environment | None = self
        while place is not None and name not in place.local:
            place = place.parent
        return place

    def knows(self, name: str) -> bool:
        return self._owner(name) is not None or name in self.names

    def _all(self) -> list[str]:
        return [*self.local, *(self.parent._all() if self.parent else self.names.all())]

    def unknown(self, node: s.Name, *, called: bool = False) -> Error:
        name = node.name
        hint = near_name_hint(name, [*self._all(), *(BUILTINS if called else ("true", "false", "null"))])
        if called and name in ADVICE:
            hint = ADVICE[name]
        elif not hint and not called:
            hint = f'If it is text, put it in double quotes: `"{shortened(name)}"`.'
        return Error("unknown_name", f"`{shortened(name)}` is not known here.", hint=hint, span=node.span)

    def type_of(self, node: s.Node) -> Type | None:
        """The declared type, as far as it tells which fields there are: a list and its items are not told apart."""
        match node:
            case s.Name(name) if not self.open:
                owner = self._owner(name)
                return owner.local[name] if owner else self.names.type_of(name)
            case s.Path(source, name):
                return declared_fields(self.type_of(source)).get(name)
            case s.Filter(source):
                return self.type_of(source)
        return None

    def check_field(self, node: s.Path) -> None:
        fields = declared_fields(self.type_of(node.source))
        if fields and node.name not in fields:
            hint = near_name_hint(node.name, fields) or f"It has: {shortened(', '.join(fields))}."
            raise Error(
                "unknown_name", f"There is no field `{shortened(node.name)}` here.", hint=hint, span=node.name_span
            )

    def resolve(self, node: s.TypeName) -> Type:
        arguments = [self.resolve(argument) for argument in node.arguments]
        if not arguments:
            if kind := self.names.types.get(node.name) or TYPES.get(node.name):
                return kind
            hint = near_name_hint(node.name, [*self.names.types, *TYPES])
            raise Error("unknown_name", f"`{shortened(node.name)}` is not a known type.", hint=hint, span=node.span)
        if node.name == "context":
            return ContextType(dict(zip(node.keys, arguments, strict=True)))
        if node.name == "function":
            return FunctionType(arguments[:-1], arguments[-1])
        return ListType(arguments[0]) if node.name == "list" else RangeType(arguments[0])
