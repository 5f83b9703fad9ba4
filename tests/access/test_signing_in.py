from datetime import timedelta

import pytest
from django.utils import timezone

from access import actions, throttle
from access.models import Account, SignInTry
from tests.access.provider import CLIENT, SECRET, Provider, new_key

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


@pytest.fixture(scope="module")
def provider():
    with Provider() as running:
        yield running
        running.shutdown()


@pytest.fixture
def sign_on(client, provider, settings, cast):
    """Goes to the provider as somebody, and gives the address to which it sends the browser back."""
    discovery = f"{provider.url}/.well-known/openid-configuration"
    settings.OIDC = {"client_id": CLIENT, "client_secret": SECRET, "server_metadata_url": discovery}
    cast.make("ann", "auditor", email="ann@example.com")

    def go(sub, wanted="/audit/", **claims):
        there = client.get("/sign-in/provider", {"next": wanted})["Location"]
        return provider.approve(there, **{"sub": sub, "email": "Ann@example.com", "email_verified": True} | claims)

    return go


def test_single_sign_on_links_a_verified_email_once(client, sign_on):
    assert "single sign-on" in client.get("/sign-in/").text
    assert "no account here" in client.get(sign_on("other", email_verified=False), follow=True).text
    assert client.get(sign_on("ann"))["Location"] == "/audit/"
    assert client.get("/audit/").status_code == 200
    client.logout()
    assert "no account here" in client.get(sign_on("twin"), follow=True).text
    assert client.get(sign_on("ann", "https://elsewhere.example/"))["Location"] == "/"


def test_single_sign_on_refuses_a_foreign_state_and_a_closed_account(client, sign_on):
    back = sign_on("ann")
    client.logout()
    assert "Single sign-on failed" in client.get(back, follow=True).text
    Account.objects.update(is_active=False)
    assert "no account here" in client.get(sign_on("ann"), follow=True).text


@pytest.mark.parametrize("flaw", [{"aud": "other"}, {"iss": "other"}, {"exp": 1}, {"nonce": "old"}, "key"])
def test_a_flawed_id_token_signs_nobody_in(client, sign_on, flaw):
    back = sign_on("ann", **({"key": new_key()} if flaw == "key" else flaw))
    assert "Single sign-on failed" in client.get(back, follow=True).text


def test_without_a_provider_there_is_no_such_page(client, db):
    assert client.get("/sign-in/provider").status_code == 404
