"""The public API is complete and documented, and the engine works without its extras."""

import re
import subprocess
import sys
from importlib import import_module

import pytest

import dmn
from dmn import analysis
from dmn import document as doc
from tests.data import ROOT
from tests.dmn.engine.build import fact, model, table

PUBLIC_MODULES = [
    "dmn",
    "dmn.analysis",
    "dmn.commands",
    "dmn.compare",
    "dmn.document",
    "dmn.editing",
    "dmn.feel",
    "dmn.formats.sheets",
    "dmn.jsontext",
    "dmn.measures",
    "dmn.patterns",
    "dmn.plain",
    "dmn.subprocesses",
    "dmn.types",
]
EXTRAS = {"ftfy", "openpyxl", "xlrd", "xlsxwriter", "z3"}


def python(script, cwd=ROOT):
    return subprocess.run([sys.executable, "-c", script], cwd=cwd, check=True, capture_output=True, text=True).stdout


@pytest.mark.parametrize("name", PUBLIC_MODULES)
def test_a_public_module_has_what_it_exports(name):
    module = import_module(name)
    assert module.__all__
    assert [one for one in module.__all__ if not hasattr(module, one)] == []


def test_the_manual_lists_the_public_modules():
    section = (ROOT / "docs/engine.md").read_text(encoding="utf-8").split("\n## Public API\n")[1].split("\n#")[0]
    assert sorted(re.findall(r"(?m)^\| `([\w.]+)` \|", section)) == PUBLIC_MODULES


def test_running_a_model_loads_no_extra_and_no_analysis():
    loaded = python("import sys, dmn; dmn.load('examples/parking-permit.dmn').evaluate({}); print(*sys.modules)")
    assert {*EXTRAS, "babel", "django", "dmn.analysis"}.isdisjoint(loaded.split())


@pytest.mark.parametrize("call", ["dmn.read(b'a,b', 'rules.csv')", "dmn.write(dmn.Definitions(), 'xlsx')"])
def test_a_spreadsheet_names_its_missing_extra(call):
    script = f"""
import sys
sys.modules.update(dict.fromkeys({EXTRAS}))
import dmn, dmn.analysis, dmn.editing
try:
    {call}
except dmn.MissingExtra as error:
    print(error.code, error)
"""
    printed = python(script)
    assert printed.startswith("missing_extra ")
    assert 'pip install "rulewright-dmn[spreadsheets]"' in printed


@pytest.fixture
def no_prover(monkeypatch):
    monkeypatch.setitem(sys.modules, "z3", None)


def two_rules(first, second, **fields):
    rules = [[first, "1"], [second, "2"]]
    return model(fact("a", "number"), fact("b", "number"), table(["a"], rules), **fields)


def test_a_plain_table_is_analyzed_without_the_prover(no_prover):
    assert [one.kind for one in analysis.analyze(two_rules("< 5", "> 5"))] == ["gap"]


@pytest.mark.parametrize(
    "ask",
    [analysis.analyze, analysis.prove_guarantees, lambda one: analysis.diff(one, two_rules("< b + b", ">= b + b"))],
)
def test_a_missing_prover_is_never_taken_for_an_answer(no_prover, ask):
    calculating = two_rules(
        "< b * 2", ">= 2 * b", guarantees=[doc.Guarantee(name="Small", when="a > 0", then="result < 3")]
    )
    with pytest.raises(dmn.MissingExtra, match=r"rulewright-dmn\[proofs\]"):
        ask(calculating)
