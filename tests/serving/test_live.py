"""What only real processes can show."""

import time

import httpx
import pytest

import dmn
from tests import rules
from tests.approvals.calls import held, together
from tests.server import Server
from tests.services import eventually

TRAINED = {"safety_training": True, "hazard_level": "low", "role": "student"}


@pytest.mark.parametrize(
    ("facts", "rule", "result"),
    [
        (TRAINED | {"hours": 3}, "R5", "approve"),
        (TRAINED | {"hours": 6}, "R6", "manual_review"),
        (TRAINED | {"hours": 2, "role": "faculty", "hazard_level": "high"}, "R2", "manual_review"),
        (TRAINED | {"hours": 2, "role": "researcher", "safety_training": False}, "R1", "reject"),
    ],
)
def test_the_demos_lab_answers(server, facts, rule, result):
    response = server.api("agent").post("/decisions/lab-equipment", json=facts)
    record = server.api("auditor").get(f"/records/{response.json()['id']}").json()
    assert response.status_code == (202 if result == "manual_review" else 200)
    assert (record["result"], [each["id"] for each in record["rules"]]) == (result, [rule])


def test_a_publish_reaches_every_process_at_once(server, slug):
    agent = server.api("agent")
    for limit in (20, 30):
        version = server.publish(slug, dmn.write(rules.payments(limit)))
        answers = together(30, lambda: agent.post(f"/decisions/{slug}", json={"amount": 25}).json())
        assert {(each["version"], each["result"]["pay"]) for each in answers} == {(version, 25 if limit == 30 else 0)}
        assert len({each["id"] for each in answers}) == 30


def test_an_agent_that_hung_up_has_not_spent_its_outcome(server, slug):
    url, agent, key = held(server, slug), server.api("agent"), {"Idempotency-Key": "k"}
    with pytest.raises(httpx.ReadTimeout):
        agent.post(f"{url}/redeem?wait=50", headers=key, timeout=1)
    eventually(lambda: agent.post(f"{url}/redeem", headers=key).status_code == 202)
    server.api("approver1").post(f"{url}/approve")
    time.sleep(0.5)
    assert agent.post(f"{url}/redeem").status_code == 200


def expires_on_the_worker(server, slug):
    url = held(server, slug, expires_in="PT1S")
    assert server.api("agent").get(f"{url}?wait=50").json()["status"] == "expired"
    code = f"from approvals.models import Approval; print(Approval.objects.get(pk='{url.split('/')[-1]}').status)"
    return eventually(lambda: server.python(code) == "expired\n", 60)


def test_the_worker_runs_on_the_embedded_broker(server, slug):
    assert expires_on_the_worker(server, slug)


@pytest.mark.slow
def test_it_all_runs_on_postgresql_and_redis(tmp_path, postgres, redis, slug):
    with Server(tmp_path, DATABASE_URL=postgres.new_database(), REDIS_URL=redis.url) as server:
        assert expires_on_the_worker(server, slug)
    assert not list((tmp_path / "data").glob("*.sqlite3"))
