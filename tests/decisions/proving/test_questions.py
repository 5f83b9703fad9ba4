"""Which facts are missing, and why the outcome was not another."""

from decisions.models import Record


def test_missing_names_only_what_matters_and_is_recorded(agent, browse, cast):
    body = agent.post("/decisions/payments/missing", json={"sales_channel": "shop"}).json()
    assert (body["missing"], body["required"], body["version"]) == (["amount"], ["amount"], 1)
    record = agent.get(f"/records/{body['id']}").json()
    assert (record["status"], record["facts"]) == ("inquiry", {"Sales Channel": "shop"})
    assert record["result"] == {"missing": ["amount"]}
    assert agent.post("/decisions/payments/missing", json={"amount": 500}).json()["missing"] == []
    assert not Record.objects.exclude(approval=None).exists()
    staff = browse(cast.author)
    assert "Nothing was decided" in staff.get(f"/records/{body['id']}/").text
    assert staff.get("/records/").status_code == staff.get("/rulesets/payments/calls/").status_code == 200
    assert "/api/v1/decisions/{slug}/missing" in agent.get("/openapi.json").json()["paths"]


def test_missing_refuses_bad_facts_as_a_call_does(agent):
    response = agent.post("/decisions/payments/missing", json={"amout": 1, "sales_channel": "fax"})
    assert response.status_code == 422
    assert {error["pointer"] for error in response.json()["errors"]} == {"/amout", "/sales_channel"}
    assert agent.post("/decisions/payments/missing", json=[]).status_code == 422
    assert agent.post("/decisions/nothing/missing", json={}).status_code == 404
    assert not Record.objects.exists()


def test_why_not_is_for_staff_who_may_see_the_outcome(api, agent, browse, cast):
    id = agent.post("/decisions/payments", json={"amount": 120}).json()["id"]
    assert f"/records/{id}/why-not" in browse(cast.auditor).get(f"/records/{id}/").text
    assert "100 instead of 120" in browse(cast.auditor).get(f"/records/{id}/why-not").text
    assert "instead of" not in agent.get(f"/records/{id}").text
    assert browse(cast.agent).get(f"/records/{id}/why-not").status_code in (302, 403)
    own = api(cast.author).post("/decisions/payments", json={"amount": 130}).json()["id"]
    assert browse(cast.author).get(f"/records/{own}/why-not").status_code == 404
