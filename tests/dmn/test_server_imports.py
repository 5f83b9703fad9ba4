"""The server uses only the engine's public API, so that all else in the engine is free to change."""

import ast
from importlib import import_module
from pathlib import Path

import pytest

from tests.dmn.test_public_api import PUBLIC_MODULES

ROOT = Path(__file__).parents[2]
APPS = ["access", "approvals", "audit", "decisions", "optimizer", "rights", "rulewright", "toolbox"]


def private_uses(source):
    """The modules and names of `dmn` that the source reaches, and that no public module exports."""
    nodes = list(ast.walk(ast.parse(source)))
    used, bound = set(), {}
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                path = f"{node.module}.{alias.name}" if isinstance(node, ast.ImportFrom) else alias.name
                used.add(path)
                bound[alias.asname or alias.name] = path
    for node in nodes:
        if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name) and node.value.id in bound:
            used.add(f"{bound[node.value.id]}.{node.attr}")
    return sorted(path for path in used if path.split(".")[0] == "dmn" and not is_public(path))


def is_public(path):
    if path in PUBLIC_MODULES:
        return True
    module = max((one for one in PUBLIC_MODULES if path.startswith(f"{one}.")), key=len)
    return path.removeprefix(f"{module}.").split(".")[0] in import_module(module).__all__


@pytest.mark.parametrize("app", APPS)
def test_an_app_uses_only_public_names(app):
    found = {str(file.relative_to(ROOT)): private_uses(file.read_text()) for file in (ROOT / app).rglob("*.py")}
    assert found
    assert {file: uses for file, uses in found.items() if uses} == {}


@pytest.mark.parametrize(
    ("source", "private"),
    [
        ("import dmn; dmn.Model", []),
        ("from dmn.formats import sheets; sheets.read", []),
        ("from dmn.feel import Value", []),
        ("import dmn.model", ["dmn.model"]),
        ("from dmn.model import Model", ["dmn.model.Model"]),
        ("from dmn import tables", ["dmn.tables"]),
        ("import dmn; dmn.read_path", ["dmn.read_path"]),
        ("from dmn import feel as f; f.parser", ["dmn.feel.parser"]),
    ],
)
def test_each_way_to_a_private_name_is_seen(source, private):
    assert private_uses(source) == private
