"""What the HTTP API promises on every route alike, and its defaults, as a client that knows nothing else meets them."""

from datetime import datetime, timedelta
from uuid import uuid4

import pytest
from django.utils import timezone

import dmn
from tests import rules
from tests.approvals.calls import URL, ask

PAIR = {"resources": ["a"], "tasks": ["t"], "costs": [[0.1]]}
TOOLS = {"tools": [{"name": "wipe-2", "description": "Wipe a disk", "parameters": {"type": "object"}}]}
KEY = {"Idempotency-Key": "k"}


def status_of_problem(response):
    body = response.json()
    assert response.headers["Content-Type"] == "application/problem+json", response.text
    assert (body["status"], {"type", "title", "detail"} - set(body)) == (response.status_code, set())
    if response.status_code == 422:
        assert body["errors"]
        assert all(each["detail"] and each["pointer"][:1] in ("", "/") for each in body["errors"])
    return response.status_code


@pytest.fixture
def posts(agent, api, cast):
    """A caller, a route, a good body, its status, and another body, for each POST."""
    editor, approver = api(cast.editor), api(cast.approver1)
    editor.put("/toolsets/desk", json=TOOLS)
    first, second = ask(agent, 201), ask(agent, 202)
    job = agent.post("/optimize/assignment", json=PAIR).json()["id"]
    return [
        (editor, "/rulesets/payments/publish", {"note": "a"}, 201, {"note": "b"}),
        (agent, URL, {"amount": 200}, 202, {"amount": 1}),
        (agent, f"{URL}/batch", {"items": [{"amount": 200}]}, 200, {"items": []}),
        (agent, f"{URL}/missing", {}, 200, {"amount": 1}),
        (approver, f"{first}/approve", {"comment": "a"}, 200, {"comment": "b"}),
        (approver, f"{second}/reject", {"comment": "a"}, 200, {"comment": "b"}),
        (agent, f"{first}/redeem", {}, 200, {"a": 1}),
        (agent, "/toolsets/desk/guard", {"call": {"tool": "wipe-2", "args": {}}}, 202, {"call": "text"}),
        (agent, "/optimize/assignment", PAIR, 202, PAIR | {"costs": [[2]]}),
        (agent, f"/jobs/{job}/cancel", {}, 200, {"a": 1}),
    ]


def test_one_key_serves_each_post_once(posts):
    for client, url, body, status, other in posts:
        first, again = (client.post(url, json=body, headers=KEY) for _ in range(2))
        assert (first.status_code, again.status_code, again.text) == (status, status, first.text), url
        assert status_of_problem(client.post(url, json=other, headers=KEY)) == 422, url


def test_each_post_names_what_is_wrong(posts, api):
    nobody = api()
    for client, url, body, _, _ in posts:
        assert status_of_problem(nobody.post(url, json=body)) == 401, url
        assert status_of_problem(client.post(f"{url}/", json=body)) == 404, url
        assert status_of_problem(client.delete(url)) == 405, url
        assert status_of_problem(client.post(url, json=body, headers={b"Idempotency-Key": b"\x85"})) == 422, url
        if url.endswith(("redeem", "cancel")):
            continue  # They read no body.
        for bad in ("[]", "null", '{"a": 1e999999999}', '{"a\\u0000": 1}', '{"a": ' + "9" * 5000 + "}"):
            assert status_of_problem(client.post(url, content=bad)) == 422, (url, bad)
        assert status_of_problem(client.post(url, content=b"\xff{", headers={b"Idempotency-Key": b"\xe9"})) == 400, url


def test_odd_names_and_cursors_are_refused(api, cast, payments):
    client = api(cast.editor)
    for url in ("/approvals/{}", "/jobs/{}", "/records/{}", "/toolsets/{}", "/rulesets/payments/versions/{}"):
        for name in (uuid4(), "%00", "é", "9" * 30):
            assert status_of_problem(client.get(url.format(name))) == 404, (url, name)
    for url in ("/decisions/{}", "/decisions/{}/batch", "/optimize/{}", "/tools/{}/call"):
        assert status_of_problem(client.post(url.format("%00"), json={})) == 404, url
    for url in ("/rulesets", "/toolsets", "/approvals", "/jobs", "/records", "/rulesets/payments/versions"):
        assert client.get(url).json()["next"] is None
        for cursor in ("\0", "é", "9" * 70, "-1"):
            assert status_of_problem(client.get(url, params={"after": cursor})) == 422, (url, cursor)
    assert status_of_problem(api().get("/records", headers={b"Authorization": b"Bearer \xe9"})) == 401


def test_a_list_is_paged_without_gaps(agent):
    held = agent.post(f"{URL}/batch", json={"items": [{"amount": 200}] * 51}).json()["items"]
    first = agent.get("/approvals").json()
    second = agent.get("/approvals", params={"after": first["next"]}).json()
    assert (len(first["items"]), second["next"]) == (50, None)
    assert [each["id"] for each in first["items"] + second["items"]] == sorted(each["approval"]["id"] for each in held)


def test_a_hold_needs_only_its_condition(api, cast):
    editor, agent, file = api(cast.editor), api(cast.agent), dmn.write(rules.payments(holds=[]))
    headers = {"Content-Type": "application/xml"}
    assert [editor.put("/rulesets/a-b/draft", content=file, headers=headers).status_code for _ in "12"] == [201, 200]
    assert editor.put("/rulesets/a-b/draft/holds", json=[{"when": "result.pay > 0"}]).status_code == 200
    assert editor.post("/rulesets/a-b/publish", json={"note": ""}).json()["version"] == 1

    held = agent.post("/decisions/a-b", content='{"amount": 0.1000000000000000000001}').json()
    assert (set(held["approval"]), {"result", "rules"} & set(held)) == ({"id", "status", "url", "expires_at"}, set())
    assert round((datetime.fromisoformat(held["approval"]["expires_at"]) - timezone.now()) / timedelta(hours=1)) == 24
    url = f"/approvals/{held['approval']['id']}"
    assert agent.post(f"{url}/redeem", headers=KEY).status_code == 202
    assert api(cast.approver1).post(f"{url}/approve").json()["status"] == "approved"
    assert '"pay":0.1000000000000000000001}' in agent.post(f"{url}/redeem", headers=KEY).text


def test_null_leaves_an_optional_field_out(api, cast, agent):
    editor = api(cast.editor)
    tool = editor.put("/toolsets/desk", json={"tools": [{"name": "wipe", "risk": None, "examples": None}]})
    assert [(each["risk"], each["examples"]) for each in tool.json()["tools"]] == [("high", [])]
    assert editor.put("/rulesets/payments/draft/holds", json=[{"when": "true", "queue": None}]).json()["problems"] == []
    assert api(cast.approver1).post(f"{ask(agent, 201)}/approve", json={"comment": None}).json()["status"] == "approved"
    refused = editor.put("/toolsets/desk", json={"tools": [{"name": None, "rsik": None}]})
    assert [each["pointer"] for each in refused.json()["errors"]] == ["/tools/0/name", "/tools/0/rsik"]


def test_a_wrong_choice_is_told_the_right_ones(api, cast):
    refused = api(cast.editor).put("/toolsets/desk", json={"tools": [{"name": "wipe", "risk": "medium"}]})
    assert refused.json()["errors"] == [{"pointer": "/tools/0/risk", "detail": "Send one of high, low, rules."}]
