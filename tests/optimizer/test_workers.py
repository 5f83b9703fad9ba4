"""Jobs through HTTP and real workers."""

import os
import signal
import subprocess

import pytest

from tests.optimizer.jobs import BEST, SHUTTLES, endless, pairs, post
from tests.server import Server
from tests.services import eventually

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def server(tmp_path_factory, new_database):
    """Its own, since its worker is killed."""
    with Server(tmp_path_factory.mktemp("jobs"), "--demo", **new_database()) as running:
        yield running
    assert "Traceback" not in running.output, running.output


def children(parent, command=""):
    found = subprocess.run(["pgrep", "-P", str(parent), "-f", command or "."], capture_output=True, text=True)
    return [int(pid) for pid in found.stdout.split()]


def worker(server):
    return eventually(lambda: children(server.process.pid, "worker --jobs"))[0]


def is_gone(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
    return not state.strip() or "Z" in state


def under_way(agent, seconds):
    id = post(agent, "routing", endless(seconds)).json()["id"]
    eventually(lambda: agent.get(f"/jobs/{id}").json()["plan"], 60)
    return id


def test_the_shuttles_cost_20(server):
    done = post(server.api("agent"), "assignment", SHUTTLES, "?wait=60")
    assert (done.status_code, done.json()["objective"], pairs(done.json()["plan"])) == (200, 20, BEST)
    demo = server.api(token=server.printed("Agent token"))
    assert demo.get(f"/jobs/{demo.get('/jobs').json()['items'][0]['id']}?wait=60").json()["objective"] == 20


def test_cancel_stops_the_solver_and_keeps_its_plan(server):
    agent = server.api("agent")
    id = under_way(agent, 600)
    (solver,) = children(worker(server))
    job = agent.post(f"/jobs/{id}/cancel").json()
    assert (job["status"], sum(len(route["stops"]) for route in job["plan"]["routes"])) == ("cancelled", 60)
    eventually(lambda: is_gone(solver))
    assert agent.get(f"/jobs/{id}").json() == job


@pytest.mark.parametrize(("how", "runs"), [(signal.SIGKILL, 2), (signal.SIGTERM, 1)])
def test_a_job_outlives_its_worker_and_ends_once(server, how, runs):
    agent = server.api("agent")
    id = under_way(agent, 3)
    (solver,) = children(victim := worker(server))
    os.kill(victim, how)
    eventually(lambda: is_gone(solver))
    assert agent.get(f"/jobs/{id}?wait=50").json()["status"] == "feasible"
    counts = server.python(
        "from audit.models import Entry; from optimizer.models import Job\n"
        f"job = Job.objects.get(pk='{id}')\n"
        "print(job.claims, job.runs, Entry.objects.filter(subject=job.subject, action='job.finished').count())"
    )
    assert counts.split() == ["2", str(runs), "1"]
