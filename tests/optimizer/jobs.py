"""Problems, a rule set that steers them, and a worker's steps without a solver."""

import random

import dmn
from dmn import jsontext
from dmn.document import Decision, Fact, Hold, Input, Output, Rule, Table
from optimizer import solving
from optimizer.actions import worker
from optimizer.kinds import KINDS

SHUTTLES = KINDS["assignment"].example()
BEST = [("S1", "Dorms"), ("S2", "Library"), ("S3", "North gate")]
CREW = {
    "resources": ["Ana", "Ben"],
    "tasks": ["weld", "paint"],
    "resource_attributes": {"Ana": {"level": 3, "rate": 50, "shoe": 38}, "Ben": {"level": 1, "rate": 20}},
    "task_attributes": {"weld": {"level": 2, "hours": 2}, "paint": {"level": 1, "hours": 3}},
    "ruleset": "staffing",
}
DEAR = (Hold(when="result.cost > 120", reason="A dear pairing"),)


def staffing(holds=(), allowed="allowed", cost="rate * hours"):
    table = Table(
        id="table",
        hit_policy="FIRST",
        inputs=[Input(id="gap", expression="Resource level - task_level", type="number")],
        outputs=[Output(id="a", name=allowed, type="boolean"), Output(id="c", name="cost", type="number")],
        rules=[
            Rule(id="too-junior", when=["< 0"], then=["false", "0"]),
            Rule(id="able", when=["-"], then=["true", cost]),
        ],
    )
    facts = [
        Fact(id=f"f{index}", name=name, type="number")
        for index, name in enumerate(["Resource level", "task_level", "rate", "hours"])
    ]
    decisions = [Decision(id="d", name="Pairing", logic=table)]
    return dmn.Definitions(name="Staffing", facts=facts, decisions=decisions, holds=list(holds))


def endless(seconds):
    """Routes that have a plan at once, and no proof ever."""
    chance = random.Random(1)
    stops = [{"name": f"s{n}", "x": chance.randrange(999), "y": chance.randrange(999), "demand": 1} for n in range(60)]
    vehicles = [{"name": "van", "count": 12, "capacity": 7}]
    return {"depots": [{"name": "depot", "x": 0, "y": 0}], "stops": stops, "vehicles": vehicles, "time_limit": seconds}


def post(client, kind, body, query="", **options):
    return client.post(f"/optimize/{kind}{query}", content=jsontext.write(body), **options)


def pairs(plan):
    return sorted((each["resource"], each["task"]) for each in plan["assignments"])


def plan_of(pairs):
    return {"assignments": [{"resource": resource, "task": task} for resource, task in pairs]}


def pretend(monkeypatch, plan, objective, meanwhile=lambda: None, status="feasible"):
    """Work with a solver that reports this plan, lets `meanwhile` happen, and ends."""

    def solve(kind, problem, on_progress, cancelled):
        found = kind.read_plan(plan)
        on_progress(solving.SolveResult("feasible", found, objective + 1, objective - 2, seconds=0.1))
        on_progress(solving.SolveResult("feasible", found, objective, objective - 1, seconds=0.2))
        meanwhile()
        return solving.SolveResult(status, found, objective, objective - 1, objective + 2, seconds=0.3)

    with monkeypatch.context() as patch:
        patch.setattr(solving, "solve", solve)
        worker.work()
