import re
from datetime import timedelta

import pytest
from django.contrib import admin
from django.core.management import CommandError, call_command

from access.accounts import actions
from access.api import rate_limit
from access.models import Account, IdempotencyRecord, Token
from audit.models import Entry


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def test_a_token_is_shown_once_stored_hashed_and_revocable(browse, api, cast):
    client = browse(cast.author)
    secret = re.search(r"rw_[\w-]{43}", client.post("/tokens/", {"account": cast.author.pk}).text)[0]
    assert secret not in client.get("/tokens/").text + str(Token.objects.values()) + str(Entry.objects.values())
    assert api().get("/rulesets", headers=bearer(secret)).status_code == 200
    client.post(f"/tokens/{Token.objects.get().pk}/revoke/")
    refused = api().get("/rulesets", headers=bearer(secret))
    assert (refused.status_code, refused.headers["WWW-Authenticate"]) == (401, "Bearer")


@pytest.mark.parametrize("path", ["/tokens/", "/rulesets/payments/connect/"])
def test_a_reload_makes_no_second_token_and_a_new_form_does(browse, cast, payments, path):
    client = browse(cast.author)

    def form():
        mask = re.search(r'csrfmiddlewaretoken" value="(\w+)', client.get(path).text)[1]
        return {"csrfmiddlewaretoken": mask, "account": cast.author.pk if path == "/tokens/" else "author"}

    sent = form()
    first, again = client.post(path, sent), client.post(path, sent, follow=True)
    secret = re.search(r"rw_[\w-]{43}", first.text)[0]
    assert (Token.objects.count(), again.redirect_chain) == (1, [(path, 302)])
    assert "nothing was done again" in again.text
    assert "no-store" in first["Cache-Control"]
    assert secret not in f"{again.text} {client.cookies} {dict(client.session)} {IdempotencyRecord.objects.values()}"
    client.post(path, form())
    assert Token.objects.count() == 2


def test_a_token_ends_with_its_time_or_its_account(api, cast):
    expired = actions.issue_token(cast.author, actor="tests", lasts=timedelta(microseconds=1))
    client = api(cast.auditor)
    Account.objects.filter(username="auditor").update(is_active=False)
    assert [client.get("/rulesets").status_code, api().get("/rulesets", headers=bearer(expired)).status_code] == [
        401,
        401,
    ]


def test_nobody_gets_or_revokes_what_is_not_theirs(browse, cast):
    actions.issue_token(cast.agent, actor="tests")
    assert browse(cast.admin).post(f"/docs/token/{cast.approver1.pk}").status_code == 403
    assert browse(cast.author).post(f"/docs/token/{cast.agent.pk}").status_code == 403
    assert browse(cast.author).post("/tokens/", {"account": cast.agent.pk}).context["secret"] is None
    assert browse(cast.author).post(f"/tokens/{Token.objects.get().pk}/revoke/").status_code == 403


def test_only_those_who_may_call_can_call_as_the_demo_agent(browse, cast):
    url = f"/docs/token/{cast.make('demo', 'agent', is_demo=True).pk}"
    people = (cast.approver1, cast.auditor, cast.make("desk", "support"))
    assert [browse(each).post(url).status_code for each in people] == [200, 403, 403]


def test_calling_too_fast_gets_429(api, cast, settings, monkeypatch):
    settings.RATE_LIMIT = 0.15
    monkeypatch.setattr(rate_limit, "_paid_until", {})
    client = api(cast.author)
    first, second = client.get("/rulesets"), client.get("/rulesets")
    assert (first.status_code, second.status_code, second.headers["Retry-After"]) == (200, 429, "1")


@pytest.mark.django_db
def test_the_token_command_prints_only_a_token(capsys):
    call_command("token", "bot", "--role", "agent")
    call_command("token", "bot", "--role", "agent")
    assert re.fullmatch(r"(rw_\S+\n){2}", capsys.readouterr().out)
    for words, cause in [
        (["bot", "--role", "approver"], "already has the roles agent"),
        (["mix", "--role", "agent", "--role", "author"], "no other role"),
        (["new"], "needs a --role"),
        (["(system)", "--role", "admin"], "valid username"),
    ]:
        with pytest.raises(CommandError, match=cause):
            call_command("token", *words)


def test_the_admin_makes_accounts_and_each_change_is_logged(browse, cast, client):
    form = {"username": "new", "roles": ["author"], "new_password": "ten letters or more", "is_active": "on"}
    assert browse(cast.admin).post("/admin/access/account/add/", form).status_code == 302
    assert client.post("/sign-in/", {"username": "new", "password": "ten letters or more"}).status_code == 302
    entries = Entry.objects.filter(subject="account:new").order_by("id").values_list("actor", "action")
    assert list(entries) == [
        ("admin", "account.created"),
        ("admin", "account.password_set"),
        ("new", "account.signed_in"),
    ]


@pytest.mark.parametrize(
    ("form", "cause"),
    [
        ({"roles": ["author"], "is_active": "on"}, "last administrator"),
        ({"roles": ["agent", "admin"], "is_active": "on"}, "no other role"),
    ],
)
def test_the_admin_refuses_a_bad_account(browse, cast, form, cause):
    assert cause in browse(cast.admin).post(f"/admin/access/account/{cast.admin.pk}/change/", form).text


def test_the_admin_cannot_reach_what_must_not_change():
    names = {model.__name__ for model in admin.site._registry}
    assert "Account" in names
    assert names.isdisjoint(
        {
            "Version",
            "RuleSet",
            "Record",
            "Approval",
            "Vote",
            "ApprovalRequirement",
            "Entry",
            "Token",
            "IdempotencyRecord",
        }
    )
