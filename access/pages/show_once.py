"""For a page that shows a secret in answer to a POST. A redirect would have to store the secret on the way."""

from collections.abc import Callable
from datetime import timedelta
from functools import wraps

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.utils import timezone
from django.views.decorators.cache import never_cache

from access.models import IdempotencyRecord
from access.pages.decorators import View, person
from dmn import jsontext

# Longer than a session, after which the form is stale anyway.
KEPT_FOR = timedelta(days=30)


def shows_secret_once(advice: str, back: str = "") -> Callable[[View], View]:
    """A form that is sent again, as by a reload, does nothing, and leads to the page named `back` or else to its own.

    Django masks the CSRF token anew each time it draws a form, so two forms that are equal are one form sent twice.
    """

    def decorate(view: View) -> View:
        @wraps(view)
        @never_cache
        def guarded(request: HttpRequest, *args: object, **kwargs: object) -> HttpResponseBase:
            if request.method != "POST":
                return view(request, *args, **kwargs)
            with transaction.atomic():
                if _is_first(request):
                    return view(request, *args, **kwargs)
            messages.info(request, f"That form was sent before, so nothing was done again. {advice}")
            return redirect(back or request.path)

        return guarded

    return decorate


def _is_first(request: HttpRequest) -> bool:
    scope = jsontext.digest(["form", person(request).pk, request.path, dict(request.POST.lists())])
    return IdempotencyRecord.objects.get_or_create(scope=scope, defaults={"expires_at": timezone.now() + KEPT_FOR})[1]
