"""Whatever shows a record shows what came of it."""

import json

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

import dmn
from approvals.actions.queues import save_queue
from approvals.models import Queue
from decisions.models import RuleSet
from dmn.document import Hold
from tests import rules
from tests.approvals.calls import URL
from tests.decisions.records import amounts, exported
from tests.rights.calls import approval_of, paid, record_of, review, settled
from tests.toolbox import shop


def series(client):
    return {each.label: each.total for each in client.get("/rulesets/payments/calls/").context["chart"].series}


def test_an_amended_outcome_is_the_one_that_is_shown(agent, api, browse, cast):
    record = paid(agent, api(cast.approver1), 2000, {"amount": 300})
    auditor, pages = api(cast.auditor), browse(cast.auditor)
    for found in (auditor.get(record).json(), *auditor.get("/records").json()["items"]):
        assert (found["standing"], found["changed_by"]) == ("final", "amendment")
        assert (found["facts"]["amount"], found["result"]["pay"], found["rules"][0]["id"]) == (300, 300, "pays")
        assert (found["first_facts"]["amount"], found["first_result"]["verdict"]) == (2000, "refuse")
    [row] = exported(pages, "ruleset=payments")
    assert (row["fact: amount"], row["result: pay"], row["rules"]) == ("300", "300", "pays")
    assert (json.loads(row["first facts"])["amount"], json.loads(row["first result"])["pay"]) == (2000, 0)
    for url in ("/records/", "/rulesets/payments/calls/"):
        assert "Pay: 300" in pages.get(url).text.partition("At first")[0].rpartition("Amended")[2]
    final, _, first = pages.get(f"{record}/").text.partition("As it was first answered")
    assert (">300<" in final, ">2000<" in final, ">2000<" in first) == (True, False, True)
    searches = [{"outcome": "pay: 300"}, {"outcome": "refuse"}, {"value": "300"}, {"value": "2000"}]
    assert [amounts(auditor, **query) for query in searches] == [[300], [], [300], []]
    assert series(pages) == {"Verdict: zebra": 1}


def test_the_marked_table_of_an_amended_call_says_that_it_is_of_the_first_answer(agent, api, browse, cast):
    records = [paid(agent, api(cast.approver1), 2000, {"amount": 300}), record_of(agent, 40)]
    assert ["first gave" in browse(cast.auditor).get(f"{each}/").text for each in records] == [True, False]


@pytest.mark.parametrize("ending", ["rejected", "expired", "cancelled"])
def test_a_call_that_was_never_granted_has_no_outcome(agent, api, browse, cast, ending):
    record = settled(agent, api(cast.approver1), 800, ending)
    auditor, pages = api(cast.auditor), browse(cast.auditor)
    found = auditor.get(record).json()
    assert (found["standing"], found["result"], found["rules"], found["first_result"]["pay"]) == ("void", None, [], 800)
    [row] = exported(pages, "ruleset=payments")
    assert (row["approval"], row["standing"], row["result: verdict"], row["result: pay"]) == (ending, "void", "", "")
    assert ("Nothing granted" in pages.get("/records/").text, "Nothing was" in pages.get(f"{record}/").text) == (
        True,
        True,
    )
    assert amounts(auditor, outcome=rules.SECRET) == []
    assert series(pages) == {"Not granted": 1}


def test_an_export_adds_up_to_what_was_granted(agent, api, browse, cast):
    approver, pages = api(cast.approver1), browse(cast.auditor)
    repeats = [agent.post(f"{URL}?reference=a", json={"amount": 200}).json() for _ in range(2)]
    approver.post(f"/approvals/{repeats[0]['approval']['id']}/approve")
    # This repeat meets other rules, but the request has one outcome.
    rules.publish(rules.payments(150), cast.editor)
    late = agent.post(f"{URL}?reference=a", json={"amount": 200}).json()["id"]
    record_of(agent, 120)
    approver.post(f"{review(agent, record_of(agent, 1), corrected_facts={'amount': 30})}/approve")
    rows = exported(pages, "ruleset=payments")
    assert [row["result: pay"] for row in rows] == ["30", "", "", "", "200"]
    assert [row["repeat of"] for row in rows] == ["", "", repeats[0]["id"], repeats[0]["id"], ""]
    assert (rows[1]["standing"], json.loads(rows[1]["proposed result"])["pay"]) == ("proposed", 120)
    assert api(cast.auditor).get(f"/records/{late}").json()["result"]["pay"] == 200
    assert series(pages) == {"Verdict: zebra": 2, "Held": 3}
    assert amounts(api(cast.auditor), outcome="pay: 30") == [30]


def test_the_caller_learns_of_an_amendment_only_by_redeeming(api, browse, cast, payments):
    caller, pages, approver = api(cast.editor), browse(cast.editor), api(cast.approver1)
    record = record_of(caller, 900)
    url = approval_of(caller, record)
    approver.post(f"{url}/amend", json={"changes": {"amount": 317.25}})
    approver.post(f"{url}/approve")

    def seen():
        texts = [caller.get(each).text for each in (record, "/records")]
        texts += [pages.get(each).text for each in (f"{record}/", "/records/", "/rulesets/payments/calls/")]
        return " ".join([*texts, str(exported(pages))])

    assert ("317.25" in seen(), amounts(caller, value="317.25"), amounts(caller, value="900")) == (False, [], [900])
    caller.post(f"{url}/redeem")
    assert caller.get(record).json()["facts"]["amount"] == 317.25
    assert (rules.SECRET in seen(), "A large payment" in seen()) == (False, False)
    assert (amounts(caller, outcome="pay: > 0"), series(pages)) == ([], {"Held": 1})


def test_a_record_says_which_hold_fired_and_its_queue(agent, api, browse, cast):
    save_queue(Queue(name="finance"), [cast.approver1], actor=cast.admin)
    holds = [Hold(when="amount > 5000"), Hold(when="result.pay > 500", reason="Large", queue="finance")]
    rules.publish(rules.payments(holds=holds), cast.editor)
    for record in (record_of(agent, 800), paid(agent, api(cast.approver1), 900, {"amount": 50})):
        fired = api(cast.auditor).get(record).json()["holds"][0]
        assert fired == {"number": 2, "when": "result.pay > 500", "reason": "Large", "queue": "finance"}
        assert "Hold 2: <bdi>Large</bdi>" in browse(cast.auditor).get(f"{record}/").text
        assert "holds" not in agent.get(record).json()
    for row in exported(browse(cast.auditor)):
        assert (row["holds"].split(";")[0], row["queues"]) == ("Large", "finance")


def test_a_test_case_has_the_final_facts(agent, api, browse, cast):
    for changes in ({"amount": 30}, {"result.pay": 5}):
        browse(cast.author).post(f"{paid(agent, api(cast.approver1), 900, changes)}/to-case")
    cases = dmn.decode(RuleSet.objects.get().draft).cases
    assert [(each.facts["amount"], each.held) for each in cases] == [("30", False), ("900", True)]
    assert ["30" in cases[0].result, "900" in cases[1].result] == [True, True]


def test_lists_make_no_query_for_each_row(agent, api, browse, cast):
    approver, auditor, pages = api(cast.approver1), api(cast.auditor), browse(cast.auditor)

    def queries():
        paid(agent, approver, 900, {"amount": 300})
        approver.post(f"{review(agent, record_of(agent, 1), corrected_facts={'amount': 30})}/approve")
        with CaptureQueriesContext(connection) as made:
            auditor.get("/records?outcome=zebra"), pages.get("/records/"), exported(pages), series(pages)
        return len(made)

    queries()
    assert queries() == queries()


def test_whatever_repeats_a_sensitive_fact_is_hidden_in_lists_charts_and_exports(agent, api, browse, cast):
    echoing = rules.payments()
    echoing.facts[2].sensitive = True
    echoing.decisions[0].logic.rules[1].then[0] = '"To " + upper case(string(remark))'
    rules.publish(echoing, cast.editor)
    id = agent.post(f"{URL}?reference=ticket-quokka", json={"amount": 5, "remark": "quokka"}).json()["id"]
    paid(agent, api(cast.approver1), 900, {"remark": "wombat"}, remark="quokka")
    auditor, pages = api(cast.auditor), browse(cast.auditor)
    listed = [pages.get(url).text for url in ("/records/", "/rulesets/payments/calls/")]
    listed += [auditor.get("/records").text, str(exported(pages)), str(exported(pages, "ruleset=payments"))]
    for text in map(str.lower, listed):
        assert ("quokka" in text, "wombat" in text, "(hidden)" in text) == (False, False, True)
    assert series(pages) == {"Verdict: (hidden)": 2}
    assert auditor.get(f"/records/{id}").json()["result"]["verdict"] == "To QUOKKA"


def test_the_record_of_a_tools_rule_set_has_the_amended_arguments(api, cast):
    shop.publish_policy(cast.editor)
    shop.put(api(cast.publisher), risk="rules", ruleset="policy")
    approver, url = api(cast.approver1), shop.hold(api(cast.agent))
    approver.post(f"{url}/amend", json={"changes": {"amount": 90}})
    approver.post(f"{url}/approve")
    [found] = api(cast.auditor).get("/records").json()["items"]
    assert (found["standing"], found["facts"], found["first_facts"]) == ("final", {"amount": 90}, {"amount": 240})


def test_an_erased_call_shows_nothing_of_its_amendment_or_review(agent, api, browse, cast):
    approver = api(cast.approver1)
    record = paid(agent, approver, 900, {"amount": 317.25})
    approver.post(f"{review(agent, record, corrected_facts={'amount': 318.25})}/approve")
    assert api(cast.admin).post(f"{record}/erase").is_success
    found, pages = api(cast.auditor).get(record).json(), browse(cast.auditor)
    assert (found["facts"], found["result"], found["standing"], found["reviews"]) == ({}, None, None, [])
    for url in ("/records/", f"{record}/", f"{record}/explanation/", "/rulesets/payments/calls/"):
        page = pages.get(url)
        assert (page.status_code, "317.25" in page.text, "318.25" in page.text) == (200, False, False)
