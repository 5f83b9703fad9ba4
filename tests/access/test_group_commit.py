"""Slow calls leave their batch and delay nobody else. Nothing here is timed: a slow rule waits for an event."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

import dmn
from access.accounts.actions import issue_token
from access.api import threads
from access.endpoints import EndpointRequest
from access.models import IdempotencyRecord
from decisions.actions import deciding
from decisions.models import Record
from dmn import jsontext
from dmn.document import Decision, Fact, LiteralExpression
from tests import rules
from tests.services import eventually
from tests.toolbox import shop
from toolbox.guard.endpoints import GUARD
from toolbox.models import Verdict

SLOW, KEY = {"rounds": 20_000}, {"Idempotency-Key": "one"}
ROUTES = {
    "/decisions/loop": SLOW,
    "/decisions/loop/batch": {"items": [SLOW]},
    "/decisions/loop/missing": SLOW,
    "/toolsets/loop/guard": {"call": {"tool": "loop", "args": SLOW}},
    "/tools/decide_loop/call": SLOW,
}


@pytest.fixture
def loop(api, cast):
    logic = LiteralExpression(id="text", text='if sum(for i in 1..rounds return i) > 0 then "allow" else "deny"')
    facts, decision = [Fact(id="rounds", name="rounds", type="number")], Decision(id="loop", name="Loop", logic=logic)
    rules.publish(dmn.Definitions(name="Loop", facts=facts, decisions=[decision]), cast.editor, "loop")
    parameters = {"type": "object", "properties": {"rounds": {"type": "integer"}}}
    tool = {"name": "loop", "description": "Loops.", "parameters": parameters, "risk": "rules", "ruleset": "loop"}
    assert api(cast.publisher).put("/toolsets/loop", json={"tools": [tool]}).is_success


@pytest.fixture
def slow_calls(monkeypatch):
    """Stops each call that reaches a slow thread, as it reads its facts, until `go` is set."""
    calls, read = SimpleNamespace(depths=[], go=threading.Event()), deciding.checked_facts

    def stopping(*arguments):
        if threading.current_thread().name.startswith("slow"):
            calls.depths.append(len(connection.atomic_blocks))
            assert calls.go.wait(30)
        return read(*arguments)

    monkeypatch.setattr(deciding, "checked_facts", stopping)
    yield calls
    calls.go.set()


def test_only_the_place_depends_on_the_work(agent, loop, slow_calls):
    slow_calls.go.set()
    agent.post("/decisions/loop", json={"rounds": 1})
    slow_calls.depths.clear()
    assert agent.post("/decisions/loop", json={"rounds": 5}).json()["result"] == "allow"
    assert not slow_calls.depths
    assert agent.post("/decisions/loop", json=SLOW).json()["result"] == "allow"
    assert len(slow_calls.depths) == 1
    assert Record.objects.count() == 3


@pytest.mark.parametrize("url", ROUTES)
def test_a_slow_call_holds_no_transaction_and_delays_nobody(agent, cast, loop, slow_calls, url):
    other = {"Authorization": f"Bearer {issue_token(cast.agent2, actor='tests')}"}
    with ThreadPoolExecutor(1) as pool:
        slow = pool.submit(agent.post, url, json=ROUTES[url], headers=KEY)
        assert eventually(lambda: slow_calls.depths) == [len(connection.atomic_blocks)]
        assert agent.post("/decisions/payments", json={"amount": 1}, headers=other).status_code == 200
        assert agent.post(url, json=ROUTES[url], headers=KEY).json()["code"] == "key_in_use"
        slow_calls.go.set()
        assert slow.result().status_code == 200
    assert agent.post(url, json=ROUTES[url], headers=KEY).content == slow.result().content
    assert (len(slow_calls.depths), Record.objects.filter(caller=cast.agent).count()) == (1, 1)


def test_a_claim_that_lapsed_during_slow_rules_commits_once(agent, loop, slow_calls):
    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(agent.post, "/decisions/loop", json=SLOW, headers=KEY)
        eventually(lambda: slow_calls.depths)
        IdempotencyRecord.objects.update(expires_at=timezone.now())
        stopped, slow_calls.go = slow_calls.go, threading.Event()
        slow_calls.go.set()
        retry = agent.post("/decisions/loop", json=SLOW, headers=KEY)
        stopped.set()
        assert (first.result().status_code, first.result().content) == (200, retry.content)
    assert Record.objects.count() == 1


def test_one_caller_cannot_take_all_the_slow_threads():
    go, started = threading.Event(), []

    def stop():
        started.append(1)
        assert go.wait(30)

    async def main():
        burst = asyncio.gather(*(threads.in_slow_thread("one", stop) for _ in range(2 * threads.SLOW_THREADS)))
        await asyncio.sleep(0)
        await threads.in_slow_thread(
            "other", lambda: eventually(lambda: started[threads.SLOW_THREADS_PER_CALLER - 1 :])
        )
        assert len(started) == threads.SLOW_THREADS_PER_CALLER
        go.set()
        await burst

    asyncio.run(main())


def test_guard_calls_share_their_queries_and_a_refusal_stays_its_own(api, cast):
    shop.publish_policy(cast.editor)
    shop.put(api(cast.publisher), risk="rules", ruleset="policy")
    token = f"Bearer {issue_token(cast.agent, actor='tests')}"

    def together(amounts, **query):
        bodies = [jsontext.write({"call": shop.refund(amount)}) for amount in amounts]
        requests = [EndpointRequest(GUARD, token, None, params={"slug": "shop"}, query=query, body=b) for b in bodies]

        async def main():
            return await asyncio.gather(*(request.handle() for request in requests))

        with CaptureQueriesContext(connection) as queries:
            return [jsontext.read(reply.body) for reply in asyncio.run(main())], len(queries)

    together([1])
    (_, alone), (replies, many) = together([1]), together([*range(20, 40), 2000])
    assert ([each["status"] for each in replies], many) == (["allowed"] * 20 + ["denied"], alone)
    held, again, other = together([240, 240, 241], reference="T")[0]
    assert (held["repeat"], again["approval"], other["code"]) == (False, held["approval"], "reference_reused")
    assert Verdict.objects.filter(record__isnull=False).count() == Record.objects.count() == 25
