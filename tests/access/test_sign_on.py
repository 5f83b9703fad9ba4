"""Single sign-on, against a provider on loopback."""

from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from access import tasks
from access.accounts import actions
from access.models import Account, RefusedSignOn
from access.sign_in import identities
from audit.models import Entry
from tests.access.provider import OTHER_TENANT, TENANT, Provider, new_key

ANN = "ann@example.com"


@pytest.fixture(scope="module")
def provider():
    with Provider() as running:
        yield running
        running.shutdown()


@pytest.fixture
def sign_on(client, provider, settings, cast):
    """Goes to the provider as somebody, and gives the address to which it sends the browser back."""
    settings.OIDC = provider.settings()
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


@pytest.fixture
def visit(provider, settings, cast):
    """`visit(path, provider.as_okta, ...)` signs on in a new browser. It gives who is then signed in, and the page."""
    cast.make("ann", "auditor", email=ANN)

    def go(path, approve, *args, **kwargs):
        settings.OIDC, browser = provider.settings(path), Client()
        page = browser.get(approve(browser.get("/sign-in/provider")["Location"], *args, **kwargs), follow=True)
        return page.wsgi_request.user.get_username(), page.text

    return go


@pytest.fixture
def okta(visit, provider):
    return lambda *args, **kwargs: visit("/oauth2/default", provider.as_okta, *args, **kwargs)


@pytest.fixture
def entra(visit, provider):
    return lambda *args, at=TENANT, **kwargs: visit(f"/{at}/v2.0", provider.as_entra, *args, **kwargs)


def test_okta_says_at_user_info_that_the_email_is_verified(okta, provider):
    assert okta("00u1", ANN)[0] == "ann"
    asked = provider.asked_for_user_info
    assert okta("00u1", "renamed@example.com")[0] == "ann"
    assert provider.asked_for_user_info == asked


@pytest.mark.parametrize("verified", [False, None, "false", 0])
def test_an_email_that_okta_has_not_verified_opens_nothing(okta, verified):
    assert okta("00u2", ANN, verified)[0] == ""


@pytest.mark.parametrize(
    "user_info",
    [
        {"sub": "another", "email": ANN, "email_verified": True},
        {"sub": "eve", "email": "eve@example.com", "email_verified": True},
        {"sub": "eve", "email_verified": True},
        None,
    ],
    ids=["of another subject", "of another email", "of no email", "refused"],
)
def test_user_info_vouches_only_for_its_own_subject_and_email(visit, provider, user_info):
    who, page = visit("", provider.approve, sub="eve", email=ANN, user_info=user_info)
    assert (who, f"{provider.url} eve" in page) == ("", True)


def test_a_domain_that_only_unicode_takes_for_ours_opens_nothing(okta, cast):
    cast.make("kim", "auditor", email="kim@sinks.example")
    assert {okta("eve", f"kim@{name}.example")[0] for name in ("ſinks", "sınks", "sin\N{KELVIN SIGN}s")} == {""}


@pytest.mark.parametrize(("mark", "who"), [(True, "ann"), ("1", "ann"), (False, ""), ("0", ""), (None, "")])
def test_entras_email_counts_only_if_the_domains_owner_vouches(entra, mark, who):
    assert entra("pairwise", ANN, **({} if mark is None else {"xms_edov": mark}))[0] == who


def test_a_refused_identity_is_shown_and_linked_in_one_step(entra, browse, cast, provider):
    identity, admin = f"{provider.url}/{TENANT}/v2.0 pairwise", browse(cast.admin)
    who, page = entra("pairwise", ANN)
    assert (who, identity in page) == ("", True)
    entra("pairwise", ANN)
    listed = admin.get("/sign-ons/").text
    assert all(each in listed for each in (identity, ANN, "Not verified", "Ann &lt;i&gt;Ames"))
    assert " selected" not in listed
    assert 'href="/sign-ons/"' in admin.get("/").text

    link = f"/sign-ons/{RefusedSignOn.objects.get().pk}/"
    assert browse(cast.ann).post(link, {"account": "ann"}).status_code == 403
    assert {admin.post(link, {"account": name}).status_code for name in ("", cast.agent.username, "\0")} == {422}
    admin.post(link, {"account": "ann"})
    assert entra("pairwise", ANN)[0] == "ann"
    assert not RefusedSignOn.objects.exists()
    assert Entry.objects.get(action="account.changed", actor="admin").after["identity"] == identity


def test_entras_object_id_can_be_entered_ahead(entra, visit, cast, provider):
    cast.make("bob", "author", identity=f"{provider.url}/{TENANT}/v2.0 oid-of-pairwise")
    assert entra("pairwise", "bob@example.com")[0] == "bob"
    # At another provider, people may be able to write such claims themselves.
    cast.make("cy", "author", identity=f"{provider.url} cy")
    assert visit("", provider.approve, sub="eve", oid="cy", tid=TENANT)[0] == ""


def test_another_tenant_is_not_let_in(entra):
    who, page = entra("eve", ANN, tenant=OTHER_TENANT, xms_edov=True)
    assert (who, "Single sign-on failed" in page, RefusedSignOn.objects.count()) == ("", True, 0)


def test_where_all_tenants_are_let_in_only_a_linked_identity_opens_an_account(entra, cast, provider):
    assert entra("pairwise", ANN, at="common", tenant=OTHER_TENANT, xms_edov=True, email_verified=True)[0] == ""
    assert RefusedSignOn.objects.get().is_verified is False
    cast.ann.identity = f"{provider.url}/{TENANT}/v2.0 pairwise"
    actions.save_account(cast.ann, actor="tests")
    assert entra("pairwise", ANN, at="common")[0] == "ann"
    assert entra("pairwise", ANN, at="common", tenant=OTHER_TENANT)[0] == ""
    for claims in ({"tid": OTHER_TENANT}, {"tid": None}, {"iss": f"{provider.url}/{{tenantid}}/v2.0"}):
        assert "Single sign-on failed" in entra("pairwise", ANN, at="common", **claims)[1]


def test_few_refusals_are_kept_and_not_for_long(entra, browse, cast, monkeypatch):
    monkeypatch.setattr(identities, "MAX_REFUSED", 3)
    for sub in "abcad":
        entra(sub, "x" * 999, name="\0")
    assert sorted(each.identity[-1] for each in RefusedSignOn.objects.all()) == ["a", "c", "d"]
    browse(cast.admin).post(f"/sign-ons/{RefusedSignOn.objects.first().pk}/", {"dismiss": ""})
    assert RefusedSignOn.objects.count() == 2
    RefusedSignOn.objects.update(at=timezone.now() - timedelta(days=31))
    tasks.clear_lapsed()
    assert not RefusedSignOn.objects.exists()


def test_a_person_whom_the_provider_turns_away_is_told_so(client, sign_on):
    assert "did not let you in" in client.get("/sign-in/callback?error=access_denied", follow=True).text
