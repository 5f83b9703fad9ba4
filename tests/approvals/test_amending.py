import pytest

from approvals.models import Approval
from audit.models import Entry
from dmn.document import Hold
from tests import rules
from tests.approvals.calls import ask

STEPPED = [Hold(when="amount > 100"), Hold(when="amount > 500", approvals=2)]


@pytest.fixture
def payments(cast):
    return rules.publish(rules.payments(holds=STEPPED), cast.editor)


def amend(client, url, **changes):
    return client.post(f"{url}/amend", json={"changes": changes, "comment": "Half is fair"})


def test_an_amendment_voids_votes_and_the_agent_is_told(agent, api, cast):
    url, first, second = ask(agent, 900), api(cast.approver1), api(cast.approver2)
    first.post(f"{url}/approve")
    state = amend(second, url, amount=600).json()
    assert (state["status"], state["approvals_given"], state["outcome"]["pay"]) == ("pending", 0, 600)
    told = agent.get(url).json()
    assert (told["amended"], "amendments" in told, "amended" in told["message"]) == (True, False, True)

    assert second.post(f"{url}/approve").json()["status"] == "pending"
    assert first.post(f"{url}/approve", json={"revision": 2}).json()["status"] == "approved"
    redeemed = agent.post(f"{url}/redeem").json()
    assert (redeemed["result"]["pay"], redeemed["amendments"][0]["changes"]) == (
        600,
        {"amount": {"from": 900, "to": 600}},
    )
    assert Entry.objects.get(action="approval.amended").after["changed"] == ["amount"]


@pytest.mark.parametrize("body", [{}, {"revision": 1}])
def test_nobody_approves_content_that_they_have_not_seen(agent, api, cast, body):
    url = ask(agent)
    amend(api(cast.approver2), url, amount=450)
    assert api(cast.approver1).post(f"{url}/approve", json=body).json()["code"] == "amended"


def test_an_amendment_cannot_skip_the_policy(agent, api, cast):
    url, approver = ask(agent), api(cast.approver1)
    assert amend(approver, url, amount=900).json()["approvals_needed"] == 2
    assert amend(approver, url, amount=5000).json()["outcome"] == {"verdict": "refuse", "pay": 0}
    assert amend(approver, url, amount=5).json()["status"] == "pending"


@pytest.mark.parametrize(
    "changes", [{"amount": "less"}, {"amount": 13}, {"amount": None}, {"pay": 1}, {"amount": 200}, {}]
)
def test_a_bad_amendment_changes_nothing(agent, api, cast, changes):
    assert amend(api(cast.approver1), ask(agent), **changes).status_code == 422
    approval = Approval.objects.get()
    assert (approval.revision, approval.handout["result"]["pay"], approval.needs.count()) == (1, 200, 1)


@pytest.mark.parametrize("query", [{}, {"reference": "T-1"}])
def test_a_retry_of_the_first_request_meets_the_amended_approval(agent, api, cast, query):
    url = ask(agent, **query)
    amend(api(cast.approver1), url, amount=150, sales_channel="shop")
    assert ask(agent, **query) == url


def test_the_page_amends_only_what_was_changed(agent, browse, cast):
    url, client = ask(agent), browse(cast.approver1)
    form = {"fact0": "150.50", "fact1": "web", "fact2": "", "revision": 1}
    assert "must be one of" in client.post(f"{url}/amend/", form | {"fact1": "phone"}).text
    assert "Amount was 200, and is now 150.50." in client.post(f"{url}/amend/", form, follow=True).text
    assert client.post(f"{url}/", {"verdict": "approve", "revision": 1}).status_code == 409


@pytest.mark.parametrize(
    ("changed", "told"),
    [
        ({"limit": 150}, "Verdict: refuse"),
        ({"limit": 2000, "holds": STEPPED}, "gives the same answer."),
        ({"holds": [Hold(when="true", approvals=3)]}, "other approvers"),
    ],
)
def test_the_approver_is_shown_that_the_rules_changed(agent, browse, cast, changed, told):
    url, client = ask(agent), browse(cast.approver1)
    assert "rules have changed" not in client.get(f"{url}/").text
    rules.publish(rules.payments(**changed), cast.editor)
    assert told in client.get(f"{url}/").text


def test_the_page_shows_an_amendment_of_something_named_items(api, browse, cast):
    tool = {"name": "order", "parameters": {"type": "object", "properties": {"items": {"type": "integer"}}}}
    api(cast.publisher).put("/toolsets/desk", json={"tools": [tool]})
    held = api(cast.agent).post("/toolsets/desk/guard", json={"call": {"tool": "order", "args": {"items": 9}}})
    url = f"/approvals/{held.json()['approval']['id']}"
    api(cast.approver1).post(f"{url}/amend", json={"changes": {"items": 2}})
    assert "Items was 9, and is now 2." in browse(cast.approver1).get(f"{url}/").text
