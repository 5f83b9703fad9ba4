from datetime import timedelta

import pytest
from django.utils import timezone

from approvals.models import Approval
from audit import sealing
from decisions import tasks
from decisions.actions import drafts
from decisions.models import Record, Replay
from decisions.proving import replays
from dmn.document import Hold
from tests import rules
from tests.toolbox import shop

AMOUNTS = [20, 60, 70, 300, 2000, 13]


@pytest.fixture
def replay(api, agent, cast, payments):
    """Asked for, with a draft that pays up to 50, and not yet begun."""
    agent.post("/decisions/payments/batch", json={"items": [{"amount": amount} for amount in AMOUNTS]})
    agent.post("/decisions/payments/missing", json={})
    drafts.save_draft(payments, rules.payments(50), actor=cast.editor)
    response = api(cast.editor).post("/rulesets/payments/draft/replay")
    assert (response.status_code, response.json()["status"]) == (202, "queued")
    return Replay.objects.get()


@pytest.fixture
def sweep(monkeypatch):
    for task in (tasks.replay, tasks.forget_replays):
        monkeypatch.setattr(task, "delay", task.run)
    return tasks.sweep


@pytest.fixture
def read(api, cast):
    return lambda replay: api(cast.editor).get(f"/rulesets/payments/replays/{replay.id}").json()


def test_it_counts_sums_and_lists_the_changes_and_writes_nothing(replay, sweep, read, browse, cast):
    before = Record.objects.count(), Approval.objects.count()
    sweep()
    state = read(replay)
    assert [state[key] for key in ("status", "done", "total", "changed")] == ["done", 6, 6, 3]
    assert state["shifts"] == [
        {"before": "zebra", "after": "refuse", "calls": 2},
        {"before": "zebra, held", "after": "refuse, held", "calls": 1},
    ]
    assert state["sums"] == {"pay": {"before": 450, "after": 20}}
    assert [case["facts"]["amount"] for case in state["cases"]] == [300, 70, 60]
    assert (Record.objects.count(), Approval.objects.count()) == before
    assert "3 of 6 calls" in browse(cast.editor).get(f"/rulesets/payments/replay/{replay.digest}").text
    assert browse(cast.editor).get(f"/rulesets/payments/replays/{replay.id}/").text.count("Would be") == 3


def test_it_goes_on_in_turns_and_counts_each_call_once(replay, sweep, read, monkeypatch):
    monkeypatch.setattr(replays, "_REPORT_SECONDS", 0)
    monkeypatch.setattr(replays, "TURN_SECONDS", 0)
    for turn in range(1, 7):
        sweep()
        assert [read(replay)[key] for key in ("status", "done", "total")] == ["running", turn, 6]
    sweep()
    assert [read(replay)[key] for key in ("status", "changed")] == ["done", 3]


def test_an_abandoned_one_is_found_again_and_its_first_worker_can_write_no_more(replay, sweep, read, monkeypatch):
    work, claimed = replays._work, []
    monkeypatch.setattr(replays, "_work", lambda *arguments: claimed.append(arguments))
    sweep()
    replays.take_turn(replay.id)
    assert len(claimed) == 1
    Replay.objects.update(claimed_until=timezone.now())
    sweep()
    work(*claimed[0])
    assert read(replay)["status"] == "running"
    work(*claimed[1])
    assert read(replay)["status"] == "done"


def test_one_that_never_gets_further_fails_and_old_ones_are_forgotten(replay, sweep, read, monkeypatch):
    monkeypatch.setattr(replays, "_work", lambda *_: Replay.objects.update(claimed_until=timezone.now()))
    for _ in range(replays.MAX_STALLS + 1):
        sweep()
    assert read(replay)["status"] == "failed"
    Replay.objects.update(asked_at=timezone.now() - replays.KEPT)
    sweep()
    assert not Replay.objects.exists()


def test_it_uses_the_recorded_clock(cast, payments, sweep, read):
    then = timezone.now() - timedelta(days=400)
    call = {"facts": {"amount": 20}, "result": {"verdict": "zebra", "pay": 20}, "status": "decided"}
    payments.records.create(at=then, caller=cast.agent, version=1, **call)
    draft = rules.payments(holds=[Hold(when=f'today() = date("{then.date()}")')])
    ruleset = drafts.save_draft(payments, draft, actor=cast.editor)
    replay = replays.start(ruleset, ruleset.draft, actor=cast.editor)
    sweep()
    assert read(replay)["shifts"] == [{"before": "zebra", "after": "zebra, held", "calls": 1}]


def test_it_shows_nobody_their_own_held_outcome_nor_erased_facts(api, cast, replay, payments, sweep, read):
    api(cast.editor).post("/decisions/payments", json={"amount": 444})
    Replay.objects.all().delete()
    payments.refresh_from_db()
    replay = replays.start(payments, payments.draft, actor=cast.editor)
    sweep()
    assert read(replay)["done"] == 6
    assert api(cast.author).get(f"/rulesets/payments/replays/{replay.id}").status_code == 404
    sealing.erase(Record.objects.all(), actor="tests", why="Asked for")
    assert read(replay)["cases"] == []


@pytest.mark.parametrize("sensitive", [False, True])
def test_an_error_in_the_cases_quotes_no_sensitive_fact(api, agent, browse, cast, sweep, read, sensitive):
    content = rules.payments()
    content.facts[2].sensitive = sensitive
    ruleset = rules.publish(content, cast.editor)
    agent.post("/decisions/payments", json={"amount": 20, "remark": "in hospital"})
    for rule in content.decisions[0].logic.rules:
        rule.then[0] = "string(date(remark))"
    drafts.save_draft(ruleset, content, actor=cast.editor)
    api(cast.editor).post("/rulesets/payments/draft/replay")
    sweep()
    replay = Replay.objects.get()
    [case] = read(replay)["cases"]
    page = browse(cast.editor).get(f"/rulesets/payments/replays/{replay.id}/").text
    assert (case["after"]["status"], "in hospital" in str(case["after"]) + page) == ("error", not sensitive)


def test_what_the_guard_held_has_not_changed(api, agent, cast, sweep):
    shop.publish_policy(cast.editor, holds=[Hold(when="amount > 500")])
    shop.put(api(cast.publisher), risk="rules", ruleset="policy")
    for amount in (10, 13, 14, 15, 55, 240, 600, 2000):
        shop.guard(agent, shop.refund(amount))
    id = api(cast.editor).post("/rulesets/policy/draft/replay").json()["id"]
    sweep()
    state = api(cast.editor).get(f"/rulesets/policy/replays/{id}").json()
    assert (state["done"], state["changed"]) == (8, 0)


def test_a_call_that_got_an_earlier_approval_has_not_changed(api, agent, cast, payments, sweep, read):
    agent.post("/decisions/payments", json={"amount": 300}, params={"reference": "T-1"})
    rules.publish(rules.payments(holds=[]), cast.editor)
    assert agent.post("/decisions/payments", json={"amount": 300}, params={"reference": "T-1"}).json()["repeat"]
    api(cast.editor).post("/rulesets/payments/draft/replay")
    sweep()
    assert read(Replay.objects.get())["shifts"] == [{"before": "zebra, held", "after": "zebra", "calls": 1}]


def test_an_outcome_that_repeats_a_sensitive_fact_is_hidden(api, agent, browse, cast, sweep, read):
    content = rules.payments()
    content.facts[2].sensitive = True
    content.decisions[0].logic.rules[1].then[0] = '"was " + remark'
    ruleset = rules.publish(content, cast.editor)
    agent.post("/decisions/payments", json={"amount": 20, "remark": "in hospital"})
    content.decisions[0].logic.rules[1].then[0] = '"is " + remark'
    drafts.save_draft(ruleset, content, actor=cast.editor)
    api(cast.editor).post("/rulesets/payments/draft/replay")
    sweep()
    replay = Replay.objects.get()
    page = browse(cast.editor).get(f"/rulesets/payments/replays/{replay.id}/").text
    assert read(replay)["changed"] == 1
    assert "hospital" not in f"{read(replay)} {page} {replay.tally}"
