"""Who is reading a page, and whether they may."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import render

from access.authorization import Permission, Resource, authorize
from access.models import Account
from access.refusals import Refusal

type View = Callable[..., HttpResponseBase]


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
