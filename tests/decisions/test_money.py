"""A rule set's currencies, from the tool's schema to the customer's sheet."""

import re

import pytest
from django.urls import reverse
from django.utils.html import strip_tags

import dmn
from decisions.actions import drafts
from decisions.compiled import version_model
from decisions.proving import replays
from decisions.publish_report import between
from dmn import document as doc
from tests import rules
from tests.approvals.calls import ask
from tests.dmn.engine import build
from tests.toolbox import shop
from toolbox.models import Verdict


def priced(unit="EUR", decimals=2, pays="amount", limit=5000):
    definitions = rules.payments(limit)
    table = definitions.decisions[0].logic
    for part in (definitions.facts[0], table.outputs[1]):
        part.unit, part.decimals = unit, decimals
    del table.rules[0]
    table.rules[0].then[1] = pays
    return definitions


@pytest.fixture
def payments(cast):
    return rules.publish(priced(), cast.editor)


@pytest.fixture
def read(browse):
    def words(account, url, **query):
        page = browse(account).get(url, query)
        assert page.status_code == 200
        return " ".join(strip_tags(page.text.replace("><", "> <")).split())

    return words


def decide(agent, amount):
    return agent.post("/decisions/payments", json={"amount": amount}).json()


def test_a_call_with_part_of_a_cent_is_refused_and_a_reply_has_bare_numbers(agent):
    detail = "`amount` must be a number in EUR with at most 2 decimals, not 99.995."
    assert decide(agent, 99.995)["errors"] == [{"pointer": "/amount", "detail": detail}]
    assert decide(agent, 19.99)["result"]["pay"] == 19.99


@pytest.mark.parametrize("route", ["/openapi.json", "/tools/openapi.json", "/tools?provider=gemini"])
def test_tools_say_the_currency(agent, route):
    assert "What is asked for In EUR, with at most 2 decimals." in agent.get(route).text


def test_a_record_its_lists_and_its_sheet_keep_the_currency_of_their_version(agent, cast, read):
    id = decide(agent, 19.9)["id"]
    rules.publish(priced("JPY", 0), cast.editor)
    decide(agent, 70)
    record = read(cast.auditor, f"/records/{id}/")
    for words in ("Amount €19.90", "Pay €19.90", "Here: €19.90", "from €0.00 to €5,000.00", "refuse” €0.00"):
        assert words in record
    for url in ("/records/", "/rulesets/payments/calls/"):
        assert re.findall(r"Pay: (\S+)", read(cast.auditor, url)) == ["¥70", "€19.90"]
    assert "Pay: €19.90" in agent.get(f"/records/{id}/explanation").json()["text"]


def test_an_approver_sees_every_digit_that_will_be_paid(agent, cast, read):
    rules.publish(priced(pays="amount * 0.15"), cast.editor)
    page = read(cast.approver1, f"{ask(agent, 1999.99)}/")
    assert "Pay €299.9985" in page
    assert "Amount €1,999.99" in page
    assert "€299.9985" in read(cast.approver1, "/approvals/")


def test_two_currencies_are_never_added(agent, cast, browse):
    urls = [ask(agent, 200), ask(agent, 1310.5)]
    rules.publish(priced("JPY", 0), cast.editor)
    urls.append(ask(agent, 400))
    chosen = [f"{url.split('/')[-1]}/1" for url in urls]
    page = browse(cast.approver1).get("/approvals/several/", {"verdict": "reject", "chosen": chosen})
    assert [(each.figure, each.requests) for each in page.context["totals"]] == [("€1,510.50", 2), ("¥400", 1)]


def test_an_approver_is_told_that_the_currency_has_changed(agent, cast, read):
    url = ask(agent, 200)
    changed = priced()
    changed.decisions[0].logic.outputs[1].unit = "USD"
    rules.publish(changed, cast.editor)
    assert "Version 2 would answer: Verdict: zebra · Pay: $200.00" in read(cast.approver1, f"{url}/")


def test_an_amendment_keeps_to_the_decimals_and_is_shown_in_the_currency(agent, api, cast, read):
    url = ask(agent, 200)
    assert "In EUR." in read(cast.approver1, f"{url}/amend/")
    for name in ("result.pay", "amount"):
        refused = api(cast.approver1).post(f"{url}/amend", json={"changes": {name: 150.005}})
        assert (refused.status_code, "at most 2 decimals" in refused.json()["detail"]) == (422, True)
    assert api(cast.approver1).post(f"{url}/amend", json={"changes": {"result.pay": 150.5}}).status_code == 200
    page = read(cast.approver2, f"{url}/")
    assert "was €200.00, and is now €150.50" in page
    assert "Pay: €200.00" in page


@pytest.mark.parametrize("changes", [{"amount": 210}, {"result.pay": 150}])
def test_an_amendment_cannot_move_a_request_to_another_currency(agent, api, cast, read, changes):
    url = ask(agent, 200)
    rules.publish(priced("USD"), cast.editor)
    refused = api(cast.approver1).post(f"{url}/amend", json={"changes": changes})
    assert (refused.status_code, refused.json()["code"]) == (409, "unit_changed")
    assert "`amount` was in EUR, and is now in USD." in refused.json()["detail"]
    assert "Pay €200.00" in read(cast.approver2, f"{url}/")


@pytest.mark.parametrize(("typed", "paid"), [("€150,50", "150.50"), ("150 EUR", "150.00"), ("$150", None)])
def test_the_amend_form_takes_no_other_currency(agent, browse, cast, read, typed, paid):
    url, client = ask(agent, 200), browse(cast.approver1)
    field = client.get(f"{url}/amend/").context["form"].named_parts["result.pay"].key
    page = client.post(f"{url}/amend/", {field: typed, "revision": 1})
    assert ("Enter it in EUR." in page.text) == (paid is None)
    assert f"Pay €{paid or '200.00'}" in read(cast.approver2, f"{url}/")


def test_a_held_tool_call_shows_the_currency_of_its_rule_set(api, cast, read):
    policy = shop.publish_policy(cast.editor)
    definitions = dmn.decode(policy.draft)
    definitions.facts[0].unit = "GBP"
    rules.publish(definitions, cast.editor, "policy")
    shop.put(api(cast.editor), risk="rules", ruleset="policy")
    url = shop.hold(api(cast.agent))
    assert read(cast.approver1, f"{url}/").count("Amount £240.00") == 2
    assert "£240.00" in read(cast.approver1, "/approvals/")
    definitions.facts[0].unit = "USD"
    rules.publish(definitions, cast.editor, "policy")
    assert "amount was in GBP, and is now in USD." in read(cast.approver1, f"{url}/")
    verdict = Verdict.objects.get()
    assert read(cast.auditor, verdict.get_absolute_url()).count("Amount £240.00") == 2
    assert "Amount: £240.00" in read(cast.auditor, reverse("verdicts", args=[verdict.toolset.slug]))


def test_an_imported_table_keeps_its_own_currency_where_column_ids_repeat(api, cast, read):
    def fee(name, unit, text):
        decision = build.table(["x"], [["-", text]], [doc.Output(id="out", name="fee", unit=unit)], name=name)
        return build.definitions(build.fact("x", "number"), decision)

    whole, other = fee("Total", "EUR", "shop.Base + 1"), fee("Base", "JPY", "7")
    other.namespace, whole.imports, whole.imported = "shop", [doc.Import(name="shop", namespace="shop")], [other]
    whole.decisions[0].logic.rules.append(doc.Rule(id="never", when=["< 0"], then=["3"]))
    whole.decisions[0].logic.hit_policy = "FIRST"
    ruleset = rules.publish(whole, cast.editor, "fees")
    facts = dict.fromkeys(version_model(ruleset.live).signature().facts_schema()["required"], 1)
    page = read(cast.auditor, f"/records/{api(cast.agent).post('/decisions/fees', json=facts).json()['id']}/")
    assert set(re.findall(r"[€¥][\d.]+", page)) == {"€8.00", "€3.00", "¥7"}


def test_a_review_shows_the_currency(agent, cast, read):
    body = {"observations": "It was more.", "corrected_facts": {"amount": 80}}
    review = agent.post(f"/records/{decide(agent, 50)['id']}/review", json=body).json()
    page = read(cast.approver1, f"/approvals/{review['approval']['id']}/")
    assert "Pay €80.00" in page
    assert "Pay: €50.00) was given at once" in page


@pytest.mark.parametrize(
    ("unit", "decimals", "breaking"),
    [
        ("EUR", 3, []),
        ("", None, []),
        ("EUR", 1, ["The fact `amount` must now have at most 1 decimal. Calls with more will fail."]),
        (
            "USD",
            2,
            [
                "The fact `amount` is now in USD. It was in EUR, and nothing converts it.",
                "The result's `pay` is now in USD. It was in EUR.",
            ],
        ),
    ],
)
def test_another_currency_or_fewer_decimals_break_callers(payments, cast, unit, decimals, breaking):
    drafts.save_draft(payments, priced(unit, decimals), actor=cast.editor)
    payments.refresh_from_db()
    assert between(payments, "", "").breaking == breaking


def test_the_review_page_shows_cells_and_examples_in_the_currency(payments, cast, read):
    drafts.save_draft(payments, priced(limit=4000), actor=cast.editor)
    page = read(cast.editor, "/rulesets/payments/publish/")
    assert "was more than €5,000.00 now more than €4,000.00" in page
    assert "Amount €4,001.00" in page


def test_results_that_are_numbers_stand_to_the_right(agent, browse, cast):
    record = browse(cast.auditor).get(f"/records/{decide(agent, 5)['id']}/").text
    assert '<td class="number">€0.00</td>' in record
    review = browse(cast.auditor).get("/rulesets/payments/versions/compare/?new=1").text
    assert re.findall(r'class="[^"]*number[^"]*">(?:<ins>.*?</span>)?([^<]+)', review) == ["€0.00"]


def test_a_replay_sums_each_currency_by_itself_and_rounds_nothing(agent, api, payments, cast, read):
    decide(agent, 50)
    rules.publish(priced("USD"), cast.editor)
    decide(agent, 20.01)
    drafts.save_draft(payments, priced("USD", pays="amount / 2"), actor=cast.editor)
    id = api(cast.editor).post("/rulesets/payments/draft/replay").json()["id"]
    replays.take_turn(id)
    state = api(cast.editor).get(f"/rulesets/payments/replays/{id}").json()
    assert state["sums"] == {
        "pay": {"before": 20.01, "after": 35.005, "unit": "USD"},
        "pay in EUR": {"before": 50, "after": 0, "unit": "EUR"},
    }
    assert replays.tally_of(payments.replays.get()).sums["pay"].shown == ["$20.010", "$35.005", "$14.995"]
    assert "Pay €50.00 Would be Verdict zebra Pay $25.00" in read(cast.editor, f"/rulesets/payments/replays/{id}/")
