"""Faults under load in a plain `serve`, on SQLite and the embedded broker."""

import os
import resource
import signal
import sqlite3
import subprocess
import time
from contextlib import closing, contextmanager, suppress

import pytest

from tests.approvals.outbox.receivers import Receiver
from tests.production.database import verified
from tests.production.load import Load, Site
from tests.production.stack import children
from tests.server import Server
from tests.services import eventually

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Its data folder is a small disk of its own, where we may mount one."""
    folder = tmp_path_factory.mktemp("embedded")
    (data := folder / "data").mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=64m", "tmpfs", data], capture_output=True)
    try:
        with Receiver() as receiver, Server(folder, RULEWRIGHT_WEBHOOK_NETWORKS="127.0.0.1") as server:
            yield Site(server, receiver)
            verified(server)
        assert "Killing it" not in server.output
    finally:
        if data.is_mount():
            subprocess.run(["umount", "--lazy", data], check=True)


@contextmanager
def full_disk(server):
    """Without a disk of its own, the server's processes are forbidden to write to any file."""
    data = server.folder / "data"
    if data.is_mount():
        with suppress(OSError), (data / "ballast").open("wb", buffering=0) as ballast:
            for _ in range(65):
                ballast.write(bytes(2**20))
        try:
            yield
        finally:
            (data / "ballast").unlink()
        return
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    for pid in children(server.process.pid):
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (0, before[1]))
    try:
        yield
    finally:
        for pid in children(server.process.pid):
            for each in (pid, *children(pid)):
                resource.prlimit(each, resource.RLIMIT_FSIZE, before)


def test_the_disk_is_full(site):
    server = site.server
    before = children(server.process.pid)
    with Load(site) as load:
        with full_disk(server):
            load.is_refused("decide", "batch", "optimize")
            # Long enough for the workers and the sweep to fail, and to fail again.
            time.sleep(6)
            load.goes_on("page", "list")
        load.goes_on()
    assert (load.cut, children(server.process.pid)) == ([], before), server.output[-5000:]


def test_every_process_is_killed(site):
    with Load(site) as load:
        for pid in children(site.server.process.pid):
            os.kill(pid, signal.SIGKILL)
        load.goes_on()
    assert load.cut


def test_the_embedded_broker_forgets_what_it_has_delivered(site):
    def messages():
        with closing(sqlite3.connect(site.server.folder / "data/broker.sqlite3", timeout=20)) as broker:
            return broker.execute("SELECT count(*) FROM kombu_message").fetchone()[0]

    Load(site).decide()
    eventually(messages)
    eventually(lambda: not messages(), every=0.5)
