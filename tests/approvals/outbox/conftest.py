from ipaddress import ip_network

import pytest

from approvals.outbox import actions, dispatcher
from approvals.outbox.models import Endpoint
from tests.approvals.outbox.receivers import Receiver


@pytest.fixture
def receiver(settings):
    settings.WEBHOOK_NETWORKS = [ip_network("127.0.0.1")]
    with Receiver() as running:
        yield running


@pytest.fixture
def subscribe(cast, receiver):
    def add(name="ledger", **fields):
        return actions.save_endpoint(Endpoint(name=name, **{"url": receiver.url} | fields), actor=cast.admin)

    return add


@pytest.fixture
def work(db):
    """What the sweep and the worker do, in this thread."""

    def run():
        for lane in dispatcher.due_lanes():
            dispatcher.drain(lane)

    return run
