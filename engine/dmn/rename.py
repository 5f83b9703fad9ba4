"""Renaming a fact, a field, a decision or a result column, with every use of it."""

import copy
import re

from dmn import document as d
from dmn import feel
from dmn.compiler.normal_names import with_normal_names
from dmn.errors import Error
from dmn.feel import syntax as s
from dmn.fields import rename_field_uses
from dmn.measures import split_heading, unit_of, usual_decimals
from dmn.naming import name_from, normal_name
from dmn.parsing import Tree
from dmn.rewriting import Rewriter, checked_name, names_in, uses_of


def rename(definitions: d.Definitions, id: str, heading: str) -> d.Definitions:
    """A copy in which the fact, field or decision `id` is called so, in its uses and over the columns that test it.

    `Weight (lb)` gives the name `Weight lb` and the unit `lb`. Raises `dmn.Error` if it cannot be a name.
    """
    model = copy.deepcopy(with_normal_names(definitions))
    parts: list[d.Fact | d.Decision] = [*model.facts, *model.decisions]
    part = next((each for each in parts if each.id == id), None)
    if part is None:
        _rename_field(model, id, heading)
        return model
    old = part.name
    name = checked_name(_name_in(heading), [other for other in names_in(model) if other != old])

    before = {column.id: column.expression for column in _conditions(model)}
    Rewriter(model, old, name, uses_of(old), old).everything()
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


def _rename_field(model: d.Definitions, id: str, heading: str) -> None:
    found = next(((owner, one) for owner in d.all_types(model) for one in owner.fields if one.id == id), None)
    if found is None:
        raise Error("unknown_name", "What was to be renamed is no longer there.")
    owner, field = found
    name = checked_name(_name_in(heading), [other.name for other in owner.fields if other is not field], ())
    before = {column.id: column.expression for column in _conditions(model)}
    rename_field_uses(model, owner, field.name, name)
    for column in (one for one in _conditions(model) if one.expression != before[one.id]):
        is_own = re.fullmatch(rf"[\w .]+\.{re.escape(name)}", column.expression.strip())
        column.label = " ".join(heading.split()) if is_own else _reworded(column.label, field.name, name)
    _follow_unit(field, heading)
    field.name = name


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
    name = checked_name(_name_in(heading), [other.name for other in outputs if other is not output], set())
    # A lone result is known by its decision's name only.
    if len(outputs) > 1 and old:
        sources = {decision.name, "result"} if id == entry else {decision.name}
        before = {one.id: one.expression for one in _conditions(model)}
        Rewriter(model, old, name, lambda tree: _fields(tree, sources, old), decision.name).everything()
        for one in _conditions(model):
            if one.expression != before[one.id]:
                one.label = _reworded(one.label, old, name)
        keys = Rewriter(model, old, feel.to_text(name), lambda tree: _keys(tree, old), "")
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
    return [column for table in d.all_tables(model) for column in table.inputs]


def _reworded(label: str, old: str, new: str) -> str:
    """The heading over a formula, with the old name in it replaced however it is punctuated: `Weight (kg) per box`."""
    words = r"[\W_]+".join(map(re.escape, re.findall(r"[^\W_]+", old)))
    pattern = re.compile(rf"(?<!\w){words}(?!\w)(\)?)", re.I)
    return pattern.sub(lambda found: new + ("" if "(" in found[0] else found[1]), label) if words else label


def _follow_unit(part: d.Fact | d.ItemDefinition | d.Decision | d.Output, heading: str) -> None:
    """A unit that the new name states, also as its last word where the old name ended in the old unit."""
    old_word, new_word = (re.split(r"[\s_]", text.strip())[-1] for text in (part.name, heading))
    unit = split_heading(heading)[1] or (unit_of(new_word) if part.unit and unit_of(old_word) == part.unit else "")
    # Numbers that were typed as 15% are fractions, and would show as 0.15%.
    if unit and unit != "%" and (part.unit or part.type in ("number", "integer")):
        if part.decimals is not None and part.decimals == usual_decimals(part.unit):
            part.decimals = usual_decimals(unit)
        part.unit = unit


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
