"""A real server, killed while it is sending."""

import os
import signal
import subprocess

import pytest
from standardwebhooks import Webhook

from tests.approvals.calls import ask, held
from tests.approvals.outbox.receivers import Receiver, hang, status
from tests.server import Server
from tests.services import eventually

pytestmark = pytest.mark.slow
# More of them hang than the worker has threads.
SLOW = 6
SUBSCRIBE = """
from access.models import Account
from approvals.outbox import actions, models
for number, url in enumerate({urls!r}):
    endpoint = models.Endpoint(name=str(number), url=url, events=["approval.requested", "approval.approved"])
    print(actions.save_endpoint(endpoint, actor=Account.objects.get(username="admin")).secret)
"""
END_LEASES = """
from django.utils import timezone
from approvals.outbox.models import Delivery
Delivery.objects.exclude(lease=None).update(due_at=timezone.now())
"""


def kill(server):
    """All of its processes, with no chance to tidy up."""
    server.process.send_signal(signal.SIGSTOP)
    listed = subprocess.run(["ps", "-A", "-o", "pid=,ppid="], capture_output=True, text=True, check=True).stdout
    children = [int(pid) for pid, parent in map(str.split, listed.splitlines()) if int(parent) == server.process.pid]
    for pid in [*children, server.process.pid]:
        os.kill(pid, signal.SIGKILL)
    server.process.wait()
    assert len(children) >= 3


def test_a_kill_loses_no_approval_and_no_webhook(tmp_path, new_database, slug):
    env = {"RULEWRIGHT_WEBHOOK_NETWORKS": "127.0.0.1"} | new_database()
    with Receiver() as slow, Receiver() as quick, Server(tmp_path, **env) as server:
        slow.reply = hang
        urls = [f"{slow.url}/{number}" for number in range(SLOW)]
        *secrets, _ = server.python(SUBSCRIBE.format(urls=[*urls, quick.url])).split()
        first = held(server, slug)
        eventually(lambda: len(slow.got) >= SLOW)
        server.api("approver1").post(f"{first}/approve")
        eventually(lambda: len(quick.got) == 2)
        assert len(slow.got) == SLOW
        second = ask(server.api("agent"), 300, f"/decisions/{slug}")
        kill(server)

        cut_off, slow.got, slow.reply = slow.got, [], status(200)
        # In place of waiting a minute.
        server.python(END_LEASES)
        server.start()

        def ids(messages):
            return {each.headers["webhook-id"] for each in messages}

        eventually(lambda: len(ids(slow.got)) == 3 * SLOW and len(ids(quick.got)) == 3)
        assert ids(cut_off) < ids(slow.got)
        for each in slow.got:
            assert Webhook(secrets[int(each.path[-1])]).verify(each.body, each.headers)["data"]["title"] == "Payments"
        agent = server.api("agent")
        assert agent.get(second).json()["status"] == "pending"
        assert agent.post(f"{first}/redeem").status_code == 200
    assert "Traceback" not in server.output, server.output
