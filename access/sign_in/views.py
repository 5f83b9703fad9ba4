"""The pages for signing in, and for the single sign-ons that were refused."""

import logging
from typing import Any

from django.conf import settings
from django.contrib import auth, messages
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.views import LoginView
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from access.authorization import Permission
from access.db.pagination import page
from access.models import Account, RefusedSignOn
from access.pages.decorators import person, requires
from access.refusals import Refusal
from access.sign_in import identities, oidc, throttle

logger = logging.getLogger(__name__)


class SignIn(LoginView):
    template_name = "access/sign_in.html"

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(has_provider=bool(settings.OIDC), **kwargs)

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        name = AuthenticationForm.base_fields["username"].to_python(request.POST.get("username", ""))
        self._attempt = throttle.SignInAttempt(request, str(name))
        try:
            self._attempt.count()
        except Refusal as refusal:
            messages.error(request, refusal.detail)
            response = self.render_to_response(self.get_context_data(form=AuthenticationForm()), status=refusal.status)
            response["Retry-After"] = str(refusal.retry_after)
            return response
        return super().post(request, *args, **kwargs)

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        response = super().form_valid(form)
        self._attempt.succeed(response)
        return response


def _failed(request: HttpRequest, error: Exception) -> HttpResponse:
    if isinstance(error, Refusal):
        messages.error(request, error.detail)
    elif request.GET.get("error") == "access_denied":
        messages.error(request, "Your provider did not let you in. Ask its administrator to assign you to Rulewright.")
    else:
        # Authlib says what is wrong with the set-up, such as a secret that has expired. A query's words stay out.
        cause = "" if "error" in request.GET else getattr(error, "description", "")
        logger.warning("Single sign-on failed: %s %.500r", error, cause)
        messages.error(request, "Single sign-on failed. Try again.")
    return redirect("login")


@login_not_required
def to_provider(request: HttpRequest) -> HttpResponse:
    if not settings.OIDC:
        raise Http404
    wanted = request.GET.get("next", "")
    request.session["after_sign_in"] = wanted if url_has_allowed_host_and_scheme(wanted, None) else "/"
    try:
        return oidc.begin(request, settings.SITE_URL + reverse("from-provider"))
    except Exception as error:
        return _failed(request, error)


@login_not_required
def from_provider(request: HttpRequest) -> HttpResponse:
    if not settings.OIDC:
        raise Http404
    try:
        account = identities.account_of(oidc.finish(request))
    except Exception as error:
        return _failed(request, error)
    wanted = request.session.pop("after_sign_in", "/")
    auth.login(request, account)
    return HttpResponseRedirect(wanted)


@requires(Permission.MANAGE_ACCOUNTS)
def refused(request: HttpRequest) -> HttpResponse:
    """Where an administrator links a refused single sign-on to an account."""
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
