from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from access.accounts import actions
from access.models import SignInTry
from access.sign_in import throttle

PASSWORD = "the right password"


def sign_in(client, name, password, address="127.0.0.1"):
    return client.post("/sign-in/", {"username": name, "password": password}, REMOTE_ADDR=address).status_code


@pytest.mark.parametrize("name", ["author", "nobody"])
def test_guessing_is_stopped_for_a_while(client, cast, name):
    actions.set_password(cast.author, PASSWORD, actor="tests")
    assert {sign_in(client, name, f"guess {n}") for n in range(throttle.FOR_BOTH)} == {200}
    assert sign_in(client, f" {name.upper()}", PASSWORD) == 429
    assert sign_in(client, "author", PASSWORD, "127.0.0.2") == 302
    SignInTry.objects.update(at=timezone.now() - throttle.WINDOW - timedelta(seconds=1))
    assert sign_in(client, "author", PASSWORD) == 302


def test_many_addresses_together_are_stopped_too(client, cast, monkeypatch):
    monkeypatch.setattr(throttle, "FOR_A_NAME", 3)
    assert [sign_in(client, "author", "guess", f"127.0.0.{n}") for n in range(1, 5)] == [200, 200, 200, 429]


def test_a_visitor_cannot_make_the_server_read_a_large_form(client, db):
    assert sign_in(client, "x", "x" * 2_000_000) == 302
    assert not SignInTry.objects.exists()


def test_strangers_cannot_lock_out_a_browser_that_has_signed_in_before(client, cast, monkeypatch):
    for account in (cast.author, cast.auditor):
        actions.set_password(account, PASSWORD, actor="tests")
    colleague = Client()
    assert [sign_in(client, "author", PASSWORD), sign_in(colleague, "auditor", PASSWORD)] == [302, 302]
    client.post("/sign-out/")
    # Their own mark is worth nothing under another name.
    (theirs,), (ours,) = ([name for name in each.cookies if "browser" in name] for each in (colleague, client))
    colleague.cookies[ours] = colleague.cookies[theirs].value
    assert [sign_in(colleague, "author", "guess") for _ in range(11)] == [200] * 10 + [429]
    monkeypatch.setattr(throttle, "FOR_A_NAME", 10)
    monkeypatch.setattr(throttle, "FOR_AN_ADDRESS", 10)
    assert [sign_in(client, "author", "a slip"), sign_in(client, "author", PASSWORD)] == [200, 302]
    assert sign_in(Client(), "author", PASSWORD) == 429


def test_a_known_browser_cannot_guess_for_ever_either(client, cast):
    actions.set_password(cast.author, PASSWORD, actor="tests")
    sign_in(client, "author", PASSWORD)
    assert [sign_in(client, "author", "guess", f"127.0.0.{n}") for n in range(1, 12)] == [200] * 10 + [429]


def test_an_ipv6_subscriber_is_one_address(client, db):
    assert [sign_in(client, "author", "guess", f"2001:db8::{n}") for n in range(11)] == [200] * 10 + [429]
    assert sign_in(client, "author", "guess", "2001:db8:0:1::1") == 200
