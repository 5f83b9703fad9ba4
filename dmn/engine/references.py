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
        if isinstance(node, syntax.Call) and isinstance(node.function, syntax.Name):
            if node.function.name in feel.BUILTINS:
                found.setdefault(node.function.name, Use.CALL)
    return found


def path_of(node: syntax.Node) -> tuple[str, ...]:
    """The names in `order.customer.age`, or nothing if the node is more than such a path."""
    fields: list[str] = []
    while isinstance(node, syntax.Path):
        fields.append(node.name)
        node = node.source
    return (node.name, *reversed(fields)) if isinstance(node, syntax.Name) else ()
