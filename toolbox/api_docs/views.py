"""The page on which to read the API and try it, and the one that tells an engineer how to call one rule set."""

from datetime import timedelta

from django import forms
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST

from access.accounts import actions
from access.authorization import Permission, is_allowed
from access.models import Account
from access.pages.decorators import person, requires
from access.pages.show_once import shows_secret_once
from decisions.actions import deciding
from decisions.models import RuleSet
from toolbox.api_docs import snippets

TRIAL = timedelta(hours=1)


@requires(Permission.USE_PAGES)
def docs(request: HttpRequest) -> HttpResponse:
    me = person(request)
    # The first is the one that the page calls as.
    callers = sorted(actions.accounts_to_act_as(me), key=lambda account: (not account.is_demo, account != me))
    return render(request, "toolbox/docs.html", {"callers": callers})


@require_POST
@requires(Permission.USE_PAGES)
def trial_token(request: HttpRequest, id: int) -> HttpResponse:
    account = get_object_or_404(Account, pk=id)
    token = actions.issue_token(account, actor=person(request), label="The API page", lasts=TRIAL)
    return JsonResponse({"token": token, "seconds": TRIAL.total_seconds()})


class CallerForm(forms.Form):
    def __init__(self, request: HttpRequest) -> None:
        super().__init__(request.POST or None)
        callers = [each for each in actions.accounts_to_act_as(person(request)) if is_allowed(each, Permission.CALL)]
        # An agent comes first, since a person's token carries all of that person's roles.
        self.callers = {each.username: each for each in sorted(callers, key=lambda each: not each.is_agent)}
        self.fields["account"] = forms.ChoiceField(choices=[(name, name) for name in self.callers], label="Call as")


@requires(Permission.READ_RULES, RuleSet.objects.find)
@shows_secret_once("If you did not copy the token, revoke it under Tokens and make another.")
def connect(request: HttpRequest, ruleset: RuleSet) -> HttpResponse:
    form, token, shown = CallerForm(request), None, []
    if ruleset.live:
        if form.is_valid():
            account, me = form.callers[form.cleaned_data["account"]], person(request)
            token = actions.issue_token(account, actor=me, label="The Connect page", only=[ruleset.subject])
        shown = snippets.snippets(deciding.live(ruleset.slug), token)
    context = {"ruleset": ruleset, "form": form, "token": token, "snippets": shown, "variable": snippets.VARIABLE}
    return render(request, "toolbox/connect.html", context)
