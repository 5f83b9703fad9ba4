import pytest
from django.db import connection

from access.refusals import Conflict
from approvals import kinds
from approvals.actions import voting
from approvals.models import Approval
from audit.models import Entry
from dmn.document import Decision, Guarantee, Hold, LiteralExpression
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
    assert (approval.revision, approval.payload["result"]["pay"], approval.requirements.count()) == (1, 200, 1)


@pytest.mark.parametrize("query", [{}, {"reference": "T-1"}])
def test_a_retry_of_the_first_request_meets_the_amended_approval(agent, api, cast, query):
    url = ask(agent, **query)
    amend(api(cast.approver1), url, amount=150, sales_channel="shop")
    assert ask(agent, **query) == url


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


def publish(cast, *holds, **parts):
    rules.publish(rules.payments(holds=holds, **parts), cast.editor)


def test_the_outcome_itself_is_amended_and_the_holds_judge_it(agent, api, cast):
    publish(cast, Hold(when="result.pay > 0"), Hold(when="result.pay > 500", approvals=2))
    url, first, second = ask(agent, 900), api(cast.approver1), api(cast.approver2)
    first.post(f"{url}/approve")
    state = amend(second, url, **{"result.pay": 300}).json()
    assert (state["facts"]["amount"], state["outcome"]) == (900, {"verdict": rules.SECRET, "pay": 300})
    assert (state["approvals_given"], state["approvals_needed"]) == (0, 1)
    assert state["reasons"] == ["An approver set this outcome. The rules gave: Verdict: zebra · Pay: 900."]
    assert amend(second, url, result={"verdict": "part", "pay": 600}).json()["approvals_needed"] == 2
    assert amend(second, url, **{"result.pay": 450}).json()["approvals_needed"] == 1
    second.post(f"{url}/approve")
    redeemed = agent.post(f"{url}/redeem").json()
    assert redeemed["result"] == {"verdict": "part", "pay": 450}
    assert redeemed["amendments"][0]["changes"] == {"result.pay": {"from": 900, "to": 300}}


@pytest.mark.parametrize(
    ("changes", "pointer"),
    [
        ({"result.pay": "lots"}, "/changes/result.pay"),
        ({"result.pay": True}, "/changes/result.pay"),
        ({"result.payy": 5}, "/changes/result.payy"),
        ({"result": {"pay": 5}}, "/changes/result/verdict"),
        ({"result": 5}, "/changes/result"),
        ({"result.pay": 200}, "/changes"),
        ({"amount": "less"}, "/changes/amount"),
    ],
)
def test_an_outcome_must_fit_the_results_type(agent, api, cast, changes, pointer):
    refused = amend(api(cast.approver1), ask(agent), **changes)
    assert (refused.status_code, refused.json()["errors"][0]["pointer"]) == (422, pointer)


@pytest.mark.parametrize("pay", [201, None])
def test_an_outcome_that_breaks_a_guarantee_is_refused(agent, api, cast, pay):
    capped = Guarantee(name="No more than was asked", when="amount > 100", then="result.pay <= amount")
    seen = Guarantee(name="People see large sums", when="amount > 100", then="held")
    publish(cast, *STEPPED, guarantees=[seen, capped])
    url, approver = ask(agent), api(cast.approver1)
    refused = amend(approver, url, **{"result.pay": pay}).json()
    assert (refused["code"], "No more than was asked" in refused["detail"]) == ("guarantee_broken", True)
    assert amend(approver, url, **{"result.pay": 50}).status_code == 200


def test_a_set_outcome_stays_until_changed_facts_make_the_rules_say_something_else(agent, api, cast):
    url, approver = ask(agent, 400), api(cast.approver1)
    amend(approver, url, **{"result.pay": 300})
    assert amend(approver, url, remark="Phoned").json()["outcome"]["pay"] == 300
    state = amend(approver, url, amount=150).json()
    assert (state["outcome"]["pay"], state["reasons"]) == (150, [f"Within the {rules.SECRET} limit"])
    assert state["amendments"][-1]["changes"]["result.pay"] == {"from": 300, "to": 150}


@pytest.mark.parametrize(
    ("amount", "steps"),
    [
        (900, [{"amount": 150, "result.pay": 900}]),
        (900, [{"amount": 150}, {"result.pay": 899}]),
        (200, [{"result.pay": 900}]),
    ],
)
def test_setting_the_outcome_is_no_way_round_a_hold_on_the_facts(agent, api, cast, amount, steps):
    url, approver = ask(agent, amount), api(cast.approver1)
    assert [amend(approver, url, **changes).json()["approvals_needed"] for changes in steps][-1] == 2


@pytest.mark.parametrize("paid", ["amount - 5", "amount * 0.8", "50"])
@pytest.mark.parametrize(("set_to", "needed"), [(400, 1), (900, 2), (5000, 2)])
def test_a_hold_on_a_fact_sees_a_raised_sum_however_the_rules_work_it_out(agent, api, cast, paid, set_to, needed):
    definitions = rules.payments(holds=[Hold(when="true"), Hold(when="amount > 500", approvals=2)])
    definitions.decisions[0].logic.rules[1].then[1] = paid
    rules.publish(definitions, cast.editor)
    assert amend(api(cast.approver1), ask(agent), **{"result.pay": set_to}).json()["approvals_needed"] == needed


@pytest.mark.parametrize("changes", [{"sales_channel": "shop"}, {"sales_channel": "shop", "amount": 199}])
def test_a_change_that_makes_no_difference_to_the_outcome_lifts_no_hold(agent, api, cast, changes):
    publish(cast, Hold(when="true"), Hold(when='Sales Channel = "web"', approvals=2))
    state = amend(api(cast.approver1), ask(agent), **changes).json()
    assert (state["approvals_needed"], "as they were first given" in state["holds"][1]["reason"]) == (2, True)


@pytest.mark.parametrize(
    ("changed", "told", "differs"),
    [
        ({"limit": 2000}, "gives the same answer as before an approver set the outcome.", False),
        ({"limit": 150}, "would answer:", True),
        (
            {"guarantees": [Guarantee(name="Whole", when="amount > 100", then="result.pay in (0, amount)")]},
            "Whole",
            True,
        ),
    ],
)
def test_changed_rules_are_compared_with_the_rules_own_outcome(agent, api, cast, changed, told, differs):
    amend(api(cast.approver1), ask(agent), **{"result.pay": 120})
    publish(cast, *STEPPED, **changed)
    drift = kinds.of(approval := Approval.objects.get()).drift(approval)
    assert (told in drift.message, drift.differs) == (True, differs)


def test_each_amendable_name_has_a_schema(agent):
    ask(agent)
    approval = Approval.objects.get()
    schemas = kinds.of(approval).amendment_schemas(approval)
    assert schemas.keys() == kinds.describe(approval).amendable.keys()
    assert (schemas["Sales Channel"]["enum"][:2], schemas["result.pay"]["type"]) == (
        ["web", "shop"],
        ["number", "null"],
    )


@pytest.mark.parametrize(
    ("type", "expression", "good", "bad"),
    [
        ("date", 'date("2026-03-01")', "2026-04-01", "1 April"),
        ("", 'date("2026-03-01")', "2026-04-01", "1 April"),
        ("", "amount * 2", 7, "seven"),
        ("", "[amount, 1]", [3], None),
    ],
)
def test_an_outcome_with_no_parts_is_amended_whole_and_keeps_its_type(api, cast, type, expression, good, bad):
    definitions = rules.payments(holds=[Hold(when="true"), Hold(when=f"result != {expression}", approvals=2)])
    definitions.decisions = [Decision(id="d", name="Due", type=type, logic=LiteralExpression(id="e", text=expression))]
    rules.publish(definitions, cast.editor)
    url, approver = ask(api(cast.agent)), api(cast.approver1)
    assert "has no parts" in amend(approver, url, **{"result.day": 1}).json()["detail"]
    assert bad is None or amend(approver, url, result=bad).json()["code"] == "bad_outcome"
    state = amend(approver, url, result=good).json()
    assert (state["outcome"], state["approvals_needed"]) == (good, 2)
    assert "could not tell" not in str(state["holds"])


def test_the_rules_run_outside_the_lock_and_a_request_that_ends_meanwhile_is_not_amended(agent, cast, monkeypatch):
    id = agent.post("/decisions/payments", json={"amount": 200}).json()["approval"]["id"]
    kind, depth = kinds.of(Approval.objects.get()), len(connection.atomic_blocks)
    evaluate = kind.reevaluate

    def rejected_meanwhile(approval, changes):
        assert len(connection.atomic_blocks) == depth
        voting.vote(id, actor=cast.approver2, approves=False, comment="No.")
        return evaluate(approval, changes)

    monkeypatch.setitem(vars(kind), kind.reevaluate.__name__, rejected_meanwhile)
    with pytest.raises(Conflict, match="rejected"):
        voting.amend(id, actor=cast.approver1, changes={"amount": 150})
    assert Approval.objects.get().revision == 1
