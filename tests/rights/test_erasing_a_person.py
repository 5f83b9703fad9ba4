"""Erasure by the value of a fact, and by a reference."""

import re
import sqlite3
from contextlib import closing

import pytest

from access.accounts import actions as accounts
from approvals.models import Approval
from audit.verification import verify
from decisions.actions.cases import case_from_record
from decisions.models import Record
from optimizer.models import Job
from rights.erasure.identifiers import Identifier
from tests import rules
from tests.approvals.calls import URL, held
from tests.rights.test_erasing import KEY, tables_with
from tests.server import Server
from tests.services import eventually
from toolbox.selection.models import Pick

ANN, JOANN = "ann.lee@example.org", "jo-ann.lee@example.org"


def guard(agent, call, **more):
    return agent.post("/toolsets/desk/guard", json={"call": call, **more}).json()


@pytest.fixture
def ann(agent, api, cast):
    """Ann turns up in every way that there is. Returns the ids of the calls that are not hers."""
    rules.publish(rules.payments(), cast.editor, "other")
    mail = {"type": "object", "properties": {"to": {"type": "object", "properties": {"remark": {"type": "string"}}}}}
    api(cast.publisher).put("/toolsets/desk", json={"tools": [{"name": "mail", "parameters": mail}]})
    approver = api(cast.approver1)

    agent.post(URL, json={"amount": 1, "remark": ANN}, headers=KEY)
    agent.post("/decisions/other", json={"amount": 200, "remark": ANN.upper()})
    agent.post(URL, json={"amount": 201}, params={"reference": ANN})
    agent.post(URL, json={"amount": 202}, params={"reference": ANN}, headers={"Idempotency-Key": "reused"})
    agent.post(URL, json={"amount": ANN}, headers={"Idempotency-Key": "refused"})
    amended = agent.post(URL, json={"amount": 203, "remark": "unknown"}).json()["approval"]["id"]
    for remark in (ANN, "unknown after all"):
        approver.post(f"/approvals/{amended}/amend", json={"changes": {"remark": remark}}).raise_for_status()
    noted = agent.post(URL, json={"amount": 204}).json()["approval"]["id"]
    approver.post(f"/approvals/{noted}/approve", json={"note": f"I wrote to {ANN}."})
    reviewed = agent.post(URL, json={"amount": 2}).json()["id"]
    agent.post(f"/records/{reviewed}/review", json={"corrected_facts": {"remark": ANN}}).raise_for_status()
    guard(agent, {"tool": "mail", "args": {"to": {"remark": ANN}}})
    guard(agent, {"tool": "mail", "args": {}}, message=f"Write to <{ANN}>, please")
    guard(agent, f"mail(to={ANN}")
    guard(agent, {"tool": "ask_human", "args": {"reason": f"Who is {ANN}?"}})
    agent.post("/optimize/assignment", json={"resources": [ANN], "tasks": ["call"], "costs": [[1]]}).raise_for_status()
    Pick.objects.create(caller=cast.agent, request=f"Refund {ANN}", choice="mail", confidence=1)
    return [agent.post(URL, json={"amount": amount, "remark": JOANN}).json()["id"] for amount in (3, 300)]


def test_one_step_erases_a_whole_customer_and_nobody_else(ann, api, cast):
    admin, asked = api(cast.admin), {"value": f" {ANN.title()}", "fact": "Remark"}
    preview = admin.post("/erasures", json=asked | {"dry_run": True}).json()
    assert [preview[name] for name in ("erased", "records", "approvals", "jobs")] == [False, 10, 8, 1]
    assert (preview["facts"], ANN in str(preview)) == (["remark", "to.remark"], False)
    assert not Record.objects.exclude(erased_by=None).exists()

    assert admin.post("/erasures", json=asked).json() == preview | {"erased": True}
    assert {str(each.pk) for each in Record.objects.filter(erased_by=None)} == set(ann)
    assert Approval.objects.all().pending().count() == 1
    admin.post("/erasures", json={"value": JOANN})
    assert tables_with(ANN) | tables_with(ANN.upper()) == set()
    assert not Job.objects.exists()
    verify()
    assert admin.post("/erasures", json=asked).json()["erased"] is False


def test_the_same_value_under_another_name_is_kept_and_pointed_out(agent, api, cast):
    for facts in ({"amount": 42}, {"amount": 1, "remark": "42"}, {"amount": 2, "remark": "order 42"}):
        agent.post(URL, json=facts)
    done = api(cast.admin).post("/erasures", json={"value": "42", "fact": "remark"}).json()
    assert (done["records"], done["other_facts"]) == (1, ["amount"])
    assert [each.is_erased for each in Record.objects.order_by("id")] == [False, True, False]


def test_a_test_case_that_was_made_from_the_call_is_pointed_out(agent, api, cast):
    agent.post(URL, json={"amount": 1, "remark": ANN})
    case_from_record(Record.objects.get(), actor=cast.author)
    assert api(cast.admin).post("/erasures", json={"value": ANN}).json()["rulesets"] == ["Payments"]


def test_a_test_case_that_has_left_its_draft_leaves_the_editors_changes_too(agent, api, browse, cast, payments):
    agent.post(URL, json={"amount": 1, "remark": ANN})
    for cases in ([{"name": ANN}], []):
        payments.refresh_from_db()
        change = {"fields": {"cases": {"set": cases}}}
        save = {"revision": payments.revision, "digest": payments.draft_digest, "id": "save", "change": change}
        browse(cast.author).post("/rulesets/payments/editor/draft", save, content_type="application/json")
    assert "decisions_draftchange" in tables_with(ANN)
    api(cast.admin).post("/erasures", json={"value": ANN})
    assert "decisions_draftchange" not in tables_with(ANN)


@pytest.mark.parametrize(
    ("value", "text", "mentioned"),
    [
        (ANN, f"Write to {ANN}.", True),
        (ANN, JOANN, False),
        (ANN, f"{ANN}.uk", False),
        ("C-1042", "refund-c-1042", True),
        ("C-1042", "C-10420 and C-1042-7", False),
        ("Zoë Roy", "ZOE\u0308  ROY called", True),
        ("1042", "order 1042", False),
        ("damaged", "It came damaged", False),
    ],
)
def test_only_a_distinctive_value_counts_within_a_text(value, text, mentioned):
    assert Identifier(value).is_mentioned_in(text) is mentioned


@pytest.mark.parametrize("body", [{}, {"value": " "}, {"fact": "remark"}, {"value": "a", "call": "b"}, {"value": 5}])
def test_an_unclear_erasure_is_refused(api, cast, body):
    assert api(cast.admin).post("/erasures", json=body).status_code == 422


def test_a_limited_token_cannot_erase_across_rule_sets(api, cast, payments):
    token = accounts.issue_token(cast.admin, actor="tests", only=["ruleset:payments"])
    assert api().post("/erasures", json={"value": ANN}, headers={"Authorization": f"Bearer {token}"}).status_code == 403


def test_an_erased_reference_is_gone_and_still_knows_its_retry(agent, api, browse, cast):
    first = agent.post(URL, json={"amount": 200}, params={"reference": ANN}).json()
    api(cast.admin).post(f"/records/{first['id']}/erase")
    url, approver = f"/approvals/{first['approval']['id']}", api(cast.approver1)
    assert (tables_with(ANN), approver.get(url).json()["reference"]) == (set(), "")
    assert approver.get("/approvals", params={"status": "all", "q": ANN}).json()["items"] == []

    retry = agent.post(URL, json={"amount": 200}, params={"reference": ANN}).json()
    assert (retry["repeat"], retry["approval"]["id"]) == (True, first["approval"]["id"])
    assert (tables_with(ANN), agent.get(f"/records/{retry['id']}").json()["erased"]) == (set(), True)
    verify()
    assert api(cast.agent2).post(URL, json={"amount": 200}, params={"reference": ANN}).json()["repeat"] is False


def confirm(client, page, **form):
    return client.post("/erase/", form | {"seen": re.search(r'name="seen" value="(\w+)"', page.text)[1]}, follow=True)


@pytest.mark.parametrize("by", ["id", "reference", "value"])
def test_an_account_that_only_administers_erases_what_it_was_shown(agent, browse, cast, by):
    id = agent.post(URL, json={"amount": 200, "remark": ANN}, params={"reference": "T-1"}).json()["id"]
    form, client = {"id": {"call": id}, "reference": {"call": "T-1"}, "value": {"value": ANN}}[by], browse(cast.admin)
    assert 'href="/erase/"' in client.get("/").text
    shown = client.post("/erase/", form)
    assert ("1 call" in shown.text, "1 request is still open" in shown.text, rules.SECRET in shown.text) == (
        True,
        True,
        False,
    )

    agent.post(URL, json={"amount": 200, "remark": ANN}, params={"reference": "T-1"})
    again = confirm(client, shown, **form)
    assert ("the list has changed" in again.text, "2 calls" in again.text, bool(tables_with(ANN))) == (True, True, True)
    assert "is erased" in confirm(client, again, **form).text
    assert tables_with(ANN) == set()
    assert "Nothing matches" in client.post("/erase/", form).text


@pytest.mark.slow
def test_the_bytes_leave_sqlites_files_while_the_server_runs(tmp_path):
    def left(text):
        return [path.name for path in (tmp_path / "data").glob("*.sqlite3*") if text.encode() in path.read_bytes()]

    with Server(tmp_path) as server:
        held(server, "payments")
        agent = server.api("agent")
        admin = server.api(token=server.run("token", "eraser", "--role", "admin").stdout.strip())
        for round in range(3):
            items = [{"amount": n, "remark": [ANN, "bob@example.org", "x" * n][n % 3]} for n in range(90)]
            agent.post(f"{URL}/batch", json={"items": items}, headers={"Idempotency-Key": str(round)})
        agent.post(URL, json={"amount": 1}, params={"reference": ANN})
        assert left(ANN)
        assert admin.post("/erasures", json={"value": ANN}).json()["records"] == 91
        assert left(ANN) == []

        # A reader, such as a backup, keeps the old pages alive until it is done.
        with closing(sqlite3.connect(tmp_path / "data/rulewright.sqlite3")) as reader:
            reader.execute("BEGIN")
            reader.execute("SELECT count(*) FROM decisions_record")
            assert admin.post("/erasures", json={"value": "bob@example.org"}).json()["records"] == 90
        eventually(lambda: not left("bob@example.org"), 90)
        assert server.run("audit", "verify").returncode == 0


@pytest.mark.parametrize("name", ["DENİZ AK", "Zoë Öz", "山田 太郎"])
def test_a_name_in_any_script_is_found(agent, api, cast, name):
    agent.post(URL, json={"amount": 1, "remark": name})
    assert api(cast.admin).post("/erasures", json={"value": name}).json()["records"] == 1


def test_the_retry_of_an_erased_tool_call_brings_nothing_back(agent, api, cast):
    schema = {"type": "object", "properties": {"amount": {"type": "number"}, "remark": {"type": "string"}}}
    api(cast.publisher).put("/toolsets/desk", json={"tools": [{"name": "mail", "parameters": schema}]})
    body = {"call": {"tool": "mail", "args": {"amount": 1, "remark": ANN}}, "message": f"I am {ANN}"}
    first = agent.post("/toolsets/desk/guard", json=body, params={"reference": ANN}).json()
    api(cast.admin).post("/erasures", json={"value": ANN})
    retry = agent.post("/toolsets/desk/guard", json=body, params={"reference": ANN}).json()
    assert (retry["approval"]["id"], tables_with(ANN)) == (first["approval"]["id"], set())
    verify()
