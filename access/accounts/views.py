"""One's own account, and tokens."""

from datetime import timedelta
from html import escape
from typing import Any, cast

from django import forms
from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.forms import PasswordChangeForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.safestring import SafeString
from django.views.decorators.http import require_POST

from access.accounts import actions
from access.authorization import Permission, scopes
from access.authorization.resources import RESOURCE_TYPES
from access.models import Account, Token
from access.pages.decorators import person, requires
from access.pages.forms import refusal_to_form
from access.pages.show_once import shows_secret_once

_HEADINGS = {"ruleset": "Rule sets", "toolset": "Toolsets", "kind": "Kinds of planning problem"}


class QuickCheckboxes(forms.CheckboxSelectMultiple):
    """Django would render three templates for each of a thousand rule sets."""

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        ticked, start = set(value or ()), f'<div><label><input type="checkbox" name="{escape(name)}"'
        boxes = "".join(
            f'{start} value="{escape(each)}"{" checked" if each in ticked else ""}> {escape(each)}</label></div>'
            for each, _ in cast(list[tuple[str, str]], self.choices)
        )
        return SafeString(f"<div>{boxes}</div>")


class TokenForm(forms.Form):
    account = forms.ModelChoiceField(Account.objects.none(), label="For", empty_label=None)
    label = forms.CharField(max_length=100, required=False, label="What it is used for")
    days = forms.IntegerField(min_value=1, max_value=actions.MAX_TOKEN_DAYS, required=False, label="Expires after days")

    def __init__(self, request: HttpRequest) -> None:
        super().__init__(request.POST or None)
        mine = [each.pk for each in actions.accounts_to_act_as(person(request))]
        self.fields["account"].queryset = Account.objects.filter(pk__in=mine).order_by("username")  # type: ignore[attr-defined]
        for type, names in scopes.known().items():
            if names:
                self.fields[type] = forms.MultipleChoiceField(
                    choices=[(name, name) for name in names],
                    required=False,
                    widget=QuickCheckboxes,
                    label=_HEADINGS[type],
                )

    @property
    def scope_fields(self) -> list[forms.BoundField]:
        return [self[type] for type in RESOURCE_TYPES if type in self.fields]

    def clean(self) -> dict[str, Any]:
        with refusal_to_form(self):
            self.cleaned_data["only"] = scopes.subjects(self.cleaned_data)
        return self.cleaned_data


@requires(Permission.USE_PAGES)
def account(request: HttpRequest) -> HttpResponse:
    me = person(request)
    form = PasswordChangeForm(me, request.POST or None)
    if form.is_valid():
        actions.set_password(me, form.cleaned_data["new_password1"], actor=me)
        update_session_auth_hash(request, me)
        messages.success(request, "Your password is changed.")
        return redirect("account")
    return render(request, "access/account.html", {"form": form})


@requires(Permission.USE_PAGES)
@shows_secret_once("If you did not copy the token, revoke it and make another.")
def tokens(request: HttpRequest) -> HttpResponse:
    me = person(request)
    form = TokenForm(request)
    secret = None
    if form.is_valid():
        data = form.cleaned_data
        lasts = timedelta(days=data["days"] or 0)
        secret = actions.issue_token(data["account"], actor=me, label=data["label"], lasts=lasts, only=data["only"])
    mine = Token.objects.visible_to(me).usable().order_by("-id")
    return render(request, "access/tokens.html", {"form": form, "secret": secret, "tokens": mine})


@require_POST
@requires(Permission.USE_PAGES)
def revoke(request: HttpRequest, id: int) -> HttpResponse:
    token = get_object_or_404(Token, pk=id)
    actions.revoke_token(token, actor=person(request))
    messages.success(request, f"The token {token} no longer works.")
    return redirect("tokens")
