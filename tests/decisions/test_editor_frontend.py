import subprocess

from deno import find_deno_bin

from tests.data import ROOT


def test_the_frontends_own_tests_pass():
    command = [find_deno_bin(), "task", "test", "--no-check"]
    done = subprocess.run(command, cwd=ROOT / "frontend", capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
