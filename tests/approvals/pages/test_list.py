import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from msgspec.structs import replace

from dmn.document import Hold
from tests import rules
from tests.approvals.calls import URL, ask


def rows(client, url="/approvals/", **headers):
    return client.get(url, headers=headers).context["items"]


def marks(row):
    return [mark.text for mark in row.badges]


def test_the_queries_do_not_grow_with_the_rows(agent, approver, colleague, cast):
    rules.publish(rules.payments(holds=[Hold(when="true", approvals=2)]), cast.editor)

    def queries_after(amounts):
        for amount in amounts:
            colleague.post(f"{ask(agent, amount)}/amend", json={"changes": {"amount": amount + 1}})
            colleague.post(f"{ask(agent, amount + 2)}/approve")
            colleague.post(f"{ask(agent, amount + 3)}/reject", json={"comment": "No"})
        with CaptureQueriesContext(connection) as queries:
            assert len(rows(approver)) < len(rows(approver, "/approvals/all/"))
        return len(queries)

    assert queries_after([200]) == queries_after([300, 310])


def test_a_row_has_its_reference_its_amount_and_the_facts_that_differ(agent, approver):
    for amount, remark in [(200, "left"), (310.5, "right"), (400, "up"), (500, "down")]:
        agent.post(URL, json={"amount": amount, "remark": remark}, params={"reference": f"T-{remark}"})
    first, second, *_ = rows(approver)
    assert (first.key_facts, first.reasons) == ([("remark", "left")], ["A large payment"])
    assert (str(first), str(second)) == ("Payments · T-left · 200.00", "Payments · T-right · 310.50")


def test_the_words_of_outcomes_are_shown_where_they_differ(agent, approver):
    ask(agent, 200)
    assert [row.short_summary for row in rows(approver)] == ["zebra · Pay"]
    ask(agent, 300)
    assert [row.short_summary for row in rows(approver)] == ["Pay", "Pay"]
    ask(agent, 5000)
    assert [row.short_summary for row in rows(approver)] == ["zebra · Pay", "zebra · Pay", "refuse · Pay"]


def test_sensitive_values_are_in_no_row_total_or_message(agent, approver, cast):
    model = rules.payments()
    rules.publish(replace(model, facts=[replace(each, sensitive=True) for each in model.facts]), cast.editor)
    facts = {"amount": 777.25, "remark": "diabetes"}
    id = agent.post(URL, json=facts, params={"reference": "about diabetes"}).json()["approval"]["id"]
    ticks = {"verdict": "approve", "chosen": f"{id}/1"}
    pages = [approver.get("/approvals/"), approver.get("/approvals/several/", ticks)]
    pages.append(approver.post(f"/approvals/{id}/", {"verdict": "approve", "revision": 1}, follow=True))
    for page in pages:
        assert "(hidden)" in page.text
        assert "777.25" not in page.text
        assert "diabetes" not in page.text


def test_the_rejection_of_a_like_case_repeats_no_sensitive_value(agent, approver, colleague, cast):
    model = rules.payments()
    facts = [replace(each, sensitive=each.name == "remark") for each in model.facts]
    rules.publish(replace(model, facts=facts), cast.editor)
    id = agent.post(URL, json={"amount": 200, "remark": "diabetes"}).json()["approval"]["id"]
    colleague.post(f"/approvals/{id}/reject", json={"comment": "Diabetes is no reason"})
    page = approver.get(f"{ask(agent, 300)}/").text
    assert ("1 rejected" in page, "iabetes" in page) == (True, False)


def test_requests_that_one_may_not_decide_are_marked_and_cannot_be_ticked(agent, api, approver, cast):
    rules.publish(rules.payments(holds=[Hold(when="true", approvals=2)]), cast.editor)
    cast.make("second", "approver"), cast.make("third", "approver")
    ask(api(cast.make("bot", "agent", owner=cast.approver1)))
    api(cast.approver1).post(f"{ask(agent, 300)}/approve")
    ask(agent, 400)
    assert [marks(row) for row in rows(approver)] == [["Your own", "0 of 2"], ["You approved", "1 of 2"], ["0 of 2"]]
    assert approver.get("/approvals/").text.count(" disabled>") == 2


def test_whoever_collects_an_outcome_learns_nothing_of_it_here(api, browse, cast, payments):
    url = ask(api(me := cast.make("me", "author", "approver")), 777.25)
    ticks = {"verdict": "reject", "chosen": f"{url.split('/')[-1]}/1"}
    for page in (
        browse(me).get("/approvals/"),
        browse(me).get("/approvals/several/", ticks),
        browse(me).get(f"{url}/"),
    ):
        assert "Payments" in page.text
        assert not any(each in page.text for each in (rules.SECRET, "777.25", "A large payment"))


def test_an_auditor_has_nothing_to_tick(agent, browse, cast):
    ask(agent)
    assert 'name="chosen"' not in browse(cast.auditor).get("/approvals/").text


def test_a_refresh_says_what_became_of_the_rows_on_the_screen(agent, approver, colleague):
    gone, _ = ask(agent, 200), ask(agent, 300)
    colleague.post(f"{gone}/reject", json={"comment": "No"})
    refreshed = rows(approver, **{"Rulewright-Shown": f"{gone.split('/')[-1]} no-id"})
    assert [row.ending for row in refreshed] == ["Pending", "Rejected by approver2"]


def test_a_filter_that_cannot_be_read_says_so_and_matches_nothing(agent, approver):
    ask(agent)
    page = approver.get("/approvals/?queue=gone")
    assert ("There is no such queue." in page.text, page.context["items"]) == (True, [])


@pytest.mark.parametrize(
    ("wanted", "reached"),
    [
        ("/approvals/?q=pay&requester=agent", "/approvals/?q=pay&requester=agent"),
        ("/approvals/all/?status=pending", "/approvals/all/?status=pending"),
        ("//elsewhere.example/approvals/", "/approvals/"),
        ("/approvals/?q=a\nb", "/approvals/"),
    ],
)
def test_deciding_leads_back_to_the_same_list(agent, approver, wanted, reached):
    vote = {"verdict": "approve", "revision": 1}
    assert approver.post(f"{ask(agent)}/", vote, query_params={"next": wanted}).url == reached


def test_a_long_reference_keeps_the_part_that_tells_it_apart(agent, approver):
    for amount, reference in enumerate(["toolu_01A09q90qw90lq917835lq5", "ann.lee@customers.example"], 200):
        ask(agent, amount, reference=reference)
    assert [row.short_reference for row in rows(approver)] == ["toolu…917835lq5", "ann.lee@custom…"]
