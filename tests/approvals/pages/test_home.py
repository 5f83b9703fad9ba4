import pytest

from approvals.models import Approval
from decisions.actions import four_eyes
from dmn.document import Hold
from tests import rules
from tests.approvals.calls import ask
from tests.optimizer.jobs import BEST, SHUTTLES, plan_of, post, pretend
from tests.toolbox import bank


def test_it_counts_no_request_that_waits_only_for_others(agent, api, browse, cast):
    client, colleague = browse(both := cast.make("both", "approver", "auditor")), api(cast.approver1)
    rules.publish(rules.payments(holds=[Hold(when="amount > 100", approvals=2)]), cast.editor)
    url = ask(agent, 200)
    assert "1 request waits" in client.get("/").text
    api(both).post(f"{url}/approve")
    assert "request waits" not in client.get("/").text
    colleague.post(f"{url}/amend", json={"changes": {"amount": 150}})
    assert "1 request waits" in client.get("/").text


def test_it_flags_a_hold_that_can_never_be_met(agent, browse, cast):
    leaver, _ = cast.approver1, cast.approver2
    rules.publish(rules.payments(holds=[Hold(when="true", approvals=2)]), cast.editor)
    ask(agent)
    assert "can never be met" not in browse(cast.admin).get("/").text
    leaver.is_active = False
    leaver.save()
    assert "Payments, hold 1 can never be met" in browse(cast.editor).get("/").text
    assert "1 waiting request has too few people" in browse(cast.admin).get("/").text


def test_an_approved_plan_waits_there_until_it_is_collected(api, browse, colleague, cast, monkeypatch):
    job = post(api(cast.author), "assignment", SHUTTLES | {"hold": True}).json()["id"]
    pretend(monkeypatch, plan_of(BEST), 20)
    colleague.post(f"/approvals/{Approval.objects.get().pk}/approve")
    client = browse(cast.author)
    page = client.get("/").text
    assert (f'href="/jobs/{job}/"' in page, "Collect the plan" in page, "Nothing is" in page) == (True, True, False)
    client.post(f"/jobs/{job}/collect/")
    assert "Nothing is waiting" in client.get("/").text


@pytest.mark.parametrize("roles", [["author"], ["author", "approver"]])
def test_so_does_an_approved_outcome(api, browse, colleague, cast, payments, roles):
    caller = api(me := cast.make("me", *roles))
    colleague.post(f"{(url := ask(caller))}/approve")
    assert "Payments is approved" in browse(me).get("/").text
    caller.post(f"{url}/redeem")
    assert "Nothing is waiting" in browse(me).get("/").text


def test_a_change_of_a_toolset_waits_there_for_a_second_publisher(api, browse, cast):
    four_eyes.set_two_people(bank.publish(cast.editor), True, actor=cast.editor)
    for tool in (bank.pay(), bank.pay(risk="low")):
        bank.put(api(cast.publisher), tool)
    said = "The change that publisher asked for waits"
    assert (said in browse(cast.editor2).get("/").text, said in browse(cast.publisher).get("/").text) == (True, False)
