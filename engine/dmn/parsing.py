"""Parsing text that may well be no FEEL: a guess at a cell's meaning, or a text whose fault the compiler reports."""

from dmn import feel
from dmn.errors import Error
from dmn.feel import Names, syntax
from dmn.feel.names import NO_NAMES
from dmn.tables.sets import ValueSet, value_set

type Tree = syntax.Node | syntax.Tests


def try_parse(text: str, names: Names = NO_NAMES) -> syntax.Node | None:
    try:
        return feel.parse(text, names)
    except Error:
        return None


def try_parse_tests(text: str, names: Names = NO_NAMES) -> syntax.Tests | None:
    try:
        return feel.parse_tests(text, names)
    except Error:
        return None


def try_parse_cell(text: str, names: Names, *, tests: bool) -> Tree | None:
    """A condition if `tests`, and else a value."""
    return try_parse_tests(text, names) if tests else try_parse(text, names)


def items_of(tree: Tree) -> tuple[syntax.Node, ...]:
    return tree.items if isinstance(tree, syntax.Tests) else (tree,)


def names_used(tree: Tree | None, *, filters: bool = True) -> list[str]:
    return [name.name for name in feel.free_names(tree, filters=filters)] if tree else []


def is_name(text: str) -> bool:
    """Whether FEEL can read the text as one name."""
    return isinstance(try_parse(text, Names([text])), syntax.Name)


def constant_values(text: str) -> ValueSet | None:
    """The values that a condition matches. None if it calculates or cannot be read."""
    return value_set(tests) if (tests := try_parse_tests(text)) else None
