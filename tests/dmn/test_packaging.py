import subprocess

import pytest

from tests.data import ROOT

pytestmark = pytest.mark.packaging

USE = """
import sys
import dmn
from dmn import analysis

model = dmn.load(sys.argv[1])
print(model.evaluate({"role": "student", "distance_km": 14}).result["zone"])
print(analysis.diff(model, dmn.Model(dmn.read(dmn.write(model.definitions, "dmn"), "copy.dmn"))).changes)
try:
    print(dmn.write(model.definitions, "xlsx")[:2].decode())
except dmn.MissingExtra as error:
    print(error.code)
"""


def run(*words, cwd):
    return subprocess.run(words, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_engine_installs_and_runs_alone(tmp_path, source):
    if source == "wheel":
        run("uv", "-q", "build", "--package", "rulewright-dmn", "--out-dir", tmp_path, cwd=ROOT)
        url = next(tmp_path.glob("*.whl")).as_uri()
    else:
        url = f"git+{ROOT.resolve().as_uri()}#subdirectory=engine"
    run("uv", "-q", "venv", tmp_path / "env", cwd=ROOT)
    python = tmp_path / "env/bin/python"

    def use(requirement):
        run("uv", "-q", "pip", "install", "--python", python, f"{requirement} @ {url}", cwd=tmp_path)
        return run(python, "-I", "-c", USE, ROOT / "examples/parking-permit.dmn", cwd=tmp_path).split()

    assert use("rulewright-dmn") == ["C", "[]", "missing_extra"]
    (installed,) = tmp_path.glob("env/lib/*/site-packages")
    assert len(list(installed.glob("*.dist-info"))) <= 6
    assert (installed / "dmn/py.typed").exists()
    assert use("rulewright-dmn[spreadsheets]") == ["C", "[]", "PK"]
