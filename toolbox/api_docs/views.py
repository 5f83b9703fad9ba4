"""The page on which to read the API and try it."""

from datetime import timedelta

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST

from access.accounts import actions
from access.authorization import Permission
from access.models import Account
from access.pages.decorators import person, requires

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
