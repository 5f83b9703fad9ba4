"""What a declaration gives an endpoint, so that its handler need not."""

import pytest
from django.utils import timezone
from msgspec import Struct
from starlette.routing import Router
from starlette.testclient import TestClient

from access.api.idempotency import Idempotency
from access.api.openapi import SLUG, WAIT
from access.api.replies import reply
from access.authorization import Permission
from access.endpoints import Body, Endpoint
from access.endpoints.long_polling import Watcher
from access.endpoints.routing import route
from access.models import IdempotencyRecord, Token
from tests.toolbox.mcp_calls import called

KEY = {"Idempotency-Key": "one"}


class Order(Struct, forbid_unknown_fields=True):
    item: str
    count: int = 1


@pytest.fixture
def orders():
    return []


@pytest.fixture
def endpoint(orders):
    async def place(request):
        orders.append((request.caller.username, request.params["slug"], request.data))
        return reply(request.data, 201)

    return Endpoint(
        path="/rulesets/{slug:slug}/orders",
        handler=place,
        permission=Permission.CALL,
        resource="ruleset",
        parameters=[SLUG, WAIT],
        body=Body(Order),
        replies={201: ("It is placed.", Order)},
        name="place_order",
        summary="Place an order",
        tag="Orders",
    )


@pytest.fixture
def post(api, endpoint):
    def post(client, query="", headers=(), **options):
        with TestClient(Router([route(endpoint)]), headers=client.headers) as own:
            return own.post(f"/api/v1/rulesets/shop/orders{query}", headers=dict(headers), **options)

    return post


def test_the_handler_gets_only_admitted_calls_with_a_valid_body(api, cast, post, orders):
    agent, order = api(cast.agent), {"item": "tea", "count": 2.0}
    refused = [post(api(), json=order), post(api(cast.auditor), json=order), post(agent, "?wiat=1", json=order)]
    assert [each.json()["code"] for each in refused] == ["no_token", "role_needed", "unknown_parameter"]
    faults = post(agent, json={"count": "2", "colour": "red"}).json()["errors"]
    assert [each["pointer"] for each in faults] == ["/colour", "/item", "/count"]
    assert post(agent, json=order).status_code == 201
    assert orders == [("agent", "shop", Order("tea", 2))]


def test_the_handler_runs_once_for_each_key(api, cast, post, orders):
    agent = api(cast.agent)
    first, again, other = (post(agent, json={"item": item}, headers=KEY) for item in ("tea", "tea", "milk"))
    assert (again.status_code, again.content, other.json()["code"]) == (201, first.content, "key_reused")
    assert len(orders) == 1


def test_the_operation_says_what_the_route_does(endpoint):
    operation = endpoint.operation()
    assert endpoint.url({}) == "/api/v1/rulesets/{slug}/orders"
    assert [each["name"] for each in operation["parameters"]] == ["slug", "wait", "Idempotency-Key"]
    assert operation["requestBody"]["content"]["application/json"]["schema"]["required"] == ["item"]
    assert list(operation["responses"]) == ["201", "default"]


@pytest.mark.parametrize("over_mcp", [True, False])
def test_a_tool_is_authenticated_and_counted_once(agent, monkeypatch, over_mcp):
    held = agent.post("/decisions/payments", json={"amount": 200}).json()["approval"]["id"]
    problem = {"resources": ["a"], "tasks": ["t"], "costs": [[1]]}
    calls = {
        "decide_payments": {"amount": 1},
        "decide": {"ruleset": "payments", "facts": {"amount": 1}},
        "describe_ruleset": {"ruleset": "payments"},
        "missing_facts": {"ruleset": "payments"},
        "collect_approval": {"approval_id": held, "wait": 0},
        "ask_human": {"reason": "Which branch?"},
        "optimize_assignment": problem,
        "collect_job": {"job_id": agent.post("/optimize/assignment", json=problem).json()["id"], "wait": 0},
    }
    steps, digest_of = [], Token.digest_of
    monkeypatch.setattr(Token, "digest_of", lambda secret: steps.append("authenticate") or digest_of(secret))
    monkeypatch.setattr("access.endpoints.request.count_call", lambda token: steps.append("count"))
    for name, arguments in calls.items():
        steps.clear()
        if over_mcp:
            assert not called(agent, name, **arguments)["isError"], name
        else:
            assert agent.post(f"/tools/{name}/call", json=arguments).is_success, name
        # /mcp also looks at the token before it reads a stranger's body.
        assert steps == ["authenticate"] * over_mcp + ["authenticate", "count"], name


def test_a_token_that_is_revoked_during_a_wait_gets_nothing_and_spends_no_key(api, cast, agent, monkeypatch):
    url = f"/approvals/{agent.post('/decisions/payments', json={'amount': 200}).json()['approval']['id']}"
    approver, ask = api(cast.approver1), Watcher._settled

    def approve_and_revoke(self, ids):
        approver.post(f"{url}/approve")
        Token.objects.filter(account=cast.agent).update(revoked_at=timezone.now())
        return ask(self, ids)

    monkeypatch.setattr(Watcher, "_settled", approve_and_revoke)
    assert agent.post(f"{url}/redeem?wait=30", headers=KEY).status_code == 401
    assert api(cast.agent).post(f"{url}/redeem", headers=KEY).json()["status"] == "redeemed"


def test_a_try_whose_claim_has_lapsed_does_not_act_after_its_retry(cast):
    slow, retry = (Idempotency(cast.agent, "/orders", "one", {}, b"{}") for _ in range(2))
    assert slow.begin() is None
    IdempotencyRecord.objects.update(expires_at=timezone.now())
    assert retry.run(lambda: reply("retry")).body == slow.commit(lambda: reply("slow")).body == b'"retry"'


def test_a_try_that_has_freed_its_key_leaves_the_next_claim_alone(cast):
    first, retry = (Idempotency(cast.agent, "/orders", "one", {}, b"{}") for _ in range(2))
    first.begin()
    first.abandon()
    assert retry.begin() is None
    first.finish(reply("pending", 202))
    first.abandon()
    assert list(IdempotencyRecord.objects.values_list("status", flat=True)) == [None]


def test_a_try_whose_claim_has_lapsed_does_not_answer_for_another_request(cast):
    slow, other = (Idempotency(cast.agent, "/orders", "one", {}, body) for body in (b"1", b"2"))
    slow.begin()
    IdempotencyRecord.objects.update(expires_at=timezone.now())
    assert other.begin() is None
    slow.finish(reply("slow"))
    assert other.commit(lambda: reply("other")).body == b'"other"'


def test_a_tools_body_is_documented_as_required_though_an_empty_one_is_taken(agent):
    operation = agent.get("/openapi.json").json()["paths"]["/api/v1/tools/{name}/call"]["post"]
    assert operation["requestBody"]["required"] is True
    assert agent.post("/tools/ask_human/call").json()["errors"][0]["pointer"] == "/reason"
