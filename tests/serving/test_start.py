"""Starting and stopping, as an operator does it."""

import json
import os
import re
import shlex
import signal
import socket
import subprocess
import sys

import httpx
import pytest

from tests.data import ROOT
from tests.server import Server
from tests.services import eventually, free_port


def children(server):
    listed = subprocess.run(
        ["pgrep", "-P", str(server.process.pid), "-f", "[-]m rulewright"], capture_output=True, text=True
    )
    return [int(pid) for pid in listed.stdout.split()]


def alive(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout.strip()
    return bool(state) and not state.startswith("Z")


def test_the_printed_curl_line_works(server):
    words = shlex.split(re.search(r"^curl .+$", server.output, re.MULTILINE)[0])
    answer = subprocess.run([*words, "--noproxy", "*", "--silent"], capture_output=True, check=True).stdout
    assert json.loads(answer)["result"] == {"granted": True, "zone": "C"}


def test_the_first_start_sets_up_once_and_stopping_stops_everything(tmp_path):
    server = Server(tmp_path, "--demo")
    with server:
        assert re.fullmatch(r"admin / \S{20,}", server.printed("Sign in"))
        assert (tmp_path / "data" / "secret-key").stat().st_mode & 0o077 == 0
        started, token = children(server), server.printed("Agent token")
        server.process.send_signal(signal.SIGINT)
        assert (len(started), server.process.wait(30)) == (4, 0)
        assert not any(map(alive, started))
        assert "Warning" not in server.output

    with server:
        assert " / " not in server.output
        facts = {"role": "staff", "distance_km": 1}
        assert server.api(token=token).post("/decisions/parking-permit", json=facts).json()["version"] == 1
        started = children(server)
        os.kill(started[0], signal.SIGKILL)
        eventually(lambda: "Starting it again" in server.output)
        assert httpx.get(f"{server.url}/healthz", trust_env=False, timeout=60).status_code == 200
        started = children(server)
        server.process.kill()
        eventually(lambda: not any(map(alive, started)))


@pytest.mark.parametrize(
    ("env", "cause"),
    [
        ({}, "Address already in use"),
        ({"DATABASE_URL": "mysql://user:hunter2@localhost/x"}, "DATABASE_URL"),
        ({"REDIS_URL": "localhost:6379"}, "REDIS_URL"),
        ({"RULEWRIGHT_RATE_LIMIT": "lots"}, "RULEWRIGHT_RATE_LIMIT"),
        ({"RULEWRIGHT_URL": "rules.example.com"}, "RULEWRIGHT_URL"),
        ({"RULEWRIGHT_SECRET_KEY": "hunter2"}, "RULEWRIGHT_SECRET_KEY"),
        ({"RULEWRIGHT_DATA": "/dev/null/data"}, "RULEWRIGHT_DATA"),
    ],
)
def test_a_busy_port_or_a_bad_setting_gives_one_line(tmp_path, env, cause):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        done = Server(tmp_path).run("serve", "--port", str(busy.getsockname()[1]), **env)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (1, "", 1)
    assert cause in done.stderr
    assert "hunter2" not in done.stderr


def test_a_database_that_is_down_gives_one_line(tmp_path):
    done = Server(tmp_path).run("serve", "--port", "0", DATABASE_URL=f"postgres://127.0.0.1:{free_port()}/x")
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1)
    assert "refused" in done.stderr


def evaluate(folder, facts):
    command = [sys.executable, ROOT / "manage.py", "evaluate", ROOT / "examples/lab-equipment.dmn", "--facts", facts]
    return subprocess.run(
        command, env=os.environ | {"RULEWRIGHT_DATA": str(folder / "data")}, capture_output=True, text=True
    )


def test_evaluate_needs_no_server(tmp_path):
    done = evaluate(tmp_path, '{"safety_training": true, "hazard_level": "low", "hours": 3, "role": "student"}')
    answer = json.loads(done.stdout)
    assert (answer["result"], [rule["id"] for rule in answer["rules"]]) == ("approve", ["R5"])
    assert not (tmp_path / "data").exists()


@pytest.mark.parametrize(("facts", "cause"), [("{", "JSON"), ("[]", "object"), ('{"huors": 3}', "hours")])
def test_evaluate_names_bad_facts(tmp_path, facts, cause):
    done = evaluate(tmp_path, facts)
    assert (done.returncode, done.stdout) == (1, "")
    assert cause in done.stderr
    assert "Traceback" not in done.stderr
