"""Which of a model's names a syntax tree reads."""

from enum import IntEnum

from dmn import feel
from dmn.feel import syntax


class Use(IntEnum):
    """How sure it is that a name in a text means the model's part of that name."""

    CALL = 1  # it may mean the built-in function
    FILTER = 2  # it may mean a field of the items
    READ = 3


def references(tree: syntax.Node | syntax.Tests) -> dict[str, Use]:
    if isinstance(tree, syntax.Literal):
        return {}
    found = {name.name: Use.FILTER for name in feel.free_names(tree)}
    found |= {name.name: Use.READ for name in feel.free_names(tree, filters=False)}
    for node in feel.walk(tree):
        match node:
            case syntax.Call(syntax.Name(name)) if name in feel.BUILTINS:
                found.setdefault(name, Use.CALL)
    return found


def split_path(node: syntax.Node) -> tuple[syntax.Node, tuple[str, ...]]:
    """`order.customer.age` as the node for `order`, and the names of the fields."""
    fields: list[str] = []
    while isinstance(node, syntax.Path):
        fields.append(node.name)
        node = node.source
    return node, tuple(reversed(fields))


def path_of(node: syntax.Node) -> tuple[str, ...]:
    """The names in `order.customer.age`, or nothing if the node is more than such a path."""
    root, fields = split_path(node)
    return (root.name, *fields) if isinstance(root, syntax.Name) else ()
