"""Signing in, with a password or through an OpenID Connect provider."""

import logging
from typing import Any

from django.conf import settings
from django.contrib import auth, messages
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.views import LoginView
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme

from access import actions, throttle
from access.refusals import Refusal

logger = logging.getLogger(__name__)


class SignIn(LoginView):
    template_name = "access/sign_in.html"

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(has_provider=bool(settings.OIDC), **kwargs)

    @property
    def _who(self) -> tuple[str, str]:
        name = AuthenticationForm.base_fields["username"].to_python(self.request.POST.get("username", ""))
        return str(name), self.request.META.get("REMOTE_ADDR", "")

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        try:
            throttle.count_try(*self._who)
        except Refusal as refusal:
            messages.error(request, refusal.detail)
            response = self.render_to_response(self.get_context_data(form=AuthenticationForm()), status=refusal.status)
            response["Retry-After"] = str(refusal.retry_after)
            return response
        return super().post(request, *args, **kwargs)

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        throttle.forgive(*self._who)
        return super().form_valid(form)


def _provider() -> Any:
    if not settings.OIDC:
        raise Http404
    # Most installations never need it, and it is slow to import.
    from authlib.integrations.django_client import OAuth

    options = {"scope": "openid email", "code_challenge_method": "S256", "default_timeout": 10}
    client: dict[str, Any] = {**settings.OIDC, "client_kwargs": options}
    return OAuth().register("provider", **client)


def _failed(request: HttpRequest, error: Exception) -> HttpResponse:
    if not isinstance(error, Refusal):
        logger.warning("Single sign-on failed: %s", error)
    messages.error(request, error.detail if isinstance(error, Refusal) else "Single sign-on failed. Try again.")
    return redirect("login")


@login_not_required
def to_provider(request: HttpRequest) -> HttpResponse:
    provider, wanted = _provider(), request.GET.get("next", "")
    request.session["after_sign_in"] = wanted if url_has_allowed_host_and_scheme(wanted, None) else "/"
    try:
        response: HttpResponse = provider.authorize_redirect(request, settings.SITE_URL + reverse("from-provider"))
    except Exception as error:
        return _failed(request, error)
    return response


@login_not_required
def from_provider(request: HttpRequest) -> HttpResponse:
    provider = _provider()
    try:
        # This checks the state, and the ID token's signature, issuer, audience, time and nonce.
        claims = provider.authorize_access_token(request)["userinfo"]
        email = claims.get("email", "") if claims.get("email_verified") is True else ""
        account = actions.account_of_identity(f"{claims['iss']} {claims['sub']}", email)
    except Exception as error:
        return _failed(request, error)
    wanted = request.session.pop("after_sign_in", "/")
    auth.login(request, account)
    return HttpResponse(status=302, headers={"Location": wanted})
