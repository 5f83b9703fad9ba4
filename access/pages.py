"""What all pages share: the role check, refusals, and the look of forms."""

from collections.abc import Callable
from functools import wraps
from typing import Any, Concatenate

from django.forms.renderers import TemplatesSetting
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import render

from access.models import Account
from access.refusals import Refusal

type View[**P] = Callable[Concatenate[HttpRequest, P], HttpResponseBase]


class FormRenderer(TemplatesSetting):
    form_template_name = "form.html"


def person(request: HttpRequest) -> Account:
    """Who is signed in. LoginRequiredMiddleware has turned everyone else away."""
    if not isinstance(request.user, Account):
        raise TypeError("This view must not be open to visitors.")
    return request.user


def requires[**P](*roles: str) -> Callable[[View[P]], View[P]]:
    """Open a page to those with any of these roles, and show a refusal that it raises as a page."""

    def decorate(view: View[P]) -> View[P]:
        @wraps(view)
        def guarded(request: HttpRequest, /, *args: P.args, **kwargs: P.kwargs) -> HttpResponseBase:
            try:
                person(request).require(*roles)
                return view(request, *args, **kwargs)
            except Refusal as refusal:
                context: dict[str, Any] = {"heading": "That did not work", "detail": refusal.detail}
                return render(request, "refused.html", context, status=refusal.status)

        guarded.roles = roles  # type: ignore[attr-defined]
        return guarded

    return decorate
