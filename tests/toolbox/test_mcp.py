import json
import subprocess
import sys

import pytest
from django.utils import timezone
from jsonschema import validate

from access.api.threads import in_thread
from access.endpoints.long_polling import Watcher
from access.models import Token
from access.roles import Role
from decisions.models import Record
from tests import rules
from tests.data import ROOT
from tests.toolbox.mcp_calls import ACCEPT, URL, called, listed, message
from toolbox.mcp import route

CALL = "agent author publisher approver"
# A new tool fails here until it is listed.
TOOLS = {
    "decide_payments": CALL,
    "missing_facts": CALL,
    "optimize_assignment": CALL,
    "optimize_rostering": CALL,
    "optimize_routing": CALL,
    "optimize_scheduling": CALL,
    "collect_job": CALL,
    "collect_approval": CALL,
    "ask_human": CALL,
}


def content(client, name, **arguments):
    return called(client, name, **arguments)["structuredContent"]


@pytest.mark.parametrize("role", Role.values)
def test_tools_admit_the_listed_roles_and_leak_nothing_held(api, cast, agent, role):
    held = content(agent, "decide_payments", amount=200)["approval"]["id"]
    client = agent if role == "agent" else api(cast.make("someone", role))
    assert set(listed(client)) == {name for name, roles in TOOLS.items() if role in roles}
    arguments = {
        "decide_payments": {"amount": 200},
        "missing_facts": {"ruleset": "payments", "facts": {"amount": 200}},
        "collect_approval": {"approval_id": held, "wait": 0},
        "collect_job": {"job_id": held, "wait": 0},
    }
    for name, roles in TOOLS.items():
        result = called(client, name, **arguments.get(name, {}))
        assert (result["structuredContent"].get("code") == "role_needed") == (role not in roles), name
        assert result["structuredContent"].get("code") != "failed", name
        assert rules.SECRET not in json.dumps(result), name


def test_one_catalogue_serves_every_form(agent):
    operations = [each["post"] for each in agent.get("/tools/openapi.json").json()["paths"].values()]
    schemas = {each["operationId"]: each["requestBody"]["content"]["application/json"]["schema"] for each in operations}
    bedrock = [each["toolSpec"] for each in agent.get("/tools?provider=bedrock").json()["tools"]]
    assert schemas == {name: tool["inputSchema"] for name, tool in listed(agent).items()}
    assert schemas == {each["name"]: each["inputSchema"]["json"] for each in bedrock}


def test_content_is_the_rest_reply_and_fits_its_schema(agent):
    schema = listed(agent)["decide_payments"]["outputSchema"]
    for amount in (50, -1, 13, "x", 200):
        rest = agent.post("/decisions/payments", json={"amount": amount})
        result = called(agent, "decide_payments", amount=amount)
        varying = {"id": None, "repeat": None}
        assert result["structuredContent"] | varying == rest.json() | varying
        assert json.loads(result["content"][0]["text"]) == result["structuredContent"]
        assert result["isError"] == rest.is_error
        validate(result["structuredContent"], schema)
    assert "collect_approval" in result["content"][1]["text"]
    assert Record.objects.count() == 8


def test_decimals_stay_exact_in_both_directions(agent):
    amount = "0.1234567890123456789012345678"
    body = json.dumps(message("tools/call", name="decide_payments", arguments={"amount": "N"})).replace('"N"', amount)
    result = json.loads(agent.post(URL, content=body, headers=ACCEPT).text, parse_float=str)["result"]
    assert result["structuredContent"]["result"]["pay"] == amount


@pytest.mark.parametrize(
    ("name", "arguments", "says"),
    [
        ("decide_payments", '{"amout": 5}', "Did you mean `amount`"),
        ("decide_payments", '{"amount": 5, "amount": 500}', "given twice"),
        ("decide_payments", "null", "is required"),
        ("decide_payments", '{"amount": NaN}', "not valid JSON"),
        ("decide_payment", "{}", "names are: decide_payments"),
        ("../rulesets", "{}", "There is no tool"),
        ("collect_approval", '{"id": "x", "wait": 61}', "`approval_id`: It is required"),
        ("ask_human", '{"reason": " "}', "what you need to know"),
        ("missing_facts", '{"ruleset": "a/../b"}', "`ruleset`"),
        ("missing_facts", '{"ruleset": "absent"}', "no published rule set"),
        ("optimize_assignment", '{"resources": ["a"]}', "`tasks` is required"),
    ],
)
def test_a_bad_call_is_a_tool_error_that_says_what_to_mend(agent, name, arguments, says):
    body = json.dumps(message("tools/call", name=name, arguments="A")).replace('"A"', arguments)
    result = agent.post(URL, content=body, headers=ACCEPT).json()["result"]
    assert result["isError"]
    assert says in result["content"][0]["text"]


def test_a_publish_shows_in_the_next_list(agent, cast):
    assert "decide_more_rules" not in listed(agent)
    rules.publish(rules.payments(), cast.editor, "more-rules")
    assert "decide_more_rules" in listed(agent)
    assert content(agent, "missing_facts", ruleset="more-rules")["missing"] == ["amount"]


def test_a_reissued_collect_gets_its_reply_again_and_nobody_else_does(api, cast, agent):
    id = content(agent, "decide_payments", amount=200, request_reference="T-1")["approval"]["id"]
    assert content(agent, "collect_approval", approval_id=id, wait=0, retry_key="k")["status"] == "pending"
    api(cast.approver1).post(f"/approvals/{id}/approve")
    first, again = (called(agent, "collect_approval", approval_id=id, wait=wait, retry_key="k") for wait in (0, 5.0))
    assert first["structuredContent"]["result"]["pay"] == 200
    assert again["structuredContent"] == first["structuredContent"]
    assert (len(first["content"]), "same reply again" in again["content"][1]["text"]) == (1, True)
    for key in ("other", None):
        assert content(agent, "collect_approval", approval_id=id, retry_key=key)["code"] == "redeemed"
    repeated = content(agent, "decide_payments", amount=200, request_reference="T-1")
    assert (repeated["repeat"], repeated["approval"]["status"]) == (True, "redeemed")


def test_a_person_answers_a_question(api, cast, agent):
    asked = [content(agent, "ask_human", reason="Which branch?", message=None) for _ in range(2)]
    assert asked[0]["approval"] == asked[1]["approval"]
    id = asked[0]["approval"]["id"]
    api(cast.approver1).post(f"/approvals/{id}/approve", json={"comment": "North"})
    assert content(agent, "collect_approval", approval_id=id)["result"] == {"answer": "North"}


def test_a_job_is_started_and_collected(agent):
    job = content(agent, "optimize_assignment", resources=["a"], tasks=["t"], costs=[[1]], wait=0)
    collected = content(agent, "collect_job", job_id=job["id"], wait=0)
    assert (collected["id"], collected["status"]) == (job["id"], "queued")
    validate(collected, listed(agent)["collect_job"]["outputSchema"])


@pytest.mark.parametrize("name", ["decide_payments", "missing_facts", "no_such_tool"])
def test_each_call_counts_once_against_the_rate_limit(agent, settings, monkeypatch, name):
    monkeypatch.setattr("access.api.rate_limit._paid_until", {})
    monkeypatch.setattr("access.api.rate_limit.BURST_SECONDS", 3500)
    settings.RATE_LIMIT = 0.001
    arguments = {"ruleset": "payments"} if name == "missing_facts" else {"amount": 1}
    limited = [content(agent, name, **arguments).get("code") == "rate_limit" for _ in range(4)]
    assert limited == [False, False, False, True]
    assert agent.post(URL, json=message("tools/list"), headers=ACCEPT).status_code == 429


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "http://localhost"}, 200),
        ({"Origin": "https://elsewhere.example"}, 403),
        ({"Origin": "http://localhost:9"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "elsewhere.example"}, 400),
        ({"Authorization": ""}, 401),
        ({"Authorization": "Bearer wrong"}, 401),
    ],
)
def test_the_route_checks_where_a_request_comes_from(agent, headers, status):
    assert agent.post(URL, json=message("ping"), headers=ACCEPT | headers).status_code == status


@pytest.mark.parametrize("method", ["tools/call", "tools/list"])
def test_a_token_that_is_revoked_while_the_body_comes_is_refused(agent, monkeypatch, method):
    read_body = route.read_body

    async def revoke_and_read(*args):
        await in_thread(Token.objects.update, revoked_at=timezone.now())
        return await read_body(*args)

    monkeypatch.setattr(route, "read_body", revoke_and_read)
    sent = message(method, name="decide_payments", arguments={"amount": 1})
    assert "bad_token" in agent.post(URL, json=sent, headers=ACCEPT).text
    assert not Record.objects.exists()


def test_the_route_refuses_what_is_no_request(agent):
    assert (agent.get(URL).status_code, agent.delete(URL).headers["Allow"]) == (405, "POST")
    assert agent.post(URL, content=b" " * (2**20 + 1), headers=ACCEPT).status_code == 413
    for body in (b"", b"{", b"[]", b"\xff", b"[" * 100_000):
        response = agent.post(URL, content=body, headers=ACCEPT)
        assert (response.status_code, "error" in response.json()) == (400, True), body[:9]


@pytest.mark.slow
def test_a_web_process_starts_without_the_sdk(tmp_path, monkeypatch):
    monkeypatch.setenv("RULEWRIGHT_DATA", str(tmp_path))
    monkeypatch.delenv("DJANGO_SETTINGS_MODULE")
    code = "import sys, rulewright.asgi; print('mcp' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).strip() == "False"


def test_a_tool_waits_less_long_than_an_mcp_client_does(agent, monkeypatch):
    waits = []

    async def wait(self, id, seconds, request=None):
        waits.append(seconds)
        return True

    monkeypatch.setattr(Watcher, "wait", wait)
    held = content(agent, "decide_payments", amount=200)["approval"]["id"]
    assert content(agent, "collect_approval", approval_id=held, wait=60)["status"] == "pending"
    job = content(agent, "optimize_assignment", resources=["a"], tasks=["b"], costs=[[1]], wait=60)["id"]
    assert content(agent, "collect_job", job_id=job, wait=600)["status"] == "queued"
    assert agent.post(f"/approvals/{held}/redeem?wait=60").status_code == 202
    assert waits == [50, 50, 50, 60]
    waiting = [tool["inputSchema"]["properties"].get("wait") for tool in listed(agent).values()]
    assert {each["maximum"] for each in waiting if each} == {50}
