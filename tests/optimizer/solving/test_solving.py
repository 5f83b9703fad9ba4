"""The real child process."""

import os
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from dmn import jsontext
from optimizer.kinds import KINDS
from optimizer.kinds.assignment.problem import Assigned, AssignmentPlan
from optimizer.kinds.common.search import SolverUpdate
from optimizer.kinds.common.wording import Conflict
from optimizer.solving import solve
from optimizer.solving.incumbent import Incumbent
from tests.data import ROOT

ASSIGNMENT, ROUTING = KINDS["assignment"], KINDS["routing"]
SHUTTLES = ASSIGNMENT.read(ASSIGNMENT.example())
linux = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc, or the memory limit")


def endless(seconds=600):
    dice = random.Random(1)
    places = [{"name": str(i), "x": dice.randrange(1000), "y": dice.randrange(1000)} for i in range(200)]
    stops = [place | {"demand": 1} for place in places[1:]]
    vehicles = [{"name": "Van", "count": 40, "capacity": 9}]
    return ROUTING.read({"depots": places[:1], "stops": stops, "vehicles": vehicles, "time_limit": seconds})


def solvers_of(pid):
    children = [int(c) for path in Path(f"/proc/{pid}/task").glob("*/children") for c in path.read_text().split()]
    return [child for child in children if b"optimizer.kinds.child" in command(child)]


def command(pid):
    """Empty once the process is dead."""
    try:
        return Path(f"/proc/{pid}/cmdline").read_bytes()
    except OSError:
        return b""


def test_the_shuttles_are_solved_in_a_child():
    seen = []
    result = solve(ASSIGNMENT, SHUTTLES, on_progress=seen.append)
    assert (result.status, result.objective, result.bound, result.greedy) == ("optimal", 20, 20, 21)
    assert seen[-1].plan == result.plan


def test_a_cancel_before_the_start_is_not_lost():
    result = solve(ROUTING, endless(), cancelled=lambda: True)
    assert (result.status, result.plan) == ("cancelled", None)


def test_a_cancel_while_the_solver_loads_is_not_lost():
    answers = iter([False, True])
    assert solve(ROUTING, endless(), cancelled=lambda: next(answers)).status == "cancelled"


def test_a_cancel_keeps_the_best_plan():
    seen, problem = [], endless()
    result = solve(ROUTING, problem, on_progress=seen.append, cancelled=lambda: len(seen) >= 2)
    assert (result.status, result.objective, result.bound) == ("cancelled", seen[-1].objective, None)
    assert seen[0].objective > seen[1].objective >= result.objective
    assert not ROUTING.check(problem, result.plan).violations


def test_the_time_limit_ends_the_search():
    assert solve(ROUTING, endless(seconds=0.3)).status == "feasible"


@linux
@pytest.mark.slow
def test_a_solver_that_hangs_is_killed_and_its_plan_kept(monkeypatch):
    monkeypatch.setattr("optimizer.solving._GRACE_SECONDS", 0.1)

    def freeze(progress):
        for child in solvers_of(os.getpid()):
            os.kill(child, signal.SIGSTOP)

    assert solve(ROUTING, endless(seconds=2), on_progress=freeze).status == "feasible"
    assert not solvers_of(os.getpid())


@linux
def test_too_little_memory_is_a_failure_that_says_so():
    names = list(map(str, range(1000)))
    problem = ASSIGNMENT.read({"resources": names, "tasks": names, "costs": [list(range(1000))] * 1000})
    result = solve(ASSIGNMENT, problem, memory=100 * 1024**2)
    assert result.status in ("failed", "feasible")
    assert "memory" in result.message


@linux
def test_an_error_in_a_callback_ends_the_child():
    with pytest.raises(ZeroDivisionError):
        solve(ROUTING, endless(), on_progress=lambda progress: 1 / 0)
    assert not solvers_of(os.getpid())


@linux
def test_the_child_dies_with_its_parent():
    code = (
        "import sys; from optimizer.kinds import KINDS; from optimizer.solving import solve; kind = KINDS['routing'];"
        "solve(kind, kind.restore(sys.argv[1]), on_progress=lambda progress: print(flush=True))"
    )
    arguments = [sys.executable, "-c", code, jsontext.write(endless(seconds=60))]
    with subprocess.Popen(arguments, cwd=ROOT, stdout=subprocess.PIPE) as parent:
        parent.stdout.readline()
        children = solvers_of(parent.pid)
        parent.kill()
    deadline = time.monotonic() + 10
    while any(map(command, children)) and time.monotonic() < deadline:
        time.sleep(0.02)
    assert children
    assert not any(map(command, children))


GREEDY = AssignmentPlan([Assigned("S1", "North gate"), Assigned("S2", "Library"), Assigned("S3", "Dorms")])


@pytest.mark.parametrize(
    ("news", "status"),
    [
        (SolverUpdate(), "timed_out"),
        (SolverUpdate(plan=GREEDY, bound=20), "feasible"),
        (SolverUpdate(plan=GREEDY, bound=22), "failed"),
        (SolverUpdate(plan=GREEDY, conflict=Conflict("None exists.")), "failed"),
        (SolverUpdate(plan=AssignmentPlan(GREEDY.assignments[:2]), bound=12), "failed"),
    ],
)
def test_a_solver_is_not_taken_at_its_word(news, status):
    incumbent = Incumbent(ASSIGNMENT, SHUTTLES)
    incumbent.take(news)
    result = incumbent.result(cancelled=False)
    assert (result.status, result.plan) == (status, GREEDY if status == "feasible" else None)
