"""Every way of running a rule set's call goes through `Model.decide`, with a clock."""

import pytest

import dmn
from decisions.models import Record
from decisions.proving import replays
from tests.approvals.calls import URL
from tests.rights.calls import approval_of, record_of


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
