"""What a model's texts show about the names in them: their types, and whether they may be null."""

from collections import defaultdict
from dataclasses import dataclass, field

from dmn import feel
from dmn.compiler.references import split_path
from dmn.feel import syntax as s

type Path = tuple[str, ...]

_LIST_FUNCTIONS = {"count", "list contains", "sublist", "append", "concatenate", "insert before", "remove", "reverse"}
_LIST_FUNCTIONS |= {"index of", "union", "distinct values", "flatten", "sort", "string join", "is empty"}
_OF_ONE_LIST = {"sum", "min", "max", "mean", "median", "mode", "product", "stddev", "all", "any"}
_FIRST_ARGUMENTS = {
    "list": _LIST_FUNCTIONS,
    "string": {"contains", "starts with", "ends with", "matches", "string length", "upper case", "lower case"}
    | {"substring", "substring before", "substring after", "replace", "split"},
    "number": {"floor", "ceiling", "decimal", "modulo", "sqrt", "odd", "even"},
    "context": {"get value", "get entries"},
    "boolean": {"not"},
}
_RESULTS = {
    "number": {"count", "string length", "floor", "ceiling", "decimal", "modulo", "sqrt", "number", "sum", "mean"},
    "string": {"string", "upper case", "lower case", "substring", "string join", "replace"},
    "date": {"date", "today"},
    "date and time": {"date and time", "now"},
    "time": {"time"},
}


def kind_of(node: s.Node) -> str:
    """The name of an expression's type, if its form shows that."""
    match node:
        case s.Literal(value):
            return "" if value is None else feel.type_name(value)
        case s.ListOf() | s.For():
            return "list"
        case s.ContextOf():
            return "context"
        case s.If(_, then, otherwise):
            kinds = {kind_of(then), kind_of(otherwise)}
            return kinds.pop() if len(kinds) == 1 else ""
        case s.Arithmetic(operator, left, right):
            kinds = {kind_of(left), kind_of(right)} - {""}
            if operator in "+-":
                return kinds.pop() if kinds in ({"number"}, {"string"}) else ""
            return "number" if kinds <= {"number"} else ""
        case s.Call(s.Name(name)) if not feel.is_condition(node):
            return next((kind for kind, names in _RESULTS.items() if name in names), "")
    return "boolean" if feel.is_condition(node) else ""


@dataclass(slots=True)
class NameUsage:
    """About one name, or one path into it."""

    used_as: set[str] = field(default_factory=set)
    declared: set[str] = field(default_factory=set)
    allowed: set[str] = field(default_factory=set)  # each column's text, an empty one included
    nullable: bool = False
    label: str = ""


@dataclass(slots=True)
class Gatherer:
    """Notes in `paths` how a text uses these `names`. In a cell, `?` and `variable` stand for the `column`'s path."""

    paths: defaultdict[Path, NameUsage]
    names: set[str]
    column: Path
    variable: str

    def _usage(self, node: s.Node) -> NameUsage | None:
        root, fields = split_path(node)
        if isinstance(root, s.Input) or (isinstance(root, s.Name) and root.name == self.variable):
            return self.paths[(*self.column, *fields)] if self.column else None
        return self.paths[(root.name, *fields)] if isinstance(root, s.Name) and root.name in self.names else None

    def _note(self, node: s.Node, kind: str) -> None:
        if (usage := self._usage(node)) and kind:
            usage.used_as.add(kind)

    def inspect(self, node: s.Part) -> None:
        match node:
            case s.Name() | s.Path():
                self._note(node, "")
            case s.Comparison(_, left, right):
                for one, other in ((left, right), (right, left)):
                    self._note(one, kind_of(other))
                    if isinstance(other, s.Literal) and other.value is None and (usage := self._usage(one)):
                        usage.nullable = True
            case s.Between(value, low, high):
                self._note(value, kind_of(low) or kind_of(high))
            case s.Arithmetic(_, left, right) if kind := kind_of(node):
                self._note(left, kind)
                self._note(right, kind)
            case s.And(operands) | s.Or(operands):
                for operand in operands:
                    self._note(operand, "boolean")
            case s.If(condition):
                self._note(condition, "boolean")
            case s.Filter(source) | s.Loop(_, source, None):
                self._note(source, "list")
            case s.Call(s.Name(name), (first, *others), ()):
                self._call(name, first, alone=not others)

    def _call(self, name: str, first: s.Node, *, alone: bool) -> None:
        if name in ("is defined", "get or else") and (usage := self._usage(first)):
            usage.nullable = True
        elif name in _OF_ONE_LIST and alone:
            self._note(first, "list")
        else:
            self._note(first, next((kind for kind, names in _FIRST_ARGUMENTS.items() if name in names), ""))
