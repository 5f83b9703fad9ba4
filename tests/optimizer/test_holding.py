"""Held jobs, as their requester and their approver meet them."""

import pytest

from approvals.models import Approval
from audit.models import Entry
from optimizer.models import Job, Requirement
from tests.optimizer.jobs import BEST, SHUTTLES, pairs, plan_of, post, pretend

HELD = SHUTTLES | {"hold": True}


@pytest.fixture
def agent(api, cast):
    return api(cast.agent)


@pytest.fixture
def work(monkeypatch):
    return lambda: pretend(monkeypatch, plan_of(BEST), 20)


def test_a_plan_is_redeemed_like_any_outcome(agent, api, browse, cast, work):
    id = post(agent, "assignment", HELD).json()["id"]
    work()
    approval = agent.get(f"/jobs/{id}").json()["approval"]["id"]
    page = browse(cast.approver1).get(f"/approvals/{approval}/").text
    assert "A plan that costs" in page
    assert page.count('class="chosen"') == 3
    assert api(cast.approver1).post(f"/approvals/{approval}/approve").status_code == 200
    assert agent.get(f"/jobs/{id}").json()["plan"] is None
    result = agent.post(f"/approvals/{approval}/redeem").json()["result"]
    assert (result["objective"], pairs(result["plan"])) == (20, BEST)
    assert agent.post(f"/approvals/{approval}/redeem").status_code == 409
    assert agent.get(f"/jobs/{id}").json()["plan"] == result["plan"]


def test_an_administrator_holds_a_kind(agent, browse, cast, work):
    admin, url = browse(cast.admin), "/admin/optimizer/requirement/"
    form = {"kind": "assignment", "approvals": 2, "expires_in": "2:00:00", "reason": "Rotas need two"}
    assert admin.post(f"{url}add/", form).status_code == 302
    assert post(agent, "assignment", SHUTTLES | {"hold": False}).json()["held"] is True
    assert admin.post(f"{url}{Requirement.objects.get().pk}/delete/", {"post": "yes"}).status_code == 302
    work()
    assert Approval.objects.get().requirements.values_list("reason", "approvals").get() == ("Rotas need two", 2)
    assert Entry.objects.filter(action__in=["kind.held", "kind.released"]).count() == 2


def test_asking_again_gives_the_same_job_even_after_a_rejection(agent, api, cast, work):
    id = post(agent, "assignment", HELD).json()["id"]
    assert post(agent, "assignment", HELD).json()["id"] == id
    work()
    api(cast.approver1).post(f"/approvals/{Approval.objects.get().pk}/reject", json={"comment": "No"})
    again = post(agent, "assignment", HELD)
    assert (again.status_code, again.json()["id"], again.json()["repeat"]) == (200, id, True)
    assert (again.json()["approval"]["status"], again.json()["plan"]) == ("rejected", None)
    assert post(agent, "assignment", HELD, "?reference=other").json()["id"] != id


def test_a_reference_names_one_request(agent, work):
    id = post(agent, "assignment", HELD, "?reference=T-1").json()["id"]
    for _ in ("queued", "ended"):
        assert post(agent, "assignment", HELD | {"request_reference": "T-1"}).json()["id"] == id
        assert post(agent, "assignment", SHUTTLES, "?reference=T-1").json()["code"] == "reference_reused"
        work()
    assert Approval.objects.get().reference == "T-1"


def test_a_reference_that_was_spent_meanwhile_fails_the_job_and_frees_nothing(agent, payments, work):
    id = post(agent, "assignment", HELD, "?reference=T-1").json()["id"]
    assert agent.post("/decisions/payments?reference=T-1", json={"amount": 200}).status_code == 202
    work()
    job = agent.get(f"/jobs/{id}").json()
    assert (job["status"], job["plan"], job["approval"]) == ("failed", None, None)


def test_a_job_with_nothing_to_show_troubles_no_approver(agent):
    agent.post(f"/jobs/{post(agent, 'assignment', HELD).json()['id']}/cancel")
    assert (Job.objects.get().status, Approval.objects.count()) == ("cancelled", 0)


def test_a_person_collects_on_the_page(api, browse, cast, work):
    author = browse(cast.author)
    url = author.post(
        "/jobs/new/", {"matrix": "x\tNorth gate\tDorms\tLibrary\nS1\t6\t7\t9\nS2\t8\t11\t6\nS3\t7\t9\t13", "hold": "on"}
    ).url
    work()
    assert author.get(f"{url}plan.csv").status_code == 403
    api(cast.approver1).post(f"/approvals/{Approval.objects.get().pk}/approve")
    assert "Collect the plan" in author.get(url).text
    assert author.post(f"{url}collect/", follow=True).text.count('class="chosen"') == 3
