"""A rule set's say in jobs and checks."""

import pytest

import dmn
from approvals.models import Approval
from dmn.document import Decision, Fact, Hold, Input, Output, Rule, Table
from optimizer.actions import plan_checks, worker
from optimizer.kinds import KINDS
from tests import rules
from tests.optimizer.jobs import BEST, CREW, DEAR, SHUTTLES, pairs, plan_of, post, staffing

RIGHT = [("Ana", "weld"), ("Ben", "paint")]


@pytest.fixture
def agent(api, cast):
    return api(cast.agent)


@pytest.fixture
def publish(cast):
    return lambda definitions: rules.publish(definitions, cast.editor, "staffing")


def solved(agent, queued):
    worker.work()
    return agent.get(f"/jobs/{queued.json()['id']}").json()


def check(agent, problem, pairs, query=""):
    return post(agent, "assignment/check", problem | {"plan": plan_of(pairs)}, query)


def one_column(name, type, fact, fact_type, *rows, expression=""):
    table = Table(
        id="table",
        hit_policy="FIRST",
        inputs=[Input(id="in", expression=expression or fact)],
        outputs=[Output(id="out", name=name, type=type)],
        rules=[Rule(id=f"R{number}", when=[when], then=[then]) for number, (when, then) in enumerate(rows, 1)],
    )
    facts = [Fact(id="fact", name=fact, type=fact_type)]
    return dmn.Definitions(name="One", facts=facts, decisions=[Decision(id="d", name="Pairing", logic=table)])


def test_a_job_keeps_the_version_that_it_was_submitted_under(agent, publish):
    publish(staffing([Hold(when="result.cost > 999")]))
    queued = post(agent, "assignment", CREW)
    assert queued.json()["held"] is None
    publish(staffing(cost="1"))
    job = solved(agent, queued)
    assert (job["version"], job["held"], job["objective"], pairs(job["plan"])) == (1, False, 160, RIGHT)


def test_a_hold_that_fires_holds_even_a_conflict(agent, api, cast, publish):
    publish(staffing(DEAR))
    hard = CREW | {"capacities": [0, 2]}
    job = solved(agent, post(agent, "assignment", hard))
    assert (job["status"], job["held"], job["conflict"]) == ("infeasible", True, None)
    assert "too-junior" not in str(job)
    assert Approval.objects.get().requirements.get().reason == "A dear pairing"
    assert "No plan." in api(cast.approver1).post(f"/approvals/{job['approval']['id']}/approve").json()["outcome"]
    assert agent.post(f"/approvals/{job['approval']['id']}/redeem").json()["result"]["conflict"]["rules"] == [
        "too-junior"
    ]


def test_misfits_are_named(agent, publish):
    publish(staffing(cost="1 / (rate - 20)"))
    assert "`hours`" in post(agent, "assignment", CREW | {"task_attributes": {}}).json()["detail"]
    job = solved(agent, post(agent, "assignment", CREW | {"resource_attributes": {"Ana": {"level": 3, "rate": 20}}}))
    assert job["status"] == "failed"
    assert "Ana and weld (rule able)" in job["message"]
    publish(one_column("allowed", "boolean", "level", "number", ("-", "true")))
    assert "`resource_level` or `task_level`" in post(agent, "assignment", CREW).json()["detail"]
    publish(one_column("forbidden", "boolean", "rate", "number", ("-", "true")))
    assert "a column `allowed`" in post(agent, "assignment", CREW).json()["detail"]


@pytest.mark.parametrize("holds", [(), [Hold(when="true")]])
def test_a_cost_with_endless_places_says_how_to_round_it(agent, publish, holds):
    publish(staffing(holds, cost="rate * hours / 60"))
    assert "Have the rule round it, as in decimal(" in check(agent, CREW, RIGHT).json()["detail"]


def test_a_rule_can_round_its_cost(agent, publish):
    publish(staffing(cost="decimal(rate * hours / 60, 2)"))
    assert check(agent, CREW, RIGHT).json()["objective"] == 2.67


@pytest.mark.parametrize(
    ("definitions", "objective", "violations"),
    [
        (one_column("Cost", "number", "base cost", "number", ("-", "base cost * 0.1")), 2, 0),
        (one_column("allowed", "boolean", "resource", "string", ('"S1"', "false"), ("-", "true")), 13, 1),
        (one_column("allowed", "boolean", "task", "", ('"Dorms"', "true"), expression="task.name"), 7, 2),
    ],
)
def test_the_ways_of_asking_and_answering(agent, publish, definitions, objective, violations):
    publish(definitions)
    found = check(agent, SHUTTLES | {"ruleset": "staffing"}, BEST).json()
    assert (found["objective"], len(found["violations"])) == (objective, violations)


def test_every_kind_takes_a_rule_set(agent, publish):
    publish(one_column("allowed", "boolean", "vehicle", "string", ('"Large van"', "true")))
    plan = {"routes": [{"vehicle": "Small van", "stops": ["School"]}]}
    found = post(agent, "routing/check", KINDS["routing"].example() | {"ruleset": "staffing", "plan": plan}).json()
    assert any("Small van" in violation and "School" in violation for violation in found["violations"])


def test_a_check_judges_a_plan(agent):
    good, bad = check(agent, SHUTTLES, BEST).json(), check(agent, SHUTTLES, BEST[:2]).json()
    assert (good["valid"], good["objective"]) == (True, 20)
    assert (bad["valid"], bad["violations"]) == (False, ["North gate is not assigned."])
    refused = post(agent, "assignment/check", SHUTTLES | {"plan": {"assignments": [{"task": "Dorms"}]}})
    assert [error["pointer"] for error in refused.json()["errors"]] == ["/plan/assignments/0/resource"]


def test_a_check_is_held_too(agent, api, cast, publish, monkeypatch):
    publish(staffing(DEAR))
    held = check(agent, CREW, RIGHT)
    assert (held.status_code, held.json().keys() & {"valid", "violations", "objective"}) == (202, set())
    monkeypatch.setattr(plan_checks, "_LIGHT_PAIRS", 0)
    assert check(agent, CREW, RIGHT).json() == held.json() | {"repeat": True}
    approval = held.json()["approval"]["id"]
    assert api(cast.approver1).post(f"/approvals/{approval}/approve").status_code == 200
    assert agent.post(f"/approvals/{approval}/redeem").json()["result"] == {
        "valid": True,
        "violations": [],
        "objective": 160,
    }
