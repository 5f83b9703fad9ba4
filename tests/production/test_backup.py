"""Backup, restore and the move to PostgreSQL, by the commands that an operator types."""

import gzip
import json
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.approvals.calls import ask, held
from tests.approvals.outbox.receivers import Receiver
from tests.production.database import connect, sql, verified
from tests.production.load import DECIDE, Load, Site
from tests.server import Server
from tests.services import eventually

pytestmark = pytest.mark.slow

AWKWARD = '{"amount": 0.10000000000000000001, "remark": "tab\\t line\\n \\\\N é 😀 \\"quoted\\""}'
# Every value of every model as Django reads it, which shares no code with the commands.
CONTENTS = """
import hashlib, json
from django.apps import apps
def digest(model):
    rows = model._base_manager.values_list()
    rows = (repr([sorted(v.items()) if isinstance(v, dict) else v for v in row]) for row in rows)
    return hashlib.sha256(repr(sorted(rows)).encode()).hexdigest()
print(json.dumps({model._meta.label: digest(model) for model in apps.get_models(include_auto_created=True)}))
"""


def place(folder, **env):
    folder.mkdir()
    return Server(folder, **env)


def succeeds(server, *words, **env):
    done = server.run(*words, **env)
    assert done.returncode == 0, done.stderr
    return done.stdout


def fails(server, *words, **env):
    done = server.run(*words, **env)
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1), done.stderr
    return done.stderr


def contents(server):
    return json.loads(server.python(CONTENTS))


def back_up_under_load(site, file):
    """Returns the ids of the records that callers had before the backup began."""
    with Load(site) as load:
        known = set(load.records)
        succeeds(site.server, "backup", file)
    assert (load.cut, load.refused) == ([], {})
    return known


def test_sqlite_is_backed_up_and_moved_and_postgresql_is_backed_up(tmp_path, postgres):
    target = {"DATABASE_URL": postgres.new_database()}
    server = Server(tmp_path, "--demo", RULEWRIGHT_WEBHOOK_NETWORKS="127.0.0.1")
    with Receiver() as receiver:
        site = Site(server.start(), receiver)
        with server._clients:
            try:
                record = server.api("agent").post(DECIDE, content=AWKWARD).json()["id"]
                told = server.api("auditor").get(f"/records/{record}").text
                waiting = ask(server.api("agent"), 777)
                known = {"sqlite": back_up_under_load(site, tmp_path / "sqlite.backup")}
                assert "Stop the server first" in fails(server, "move", **target)
            finally:
                server.stop()
        before, head = contents(server), succeeds(server, "audit", "head").strip()

        succeeds(server, "move", **target)
        server.env |= target
        assert not (tmp_path / "data/rulewright.sqlite3").exists()
        assert contents(server) == before
        verified(server, "--head", head)
        with server:
            assert server.api("auditor").get(f"/records/{record}").text == told
            assert server.api("approver1").post(f"{waiting}/approve").status_code == 200
            assert server.api("agent").post(f"{waiting}/redeem").json()["result"]["pay"] == 777
            known["postgresql"] = back_up_under_load(site, tmp_path / "postgresql.backup")

    for source, env in {"sqlite": {"DATABASE_URL": postgres.new_database()}, "postgresql": {}}.items():
        file, restored = tmp_path / f"{source}.backup", place(tmp_path / source, **env)
        assert file.stat().st_mode & 0o077 == 0
        succeeds(restored, "restore", file)
        verified(restored)
        ids = {str(id).replace("-", "") for (id,) in sql(restored, "SELECT id FROM decisions_record")}
        assert {id.replace("-", "") for id in known[source]} <= ids
        assert (restored.folder / "data/secret-key").read_text() == (tmp_path / "data/secret-key").read_text()
        assert succeeds(restored, "token", "newcomer", "--role", "agent")
        with pytest.raises(Exception, match="append-only"):
            sql(restored, "DELETE FROM audit_entry")


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("small"))
    succeeds(server, "setup", "--demo")
    succeeds(server, "backup", "backup")
    return server


def test_a_restore_keeps_every_value_and_overwrites_nothing(small, tmp_path):
    restored = Server(tmp_path)
    with subprocess.Popen([*small.program, "backup", "-"], env=small.env, stdout=subprocess.PIPE) as backup:
        subprocess.run([*restored.program, "restore", "-"], env=restored.env, stdin=backup.stdout, check=True)
    assert "is not empty" in fails(restored, "restore", small.folder / "backup")
    assert contents(restored) == contents(small)
    assert "exists already" in fails(small, "backup", "backup")


def test_what_was_collected_after_the_backup_is_not_handed_out_again(tmp_path):
    with place(tmp_path / "lost") as lost:
        url = held(lost, "payments")
        lost.api("approver1").post(f"{url}/approve")
        succeeds(lost, "backup", tmp_path / "backup")
        assert lost.api("agent").post(f"{url}/redeem").status_code == 200
    assert "Open requests: 1." in succeeds(place(tmp_path / "moved"), "restore", tmp_path / "backup")
    restored = place(tmp_path / "restored")
    succeeds(restored, "restore", tmp_path / "backup", "--cancel-requests")
    with restored:
        assert restored.api(token=lost.tokens["agent"]).post(f"{url}/redeem").status_code == 409
    verified(restored)


def test_a_bad_backup_leaves_the_database_empty(small, tmp_path):
    whole, server = Path(small.folder / "backup").read_bytes(), Server(tmp_path)
    lines = gzip.decompress(whole)
    for data, cause in (
        (whole[:-20], "damaged or cut short"),
        (b"SQLite format 3", "no backup"),
        (gzip.compress(lines[: lines.rindex(b'{"table"')]), "is missing"),
        (gzip.compress(lines.replace(b"0001_initial", b"0999_future", 1)), "later release"),
    ):
        (tmp_path / "bad").write_bytes(data)
        assert cause in fails(server, "restore", "bad")
        assert sql(server, "SELECT name FROM sqlite_master") == []


def test_a_backup_of_an_earlier_release_is_migrated(small, tmp_path):
    earlier, restored = place(tmp_path / "earlier"), place(tmp_path / "restored")
    succeeds(earlier, "restore", small.folder / "backup")
    succeeds(earlier, "migrate", "sessions", "zero")
    succeeds(earlier, "backup", "backup")
    succeeds(restored, "restore", earlier.folder / "backup")
    assert contents(restored) == contents(small)


@contextmanager
def stuck_backup(server, file):
    """A backup that has begun its file, and waits for the database."""
    before = set(file.parent.iterdir())
    with connect(server) as blocker, blocker.transaction():
        blocker.execute("LOCK TABLE audit_entry")
        with subprocess.Popen([*server.program, "backup", file], env=server.env) as process:
            try:
                yield process, eventually(lambda: set(file.parent.iterdir()) - before, 120).pop()
            finally:
                process.kill()


def test_the_next_backup_clears_what_a_killed_one_left_and_spares_one_under_way(small, tmp_path, postgres):
    server, here, elsewhere = place(tmp_path / "server", DATABASE_URL=postgres.new_database()), tmp_path / "a", tmp_path
    succeeds(server, "restore", small.folder / "backup")
    here.mkdir()
    with stuck_backup(server, here / "monday") as (process, left):
        process.terminate()
        process.wait(60)
    assert not left.exists()
    with stuck_backup(server, here / "monday") as (_, left):
        succeeds(small, "backup", here / "other")
        assert left.exists()
    succeeds(server, "backup", elsewhere / "tuesday")
    assert not left.exists()
    with stuck_backup(server, here / "monday") as (_, left):
        pass
    succeeds(small, "backup", here / "another")
    assert sorted(each.name for each in here.iterdir()) == ["another", "other"]


def test_of_unmarked_hidden_files_only_a_backup_that_is_cut_short_is_cleared(small, tmp_path):
    whole = (small.folder / "backup").read_bytes()
    kept = {".monday.20250106": whole, ".notes.abcd1234": gzip.compress(b"notes" * 99)[:-9], ".empty.abcd1234": b""}
    for name, data in (kept | {".monday.k3_x9qzt": whole[:-2000]}).items():
        (tmp_path / name).write_bytes(data)
    succeeds(small, "backup", tmp_path / "tuesday")
    assert {each.name for each in tmp_path.iterdir()} == {*kept, "tuesday"}


def test_a_killed_restore_can_be_run_again(small, tmp_path):
    restored, lines = Server(tmp_path), gzip.decompress((small.folder / "backup").read_bytes())
    with subprocess.Popen([*restored.program, "restore", "-"], env=restored.env, stdin=subprocess.PIPE) as process:
        # Far more than a pipe holds, so the write returns only once the tables are being filled.
        again = b'{"table":"django_session","columns":[]}\n' * 20_000
        process.stdin.write(gzip.compress(lines + again, compresslevel=0)[:-20])
        process.stdin.flush()
        process.kill()
    succeeds(restored, "restore", small.folder / "backup")
    assert contents(restored) == contents(small)
    assert (tmp_path / "data/secret-key").read_text() == (small.folder / "data/secret-key").read_text()


def test_a_move_that_was_killed_after_its_commit_is_finished_unless_the_data_have_parted(small, tmp_path, postgres):
    server, target = Server(tmp_path), {"DATABASE_URL": postgres.new_database()}
    old, moved = tmp_path / "data/rulewright.sqlite3", tmp_path / "data/moved-to-postgresql.sqlite3"
    succeeds(server, "restore", small.folder / "backup")
    succeeds(server, "move", **target)
    moved.rename(old)
    assert "An earlier run" in succeeds(server, "move", **target)
    moved.rename(old)
    succeeds(server, "token", "latecomer", "--role", "agent")
    assert "is not empty" in fails(server, "move", **target)
    assert old.exists()
