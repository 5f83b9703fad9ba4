import json
import os
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import pytest
from deno import find_deno_bin

from decisions.editor import typescript
from tests.data import ROOT

TWO_EDITORS = "sync/two_editors_test.ts"


def deno(*arguments):
    # Some tests ask the engine, so `python` must be this one.
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run([find_deno_bin(), *arguments], cwd=ROOT / "frontend", env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("which", [f"--ignore={TWO_EDITORS}", pytest.param(TWO_EDITORS, marks=pytest.mark.slow)])
def test_the_frontends_own_tests_pass(which):
    deno("task", "test", "--no-check", which)


def test_the_generated_types_are_up_to_date():
    assert typescript.TARGET.read_text() == typescript.generate(), "Run `deno task types` in frontend/."


@pytest.mark.parametrize("entry", ["editor.ts", "approvals.ts", "site.ts", "docs.ts"])
def test_no_modules_import_each_other_in_a_circle(entry):
    """Imports of types count too."""
    imports = {
        module["specifier"]: {
            found[kind]["specifier"] for found in module.get("dependencies", []) for kind in {"code", "type"} & {*found}
        }
        for module in json.loads(deno("info", "--json", "--frozen", entry))["modules"]
        if module["specifier"].startswith("file:") and "/node_modules/" not in module["specifier"]
    }
    assert any(name.endswith(entry) for name in imports)
    TopologicalSorter(imports).prepare()
