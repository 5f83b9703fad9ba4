"""Fixtures for the server's tests.

`api` and `browse` go through the real ASGI application and the real pages in this process, in a transaction that is
rolled back. `server` is a real `serve`, shared by the tests of a run, so each of them works under a slug of its own.
"""

import os
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from django.conf import settings
from django.db import connections
from django.test import Client
from starlette.testclient import TestClient

from access.accounts import actions
from access.models import Account
from tests import rules
from tests.server import CAST, Server
from tests.services import Postgres, Redis
from tests.template_names import missing_names  # noqa: F401


class Cast:
    """`cast.author`, `cast.agent` and so on: each account is made when it is first named."""

    def __getattr__(self, name):
        if name not in (roles := CAST | {"admin": ["admin"], "support": ["support"]}):
            raise AttributeError(name)
        return self.make(name, *roles[name])

    def make(self, name, *roles, **fields):
        setattr(self, name, actions.save_account(Account(username=name, roles=list(roles), **fields), actor="tests"))
        return getattr(self, name)


@pytest.fixture
def cast(db):
    return Cast()


@pytest.fixture
def api(cast, monkeypatch):
    """`api(cast.agent).post("/decisions/payments", json=...)`. With no account it sends no token."""
    from rulewright.asgi import application

    # The application's threads must share the test's connection, to be inside its transaction.
    connection = connections["default"]
    monkeypatch.setattr(connections, "_connections", SimpleNamespace(default=connection))
    monkeypatch.setattr(connection, "close_if_unusable_or_obsolete", lambda: None)
    connection.inc_thread_sharing()

    def client(account=None):
        headers = {"Authorization": f"Bearer {actions.issue_token(account, actor='tests')}"} if account else {}
        return stack.enter_context(TestClient(application, base_url="http://localhost/api/v1", headers=headers))

    with ExitStack() as stack:
        yield client
    connection.dec_thread_sharing()


@pytest.fixture
def browse(cast):
    """`browse(cast.author).get("/rulesets/")`: Django's test client, signed in."""

    def client(account):
        client = Client()
        client.force_login(account)
        return client

    return client


@pytest.fixture
def payments(cast):
    """The rule set of tests/rules.py, published."""
    return rules.publish(rules.payments(), cast.editor)


@pytest.fixture(scope="session")
def postgres():
    if running := getattr(settings, "POSTGRES", None):
        yield running
        return
    running = Postgres().start()
    yield running
    running.remove()


@pytest.fixture
def redis():
    running = Redis().start()
    yield running
    running.stop()


@pytest.fixture(scope="session")
def new_database(request):
    """`new_database()` gives the settings for a server of its own, on the database that this run is for."""
    if os.environ.get("RULEWRIGHT_TEST_DATABASE") != "postgresql":
        return dict
    postgres = request.getfixturevalue("postgres")
    return lambda: {"DATABASE_URL": postgres.new_database()}


@pytest.fixture(scope="session")
def server(tmp_path_factory, new_database):
    """`serve --demo --workers 2`."""
    with Server(tmp_path_factory.mktemp("server"), "--demo", "--workers", "2", **new_database()) as running:
        yield running
    assert "Traceback" not in running.output, running.output


@pytest.fixture
def slug():
    return f"test-{os.urandom(5).hex()}"


@pytest.fixture
def agent(api, cast, payments):
    """An agent's client, with `payments` published."""
    return api(cast.agent)
