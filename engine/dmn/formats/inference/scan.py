"""Parses all of a decision's texts, to learn which names it reads and how it uses them."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from dmn import document as doc
from dmn import feel
from dmn.compiler.foreign_languages import foreign_language
from dmn.compiler.references import path_of
from dmn.feel import Names, syntax
from dmn.formats.inference.usage import Gatherer, NameUsage, Path, kind_of
from dmn.parsing import try_parse, try_parse_tests
from dmn.tables.sets import literals


@dataclass(slots=True)
class ColumnUse:
    """What the cells of one column show. `computed` means that some cell's type is not evident."""

    column: doc.Input | doc.Output
    path: Path = ()
    kinds: set[str] = field(default_factory=set)
    strings: dict[str, None] = field(default_factory=dict)
    computed: bool = False
    fractions: bool = False


class Scan:
    """`reads` are the names that the logic does not define itself. `maybe` adds those that look like items' fields."""

    def __init__(self, model: doc.Definitions, names: Names, logic: doc.Logic | None) -> None:
        # In the order in which they first appear.
        self.paths: defaultdict[Path, NameUsage] = defaultdict(NameUsage)
        self.columns: list[ColumnUse] = []
        self.reads: dict[str, None] = {}
        self.maybe: dict[str, None] = {}
        self._model = model
        boxes = list(doc.boxes(logic))
        self._local = {name for box in boxes for name in doc.names_defined_by(box)}
        self._names = names.extended(self._local) if self._local else names
        for box in boxes:
            if isinstance(box, doc.Table):
                self._table(box)
            elif isinstance(box, doc.LiteralExpression):
                self.expression(box.text, box.id)

    def expression(self, text: str, key: str = "") -> syntax.Node | None:
        tree = try_parse(text, self._names)
        return tree if tree and key not in self._model.foreign and self._gather(tree, text) else None

    def _gather(self, tree: syntax.Node | syntax.Tests, text: str, column: Path = (), variable: str = "") -> bool:
        if isinstance(tree, syntax.Literal):
            return True
        called: set[syntax.Node] = {node.function for node in feel.walk(tree) if isinstance(node, syntax.Call)}
        if foreign_language(text) and any(name.name not in self._names for name in feel.free_names(tree)):
            return False  # `Math.floor(x)` is well-formed FEEL, but `Math` is no fact
        hidden = self._local | {variable}
        sure = [node.name for node in feel.free_names(tree, filters=False) if node not in called]
        unsure = [name for name in _filter_operands(tree, called) if name not in {*sure, *self.reads, *hidden}]
        for name in unsure:
            self.paths[(name,)].nullable = True
        self.reads |= {name: None for name in sure + unsure if name not in hidden}
        self.maybe |= {node.name: None for node in feel.free_names(tree) if node.name not in hidden}
        gatherer = Gatherer(self.paths, set(sure) - hidden, column, variable)
        for node in feel.walk(tree):
            gatherer.inspect(node)
        return True

    def _table(self, table: doc.Table) -> None:
        trees = [self.expression(column.expression, column.id) for column in table.inputs]
        for position, (column, tree) in enumerate(zip(table.inputs, trees, strict=True)):
            path = path_of(tree) if tree else ()
            use = ColumnUse(column, () if path and path[0] in self._local else path)
            for text in self._texts(table, column.id, (rule.when[position : position + 1] for rule in table.rules)):
                self._condition(text, use, column.variable)
            self.columns.append(use)
            if use.path:
                usage = self.paths[use.path]
                usage.used_as |= use.kinds
                usage.label = usage.label or column.label
        for position, output in enumerate(table.outputs):
            use = ColumnUse(output)
            cells = self._texts(table, output.id, (rule.then[position : position + 1] for rule in table.rules))
            for text in filter(None, (*cells, "" if output.id in self._model.foreign else output.default)):
                self._conclusion(self.expression(text), use)
            self.columns.append(use)

    def _texts(self, table: doc.Table, column: str, cells: Iterable[list[str]]) -> dict[str, None]:
        foreign = self._model.foreign
        in_feel = (cell for rule, cell in zip(table.rules, cells, strict=True) if f"{rule.id}/{column}" not in foreign)
        return {text: None for cell in (in_feel if foreign else cells) for text in cell if text != "-"}

    def _condition(self, text: str, use: ColumnUse, variable: str) -> None:
        if (tests := try_parse_tests(text, self._names)) is None:
            return
        for literal in literals(tests):
            _note_literal(literal, use)
        for item in tests.items:
            ends = _operands(item)
            if use.path and any(isinstance(end, syntax.Literal) and end.value is None for end in ends):
                self.paths[use.path].nullable = True
            if not all(isinstance(end, syntax.Literal) for end in ends):
                use.computed = True
                use.kinds |= {kind_of(end) for end in ends if end is not item} - {""}
                self._gather(item, text, use.path, variable)

    def _conclusion(self, tree: syntax.Node | None, use: ColumnUse) -> None:
        if isinstance(tree, syntax.Literal):
            _note_literal(tree, use)
        elif tree is not None:
            use.kinds |= {kind_of(tree)} - {""}
            use.computed |= not kind_of(tree)
            use.fractions = True


def _filter_operands(tree: syntax.Node | syntax.Tests, called: set[syntax.Node]) -> list[str]:
    """Names in filters that are more likely facts than fields, as `limit` is in `items[price > limit]`.

    They become optional facts, which is right either way: a field of that name takes precedence.
    """
    if not (filtered := set(feel.free_names(tree)) - set(feel.free_names(tree, filters=False)) - called):
        return []
    for node in feel.walk(tree):
        match node:
            case syntax.Comparison(_, tested) | syntax.Between(tested) | syntax.In(tested):
                filtered -= set(feel.free_names(tested))
    return [name.name for name in sorted(filtered, key=lambda name: name.span)]


def _note_literal(literal: syntax.Literal, use: ColumnUse) -> None:
    value = literal.value
    if value is not None:
        use.kinds.add(feel.type_name(value))
        if type(value) is str:
            use.strings[value] = None
        elif feel.type_name(value) == "number" and not feel.numbers.is_whole(value):
            use.fractions = True


def _operands(item: syntax.Node) -> tuple[syntax.Node, ...]:
    if isinstance(item, syntax.Interval):
        return item.low, item.high
    return (item.operand if isinstance(item, syntax.UnaryComparison) else item,)
