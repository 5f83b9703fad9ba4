from datetime import timedelta
from uuid import UUID

import pytest
from django.db import connection
from django.utils import timezone

import dmn
from approvals.models import Approval
from audit import sealing
from audit.verification import verify
from decisions.actions.cases import case_from_record
from decisions.models import Record
from decisions.records.search import time_of
from rights import tasks
from rights.erasure import actions as erasure
from tests import rules
from tests.approvals.calls import URL

PRIVATE = "diabetes"
FEEDS = {"amount": {"type": "number"}, "sales_channel": {"type": "string"}, "remark": {"type": "string"}}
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
    erasure.erase_before(later)
    assert [record.is_erased for record in Record.objects.order_by("id")] == [False, True]
    assert not Approval.objects.exclude(erased_at=None).exists()
    for approval in Approval.objects.filter(status="pending"):
        agent.post(f"/approvals/{approval.pk}/cancel").raise_for_status()
    erasure.erase_before(later)
    assert (tables_with(PRIVATE), verify().sealed) == (set(), 3)


def test_retention_erases_a_settled_review_with_its_record(agent, api, cast):
    record = agent.post(URL, json={"amount": 1, "remark": PRIVATE}).json()["id"]
    between = time_of(UUID(record)) + timedelta(milliseconds=1)
    review = agent.post(f"/records/{record}/review", json={"observations": "Why?"}).json()["approval"]["id"]
    api(cast.approver1).post(f"/approvals/{review}/reject", json={"comment": "No"})
    erasure.erase_before(between)
    assert tables_with(PRIVATE) == set()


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

    parameters = {"type": "object", "properties": FEEDS}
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


def test_a_new_sensitive_mark_reaches_the_requests_that_already_wait(agent, api, browse, cast):
    facts, approver = {"amount": 200, "Sales Channel": "shop"}, api(cast.approver1)
    parameters = {"type": "object", "properties": FEEDS}
    tools = [{"name": "pay", "parameters": parameters, "ruleset": "payments"}]
    api(cast.editor).put("/toolsets/desk", json={"tools": tools})
    agent.post(URL, json=facts)
    small = agent.post(URL, json=facts | {"amount": 1}).json()["id"]
    agent.post(f"/records/{small}/review", json={"observations": "Too little"})
    calls = [{"tool": "pay", "args": {"amount": amount, "sales_channel": "shop"}} for amount in (200, 300)]
    settled, waiting = (agent.post("/toolsets/desk/guard", json={"call": call}).json()["approval"] for call in calls)
    approver.post(f"/approvals/{settled['id']}/approve")
    marked = rules.payments()
    marked.facts[1].sensitive = True
    rules.publish(marked, cast.editor)

    listed = approver.get("/approvals")
    assert [list(each["facts"].values())[1] for each in listed.json()["items"]] == ["(hidden)"] * 3
    client = browse(cast.approver1)
    assert "shop" not in listed.text + client.get("/approvals/").text + client.get("/approvals/all/").text
    page = client.get(f"/approvals/{waiting['id']}/").context
    assert page["described"].outcome == calls[1]
    assert page["like"]["latest"][0][1]["args"] == {"amount": 200, "sales_channel": "(hidden)"}


def test_lists_leave_out_the_errors_and_denials_that_quote_a_sensitive_fact(agent, api, browse, cast):
    marked, auditor = rules.payments(), api(cast.auditor)
    marked.facts[2].sensitive = True
    marked.decisions[0].logic.rules[0].then[0] = "string(date(remark))"
    rules.publish(marked, cast.editor)
    failed = agent.post(URL, json={"amount": 13, "remark": PRIVATE}).json()["id"]
    review = agent.post(f"/records/{failed}/review", json={"observations": "Why?"}).json()["approval"]["id"]
    assert all(
        PRIVATE in str(auditor.get(url).json()[part])
        for url, part in [(f"/records/{failed}", "errors"), (f"/approvals/{review}", "reasons")]
    )
    assert PRIVATE not in auditor.get("/records").text + auditor.get("/approvals").text
    exported = browse(cast.auditor).get("/records/export").getvalue().decode()
    assert (failed in exported, PRIVATE in exported) == (True, False)

    parameters = {"type": "object", "properties": FEEDS | {"remark": {"type": "string", "maxLength": 3}}}
    tools = [{"name": "pay", "parameters": parameters, "ruleset": "payments"}]
    api(cast.editor).put("/toolsets/desk", json={"tools": tools})
    for args in ({"remark": PRIVATE}, [PRIVATE]):
        denied = agent.post("/toolsets/desk/guard", json={"call": {"tool": "pay", "args": args}})
        assert PRIVATE in denied.json()["reason"]
    page = browse(cast.auditor).get("/toolsets/desk/calls/").text
    assert "must have at most 3 characters." in page
    assert PRIVATE not in page
