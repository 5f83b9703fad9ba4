"""Renaming a fact, a decision or a result column, with every use of it."""

import copy
import re
from collections.abc import Callable, Iterator

from dmn import document as d
from dmn import feel
from dmn.engine.spelling import normal_name, with_normal_names
from dmn.errors import Error
from dmn.feel import syntax as s
from dmn.formats.sheets.naming import name_from
from dmn.measures import split_heading, unit_of, usual_decimals

type Tree = s.Node | s.Tests
type Finder = Callable[[Tree], list[s.Span]]

MAX_NAME_LENGTH = 200
_RESERVED = {"result", "held", "true", "false", "null", "and", "or", "not", "in", "if", "then", "else", "for", "item"}


def rename(definitions: d.Definitions, id: str, heading: str) -> d.Definitions:
    """A copy in which the fact or decision `id` is called so, in its uses and over the columns that test it.

    `Weight (lb)` gives the name `Weight lb` and the unit `lb`. Raises `dmn.Error` if it cannot be a name.
    """
    model = copy.deepcopy(with_normal_names(definitions))
    parts: list[d.Fact | d.Decision] = [*model.facts, *model.decisions]
    part = next((each for each in parts if each.id == id), None)
    if part is None:
        raise Error("unknown_name", "What was to be renamed is no longer there.")
    old = part.name
    name = _checked(_name_in(heading), [other for other in _names(model) if other != old], _RESERVED)

    def uses(tree: Tree) -> list[s.Span]:
        return [use.span for use in feel.free_names(tree) if use.name == old]

    before = {column.id: column.expression for column in _conditions(model)}
    _Rewriter(model, old, name, uses, old).everything()
    for column in _conditions(model):
        if (normal_name(before[column.id].strip()), column.expression.strip()) == (old, name):
            column.label = _label(heading, name) or (name if column.label == old else "")
        elif column.expression != before[column.id]:
            column.label = _reworded(column.label, old, name)
    _follow_unit(part, heading)
    part.name = name
    for case in model.cases if isinstance(part, d.Fact) else []:
        case.facts = {name if normal_name(key) == old else key: value for key, value in case.facts.items()}
    return model


def rename_output(
    definitions: d.Definitions, id: str, column: str, heading: str, *, entry: str | None
) -> d.Definitions:
    """A copy in which a result column of the decision `id` is called so. `entry` is the decision that answers calls."""
    model = copy.deepcopy(with_normal_names(definitions))
    decision = next((each for each in model.decisions if each.id == id), None)
    outputs = decision.logic.outputs if decision and isinstance(decision.logic, d.Table) else []
    output = next((each for each in outputs if each.id == column), None)
    if decision is None or output is None:
        raise Error("unknown_name", "What was to be renamed is no longer there.")
    old = output.name
    name = _checked(_name_in(heading), [other.name for other in outputs if other is not output], set())
    # A lone result is known by its decision's name only.
    if len(outputs) > 1 and old:
        sources = {decision.name, "result"} if id == entry else {decision.name}
        before = {one.id: one.expression for one in _conditions(model)}
        _Rewriter(model, old, name, lambda tree: _fields(tree, sources, old), decision.name).everything()
        for one in _conditions(model):
            if one.expression != before[one.id]:
                one.label = _reworded(one.label, old, name)
        keys = _Rewriter(model, old, feel.to_text(name), lambda tree: _keys(tree, old), "")
        for case in model.cases if id == entry else []:
            case.result = keys.text(case.result)
    _follow_unit(output, heading)
    output.name, output.label = name, _label(heading, name)
    return model


def _name_in(heading: str) -> str:
    has_note = re.search(r"\w *[(\[][^()\[\]]+[)\]] *$", heading) or split_heading(heading)[1]
    return name_from(heading) if has_note else heading


def _label(heading: str, name: str) -> str:
    heading = " ".join(normal_name(heading).split())
    return "" if heading == name else heading


def _conditions(model: d.Definitions) -> list[d.Input]:
    return [column for box in d.all_boxes(model) if isinstance(box, d.Table) for column in box.inputs]


def _reworded(label: str, old: str, new: str) -> str:
    """The heading over a formula, with the old name in it replaced however it is punctuated: `Weight (kg) per box`."""
    words = r"[\W_]+".join(map(re.escape, re.findall(r"[^\W_]+", old)))
    pattern = re.compile(rf"(?<!\w){words}(?!\w)(\)?)", re.I)
    return pattern.sub(lambda found: new + ("" if "(" in found[0] else found[1]), label) if words else label


def _follow_unit(part: d.Fact | d.Decision | d.Output, heading: str) -> None:
    """A unit that the new name states, also as its last word where the old name ended in the old unit."""
    old_word, new_word = (re.split(r"[\s_]", text.strip())[-1] for text in (part.name, heading))
    unit = split_heading(heading)[1] or (unit_of(new_word) if part.unit and unit_of(old_word) == part.unit else "")
    # Numbers that were typed as 15% are fractions, and would show as 0.15%.
    if unit and unit != "%" and (part.unit or part.type in ("number", "integer")):
        if part.decimals is not None and part.decimals == usual_decimals(part.unit):
            part.decimals = usual_decimals(unit)
        part.unit = unit


def _names(model: d.Definitions) -> list[str]:
    parts: list[d.Fact | d.Decision | d.KnowledgeModel | d.Service]
    parts = [*model.facts, *model.decisions, *model.knowledge, *model.services]
    return [part.name for part in parts]


def _checked(name: str, taken: list[str], reserved: set[str]) -> str:
    name = " ".join(normal_name(name).split())
    if name in taken:
        raise Error("duplicate_name", f"The name `{name}` is taken.")
    if name in reserved:
        raise Error("bad_name", f"`{name}` has a meaning of its own in rules.", hint="Choose another name.")
    try:
        usable = len(name) <= MAX_NAME_LENGTH and isinstance(feel.parse(name, feel.Names([name])), s.Name)
    except Error:
        usable = False
    if not usable or not (name[0].isalpha() or name[0] == "_") or any(sign in name for sign in '",()[]{}<>=:'):
        raise Error("bad_name", "A name starts with a letter, and has no quotes, commas or brackets.")
    return name


def _fields(tree: Tree, sources: set[str], name: str) -> list[s.Span]:
    """`source.name`, `source[1].name`, and `name` in `source[name > 5]`."""
    free = {use.span for use in feel.free_names(tree) if use.name in sources}

    def is_source(node: s.Node) -> bool:
        return is_source(node.source) if isinstance(node, s.Filter) else node.span in free

    spans = []
    for part in feel.walk(tree):
        if isinstance(part, s.Path) and part.name == name and is_source(part.source):
            spans.append(part.name_span)
        elif isinstance(part, s.Filter) and is_source(part.source):
            spans += [use.span for use in feel.free_names(part.condition) if use.name == name]
            items = [each for each in feel.walk(part.condition) if isinstance(each, s.Path) and each.name == name]
            spans += [each.name_span for each in items if getattr(each.source, "name", "") == "item"]
    return spans


def _keys(tree: Tree, name: str) -> list[s.Span]:
    results = tree.items if isinstance(tree, s.ListOf) else (tree,)
    return [e.span for result in results if isinstance(result, s.ContextOf) for e in result.entries if e.key == name]


class _Rewriter:
    """Replaces what `find` finds, in each text where no nearer name hides `root`."""

    def __init__(self, model: d.Definitions, old: str, new: str, find: Finder, root: str) -> None:
        self.model, self.old, self.new, self.find, self.root = model, old, new, find, root
        outputs = [o.name for each in model.decisions if isinstance(each.logic, d.Table) for o in each.logic.outputs]
        self.names = feel.Names([*_names(model), "result", "held"], fields=[*filter(None, outputs)])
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
        parse = feel.parse_tests if tests else feel.parse
        names = self.names.extended(bound) if bound else self.names
        try:
            tree = parse(text, names)
        except Error:
            # It is marked as a problem already, and nothing can be told about its names.
            return text
        spans = sorted(set(self.find(tree)), reverse=True)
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
            case d.Function():
                self.logic(logic.body, bound | {parameter.name for parameter in logic.parameters})
            case d.Loop():
                self.logic(logic.items, bound)
                self.logic(logic.body, bound | {logic.variable or "item"})
            case _:
                for child in _children(logic):
                    self.logic(child, bound)

    def table(self, table: d.Table, bound: frozenset[str]) -> None:
        if table.each:
            table.each.items = self.text(table.each.items, bound)
            bound |= {table.each.variable}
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


def _bound_in(tree: Tree) -> Iterator[str]:
    for part in feel.walk(tree):
        if isinstance(part, s.Loop | s.Formal):
            yield part.name
        elif isinstance(part, s.Entry):
            yield part.key


def _children(logic: d.Logic | None) -> list[d.Logic | None]:
    match logic:
        case d.List():
            return [*logic.items]
        case d.Relation():
            return [*logic.rows]
        case d.Invocation():
            return [logic.function, *(argument.logic for argument in logic.arguments)]
        case d.Conditional():
            return [logic.condition, logic.then, logic.otherwise]
    return []
