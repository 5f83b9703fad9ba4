from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

import dmn
from approvals.models import Approval
from audit import sealing
from audit.verifying import verify
from decisions.actions.cases import case_from_record
from decisions.models import Record
from rights import erasing, tasks
from tests import rules
from tests.approvals.calls import URL

PRIVATE = "diabetes"
KEY = {"Idempotency-Key": "k"}


def tables_with(text):
    with connection.cursor() as cursor:
        names = connection.introspection.table_names()
        return {name for name in names if (cursor.execute(f"SELECT * FROM {name}"), text in str(cursor.fetchall()))[1]}


@pytest.fixture
def story(agent, api, cast):
    """A call that was repeated, amended, approved, redeemed and reviewed, and a guarded call."""
    facts, approver = {"amount": 200, "remark": PRIVATE}, api(cast.approver1)
    first = agent.post(f"{URL}?reference=T-1", json=facts).json()
    agent.post(f"{URL}?reference=T-1", json=facts)
    url = f"/approvals/{first['approval']['id']}"
    approver.post(f"{url}/amend", json={"changes": {"remark": f"{PRIVATE}!"}, "comment": PRIVATE})
    approver.post(f"{url}/approve", json={"comment": PRIVATE})
    assert agent.post(f"{url}/redeem", headers=KEY).status_code == 200
    agent.post(f"/records/{first['id']}/review", json={"observations": PRIVATE}).raise_for_status()
    tool = {
        "name": "note",
        "description": "Notes",
        "parameters": {"type": "object", "properties": {"text": {"type": "string"}}},
    }
    api(cast.publisher).put("/toolsets/desk", json={"tools": [tool]}).raise_for_status()
    verdict = agent.post(
        "/toolsets/desk/guard", json={"call": {"tool": "note", "args": {"text": PRIVATE}}, "message": PRIVATE}
    )
    sealing.seal_all()
    return first["id"], verdict.json()["id"], url


def test_erasure_leaves_no_trace_of_the_facts_and_the_chain_valid(story, agent, api, browse, cast):
    record, verdict, url = story
    other = agent.post(URL, json={"amount": 1}).json()["id"]
    assert len(tables_with(PRIVATE)) >= 6
    assert [api(cast.admin).post(f"/records/{id}/erase").json()["records"] for id in (record, verdict)] == [2, 1]
    assert tables_with(PRIVATE) == set()
    assert verify().sealed == 3
    assert [each.status for each in Approval.objects.order_by("id")] == ["redeemed", "cancelled", "cancelled"]
    assert [agent.get(f"/records/{id}").json()["erased"] for id in (record, other)] == [True, False]

    assert agent.post(f"{url}/redeem", headers=KEY).json()["code"] == "erased"
    assert agent.post(f"{URL}?reference=T-1", json={"amount": 200}).json()["approval"]["status"] == "redeemed"
    client = browse(cast.make("staff", "auditor", "approver", "admin"))
    pages = [
        f"/records/{record}/",
        f"/records/{record}/explanation/",
        "/records/",
        "/records/export",
        "/approvals/all/",
    ]
    pages += ["/rulesets/payments/calls/", *(each.get_absolute_url() for each in Approval.objects.all())]
    assert {client.get(page).status_code for page in pages} == {200}
    assert api(cast.auditor).get(f"/records/{verdict}").status_code == 200


def test_retention_erases_only_what_is_old_and_settled(story, agent, settings):
    settings.RETENTION_DAYS = 1
    tasks.erase_expired()
    assert not Record.objects.exclude(erased_by=None).exists()
    later = timezone.now() + timedelta(seconds=1)
    erasing.erase_before(later)
    assert [record.is_erased for record in Record.objects.order_by("id")] == [False, True]
    Approval.objects.filter(status="pending").update(status="expired")
    erasing.erase_before(later)
    assert (tables_with(PRIVATE), verify().sealed) == (set(), 3)


def test_a_sensitive_fact_is_hidden_in_lists_and_logs(agent, api, browse, cast):
    old = agent.post(URL, json={"amount": 1, "remark": PRIVATE}).json()["id"]
    marked = rules.payments()
    marked.facts[2].sensitive = True
    assert all(dmn.read(dmn.write(marked, kind), f"a.{kind}").facts[2].sensitive for kind in ("dmn", "xlsx", "csv"))
    rules.publish(marked, cast.editor)
    held = agent.post(URL, json={"amount": 200, "remark": PRIVATE}).json()
    case_from_record(Record.objects.get(pk=old), actor=cast.author)

    client = browse(cast.auditor)
    for page in (
        "/records/",
        "/records/export",
        "/rulesets/payments/calls/",
        "/approvals/",
        "/audit/",
        "/audit/export",
    ):
        assert PRIVATE not in client.get(page).getvalue().decode(), page
    assert PRIVATE not in api(cast.auditor).get("/records").text + api(cast.auditor).get("/approvals").text
    assert PRIVATE in client.get(f"/approvals/{held['approval']['id']}/").text


def test_a_sensitive_mark_outlasts_an_upload_and_follows_the_fact_into_a_tool_call(api, browse, cast):
    marked, editor = rules.payments(), api(cast.editor)
    marked.facts[2].sensitive = True
    rules.publish(marked, cast.editor)
    editor.put("/rulesets/payments/draft", files={"file": ("other.dmn", dmn.write(rules.payments(limit=500)))})
    assert editor.post("/rulesets/payments/publish").json()["version"] == 2

    parameters = {"type": "object", "properties": {"amount": {"type": "number"}, "remark": {"type": "string"}}}
    editor.put("/toolsets/desk", json={"tools": [{"name": "pay", "parameters": parameters, "ruleset": "payments"}]})
    call = {"tool": "pay", "args": {"amount": 200, "remark": PRIVATE}}
    held = api(cast.agent).post("/toolsets/desk/guard", json={"call": call, "message": "Pay 200"}).json()
    approver = api(cast.approver1)
    assert approver.get("/approvals").json()["items"][0]["outcome"]["args"] == {"amount": 200, "remark": "(hidden)"}
    assert PRIVATE not in approver.get("/approvals").text + browse(cast.approver1).get("/approvals/").text
    assert approver.get(f"/approvals/{held['approval']['id']}").json()["outcome"] == call


def test_a_rollback_drops_a_sensitive_mark_only_if_that_is_confirmed(api, cast, payments):
    marked, editor = rules.payments(), api(cast.editor)
    marked.facts[2].sensitive = True
    rules.publish(marked, cast.editor)
    url = "/rulesets/payments/rollback"
    assert "The mark of remark as sensitive" in editor.post(url, json={"version": 1}).json()["detail"]
    assert editor.post(url, json={"version": 1, "confirm_holds": True}).status_code == 201
