"""The fields of facts: where a model declares them, and where its texts use them."""

from collections.abc import Iterator

from dmn import document as d
from dmn import feel
from dmn.errors import Error
from dmn.feel import syntax as s
from dmn.limits import MAX_NESTING
from dmn.parsing import Tree, try_parse
from dmn.rewriting import Rewriter, names_in

# A fact's name, and then names of fields. A list and its items are not told apart.
type Path = tuple[str, ...]


def layers(model: d.Definitions, part: d.Fact | d.ItemDefinition) -> list[d.ItemDefinition]:
    """A field itself, its type, the type which that names, and so on."""
    named = {item.name: item for item in model.types}
    found, kind = [part] if isinstance(part, d.ItemDefinition) else [], part.type
    while (item := named.pop(kind.removeprefix("list<").removesuffix(">").strip(), None)) is not None:
        found.append(item)
        kind = item.type
    return found


def structure_at(model: d.Definitions, path: Path) -> d.ItemDefinition | None:
    """The type that holds the fields of what lies there. A new list has one, with no fields yet."""
    outer = structure_at(model, path[:-1]) if path[1:] else None
    parts: list[d.Fact] | list[d.ItemDefinition] = (outer.fields if outer else []) if path[1:] else model.facts
    part = next((one for one in parts if path and one.name == path[-1]), None)
    found = layers(model, part) if part else []
    return next((item for item in found if item.fields or (item.collection and not item.type)), None)


def item_structure(model: d.Definitions, items: str) -> d.ItemDefinition | None:
    """That of the list which the expression `items` gives."""
    return structure_at(model, list_path(items, feel.Names(names_in(model))))


def path_in(node: s.Node, each: d.Each | None = None, names: feel.Names | None = None) -> Path:
    """What `order.lines[1].price` leads to or, in a table for `each` of those lines, `line.price`."""
    match node:
        case s.Filter(source):
            return path_in(source, each, names)
        case s.Path(source, name):
            return (outer := path_in(source, each, names)) and (*outer, name)
        case s.Name(name):
            return list_path(each.items, names) if each and name == each.variable else (name,)
    return ()


def list_path(items: str, names: feel.Names | None) -> Path:
    return path_in(tree) if (tree := try_parse(items, names or feel.Names())) else ()


def rename_field_uses(model: d.Definitions, owner: d.ItemDefinition, old: str, new: str) -> None:
    """Rewrites every use of a field of `owner`. Raises `dmn.Error` where one could also mean another of that name."""
    namesakes = sum(item.name == old for outer in d.all_types(model) for item in outer.fields) > 1
    namesakes |= any(one.name == old for table in d.all_tables(model) for one in table.outputs)
    tables = {one.name for one, table in d.decision_tables(model) if len(table.outputs) > 1}

    def is_owner(source: s.Node, *, surely: bool = False) -> bool:
        path = path_in(source, rewriter.each, rewriter.names)
        if (structure := structure_at(model, path)) is not None or surely or (path and path[0] in tables):
            return structure is owner
        if namesakes:
            message = f"A formula uses a field `{old}`, and it is not clear whether it means this one."
            raise Error("duplicate_name", message, hint="Change that formula first.")
        return True

    def uses(tree: Tree) -> list[s.Span]:
        spans = []
        for part in feel.walk(tree):
            if isinstance(part, s.Path) and part.name == old and is_owner(part.source):
                spans.append(part.name_span)
            elif isinstance(part, s.Filter) and is_owner(part.source, surely=True):
                spans += [use.span for use in feel.free_names(part.condition) if use.name == old]
        return spans

    rewriter = Rewriter(model, old, new, uses, "")
    rewriter.everything()
    for fact in model.facts:
        _respell_values(model, fact, owner, old, new)


def _respell_values(model: d.Definitions, fact: d.Fact, owner: d.ItemDefinition, old: str, new: str) -> None:
    """In the fact's default, its marks and its test cases."""

    def keys(node: Tree, path: Path = (fact.name,)) -> Iterator[s.Span]:
        for item in node.items if isinstance(node, s.ListOf) else ():
            yield from keys(item, path)
        for entry in node.entries if isinstance(node, s.ContextOf) and len(path) < MAX_NESTING else ():
            yield from [entry.span] if entry.key == old and structure_at(model, path) is owner else []
            yield from keys(entry.value, (*path, entry.key))

    def marked(mark: str) -> str:
        steps = mark.split(".")
        owned = (structure_at(model, (fact.name, *steps[:at])) is owner for at in range(len(steps)))
        return ".".join(new if is_own and step == old else step for step, is_own in zip(steps, owned, strict=True))

    rewriter = Rewriter(model, old, feel.to_text(new), lambda tree: list(keys(tree)), "")
    fact.default = rewriter.text(fact.default)
    fact.optional_fields = list(map(marked, fact.optional_fields))
    fact.required_fields = list(map(marked, fact.required_fields))
    for case in (case for case in model.cases if fact.name in case.facts):
        case.facts[fact.name] = rewriter.text(case.facts[fact.name])
