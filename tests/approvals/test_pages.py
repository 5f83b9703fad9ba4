from dmn.document import Hold
from tests import rules
from tests.approvals.calls import URL, ask


def test_an_auditor_gets_from_an_entry_to_its_request_and_on_to_the_call(agent, browse, cast):
    held, client = agent.post(URL, json={"amount": 200}).json(), browse(cast.auditor)
    page, call = f"/approvals/{held['approval']['id']}/", f'href="/records/{held["id"]}/"'
    assert f'href="{page}"' in client.get("/audit/").text
    assert call in client.get(page).text
    assert call not in browse(cast.approver1).get(page).text


def test_an_amendment_is_shown_above_the_outcome_and_a_refused_one_says_why(agent, browse, cast):
    url, client = ask(agent, 200), browse(cast.approver1)
    form = {"fact0": 150, "fact1": "web", "revision": 1}
    assert "<code>Sales Channel</code>" in client.post(f"{url}/amend/", form | {"fact1": "post"}).text
    client.post(f"{url}/amend/", form)
    above, _, _ = browse(cast.approver2).get(f"{url}/").text.partition("If you approve")
    assert "approver1 amended it: Amount was 200, and is now 150." in above


def test_the_home_page_counts_no_request_that_waits_only_for_others(agent, api, browse, cast):
    rules.publish(rules.payments(holds=[Hold(when="amount > 100", approvals=2)]), cast.editor)
    url, client = ask(agent, 200), browse(both := cast.make("both", "approver", "auditor"))
    assert "1 request waits" in client.get("/").text
    api(both).post(f"{url}/approve")
    assert "request waits" not in client.get("/").text
    api(cast.approver1).post(f"{url}/amend", json={"changes": {"amount": 150}})
    assert "1 request waits" in client.get("/").text
