"""What belongs to no one app: the navigation, the way in, health, and the error pages."""

from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.db import DatabaseError, connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from access.models import Account
from access.pages import person, requires
from access.roles import PEOPLE, RULE_READERS, Role

SECTIONS = [
    ("Rule sets", "rulesets", RULE_READERS),
    ("Toolsets", "toolsets", RULE_READERS),
    ("Approvals", "inbox", (Role.APPROVER, Role.AUDITOR)),
    ("Calls", "records", RULE_READERS),
    ("Audit log", "audit", (Role.AUDITOR,)),
    ("Settings", "admin:index", (Role.ADMIN,)),
    ("Notifications", "notifications", (Role.ADMIN,)),
    ("Tokens", "tokens", PEOPLE),
    ("API", "api-docs", PEOPLE),
]


def _sections(account: Account) -> list[tuple[str, str]]:
    return [(label, reverse(name)) for label, name, roles in SECTIONS if account.may(*roles)]


def navigation(request: HttpRequest) -> dict[str, Any]:
    user = getattr(request, "user", None)
    open_to_user = _sections(user) if isinstance(user, Account) else []
    return {
        "sections": [
            {"label": label, "url": url, "current": request.path.startswith(url)} for label, url in open_to_user
        ]
    }


@requires(*PEOPLE)
def home(request: HttpRequest) -> HttpResponse:
    return redirect(_sections(person(request))[0][1])


@login_not_required
def health(request: HttpRequest) -> HttpResponse:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except DatabaseError:
        return JsonResponse({"status": "the database cannot be reached"}, status=503)
    return JsonResponse({"status": "ok"})


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    context = {"heading": "There is no such page", "detail": "It does not exist, or it is not yours to see."}
    return render(request, "refused.html", context, status=404)


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    detail = "Nothing was changed. Go back, copy what you typed, reload the page and send it again."
    return render(request, "refused.html", {"heading": "This form has gone stale", "detail": detail}, status=403)
