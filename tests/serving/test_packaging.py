import subprocess
import sys

import httpx
import pytest

from tests.data import ROOT
from tests.server import Server

pytestmark = pytest.mark.packaging


def uv(*words, cwd):
    subprocess.run(["uv", "--quiet", *words], cwd=cwd, check=True)


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_it_installs_and_runs_outside_the_checkout(tmp_path, source):
    if source == "wheel":
        uv("build", "--all-packages", "--out-dir", tmp_path, cwd=ROOT)
    packages = tmp_path.glob("*.whl") if source == "wheel" else [f"git+{ROOT.resolve().as_uri()}"]
    uv("venv", tmp_path / "env", cwd=ROOT)
    uv("pip", "install", "--python", tmp_path / "env", *packages, cwd=tmp_path)
    (installed,) = tmp_path.glob("env/lib/*/site-packages")
    assert [name for name in ("examples", "static", "templates") if (installed / name).exists()] == []
    assert "\ndmn/" not in next(installed.glob("rulewright-*.dist-info/RECORD")).read_text()

    with Server(tmp_path, "--demo", program=[tmp_path / "env/bin/rulewright"]) as server:
        agent = server.api(token=server.printed("Agent token"))
        answer = agent.post("/decisions/parking-permit", json={"role": "student", "distance_km": 14}).json()
        assert answer["result"]["zone"] == "C"
        assert "optimize_assignment" in agent.get("/openapi.json").text
        for path in ("sign-in/", "static/rulewright.css", "static/bundle/editor.js", "static/admin/css/base.css"):
            assert httpx.get(f"{server.url}/{path}", trust_env=False).status_code == 200, path


def test_pip_builds_both_packages_from_a_git_url(tmp_path):
    url = f"git+{ROOT.resolve().as_uri()}"
    subprocess.run([sys.executable, "-m", "venv", tmp_path], check=True)
    subprocess.run([tmp_path / "bin/pip", "install", "-q", "--no-deps", f"{url}#subdirectory=engine", url], check=True)
    (installed,) = tmp_path.glob("lib/*/site-packages")
    assert (installed / "rulewright/static/bundle/editor.js").is_file()
    assert (installed / "dmn/model.py").is_file()
