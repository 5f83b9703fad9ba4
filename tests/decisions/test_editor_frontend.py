import subprocess

import pytest
from deno import find_deno_bin

from tests.data import ROOT

TWO_EDITORS = "sync/two_editors_test.ts"


@pytest.mark.parametrize("which", [f"--ignore={TWO_EDITORS}", pytest.param(TWO_EDITORS, marks=pytest.mark.slow)])
def test_the_frontends_own_tests_pass(which):
    command = [find_deno_bin(), "task", "test", "--no-check", which]
    done = subprocess.run(command, cwd=ROOT / "frontend", capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
