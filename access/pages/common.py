"""What all pages share: the permission check, refusals, and the look of forms."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.conf import settings
from django.contrib.auth.views import redirect_to_login
from django.forms.renderers import TemplatesSetting
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import render

from access.api.requests import MAX_BODY, PREFIX
from access.authorization import Permission, Resource, authorize
from access.models import Account
from access.refusals import Refusal

type View = Callable[..., HttpResponseBase]


class FormRenderer(TemplatesSetting):
    form_template_name = "form.html"


def bound_uploads(respond: Callable[[HttpRequest], HttpResponseBase]) -> Callable[[HttpRequest], HttpResponseBase]:
    """Middleware. Django reads a form to check its CSRF token before any view has asked who sent it."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        size = int(request.headers.get("Content-Length") or 0)
        if size > MAX_BODY and not request.path.startswith(PREFIX):
            if not request.user.is_authenticated:
                return redirect_to_login(request.get_full_path())
            if size > settings.DATA_UPLOAD_MAX_MEMORY_SIZE:
                detail = f"A page takes at most {settings.DATA_UPLOAD_MAX_MEMORY_SIZE // 2**20} MB."
                return render(request, "refused.html", {"heading": "That is too large", "detail": detail}, status=413)
        return respond(request)

    return middleware


def person(request: HttpRequest) -> Account:
    """Who is signed in. LoginRequiredMiddleware has turned everyone else away."""
    if not isinstance(request.user, Account):
        raise TypeError("This view must not be open to visitors.")
    return request.user


def requires(
    permission: Permission, find: Callable[[Account, Any], Resource] | None = None, *, to_post: Permission | None = None
) -> Callable[[View], View]:
    """Open a page to those with the permission, and show a refusal that it raises as a page.

    `find` looks up the page's resource by the first argument of its path, and the view gets that in the argument's
    place. `to_post` is what a POST needs besides.
    """

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, **path: Any) -> HttpResponseBase:
            me = person(request)
            try:
                authorize(me, permission)
                found = [find(me, path.pop(next(iter(path))))] if find and path else []
                # For the templates' filter `may`.
                request.resource = resource = found[0] if found else None  # type: ignore[attr-defined]
                authorize(me, permission, resource)
                if to_post and request.method == "POST":
                    authorize(me, to_post, resource)
                return view(request, *found, **path)
            except Refusal as refusal:
                context = {"heading": "That did not work", "detail": refusal.detail}
                return render(request, "refused.html", context, status=refusal.status)

        guarded.permission = permission  # type: ignore[attr-defined]
        return guarded

    return decorate
