"""Boxed logic as one syntax tree, which uses each value as the logic does. It is not meant to be run."""

import re
from collections.abc import Callable, Hashable, Iterable, Sequence

from dmn import document as doc
from dmn import feel
from dmn.compiler.logic import field_names
from dmn.feel import Names
from dmn.feel import syntax as s
from dmn.feel.environment import INPUT
from dmn.parsing import try_parse, try_parse_tests
from dmn.tables.policies import gives_list

_AT = (0, 0)
_NULL = s.Literal(None, _AT)
_FIRST = s.Literal(feel.numbers.ONE, _AT)
_RESULT = "\0result"
_NUMBER, _STRING = re.compile(r"-?[0-9.]+"), re.compile(r'"[^"\\]*"')
_TEST_OF_NUMBERS = re.compile(r"[-0-9.<>=\[\](), ]+")


def parsed(text: str, names: Names) -> s.Node:
    return try_parse(text, names) or _NULL  # it is empty, or among the model's problems


def tree_of(logic: doc.Logic | None, names: Names) -> s.Node:
    boxes = list(doc.boxes(logic))
    local = [name for box in boxes for name in doc.names_defined_by(box)]
    if local:
        names = names.extended(local, fields=[name for box in boxes for name in field_names(box)])
    return _Builder(names).tree(logic)


def typed(node: s.Node, type: str) -> s.Node:
    return _let([(_RESULT, type, node)], s.Name(_RESULT, _AT)) if type else node


def untyped(node: s.Node) -> s.Node:
    """What `typed` was given."""
    match node:
        case s.Call(s.Lambda((s.Formal(name),), s.Name()), (inner,)) if name == _RESULT:
            return untyped(inner)
    return node


def _let(values: Sequence[tuple[str, str, s.Node]], body: s.Node) -> s.Node:
    """Each value has a name and a type."""
    function = s.Lambda(tuple(_formal(name, type) for name, type, _ in values), body, _AT)
    return s.Call(function, tuple(node for _, _, node in values), (), _AT)


def _formal(name: str, type: str) -> s.Formal:
    return s.Formal(name, s.TypeName(type, (), (), _AT) if type else None, _AT)


def _context(entries: Iterable[tuple[str, s.Node]]) -> s.Node:
    return s.ContextOf(tuple(s.Entry(name, value, _AT) for name, value in entries), _AT)


def _list(items: Iterable[s.Node]) -> s.Node:
    return s.ListOf(tuple(items), _AT)


def _any_of(nodes: Iterable[s.Node]) -> s.Node:
    return s.Filter(_list(nodes), _FIRST, _AT)


def operands(test: s.Node) -> list[s.Node]:
    match test:
        case s.UnaryComparison(_, operand):
            return [operand]
        case s.Interval(low, high):
            return [low, high]
        case s.ListOf(items):
            return list(items)
    return [test]


def choices(tests: Sequence[s.Node]) -> list[str | bool]:
    """The values of tests such as `"card", "cash"`, or none if they are more than that."""
    values = [test.value for test in tests if isinstance(test, s.Literal) and type(test.value) in (str, bool)]
    return values if len(values) == len(tests) else []


def _cells(rows: Iterable[list[str]], position: int, like: Callable[[str], str]) -> dict[str, list[int]]:
    """The texts of a column that say something, each with the rows that have one `like` it.

    That one number stands for all spares a large table the parser.
    """
    found: dict[str, list[int]] = {}
    for row, cells in enumerate(rows):
        if position < len(cells) and cells[position].strip() not in ("", "-"):
            found.setdefault(like(cells[position]), []).append(row)
    return found


class _Builder:
    def __init__(self, names: Names) -> None:
        self.names = names

    def tree(self, logic: doc.Logic | None) -> s.Node:
        return _NULL if logic is None else typed(self._box(logic), logic.type)

    def _box(self, logic: doc.Logic) -> s.Node:
        match logic:
            case doc.LiteralExpression():
                return parsed(logic.text, self.names)
            case doc.Table(each=doc.Each() as each):
                row = _Table(logic, self.names).tree()
                results = s.For((s.Loop(each.variable, parsed(each.items, self.names), None, _AT),), row, _AT)
                return results if each.combine == "LIST" else s.Filter(results, _FIRST, _AT)
            case doc.Table():
                return _Table(logic, self.names).tree()
            case doc.Context():
                whole = _context((one.name or _RESULT, self._entry(one)) for one in logic.entries)
                return whole if all(one.name for one in logic.entries) else s.Path(whole, _RESULT, _AT, _AT)
            case doc.List():
                return _list(map(self.tree, logic.items))
            case doc.Relation():
                names = [column.name for column in logic.columns]
                return _list(_context(zip(names, map(self.tree, row.items), strict=False)) for row in logic.rows)
            case doc.Function():
                return s.Lambda(tuple(_formal(p.name, p.type) for p in logic.parameters), self.tree(logic.body), _AT)
            case doc.Invocation():
                arguments, labels = map(self._entry, logic.arguments), (one.name for one in logic.arguments)
                return s.Call(self.tree(logic.function), tuple(arguments), tuple(labels), _AT)
            case doc.Conditional():
                return s.If(self.tree(logic.condition), self.tree(logic.then), self.tree(logic.otherwise), _AT)
            case doc.Loop(operator="filter"):
                # Only between brackets are the names of fields read as such.
                text = logic.body.text if isinstance(logic.body, doc.LiteralExpression) else ""
                tree = parsed(f"item[{text}\n]", self.names)
                body = tree.condition if isinstance(tree, s.Filter) else self.tree(logic.body)
                return s.Filter(self.tree(logic.items), s.And((body,), _AT), _AT)
            case doc.Loop():
                loops, body = (s.Loop(logic.variable, self.tree(logic.items), None, _AT),), self.tree(logic.body)
                return s.For(loops, body, _AT) if logic.operator == "for" else s.Quantified("some", loops, body, _AT)

    def _entry(self, entry: doc.Entry) -> s.Node:
        return typed(self.tree(entry.logic), entry.type)


class _Table:
    def __init__(self, table: doc.Table, names: Names) -> None:
        self.table, self.names = table, names
        self.subjects = [parsed(column.expression, names) for column in table.inputs]
        self.cells = [_cells((rule.when for rule in table.rules), at, _test_like) for at in range(len(table.inputs))]
        self.tests = [self._parse(column, cells) for column, cells in zip(table.inputs, self.cells, strict=True)]
        # For each column that tests a field: by row, the values that it lists.
        self.listing = [
            (subject, {row: test.items for text, test in tests.items() if _lists(test) for row in cells[text]})
            for subject, cells, tests in zip(self.subjects, self.cells, self.tests, strict=True)
            if isinstance(subject, s.Path)
        ]

    def _parse(self, column: doc.Input, texts: Iterable[str]) -> dict[str, s.Tests]:
        names = self.names.extended([column.variable]) if column.variable else self.names
        return {text: tests for text in texts if (tests := try_parse_tests(text, names))}

    def tree(self) -> s.Node:
        conditions = [self._condition(position) for position in range(len(self.table.inputs))]
        results = {column.name: self._result(position) for position, column in enumerate(self.table.outputs)}
        row = _any_of(results.values())
        if len(results) > 1:
            # In a context, a result would hide a fact of its name from the next.
            hidden = [(f"\0{name}", "", node) for name, node in results.items()]
            row = _let(hidden, _context((name, s.Name(f"\0{name}", _AT)) for name in results))
        return s.If(_list(conditions), _list([row]) if gives_list(self.table) else row, _NULL, _AT)

    def _condition(self, position: int) -> s.Node:
        """A column in which every cell takes any value uses nothing."""
        column, subject = self.table.inputs[position], self.subjects[position]
        telling = {_likeness(test): test for test in self.tests[position].values()}
        cells = [s.In(s.Input(_AT), test.items, _AT) for test in telling.values()]
        if not cells:
            return _NULL
        tests = _let([(column.variable, "", s.Input(_AT))], _list(cells))
        rows = [row for rows in self.cells[position].values() for row in rows]
        return self._only_for(rows, _let([(INPUT, column.type, subject)], tests), subject)

    def _result(self, position: int) -> s.Node:
        column = self.table.outputs[position]
        cells = _cells((rule.then for rule in self.table.rules), position, _result_like)
        nodes = [self._only_for(rows, parsed(text, self.names)) for text, rows in cells.items()]
        return typed(_any_of([*nodes, parsed(column.default, self.names)]), column.type)

    def _only_for(self, rows: Sequence[int], node: s.Node, own: s.Node | None = None) -> s.Node:
        """What matters only to these rules matters only where the fields have the values that those list."""
        tests = [
            s.In(subject, tuple({item: None for row in rows for item in listed[row]}), _AT)
            for subject, listed in (() if isinstance(node, s.Literal) else self.listing)
            if subject is not own and all(row in listed for row in rows)
        ]
        return s.If(s.And(tuple(tests), _AT), node, _NULL, _AT) if tests else node


def _likeness(test: s.Tests) -> Hashable:
    """The same for cells such as `> 5` and `[1..2]`, of which one tells as much as many."""
    ends = [end for item in test.items for end in operands(item)]
    if choices(test.items) or not all(isinstance(end, s.Literal) for end in ends):
        return test
    return frozenset(feel.family(end.value) for end in ends if isinstance(end, s.Literal))


def _test_like(text: str) -> str:
    return "0" if _TEST_OF_NUMBERS.fullmatch(text) else text


def _result_like(text: str) -> str:
    return "0" if _NUMBER.fullmatch(text) else '""' if _STRING.fullmatch(text) else text


def _lists(test: s.Tests) -> bool:
    return not test.negated and bool(choices(test.items))
