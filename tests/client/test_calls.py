"""The client and its decorator, against a real server."""

import asyncio
import json
from datetime import date
from decimal import Decimal
from threading import Timer

import httpx
import pytest
from rulewright_client import (
    AlreadyRedeemed,
    AsyncClient,
    Cancelled,
    Client,
    Decision,
    Denied,
    Held,
    Invalid,
    Pending,
    Rejected,
    Unavailable,
    exchange,
)

from dmn.formats.xml.write import write_dmn
from tests import rules
from tests.data import ROOT

pytestmark = pytest.mark.slow

EXACT = Decimal("12.100000000000000000000000000001")
PAYMENT = {
    "type": "object",
    "properties": {"amount": {"type": "number", "maximum": 500}, "on": {}, "to": {}, "note": {"type": "string"}},
    "required": ["amount"],
}


@pytest.fixture
def payments(server, slug):
    server.publish(slug, write_dmn(rules.payments()))
    return slug


@pytest.fixture
def toolset(server, slug):
    tools = [
        {"name": name, "description": "Pay.", "parameters": PAYMENT, "risk": risk}
        for name, risk in [("quote", "low"), ("pay", "high")]
    ]
    assert server.api("editor").put(f"/toolsets/{slug}", json={"tools": tools}).is_success
    return slug


def pending(call, *args, **kwargs):
    with pytest.raises(Pending) as raised:
        call(*args, **kwargs)
    return raised.value.approval.id


def test_deciding(client, payments):
    decision = client.decide(payments, {"amount": EXACT})
    assert decision.result == {"verdict": "zebra", "pay": EXACT}
    assert (decision.matched, decision.version, [each.id for each in decision.rules]) == (True, 1, ["pays"])
    assert client.decide(payments, {"amount": 0.1}).result["pay"] == Decimal("0.1")
    assert not client.decide(payments, {"amount": -1}).matched
    assert client.missing(payments, {}).missing == ["amount"]
    with pytest.raises(Invalid, match="amonut") as raised:
        client.decide(payments, {"amonut": 1})
    assert {each["pointer"] for each in raised.value.errors} == {"/amonut", "/amount"}
    outcomes = client.decide_batch(payments, ({"amount": each} for each in (1, 200, "x")))
    assert list(map(type, outcomes)) == [Decision, Held, Invalid]
    for outcome in outcomes[:2]:
        with pytest.raises(TypeError, match="neither true nor false"):
            bool(outcome)


def test_each_end_of_a_hold(client, payments, vote, monkeypatch):
    approved, rejected, cancelled = (client.decide(payments, {"amount": each}) for each in (201, 202, 203))
    assert not hasattr(approved, "result")
    assert pending(client.redeem, approved) == client.decide(payments, {"amount": 201}).approval.id

    monkeypatch.setattr(exchange, "LONGEST_POLL", 0.1)
    assert client.approval(approved, wait=0.2).status == "pending"
    Timer(0.3, vote, [approved.approval.id], {"amount": 150.1}).start()
    redeemed = client.redeem(approved, wait=30)
    assert (redeemed.result["pay"], redeemed.amended, redeemed.approved_by) == (Decimal("150.1"), True, ["approver2"])
    with pytest.raises(AlreadyRedeemed):
        client.redeem(approved)

    vote(rejected.approval.id, "reject", "Paid last week")
    with pytest.raises(Rejected, match="Paid last week"):
        client.redeem(rejected.approval.id)
    assert client.cancel(cancelled).status == "cancelled"
    with pytest.raises(Cancelled):
        client.redeem(cancelled)


def test_an_outcome_survives_a_lost_reply(server, client, payments, vote):
    class Lossy(httpx.HTTPTransport):
        losses = 3

        def handle_request(self, request):
            response = super().handle_request(request)
            response.read()
            self.losses -= 1
            if self.losses >= 0:
                raise httpx.ReadError("lost")
            return response

    held = client.decide(payments, {"amount": 300})
    vote(held.approval.id)
    with Client(server.url, server.tokens["agent"], retries=1, transport=Lossy()) as lossy:
        with pytest.raises(Unavailable) as raised:
            lossy.redeem(held)
        assert lossy.redeem(held, key=raised.value.key).result["pay"] == 300


def test_the_decorator_runs_only_what_was_cleared(client, away, toolset, vote):
    @client.guarded(toolset, local=["bank"])
    def quote(amount, /, bank, note=None, **more):
        return amount, bank, note, more

    bank = object()
    assert quote(EXACT, bank, to=("a", 0.5)) == (EXACT, bank, None, {"to": ("a", 0.5)})
    with pytest.raises(Denied, match="500"):
        quote(501, bank)
    with pytest.raises(Denied, match="approved"):
        quote(1, bank, approved=True)
    with pytest.raises(Denied, match="500"):
        client.guarded(toolset, tool="quote")(lambda amount=9999: pytest.fail("A default ran unseen"))()
    with pytest.raises(Unavailable):
        away.guarded(toolset, tool="quote")(lambda amount: pytest.fail("It ran with the server away"))(1)

    class Till:
        paid = []

        @client.guarded(toolset, wait=0, reference=lambda self, amount, *_: f"{toolset}-{amount}")
        def pay(self, amount: float, on: date, note: str | None = None):
            self.paid.append((amount, on, note))

    asked = (240, date(2027, 1, 4), "Urgent")
    vote(pending(Till().pay, *asked), amount=99.9, on="2027-02-01", note=None)
    Till().pay(*asked)
    with pytest.raises(AlreadyRedeemed):
        Till().pay(*asked)
    vote(pending(Till().pay, 5, date(2027, 1, 4)), "reject", "No")
    with pytest.raises(Rejected):
        Till().pay(5, date(2027, 1, 4))
    assert Till.paid == [(99.9, date(2027, 2, 1), None)]

    pay = client.guarded(toolset, tool="pay", wait=0)(lambda amount, to="me": pytest.fail("A default ran unapproved"))
    vote(pending(pay, 6, "you"), to=None)
    with pytest.raises(Denied, match="removed `to`"):
        pay(6, "you")


@pytest.mark.parametrize("kind", [Client, AsyncClient])
def test_two_async_calls_share_one_approval_and_one_runs(server, toolset, vote, kind):
    client = kind(server.url, server.tokens["agent"], trust_env=False)

    @client.guarded(toolset, wait=30, reference=lambda amount: toolset)
    async def pay(amount):
        return amount

    async def run():
        both = asyncio.gather(pay(EXACT), pay(EXACT), return_exceptions=True)
        held = client.guard(toolset, {"tool": "pay", "args": {"amount": EXACT}}, reference=toolset)
        held = await held if kind is AsyncClient else held
        await asyncio.to_thread(vote, held.approval.id)
        outcomes = await both
        await client.close() if kind is AsyncClient else client.close()
        return outcomes

    assert {each if each == EXACT else type(each) for each in asyncio.run(run())} == {EXACT, AlreadyRedeemed}


def test_a_cancelled_wait_spends_nothing(client, toolset, vote):
    @client.guarded(toolset, wait=30)
    async def pay(amount):
        return amount

    async def run():
        held = client.guard(toolset, {"tool": "pay", "args": {"amount": 7}})
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(pay(7), 0.5)
        vote(held.approval.id)
        return held

    assert client.approval(asyncio.run(run())).status == "approved"
    assert asyncio.run(pay(7)) == 7


def test_asking_a_person(client, slug, vote):
    held = client.ask_human("shop", "Do we ship to Iceland?", reference=slug)
    vote(held.approval.id, comment="Yes, by boat")
    assert client.redeem(held).result == {"answer": "Yes, by boat"}


def test_optimizing(client, slug, vote):
    shuttles = json.loads((ROOT / "examples/problems/shuttles.json").read_text())
    job = client.optimize("assignment", shuttles)
    assert (job.done, job.status, job.objective, len(job.plan["assignments"])) == (True, "optimal", 20, 3)
    started = client.optimize("assignment", shuttles | {"costs": [[None] * 3] * 3}, wait=0)
    assert client.job(started.id, wait=60).status == "infeasible"

    held = client.optimize("assignment", shuttles | {"hold": True}, reference=slug)
    assert client.job(held.id) == held
    vote(held.approval.id)
    assert client.redeem(held).result["objective"] == 20
