"""Replacing a name wherever a model's texts use it, and what may be a name."""

from collections.abc import Callable, Collection, Iterator

from dmn import document as d
from dmn import feel
from dmn.errors import Error
from dmn.feel import syntax as s
from dmn.naming import normal_name
from dmn.parsing import Tree, is_name, try_parse_cell

type Finder = Callable[[Tree], list[s.Span]]

MAX_NAME_LENGTH = 200
_RESERVED = {"result", "held", "true", "false", "null", "and", "or", "not", "in", "if", "then", "else", "for", "item"}


def uses_of(name: str) -> Finder:
    return lambda tree: [use.span for use in feel.free_names(tree) if use.name == name]


def names_in(model: d.Definitions) -> list[str]:
    return [part.name for part in d.all_parts(model)]


def checked_name(name: str, taken: Collection[str], reserved: Collection[str] = _RESERVED) -> str:
    name = " ".join(normal_name(name).split())
    if name in taken:
        raise Error("duplicate_name", f"The name `{name}` is taken.")
    if name in reserved:
        raise Error("bad_name", f"`{name}` has a meaning of its own in rules.", hint="Choose another name.")
    usable = len(name) <= MAX_NAME_LENGTH and is_name(name)
    if not usable or not (name[0].isalpha() or name[0] == "_") or any(sign in name for sign in '",()[]{}<>=:'):
        raise Error("bad_name", "A name starts with a letter, and has no quotes, commas or brackets.")
    return name


class Rewriter:
    """Replaces what `find` finds, in each text where no nearer name hides `root`.

    `each` is that of the table whose cells are being rewritten.
    """

    def __init__(self, model: d.Definitions, old: str, new: str, find: Finder, root: str) -> None:
        self.model, self.old, self.new, self.find, self.root = model, old, new, find, root
        outputs = [output.name for _, table in d.decision_tables(model) for output in table.outputs]
        fields = [*filter(None, outputs), *(item.name for item in d.all_types(model))]
        self.names = feel.Names([*names_in(model), "result", "held"], fields=fields)
        self.each: d.Each | None = None
        self.has_found = False
        self.foreign = {each.text for each in model.foreign.values()}
        self.word = next(iter(old.split()), "\0")

    def everything(self) -> None:
        for decision in self.model.decisions:
            self.logic(decision.logic, frozenset(decision.aliases))
        for function in self.model.knowledge:
            self.logic(function.logic, frozenset())
        for hold in self.model.holds:
            hold.when = self.text(hold.when)
        for guarantee in self.model.guarantees:
            guarantee.when, guarantee.then = self.text(guarantee.when), self.text(guarantee.then)

    def text(self, text: str, bound: frozenset[str] = frozenset(), *, tests: bool = False) -> str:
        if self.word not in normal_name(text) or self.root in bound or text in self.foreign:
            return text
        names = self.names.extended(bound) if bound else self.names
        if (tree := try_parse_cell(text, names, tests=tests)) is None:
            # It is marked as a problem already, and nothing can be told about its names.
            return text
        spans = sorted(set(self.find(tree)), reverse=True)
        self.has_found |= bool(spans)
        if spans and self.root == self.old and self.new in {*bound, *_bound_in(tree)}:
            raise Error("duplicate_name", f"`{self.new}` means something else in `{text[:60]}`.")
        for start, end in spans:
            text = text[:start] + self.new + text[end:]
        return text

    def logic(self, logic: d.Logic | None, bound: frozenset[str]) -> None:
        match logic:
            case d.LiteralExpression():
                logic.text = self.text(logic.text, bound)
            case d.Table():
                self.table(logic, bound)
            case d.Context():
                for entry in logic.entries:
                    self.logic(entry.logic, bound)
                    bound |= {entry.name}
            case d.Loop():
                self.logic(logic.items, bound)
                self.logic(logic.body, bound | {logic.variable or "item"})
            case d.Box():
                for child in d.children(logic):
                    self.logic(child, bound.union(d.names_defined_by(logic)))

    def table(self, table: d.Table, bound: frozenset[str] = frozenset()) -> None:
        if table.each:
            table.each.items = self.text(table.each.items, bound)
            bound |= {table.each.variable}
        self.each = table.each
        for x, column in enumerate(table.inputs):
            column.expression = self.text(column.expression, bound)
            column.allowed = self.text(column.allowed, bound, tests=True)
            in_cells = bound | {column.variable} if column.variable else bound
            for rule in table.rules:
                rule.when[x : x + 1] = [self.text(text, in_cells, tests=True) for text in rule.when[x : x + 1]]
        for output in table.outputs:
            output.default = self.text(output.default, bound)
        for rule in table.rules:
            rule.then = [self.text(text, bound) for text in rule.then]
        self.each = None


def _bound_in(tree: Tree) -> Iterator[str]:
    for part in feel.walk(tree):
        if isinstance(part, s.Loop | s.Formal):
            yield part.name
        elif isinstance(part, s.Entry):
            yield part.key
