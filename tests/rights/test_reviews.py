from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection
from django.utils import timezone

from access.accounts.actions import save_account
from approvals import kinds
from approvals.models import Approval
from audit.verification import Broken, verify
from decisions.models import Record
from dmn.document import Guarantee, Hold
from rights.erasure import actions as erasure
from rights.models import Review
from tests import rules
from tests.approvals.calls import URL, ask
from tests.rights.calls import paid, record_of, review, settled


def test_corrected_facts_give_a_new_outcome_once_a_person_approves(agent, api, cast):
    record = record_of(agent, -1)
    url = review(agent, record, observations="A typing error", corrected_facts={"amount": 50})
    assert review(agent, record, observations="A typing error", corrected_facts={"amount": 50}) == url
    assert agent.post(f"{record}/review", json={"observations": "Another"}).json()["code"] == "under_review"
    assert "differ from the record's: amount" in api(cast.approver1).post(f"{url}/approve").json()["warnings"][1]
    assert rules.SECRET not in agent.get(f"{record}/explanation").text
    redeemed = agent.post(f"{url}/redeem").json()
    assert (redeemed["review"]["changed"], redeemed["result"]["pay"]) == (True, 50)


def test_an_upheld_outcome_is_not_paid_twice(agent, api, cast):
    record, first, approver = record_of(agent, 200), ask(agent, 200), api(cast.approver1)
    assert agent.post(f"{record}/review", json={"observations": "Hurry"}).json()["code"] == "in_the_queue"
    approver.post(f"{first}/approve")
    agent.post(f"{first}/redeem")
    results = []
    for facts in ({}, {"amount": 300}, {"amount": 300}):
        url = review(agent, record, observations="Again", corrected_facts=facts)
        approver.post(f"{url}/approve")
        results.append(agent.post(f"{url}/redeem").json().get("result"))
    assert results == [None, {"verdict": "zebra", "pay": 300}, None]


def test_the_repeats_of_a_call_share_its_reviews(agent, api, cast):
    records, approver = [record_of(agent, 200) for _ in range(2)], api(cast.approver1)
    approver.post(f"{ask(agent, 200)}/reject", json={"comment": "No"})
    results = []
    for record, other in (records, records[::-1]):
        url = review(agent, record, observations="Please")
        assert agent.post(f"{other}/review", json={"observations": "Please"}).json()["code"] == "under_review"
        approver.post(f"{url}/amend", json={"changes": {"follow_the_rules": True}})
        approver.post(f"{url}/approve")
        results.append(agent.post(f"{url}/redeem").json().get("result"))
    assert results == [{"verdict": "zebra", "pay": 200}, None]


def test_a_repeat_of_an_erased_call_cannot_be_paid_again_by_a_review(agent, api, cast):
    first = agent.post(f"{URL}?reference=r", json={"amount": 200}).json()
    api(cast.approver1).post(f"/approvals/{first['approval']['id']}/approve")
    agent.post(f"/approvals/{first['approval']['id']}/redeem")
    erasure.erase(first["id"], actor=cast.admin)
    repeat = agent.post(f"{URL}?reference=r", json={"amount": 200}).json()["id"]
    assert agent.post(f"/records/{repeat}/review", json={"observations": "x"}).json()["code"] == "nothing_to_review"


def test_the_reviewer_is_told_what_was_really_handed_out(agent, api, cast):
    record, first, approver = record_of(agent, 200), ask(agent, 200), api(cast.approver1)
    approver.post(f"{first}/amend", json={"changes": {"amount": 150}})
    approver.post(f"{first}/approve")
    agent.post(f"{first}/redeem")
    warnings = approver.get(review(agent, record, observations="Too little")).json()["warnings"]
    assert warnings == [
        "The first outcome (Verdict: zebra · Pay: 150) was approved and handed out.",
        "An approver had amended the request: Amount from 200 to 150.",
    ]


def test_an_owner_does_not_approve_their_agents_request_by_way_of_a_review(api, cast, payments):
    agent = api(cast.make("bot", "agent", owner=cast.approver1))
    record = record_of(agent, 200)
    api(cast.approver2).post(f"{ask(agent, 200)}/reject", json={"comment": "No"})
    url = review(api(cast.author), record, observations="Please")
    assert [api(who).post(f"{url}/approve").status_code for who in (cast.approver1, cast.approver2)] == [403, 200]


def test_a_review_does_not_turn_an_error_into_an_answer(agent, api, cast):
    url, approver = review(agent, record_of(agent, 40), corrected_facts={"amount": 13}), api(cast.approver1)
    assert approver.post(f"{url}/approve").json()["code"] == "no_outcome"
    approver.post(f"{url}/amend", json={"changes": {"result": {"verdict": "goodwill", "pay": 13}}})
    approver.post(f"{url}/approve")
    assert agent.post(f"{url}/redeem").json()["result"] == {"verdict": "goodwill", "pay": 13}


def test_a_reviewer_can_change_the_outcome_but_not_skip_todays_holds(agent, api, cast):
    url, approver = review(agent, record_of(agent, -1), observations="Unfair"), api(cast.approver1)
    rules.publish(rules.payments(holds=[Hold(when="result.pay > 500", approvals=2)]), cast.editor)
    assert (
        approver.post(f"{url}/amend", json={"changes": {"result": {"verdict": "x", "pay": "lots"}}}).status_code == 422
    )
    approver.post(f"{url}/amend", json={"changes": {"result": {"verdict": "goodwill", "pay": 5}}})
    state = approver.post(f"{url}/amend", json={"changes": {"result.pay": 900}}).json()
    assert (state["outcome"], state["approvals_needed"]) == ({"verdict": "goodwill", "pay": 900}, 2)


@pytest.mark.parametrize(
    "body",
    [
        {},
        {"corrected_facts": {"amount": "x"}},
        {"corrected_facts": {"amonut": 1}},
        {"corrected_facts": {"result.pay": 9}},
    ],
)
def test_a_bad_review_is_refused(agent, body):
    assert agent.post(f"{record_of(agent, 1)}/review", json=body).status_code == 422


def test_only_those_who_see_a_record_ask_for_its_review(agent, api, cast):
    assert api(cast.agent2).post(f"{record_of(agent, 1)}/review", json={"observations": "x"}).status_code == 404


def test_staff_ask_on_the_page_and_read_the_result_there(agent, browse, cast):
    record, staff, approver = record_of(agent, 40), browse(cast.author), browse(cast.approver1)
    staff.post(f"{record}/review/", {"fact0": "45", "fact1": "web", "observations": "<b>Wrong</b>"})
    url = Approval.objects.get().get_absolute_url()
    assert "&lt;b&gt;Wrong" in approver.get(url).text
    approver.post(url, {"verdict": "approve", "revision": 1})
    sheet = staff.get(f"{record}/explanation/").text
    assert ("a person changed the outcome" in sheet, "Pay: 45" in sheet) == (True, True)


def described(url):
    return kinds.describe(Approval.objects.get(pk=url.rsplit("/")[-1]))


def decide(approver, agent, url, **changes):
    """What the agent collects."""
    if changes:
        amended = approver.post(f"{url}/amend", json={"changes": changes})
        assert amended.status_code == 200, amended.text
    approved = approver.post(f"{url}/approve")
    assert approved.status_code == 200, approved.text
    redeemed = agent.post(f"{url}/redeem").json()
    assert redeemed["review"]["changed"] == ("result" in redeemed)
    return redeemed.get("result", {}).get("pay")


@pytest.mark.parametrize("changes", [{"amount": 100}, {"result.pay": 100}])
@pytest.mark.parametrize("corrected", [{}, {"remark": "A typing error"}])
def test_a_review_starts_from_the_amended_outcome_and_upholding_it_pays_nothing(agent, api, cast, changes, corrected):
    approver = api(cast.approver1)
    record = paid(agent, approver, 600, changes)
    url = review(agent, record, observations="Why so little?", corrected_facts=corrected)
    shown = described(url)
    assert (shown.outcome["pay"], shown.approve_label, shown.hands_out) == (100, "Uphold", False)
    assert "from 600 to 100" in shown.warnings[1]
    assert decide(approver, agent, url) is None
    final = api(cast.auditor).get(record).json()
    assert (final["result"]["pay"], final["facts"]["remark"]) == (100, corrected.get("remark"))


def test_a_correction_is_added_to_the_amended_facts(agent, api, cast):
    approver = api(cast.approver1)
    record = paid(agent, approver, 600, {"amount": 100, "Sales Channel": "shop"})
    url = review(agent, record, corrected_facts={"amount": 250})
    shown = described(url)
    assert (shown.facts["Sales Channel"], shown.approve_label, shown.reject_label) == ("shop", "Approve", "Uphold")
    assert decide(approver, agent, url) == 250

    again = review(agent, record, observations="And once more")
    assert (described(again).outcome["pay"], described(again).facts["amount"]) == (250, 250)
    assert decide(approver, agent, again) is None


def test_going_back_to_an_outcome_does_not_hand_it_out_again(agent, api, cast):
    record, approver = record_of(agent, 40), api(cast.approver1)
    assert decide(approver, agent, review(agent, record, corrected_facts={"amount": 50})) == 50
    back = review(agent, record, corrected_facts={"amount": 40})
    assert not described(back).hands_out
    assert decide(approver, agent, back) is None
    assert api(cast.auditor).get(record).json()["result"]["pay"] == 40


@pytest.mark.parametrize("ending", ["rejected", "expired", "cancelled"])
@pytest.mark.parametrize(
    ("changes", "pays"),
    [({}, None), ({"follow_the_rules": True}, 800), ({"result.pay": 300}, 300), ({"amount": 90}, 90)],
)
def test_what_was_never_granted_is_paid_only_if_the_reviewer_says_so(agent, api, cast, ending, changes, pays):
    approver = api(cast.approver1)
    record = settled(agent, approver, 800, ending)
    url = review(agent, record, observations="Please")
    assert (described(url).outcome, described(url).approve_label) == (None, "Uphold")
    assert decide(approver, agent, url, **changes) == pays
    assert api(cast.auditor).get(record).json()["standing"] == ("final" if pays else "void")


def test_a_reviewer_is_warned_of_a_later_request_for_the_same_thing(agent, api, cast):
    approver = api(cast.approver1)
    record, again = settled(agent, approver, 800, "expired"), ask(agent, 800)
    approver.post(f"{again}/approve")
    agent.post(f"{again}/redeem")
    assert "that request is redeemed" in described(review(agent, record, observations="Please")).warnings[-1]


def test_facts_that_the_rules_cannot_read_any_more_can_still_be_reviewed(agent, api, cast):
    record, approver = record_of(agent, 40), api(cast.approver1)
    Record.objects.update(facts={"amount": None})
    assert decide(approver, agent, review(agent, record, observations="Why?")) is None
    assert decide(approver, agent, review(agent, record, observations="Why, again?"), amount=45) == 45


def test_a_reviewer_can_take_back_an_overturning(agent, api, cast):
    approver = api(cast.approver1)
    url = review(agent, settled(agent, approver, 800, "rejected"), observations="Please")
    for changes in ({"follow_the_rules": "yes"}, {"follow_the_rules": True, "result.pay": 1}):
        assert approver.post(f"{url}/amend", json={"changes": changes}).status_code == 422
    approver.post(f"{url}/amend", json={"changes": {"follow_the_rules": True}})
    assert decide(approver, agent, url, follow_the_rules=False) is None


def test_a_reviewers_outcome_must_keep_the_guarantees(agent, api, cast):
    rules.publish(rules.payments(guarantees=[Guarantee(when="amount = 40", then="result.pay <= amount")]), cast.editor)
    url = review(agent, record_of(agent, 40), observations="More")
    assert (
        api(cast.approver1).post(f"{url}/amend", json={"changes": {"result.pay": 41}}).json()["code"]
        == "guarantee_broken"
    )


@pytest.mark.parametrize("role", ["support", "author"])
def test_a_won_review_reaches_the_first_caller_once_and_shows_on_its_record(agent, api, browse, cast, role):
    record, asker, approver = (
        record_of(agent, 2000 if role == "support" else -1),
        api(cast.make("asker", role)),
        api(cast.approver1),
    )
    if waiting := agent.get(record).json()["approval"]:
        approver.post(f"/approvals/{waiting['id']}/reject", json={"comment": "No"})
    url = review(asker, record, corrected_facts={"amount": 50})
    assert [(each["status"], each["changed"]) for each in agent.get(record).json()["reviews"]] == [("pending", False)]
    approver.post(f"{url}/approve")

    seen = agent.get(record)
    assert [(each["status"], each["changed"]) for each in seen.json()["reviews"]] == [("approved", True)]
    assert f"{url}/redeem" in seen.json()["message"]
    assert "result" not in seen.json()
    for reply in (seen, agent.get("/records"), agent.get(url), agent.get(f"{record}/explanation")):
        assert (reply.status_code, rules.SECRET in reply.text) == (200, False)
    assert "has yet to collect" in browse(cast.asker).get(f"{record}/").text
    assert asker.post(f"{record}/review", json={"observations": "More"}).json()["code"] == "under_review"
    assert review(asker, record, corrected_facts={"amount": 50}) == url

    assert asker.post(f"{url}/redeem").status_code == 403
    assert [agent.post(f"{url}/redeem").json().get("result") for _ in range(2)] == [
        {"verdict": "zebra", "pay": 50},
        None,
    ]
    assert (agent.get(record).json()["facts"]["amount"], rules.SECRET in agent.get(record).text) == (50, False)
    assert asker.get(record).json()["result"]["pay"] == 50


def test_nobody_who_asked_or_gains_approves_a_review(api, cast, payments):
    both = cast.make("both", "support", "approver")
    record = record_of(api(cast.make("bot", "agent", owner=cast.approver1)), 40)
    url = review(api(both), record, corrected_facts={"amount": 50})
    own = review(api(cast.author), record_of(api(cast.approver2), 40), corrected_facts={"amount": 50})
    tries = [(both, url), (cast.approver1, url), (cast.approver2, own), (cast.approver2, url)]
    assert [api(who).post(f"{each}/approve").status_code for who, each in tries] == [403, 403, 403, 200]


@pytest.mark.parametrize("roles", [["auditor"], ["auditor", "approver"]])
def test_an_auditor_asks_for_no_review(agent, api, browse, cast, roles):
    record, auditor = record_of(agent, 40), cast.make("reader", *roles)
    assert api(auditor).post(f"{record}/review", json={"observations": "x"}).status_code == 403
    assert browse(auditor).post(f"{record}/review/", {"fact0": "45", "observations": "x"}).status_code == 403
    for page in ("", "explanation/"):
        assert "Ask for a review" not in browse(auditor).get(f"{record}/{page}").text
    assert not Approval.objects.exists()


def test_support_finds_and_explains_a_call_but_sees_no_rules(agent, browse, cast):
    record, support = record_of(agent, 40), browse(cast.support)
    assert record in support.get("/records/?fact=amount&value=40").text
    page = support.get(f"{record}/").text
    assert ("Ask for a review" in page, "Over the limit" in page, "/rulesets/" in page) == (True, False, False)


def test_no_outcome_is_granted_that_nobody_could_collect(agent, api, cast):
    url = review(api(cast.support), record_of(agent, 40), corrected_facts={"amount": 50})
    cast.agent.is_active = False
    save_account(cast.agent, actor="tests")
    assert api(cast.approver1).post(f"{url}/approve").json()["code"] == "nobody_collects"


def test_a_won_review_that_lapses_leaves_the_earlier_outcome(agent, api, cast):
    record, support = record_of(agent, 40), api(cast.support)
    url = review(support, record, corrected_facts={"amount": 55})
    api(cast.approver1).post(f"{url}/approve")
    assert (
        "Pay: 55\nThis was approved, and has yet to be carried out."
        in support.get(f"{record}/explanation").json()["text"]
    )
    Approval.objects.update(expires_at=timezone.now())
    text = support.get(f"{record}/explanation").json()["text"]
    assert ("Pay: 55" in text, "The outcome\nVerdict: zebra\nPay: 40" in text, "has lapsed" in text) == (
        False,
        True,
        True,
    )
    assert decide(api(cast.approver1), agent, review(support, record, corrected_facts={"amount": 55})) == 55


def test_a_review_that_is_moved_to_another_record_is_found(agent, api, cast):
    other = record_of(agent, 1)
    decide(api(cast.approver1), agent, review(agent, record_of(agent, 40), corrected_facts={"amount": 50}))
    verify()
    Review.objects.update(record=other.rsplit("/")[-1])
    with pytest.raises(Broken, match="review"):
        verify()


def from_the_first_facts(url, first_ended="redeemed", **corrected):
    """Store the review as one that was worked out from the record of 600 alone."""
    approval = Approval.objects.get(pk=url.rsplit("/")[-1])
    facts = {"amount": 600, "Sales Channel": "web", "remark": None} | corrected
    approval.details = {name: approval.details[name] for name in ("record", "version", "sensitive", "observations")} | {
        "facts": facts,
        "corrected": list(corrected),
        "first_outcome": {"verdict": "zebra", "pay": 100 if first_ended == "redeemed" else 600},
        "first_ended": first_ended,
        "by_rules": True,
        "failed": False,
        "reasons": ["Within the zebra limit"],
    }
    approval.payload, approval.recipient = {"result": {"verdict": "zebra", "pay": facts["amount"]}}, None
    approval.save()
    migration = import_module("rights.migrations.0002_reviews_reach_the_caller")
    migration.name_recipients(apps, SimpleNamespace(connection=connection))


def test_a_stored_review_of_the_first_facts_does_not_pay_their_amount(agent, api, cast):
    approver, author = api(cast.approver1), api(cast.author)
    record = paid(agent, approver, 600, {"amount": 100})
    from_the_first_facts(url := review(author, record, observations="Why?"))
    assert (described(url).outcome["pay"], described(url).approve_label) == (100, "Uphold")
    assert decide(approver, agent, url) is None

    from_the_first_facts(url := review(author, record, observations="Why then?"), remark="Late")
    assert approver.post(f"{url}/approve").json()["code"] == "outdated_review"
    assert approver.post(f"{url}/amend", json={"changes": {}}).json()["outcome"]["pay"] == 100
    assert decide(approver, agent, url) is None

    from_the_first_facts(url := review(author, record, observations="Still?"), amount=250, remark="Late")
    assert decide(approver, agent, url) == 250
    assert author.get(record).json()["rules"] == [{"id": "", "reason": "Within the zebra limit", "decision": ""}]


@pytest.mark.parametrize(("changes", "pays"), [({}, None), ({"follow_the_rules": True}, 600)])
def test_a_stored_review_of_a_rejection_pays_only_if_the_reviewer_says_so(agent, api, cast, changes, pays):
    approver = api(cast.approver1)
    from_the_first_facts(
        url := review(agent, settled(agent, approver, 600, "rejected"), observations="Why?"), "rejected"
    )
    assert described(url).outcome is None
    assert decide(approver, agent, url, **changes) == pays


def test_a_reviewer_is_told_that_the_caller_has_asked_again_and_been_paid_meanwhile(agent, api, browse, cast):
    approver = api(cast.approver1)
    url = review(api(cast.support), settled(agent, approver, 600, "cancelled"), corrected_facts={"amount": 590})
    again = ask(agent, 600)
    assert "That request is cancelled. A review of it is waiting." in browse(cast.approver1).get(f"{again}/").text
    approver.post(f"{again}/approve")
    agent.post(f"{again}/redeem")
    assert "asked for again later, and that request is redeemed" in browse(cast.approver1).get(f"{url}/").text


def test_whoever_is_asked_for_a_refused_thing_again_is_told_that_a_review_has_granted_it(agent, api, browse, cast):
    approver = api(cast.approver1)
    url = review(api(cast.support), settled(agent, approver, 600, "rejected"), corrected_facts={"amount": 590})
    approver.post(f"{url}/approve")
    page = browse(cast.approver1).get(f"{ask(agent, 600, reference='again')}/").text
    assert "That request is rejected. A review has since granted another outcome." in page


def test_a_reviewer_is_told_of_the_review_of_another_try_of_the_same_call(agent, api, browse, cast):
    first, second, unlike = (
        review(agent, record_of(agent, amount), corrected_facts={"amount": 50}) for amount in (-1, -1, -2)
    )
    pages = browse(cast.approver1)
    assert "very same facts, and a review of it is waiting" in pages.get(f"{first}/").text
    api(cast.approver1).post(f"{first}/approve")
    assert "very same facts, and a review of it has changed its outcome" in pages.get(f"{second}/").text
    assert "very same facts" not in pages.get(f"{unlike}/").text


def test_like_cases_do_not_show_a_caller_the_outcome_of_a_review_that_waits_for_them(agent, api, browse, cast):
    own = record_of(api(me := cast.make("me", "approver")), -1)
    api(cast.approver1).post(f"{review(api(cast.support), own, corrected_facts={'amount': 77.25})}/approve")
    other = review(agent, record_of(agent, -2), corrected_facts={"amount": 50})
    assert ["77.25" in browse(each).get(f"{other}/").text for each in (me, cast.approver2)] == [False, True]


def test_the_holds_on_upholding_are_those_of_the_outcome_that_stands(agent, api, cast):
    holds = [Hold(when="true", reason="Any"), Hold(when="result.pay > 500", reason="Large", approvals=2)]
    rules.publish(rules.payments(holds=holds), cast.editor)
    approver = api(cast.approver1)
    url = review(agent, paid(agent, approver, 600, {"result.pay": 100}), observations="Too little")
    state = approver.get(url).json()
    assert ([each["reason"] for each in state["holds"]], state["outcome"]["pay"]) == (["Any"], 100)
    assert "An approver had amended the request: Pay (outcome) from 600 to 100." in state["warnings"]
    followed = approver.post(f"{url}/amend", json={"changes": {"follow_the_rules": True}}).json()
    assert (followed["outcome"]["pay"], followed["approvals_needed"]) == (600, 2)


def test_a_caller_cannot_search_out_what_others_have_corrected(agent, api, cast):
    review(api(cast.support), record_of(agent, -12345), corrected_facts={"amount": 777})

    def found(client):
        return [len(client.get("/approvals", params={"q": text}).json()["items"]) for text in ("12345", "777")]

    assert (found(agent), found(api(cast.approver1))) == ([1, 0], [1, 1])
