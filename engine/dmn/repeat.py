"""Making a table run for each item of a list, or once again. Facts become fields of the item, and back."""

import copy
from collections.abc import Collection
from contextlib import suppress
from uuid import uuid4

from msgspec.json import encode
from msgspec.structs import replace

from dmn import document as d
from dmn import feel
from dmn.compiler.normal_names import with_normal_names
from dmn.errors import Error
from dmn.feel import syntax as s
from dmn.fields import item_structure, list_path
from dmn.naming import normal_name
from dmn.parsing import Tree
from dmn.rewriting import Rewriter, checked_name, names_in, uses_of

# What a fact and a field both have.
_SHARED = ("name", "type", "description", "allowed", "unit", "decimals")


def repeat(
    definitions: d.Definitions, id: str, each: d.Each | None, *, facts: Collection[str] = (), new_list: bool = False
) -> d.Definitions:
    """A copy in which the table of the decision `id` runs so. Raises `dmn.Error` if it cannot.

    With `new_list`, `each.items` is the name of a fact to add. `facts` are the ids of those that become fields of the
    item. A fact that nothing uses afterwards is removed, since callers would still have to send it.
    """
    model = copy.deepcopy(with_normal_names(definitions))
    decision = next((one for one in model.decisions if one.id == id), None)
    if decision is None or not isinstance(table := decision.logic, d.Table):
        raise Error("unknown_name", "The table is no longer there.")
    before = table.each
    if each is None:
        _to_facts(model, table)
    else:
        items = _add_list(model, each.items) if new_list else each.items
        kept = before is not None and each.variable == before.variable
        variable = each.variable if kept else checked_name(each.variable, names_in(model))
        if before and new_list:
            _copy_fields(model, before.items, items)
        table.each = None
        if before and not kept:
            Rewriter(model, before.variable, variable, uses_of(before.variable), before.variable).table(table)
        moved = [fact for fact in model.facts if fact.id in facts]
        each = d.Each(items=items, variable=variable, combine=each.combine)
        for fact in moved:
            _to_field(model, table, each, fact)
        table.each = each
        # In a column of any type, `yes` would be a word.
        for output in table.outputs if each.combine in ("ANY", "ALL") and not table.rules else ():
            output.type = output.type or "boolean"
        _cases_to_items(model, items, moved)
        for fact in moved:
            _drop_if_unused(model, fact.name)
    if before and (each is None or each.items != before.items):
        _drop_if_unused(model, before.items.strip())
    if (before and before.combine) != (each and each.combine):
        decision.type = table.type = ""
    return model


def _new_id(stem: str) -> str:
    return f"{stem}_{uuid4().hex[:13]}"


def _add_list(model: d.Definitions, name: str) -> str:
    name = checked_name(name, names_in(model))
    kind, taken = f"{name} list", {item.name for item in model.types}
    while kind in taken:
        kind += "_"
    model.types.append(d.ItemDefinition(id=_new_id("type"), name=kind, collection=True))
    model.facts.append(d.Fact(id=_new_id("fact"), name=name, type=kind))
    return name


def _copy_fields(model: d.Definitions, old: str, new: str) -> None:
    if (source := item_structure(model, old)) and (target := item_structure(model, new)):
        target.fields = copy.deepcopy(source.fields)
        for field in d.all_types(d.Definitions(types=target.fields)):
            field.id = _new_id("field")


def _to_field(model: d.Definitions, table: d.Table, each: d.Each, fact: d.Fact) -> None:
    """A field of that name may be there already."""
    if (structure := item_structure(model, each.items)) is None:
        raise Error("type_mismatch", f"The items of `{each.items}` have no fields, so `{fact.name}` cannot be one.")
    if fact.default:
        message = f"`{fact.name}` has a default, and a field of an item can have none."
        raise Error("bad_default", message, hint="Clear its default under Facts, and add a rule for a missing value.")
    owner, within = _owner(model, each.items)
    if all(field.name != fact.name for field in structure.fields):
        settings = {name: getattr(fact, name) for name in _SHARED}
        structure.fields.append(d.ItemDefinition(id=_new_id("field"), **settings))
        path = within + fact.name
        owner.optional_fields += [path] * fact.optional + [f"{path}.{mark}" for mark in fact.optional_fields]
        owner.required_fields += [f"{path}.{mark}" for mark in fact.required_fields]
    owner.sensitive |= fact.sensitive
    for column in table.inputs:
        if normal_name(column.expression.strip()) == fact.name:
            column.label = column.label or fact.name
    Rewriter(model, fact.name, f"{each.variable}.{fact.name}", uses_of(fact.name), fact.name).table(table)


def _owner(model: d.Definitions, items: str) -> tuple[d.Fact, str]:
    """Of a list that has a structure: its fact, and how the paths of its items' fields start there."""
    root, *steps = list_path(items, feel.Names(names_in(model)))
    return next(fact for fact in model.facts if fact.name == root), "".join(f"{step}." for step in steps)


def _cases_to_items(model: d.Definitions, items: str, moved: list[d.Fact]) -> None:
    """A test case that has no list yet becomes one about a list of one item."""
    for case in model.cases if any(fact.name == items for fact in model.facts) else ():
        given = [fact.name for fact in moved if fact.name in case.facts]
        if given and items not in case.facts:
            item = ", ".join(f"{feel.to_text(name)}: {case.facts[name]}" for name in given)
            case.facts[items] = f"[{{{item}}}]"


def _to_facts(model: d.Definitions, table: d.Table) -> None:
    if (each := table.each) is None:
        return
    table.each, structure = None, item_structure(model, each.items)
    made = [field.name for field in (structure.fields if structure else ()) if _to_fact(model, table, each, field)]
    for case in model.cases if made else ():
        with suppress(Error):  # the case's own problem says why
            match feel.evaluate(case.facts.get(each.items.strip(), "null")):
                case [dict() as item]:
                    case.facts |= {name: feel.to_text(item[name]) for name in made if item.get(name) is not None}


def _to_fact(model: d.Definitions, table: d.Table, each: d.Each, field: d.ItemDefinition) -> bool:
    """Only if the table uses the field."""

    def uses(tree: Tree) -> list[s.Span]:
        free = uses_of(each.variable)(tree)
        paths = (one for one in feel.walk(tree) if isinstance(one, s.Path) and one.name == field.name)
        return [one.span for one in paths if one.source.span in free]

    rewriter = Rewriter(model, each.variable, field.name, uses, "")
    rewriter.table(table, frozenset([each.variable]))
    if not rewriter.has_found:
        return False
    if field.fields or field.collection or field.name in names_in(model):
        why = "it is no plain value" if field.fields or field.collection else "that name is taken"
        hint = "Change it under Facts, or remove its column."
        raise Error("duplicate_name", f"The field `{field.name}` cannot become a fact: {why}.", hint=hint)
    owner, within = _owner(model, each.items)
    settings = {name: getattr(field, name) for name in _SHARED}
    optional = within + field.name in owner.optional_fields
    model.facts.append(d.Fact(id=_new_id("fact"), optional=optional, sensitive=owner.sensitive, **settings))
    return True


def _drop_if_unused(model: d.Definitions, name: str) -> None:
    fact = next((one for one in model.facts if one.name == name), None)
    rewriter = Rewriter(model, name, name, uses_of(name), name)
    rewriter.everything()
    linked = {id for one in model.services for id in one.input_facts}
    linked |= {id for one in model.decisions for id in one.aliases.values()}
    if fact is None or rewriter.has_found or fact.id in linked:
        return
    model.facts.remove(fact)
    for decision in model.decisions:
        decision.requires = [id for id in decision.requires if id != fact.id]
    for case in model.cases:
        case.facts.pop(name, None)
    others = [item for item in model.types if item.name != fact.type]
    if encode(fact.type)[1:-1] not in encode(replace(model, types=others, kept={})):
        model.types = others
