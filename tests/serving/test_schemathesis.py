"""Generated requests to every operation of the whole OpenAPI document."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.server import Server

pytestmark = pytest.mark.slow
CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
# Left to itself, each call of this tool would wait 20 seconds for a verdict.
NO_WAITING = """
import schemathesis

@schemathesis.hook
def before_call(context, case, **_):
    if case.path.endswith("/collect_approval") and isinstance(case.body, dict):
        case.body["wait"] = 0
"""


def test_no_server_error_and_no_reply_outside_its_schema(tmp_path):
    with Server(tmp_path, "--demo", RULEWRIGHT_RATE_LIMIT="off") as server:
        facts = {"safety_training": True, "hazard_level": "high", "hours": 2, "role": "faculty"}
        held = server.api(token=server.printed("Agent token")).post("/decisions/lab-equipment", json=facts).json()
        # Real names, most of the time: otherwise nearly every request would end at a 404.
        (tmp_path / "schemathesis.toml").write_text(f"""
            hooks = "no_waiting.py"
            [dictionaries]
            slugs.values = ["refund", "parking-permit", "lab-equipment", "shop"]
            ids.values = ["{held["id"]}", "{held["approval"]["id"]}"]
            [parameters]
            "path.slug" = {{dictionary = "slugs", probability = 0.8}}
            "path.id" = {{dictionary = "ids", probability = 0.8}}
            "query.wait" = 0
        """)
        (tmp_path / "no_waiting.py").write_text(NO_WAITING)
        command = [
            *(Path(sys.executable).with_name("schemathesis"), "run", f"{server.url}/api/v1/openapi.json"),
            *("--header", f"Authorization: Bearer {server.run('token', 'admin').stdout.strip()}"),
            *("--checks", CHECKS, "--phases", "examples,fuzzing", "--max-examples", "15", "--seed", "1"),
            *("--generation-database", "none", "--suppress-health-check", "all", "--request-timeout", "90"),
        ]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "Traceback" not in server.output
