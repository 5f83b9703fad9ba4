"""The limit on what a page takes."""

from collections.abc import Callable

from django.conf import settings
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import render

from access.api.requests import MAX_BODY, PREFIX


def bound_uploads(respond: Callable[[HttpRequest], HttpResponseBase]) -> Callable[[HttpRequest], HttpResponseBase]:
    """Django reads a form to check its CSRF token before any view has asked who sent it."""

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
