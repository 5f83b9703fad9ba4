"""Telling FEEL from text where a formula needs no `=`, as in DMN's own tables."""

import re

from dmn import feel
from dmn.errors import Error
from dmn.feel import syntax
from dmn.feel.names import Names

CODE = re.compile(r"0[0-9]+|[0-9]+(?:[-/][0-9]+)+")
_FORMULA_SIGNS = re.compile(r'[-+*/()\[\]{}<>="?]|\w\.[^\W\d]')


def may_be_formula(text: str, names: Names) -> bool:
    """For a column that holds no text. The engine marks any fault in the formula."""
    return bool(_FORMULA_SIGNS.search(text)) or text == "null" or _uses_only(text, names)


def _uses_only(text: str, names: Names) -> bool:
    try:
        used = feel.free_names(feel.parse_tests(text, names))
    except Error:
        return False
    return bool(used) and all(name.name in names for name in used)


def is_formula(text: str, type: str, names: Names, *, tests: bool) -> bool:
    """Whether text that could be taken word for word is meant as FEEL."""
    try:
        tree = feel.parse_tests(text, names) if tests else feel.parse(text, names)
    except Error:
        # An unfinished formula must be marked, and not become a text that never matches.
        call = re.match(r"([a-z ]+)\(", text)
        return (text.count('"') % 2 == 1 and text[0] == '"') or bool(call and call[1] in feel.BUILTINS)
    items = tree.items if isinstance(tree, syntax.Tests) else (tree,)
    if isinstance(tree, syntax.Tests) and tree.negated:
        return True
    return all(_is_meant(item, text, type, names) for item in items)


def _is_meant(node: syntax.Node, text: str, type: str, names: Names) -> bool:
    if isinstance(node, syntax.Input):
        return False
    for part in feel.walk(node):
        match part:
            case syntax.Literal(value) if not (isinstance(value, bool) or feel.type_name(value) == "number"):
                return True
            case syntax.Input():
                return True
            case syntax.Call(function) if text[function.span[1]] == "(":
                return True
    used = feel.free_names(node, filters=False)
    if used:
        return all(name.name in names for name in used)
    return type != "string" and not CODE.fullmatch(text, *node.span)
