"""Submitting, running, cancelling and erasing jobs."""

import json
import sys
from datetime import timedelta

import pytest
from django.utils import timezone

from access.accounts import actions
from access.models import IdempotencyRecord
from approvals.outbox.models import Delivery, Endpoint
from audit.models import Entry
from optimizer import job_requests, offloading, solving
from optimizer.actions import ending, submitting, worker
from optimizer.api.endpoints import OPTIMIZE
from optimizer.kinds import KINDS
from optimizer.models import Answer, Job, Statement
from tests.optimizer.jobs import BEST, SHUTTLES, pairs, plan_of, post, pretend


@pytest.fixture
def agent(api, cast):
    return api(cast.agent)


def lapse():
    Job.objects.update(claimed_until=timezone.now())


def test_the_shuttles_cost_20(agent):
    Endpoint.objects.create(name="hook", url="https://example.com/hook")
    queued = post(agent, "assignment", SHUTTLES)
    assert (queued.status_code, queued.json()["status"], queued.json()["plan"]) == (202, "queued", None)
    id = queued.json()["id"]
    assert agent.post("/tools/collect_job", json={"job_id": id, "wait": 0}).status_code == 202
    worker.work()
    job = agent.get(f"/jobs/{id}?wait=5").json()
    assert [job[key] for key in ("status", "objective", "bound", "greedy", "conflict")] == ["optimal", 20, 20, 21, None]
    assert pairs(job["plan"]) == BEST
    assert [point["bound"] for point in job["progress"]].count(20) == 1
    assert agent.post("/tools/collect_job", json={"job_id": id}).json() == job
    assert agent.post(f"/jobs/{id}/cancel").json() == job
    (told,) = Delivery.objects.filter(event="job.finished")
    assert (told.data["id"], told.data["status"]) == (id, "optimal")
    assert set(told.data) == {"id", "kind", "status", "title", "url"}


@pytest.mark.parametrize(
    ("change", "pointers"),
    [
        ({"costs": [[1, 2, 3], [1, 2], [1, 2, 3]], "hold": "yes"}, {"/costs/1", "/hold"}),
        ({"costs": [[1, float("nan"), 3]] * 3}, {"/costs/0/1"}),
        ({"resources": ["S1", "S1", "S3"], "time_limit": 1e30}, {"/resources/1", "/time_limit"}),
        ({"ruleset": "nothing"}, {"/ruleset"}),
        ({"ruleset": [], "wait": -1, "request_reference": 7}, {"/ruleset", "/wait", "/request_reference"}),
    ],
)
def test_a_bad_problem_is_refused_before_anything_is_queued(agent, change, pointers):
    refused = agent.post("/optimize/assignment", content=json.dumps(SHUTTLES | change))
    assert (refused.status_code, {error["pointer"] for error in refused.json()["errors"]}) == (422, pointers)
    assert not Job.objects.exists()


def test_what_is_no_problem_at_all(agent, monkeypatch):
    assert "routing" in post(agent, "packing", SHUTTLES).json()["detail"]
    assert post(agent, "assignment", [1]).status_code == 422
    assert post(agent, "assignment", SHUTTLES, "?wiat=1").status_code == 422
    monkeypatch.setitem(vars(OPTIMIZE.body), "max_bytes", 50)
    assert post(agent, "assignment", SHUTTLES).status_code == 413


def test_a_process_of_its_own_reads_as_a_thread_does(monkeypatch):
    body = json.dumps(SHUTTLES).encode()
    light = job_requests.read("assignment", body).result()
    monkeypatch.setattr(job_requests, "LIGHT_BYTES", 0)
    good, bad = job_requests.read("assignment", body), job_requests.read("assignment", body.replace(b"13", b'"x"'))
    assert good.result() == light
    assert (bad.exception().status, bad.exception().errors[0]["pointer"]) == (422, "/costs/2/2")


def test_open_jobs_are_limited_for_each_caller(agent, api, cast, monkeypatch):
    monkeypatch.setattr(submitting, "MAX_OPEN", 2)
    first, _, third = (post(agent, "assignment", SHUTTLES) for _ in range(3))
    assert (third.status_code, third.headers["Retry-After"]) == (429, "5")
    assert post(api(cast.agent2), "assignment", SHUTTLES).status_code == 202
    assert agent.post(f"/jobs/{first.json()['id']}/cancel").json()["status"] == "cancelled"
    assert post(agent, "assignment", SHUTTLES).status_code == 202


def test_a_key_gives_one_job_even_if_its_reply_was_never_kept(agent):
    key = {"Idempotency-Key": "one"}
    first = post(agent, "assignment", SHUTTLES, headers=key)
    assert post(agent, "assignment", dict(reversed(SHUTTLES.items())), headers=key).content == first.content
    assert post(agent, "assignment", SHUTTLES | {"time_limit": 3}, headers=key).json()["code"] == "key_reused"
    IdempotencyRecord.objects.all().delete()
    assert post(agent, "assignment", SHUTTLES, headers=key).json()["id"] == first.json()["id"]
    assert Job.objects.count() == 1


def test_who_sees_and_cancels(agent, api, cast):
    id = post(agent, "assignment", SHUTTLES).json()["id"]
    for stranger in (api(cast.agent2), api(cast.approver1)):
        assert stranger.get(f"/jobs/{id}").status_code == stranger.post(f"/jobs/{id}/cancel").status_code == 404
        assert stranger.get("/jobs").json()["items"] == []
    assert api(cast.auditor).get("/jobs").json()["items"][0]["id"] == id
    assert api(cast.author).post(f"/jobs/{id}/cancel").status_code == 403


def test_a_limited_token_reaches_only_its_kinds(agent, cast):
    id = post(agent, "assignment", SHUTTLES).json()["id"]
    agent.headers["Authorization"] = f"Bearer {actions.issue_token(cast.agent, actor='tests', only=['kind:routing'])}"
    assert post(agent, "assignment", SHUTTLES).status_code == agent.get(f"/jobs/{id}").status_code == 404
    assert [path for path in agent.get("/tools/openapi.json").json()["paths"] if "optimize" in path] == [
        "/api/v1/optimize/routing"
    ]


def test_cancel_keeps_the_best_plan_and_voids_the_workers_ending(agent, monkeypatch):
    id = post(agent, "assignment", SHUTTLES).json()["id"]

    def meanwhile():
        job = agent.get(f"/jobs/{id}").json()
        assert (job["status"], job["objective"], len(job["progress"])) == ("running", 20, 2)
        assert agent.post(f"/jobs/{id}/cancel").json()["status"] == "cancelled"

    pretend(monkeypatch, plan_of(BEST), 20, meanwhile)
    job = agent.get(f"/jobs/{id}").json()
    assert (job["status"], job["objective"], pairs(job["plan"])) == ("cancelled", 20, BEST)
    assert Entry.objects.filter(action="job.finished").count() == 1


@pytest.mark.parametrize(("limit", "value"), [("MAX_SECONDS", 0), ("MAX_BYTES", 200 * 1024**2)])
def test_a_large_request_is_bounded_in_time_and_memory(agent, monkeypatch, limit, value):
    if limit == "MAX_BYTES" and sys.platform != "linux":
        pytest.skip("the memory limit holds on Linux only")
    monkeypatch.setattr(offloading, limit, value)
    refused = post(agent, "assignment", SHUTTLES | {"costs": [[]] * 4_000_000})
    assert (refused.status_code, refused.json()["code"]) == (413, "too_large")
    assert not Job.objects.exists()


def test_a_worker_that_was_taken_for_dead_writes_nothing_more(agent, monkeypatch):
    post(agent, "assignment", SHUTTLES)
    taken = []
    pretend(monkeypatch, plan_of(BEST), 20, lambda: (lapse(), taken.append(worker.claim())))
    assert Job.objects.get().status == "running"
    monkeypatch.setattr(solving, "solve", lambda *_, **__: solving.SolveResult("timed_out"))
    worker.Run(taken[0]).execute()
    assert Job.objects.values_list("status", "objective").get() == ("feasible", 20)
    assert Entry.objects.filter(action="job.finished").count() == 1


def test_a_job_that_kills_its_workers_fails(agent):
    id = post(agent, "assignment", SHUTTLES).json()["id"]
    for _ in range(worker.MAX_RUNS):
        assert worker.claim()
        assert worker.claim() is None
        lapse()
    worker.work()
    job = agent.get(f"/jobs/{id}").json()
    assert job["status"] == "failed"
    assert "died 3 times" in job["message"]


def test_one_callers_backlog_starves_nobody(agent, api, cast):
    for client in (agent, agent, api(cast.agent2)):
        post(client, "assignment", SHUTTLES)
    assert [worker.claim().requester.username for _ in range(3)] == ["agent", "agent2", "agent"]


def test_lists_read_no_problem_and_no_plan(agent, browse, cast, django_assert_max_num_queries):
    for _ in range(5):
        post(agent, "assignment", SHUTTLES)
    pages = browse(cast.auditor)
    for look in (lambda: agent.get("/jobs"), lambda: pages.get("/jobs/")):
        with django_assert_max_num_queries(4) as ran:
            assert look().status_code == 200
        assert not [query for query in ran if "_statement" in query["sql"] or "_answer" in query["sql"]]


def test_erasing_spares_what_is_open_or_waits(agent, monkeypatch):
    post(agent, "assignment", SHUTTLES)
    waits = post(agent, "assignment", SHUTTLES | {"hold": True}).json()["id"]
    pretend(monkeypatch, plan_of(BEST), 20)
    queued = post(agent, "assignment", SHUTTLES).json()["id"]
    assert ending.erase_before(timezone.now() - timedelta(days=1)) == 0
    assert ending.erase_before(timezone.now()) == 1
    for model in (Job, Statement, Answer):
        assert {str(id) for id in model.objects.values_list("pk", flat=True)} == {waits, queued}


def test_each_kind_is_a_typed_operation_and_a_tool(agent):
    for document in ("/openapi.json", "/tools/openapi.json"):
        paths = agent.get(document).json()["paths"]
        assert paths["/api/v1/tools/collect_job"]["post"]["operationId"] == "collect_job"
        for name, kind in KINDS.items():
            operation = paths[f"/api/v1/optimize/{name}"]["post"]
            schema = operation["requestBody"]["content"]["application/json"]["schema"]
            assert operation["operationId"] == f"optimize_{name}"
            assert {*kind.example(), "ruleset", "hold"} <= set(schema["properties"])
