"""Every way of running a rule set's call goes through `Model.decide`, with a clock."""

import pytest
from django.utils import timezone

import dmn
from decisions import amendments
from decisions.models import Record
from decisions.proving import replays
from dmn.document import Decision, Fact, Hold, LiteralExpression
from tests.approvals.calls import URL
from tests.rights.calls import approval_of, record_of, review


@pytest.fixture
def decided(monkeypatch):
    """`decided()` gives the amounts that were decided since it was last asked."""
    amounts, decide = [], dmn.Model.decide

    def watch(model, facts, now):
        assert now.tzinfo
        amounts.append(facts["amount"])
        return decide(model, facts, now)

    def since():
        found, amounts[:] = set(amounts), []
        return found

    monkeypatch.setattr(dmn.Model, "decide", watch)
    return since


def test_a_call_a_batch_an_amendment_a_replay_and_a_trial(agent, api, browse, cast, payments, decided):
    approval = approval_of(agent, record_of(agent, 200))
    assert decided() == {200}

    agent.post(f"{URL}/batch", json={"items": [{"amount": 1}, {"amount": 2}]})
    assert decided() == {1, 2}

    api(cast.approver1).post(f"{approval}/amend", json={"changes": {"amount": 150}})
    assert 150 in decided()

    replays.take_turn(replays.start(payments, payments.draft, actor=cast.editor).id)
    assert decided() == {1, 2, 200}

    trial = {"decision": "", "facts": {"amount": {"text": "300"}}}
    reply = browse(cast.author).post("/rulesets/payments/editor/try", trial, content_type="application/json")
    assert (decided(), reply.json()["holds"]) == ({300}, ["A large payment"])
    assert Record.objects.count() == 3


def test_a_review(agent, decided):
    record = record_of(agent, 50)
    decided()
    review(agent, record, corrected_facts={"amount": 60})
    assert 60 in decided()


def test_holds_are_asked_for_apart_where_decide_has_none_for_the_outcome():
    parts = {"facts": [Fact(id="a", name="amount", type="number")], "holds": [Hold(when="amount > 5 or result > 5")]}

    def reasons(text, amount, changes):
        decision = Decision(id="d", name="Pay", logic=LiteralExpression(id="text", text=text))
        model, facts = dmn.Model(dmn.Definitions(decisions=[decision], **parts)), {"amount": amount}
        given = {"facts": facts, "first_facts": facts, "outcome": amount, "by_hand": False, "now": timezone.now()}
        proposal = amendments.propose(model, changes, **given)
        return len(proposal.hold_reasons), bool(proposal.computed.errors)

    assert reasons("amount", 1, {}) == (0, False)
    assert reasons("amount", 9, {}) == (1, False)
    assert reasons("amount", 1, {"result": 9}) == (1, False)
    # A review can uphold a call on which the rules fail, and that takes the hold's approvers.
    assert reasons("amount +", 9, {}) == (1, True)
