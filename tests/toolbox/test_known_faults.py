"""What users of agent frameworks have seen go wrong with approvals, each tried on a tool call."""

from decimal import Decimal

from dmn import jsontext
from tests.approvals.calls import together
from tests.toolbox import shop
from tests.toolbox.shop import guard, hold, refund

NO = {"comment": "The order was never paid for."}


def test_an_agent_that_resumes_or_retries_meets_one_approval(shopper, approver):
    first = guard(shopper, refund()).json()
    again = guard(shopper, '```json\n{"name": "refund", "input": {"amount": 2.400e2, "order_id": "A1042"}}\n```').json()
    assert (first["repeat"], again["repeat"], again["approval"]) == (False, True, first["approval"])
    assert len(approver.get("/approvals").json()["items"]) == 1


def test_a_rejected_call_is_never_handed_out(api, cast, shopper, approver):
    approval = hold(shopper, reference="use-1")
    approver.post(f"{approval}/reject", json=NO)
    assert api(cast.approver2).post(f"{approval}/approve").status_code == 409
    redeemed = shopper.post(f"{approval}/redeem")
    assert (redeemed.status_code, redeemed.json()["comment"]) == (409, NO["comment"])
    shop.put(api(cast.publisher), risk="low")
    again = guard(shopper, refund(), reference="use-1").json()
    assert again["approval"]["status"] == "rejected"
    assert "call" not in again | redeemed.json()


def test_the_same_call_gets_the_same_rejection(shopper, approver):
    approval = hold(shopper, message="Refund 240 for A1042")
    approver.post(f"{approval}/reject", json=NO)
    for message in (None, "The manager says yes now."):
        again = guard(shopper, refund(), message).json()
        assert (again["repeat"], again["approval"]["status"]) == (True, "rejected")
    assert approver.get("/approvals").json()["items"] == []


def test_an_edit_keeps_the_tool_and_is_validated_and_judged_again(shopper, approver, policy):
    approval = hold(shopper)
    for changes, cause in [
        ({"tool": "order_status"}, "`tool` is not an argument"),
        ({"amount": "all"}, "must be a number"),
        ({"order_id": None}, "`order_id` is missing"),
        ({"amount": 5000}, "The rules deny"),
    ]:
        refused = approver.post(f"{approval}/amend", json={"changes": changes})
        assert refused.status_code == 422
        assert cause in refused.json()["detail"]
    assert approver.post(f"{approval}/amend", json={"changes": {"amount": 20}}).json()["status"] == "pending"
    approver.post(f"{approval}/approve")
    redeemed = shopper.post(f"{approval}/redeem").json()
    assert (redeemed["call"], redeemed["amended"]) == (refund(20), True)


def test_the_approver_sees_the_very_arguments_that_run(browse, cast, shopper, approver):
    amount = "12345678901234567890.15"
    arguments = f'{{"order_id": "\\u00411042", "amount": {amount}}}'
    approval = hold(shopper, {"type": "function", "function": {"name": "refund", "arguments": arguments}})
    shown = jsontext.read(approver.get(approval).content)["outcome"]
    assert "12,345,678,901,234,567,890.15" in browse(cast.approver1).get(f"{approval}/").text
    approver.post(f"{approval}/approve")
    assert jsontext.read(shopper.post(f"{approval}/redeem").content)["call"] == shown == refund(Decimal(amount))


def test_a_run_that_crashed_after_redeeming_gets_its_call_again(shopper, approver):
    approval = hold(shopper)
    approver.post(f"{approval}/approve")
    first, retry, other = (shopper.post(f"{approval}/redeem", headers={"Idempotency-Key": key}) for key in "aab")
    assert first.json()["call"] == refund()
    assert retry.content == first.content
    assert other.status_code == 409
    assert other.json()["redeemed_at"]


def test_the_approver_is_shown_what_changed_while_it_waited(api, browse, cast, shopper, policy):
    approval, pages = hold(shopper), browse(cast.approver1)
    assert "has changed" not in pages.get(f"{approval}/").text
    shop.publish_policy(cast.editor, limit=200)
    assert "policy has changed since this was asked. Today this call would be denied" in pages.get(f"{approval}/").text
    for change, told in [
        ({"risk": "low"}, "would be allowed"),
        ({"risk": "high"}, "held on other grounds"),
        ({"name": "pay_back"}, "There is no tool"),
    ]:
        shop.put(api(cast.publisher), **change)
        assert told in pages.get(f"{approval}/").text


def test_copies_restored_from_one_paused_state_pay_once(server, slug):
    agent = server.api("agent")
    approvals = set(together(6, lambda: hold(agent, reference=slug)))
    assert len(approvals) == 1
    approval, keys = approvals.pop(), iter(range(6))
    server.api("approver1").post(f"{approval}/approve")
    replies = together(6, lambda: agent.post(f"{approval}/redeem", headers={"Idempotency-Key": str(next(keys))}))
    assert [each.json()["call"] for each in replies if each.status_code != 409] == [refund()]
    assert guard(agent, refund(), reference=slug).json()["approval"]["status"] == "redeemed"
