"""Telling FEEL from text where a formula needs no `=`, as in DMN's own tables."""

import re

from dmn import feel
from dmn.feel import syntax
from dmn.feel.names import Names
from dmn.parsing import items_of, names_used, try_parse_cell, try_parse_tests

CODE = re.compile(r"0[0-9]+|[0-9]+(?:[-/][0-9]+)+")
_FORMULA_SIGNS = re.compile(r'[-+*/()\[\]{}<>="?]|\w\.[^\W\d]')


def may_be_formula(text: str, names: Names) -> bool:
    """For a column that holds no text. The engine marks any fault in the formula."""
    if _FORMULA_SIGNS.search(text) or text == "null":
        return True
    used = names_used(try_parse_tests(text, names))
    return bool(used) and all(name in names for name in used)


def is_formula(text: str, type: str, names: Names, *, tests: bool) -> bool:
    """Whether text that could be taken word for word is meant as FEEL."""
    if (tree := try_parse_cell(text, names, tests=tests)) is None:
        # An unfinished formula must be marked, and not become a text that never matches.
        call = re.match(r"([a-z ]+)\(", text)
        return (text.count('"') % 2 == 1 and text[0] == '"') or bool(call and call[1] in feel.BUILTINS)
    if isinstance(tree, syntax.Tests) and tree.negated:
        return True
    return all(_is_meant(item, text, type, names) for item in items_of(tree))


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
    if used := names_used(node, filters=False):
        return all(name in names for name in used)
    return type != "string" and not CODE.fullmatch(text, *node.span)
