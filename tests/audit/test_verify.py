import pytest
from django.core.management import CommandError, call_command

from audit import sealing
from audit.actions import head
from audit.models import Entry, Seal
from audit.verification import Broken, verify
from decisions.models import Record
from tests.approvals.calls import ask, held, together
from tests.audit.tampering import drop_triggers, sql
from tests.services import eventually


@pytest.fixture
def history(agent, api, cast):
    """Three sealed records and some entries after their seal, in a database whose triggers are gone."""
    for amount in (1, 2):
        agent.post("/decisions/payments", json={"amount": amount, "remark": "é\n<b>"})
    url = ask(agent)
    sealing.seal_all()
    api(cast.approver1).post(f"{url}/approve")
    drop_triggers()
    return list(Record.objects.order_by("id"))


def test_a_turn_of_sealing_ends_before_a_long_backlog_does(agent, monkeypatch):
    monkeypatch.setattr(sealing, "BATCH", 2)
    agent.post("/decisions/payments/batch", json={"items": [{"amount": 1}] * 7})
    sealing.seal_all(seconds=0)
    assert sealing.unsealed(Record).count() == 5
    sealing.seal_all()
    assert sealing.unsealed(Record).count() == 0


def test_an_untouched_log_is_intact(history, agent, capsys):
    kept = head()[1]
    agent.post("/decisions/payments", json={"amount": 3})
    call_command("audit", "verify", "--head", kept)
    assert "3 sealed records, 1 not yet sealed" in capsys.readouterr().out


@pytest.mark.parametrize(
    "change",
    ["actor = 'x'", "summary = 'x'", "after = '{'", "before = '1'", "at = '2020-01-01 00:00:00'", "hash = 'x'"],
)
def test_a_changed_entry_is_found(history, change, capsys):
    sql(f"UPDATE audit_entry SET {change} WHERE id = 3")
    with pytest.raises(SystemExit, match="1"):
        call_command("audit", "verify")
    assert "Entry 3 was changed" in capsys.readouterr().out


def test_a_removed_entry_is_found(history):
    sql("DELETE FROM audit_entry WHERE id = 2")
    with pytest.raises(Broken, match="Entry 2 is missing"):
        verify()


def test_reordered_entries_are_found(history):
    for old, new in [(2, 0), (3, 2), (0, 3)]:
        Entry.objects.filter(id=old).update(id=new)
    with pytest.raises(Broken, match="Entry 2 was changed or moved"):
        verify()


def test_a_cut_tail_is_found_with_a_kept_head(history, browse, cast):
    browse(cast.auditor)
    number, kept = head()
    sql(f"DELETE FROM audit_entry WHERE id = {number}")
    assert verify().entries == number - 1
    with pytest.raises(Broken, match="cut"):
        verify(kept)


@pytest.mark.parametrize(
    "change",
    [
        {"facts": {"amount": 9}},
        {"result": None},
        {"status": "held"},
        {"version": 2},
        {"salt": "", **Record.personal, "erased_by": 1},
        {"erased_by": 1},
    ],
)
def test_a_changed_record_is_found_even_if_it_is_sealed_again(history, change):
    Record.objects.filter(pk=history[1].pk).update(**change, sealed_by=None)
    sealing.seal_all()
    with pytest.raises(Broken, match=f"record {history[1].pk} that it sealed was changed"):
        verify()


def test_a_removed_record_is_found(history):
    Record.objects.filter(pk=history[0].pk).delete()
    with pytest.raises(Broken, match=f"record {history[0].pk} that it sealed was removed"):
        verify()


def test_a_forged_record_or_seal_is_found(history):
    history[0].pk = None
    history[0].save()
    with pytest.raises(Broken, match="seals 3 records, but 4"):
        verify()
    Seal.objects.update(leaves=b"")
    with pytest.raises(Broken, match="its seal was changed"):
        verify()


def test_erasure_leaves_the_chain_valid_and_the_rest_guarded(history, agent):
    agent.post("/decisions/payments", json={"amount": 3})
    assert sealing.erase(Record.objects.exclude(pk=history[0].pk), actor="tests", why="Asked") == 3
    assert [record.facts.get("amount") for record in Record.objects.order_by("id")] == [1, None, None, None]
    assert verify().sealed == 4
    Record.objects.filter(pk=history[1].pk).update(status="error")
    with pytest.raises(Broken, match="was changed"):
        verify()


def test_a_failed_sign_in_is_logged_without_what_was_typed(client, cast):
    for name in (cast.author.username, "my secret password"):
        client.post("/sign-in/", {"username": name, "password": "wrong"})
    assert list(Entry.objects.filter(action="account.sign_in_failed").values_list("subject", flat=True)) == [
        "account:author"
    ]


def test_many_writers_make_one_chain_and_the_worker_seals(server, slug):
    held(server, slug)
    agent = server.api("agent")
    together(12, lambda: agent.post(f"/decisions/{slug}/batch", json={"items": [{"amount": 1}] * 3}).raise_for_status())
    assert (
        eventually(lambda: " 0 not yet sealed" in (done := server.run("audit", "verify")).stdout or done.returncode, 60)
        is True
    )


def test_a_head_that_was_copied_in_part_raises_no_false_alarm(history):
    with pytest.raises(CommandError, match="the whole hash"):
        call_command("audit", "verify", "--head", "618492869b")
