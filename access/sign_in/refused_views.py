"""Where an administrator links a refused single sign-on to an account."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from access.authorization import Permission
from access.db.pagination import page
from access.models import Account, RefusedSignOn
from access.pages.decorators import person, requires
from access.sign_in import identities


@requires(Permission.MANAGE_ACCOUNTS)
def refused(request: HttpRequest) -> HttpResponse:
    people = [each for each in Account.objects.filter(is_active=True).order_by("username") if not each.is_agent]
    shown = page(RefusedSignOn.objects.all(), request.GET.get("after"))
    return render(request, "access/refused_sign_ons.html", {"page": shown, "people": people})


@require_POST
@requires(Permission.MANAGE_ACCOUNTS)
def link(request: HttpRequest, id: int) -> HttpResponse:
    sign_on = get_object_or_404(RefusedSignOn, pk=id)
    if "dismiss" in request.POST:
        sign_on.delete()
    else:
        account = identities.link(sign_on, request.POST.get("account", ""), actor=person(request))
        messages.success(request, f"That identity is linked to {account}. They can sign in now.")
    return redirect("refused-sign-ons")
