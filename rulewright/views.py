"""What belongs to no one app: the navigation, the home page and the error pages."""

import sys
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.urls import reverse
from django.views.defaults import server_error

from access.api.replies import error_reply, is_outage
from access.authorization import Permission, is_allowed
from access.models import Account
from access.pages.decorators import person, requires
from access.rest.exceptions import http_response
from access.roles import Role
from decisions.models import RuleSet
from rulewright.operating import attention

SECTIONS = [
    ("Rule sets", "rulesets", Permission.READ_RULES),
    ("Toolsets", "toolsets", Permission.READ_TOOLSETS),
    ("Approvals", "inbox", Permission.READ_QUEUE),
    ("Calls", "records", Permission.READ_ALL_CALLS),
    ("Jobs", "jobs", Permission.BROWSE_JOBS),
    ("Audit log", "audit", Permission.READ_AUDIT_LOG),
    ("Settings", "admin:index", Permission.MANAGE_SETTINGS),
    ("Notifications", "notifications", Permission.MANAGE_SETTINGS),
    ("Selection", "selection-backend", Permission.MANAGE_SETTINGS),
    ("Erase", "erasure", Permission.ERASE),
    ("Tokens", "tokens", Permission.USE_PAGES),
    ("API", "api-docs", Permission.USE_PAGES),
]


def navigation(request: HttpRequest) -> dict[str, Any]:
    sections = SECTIONS if isinstance(getattr(request, "user", None), Account) else []
    links = [(label, reverse(name)) for label, name, permission in sections if is_allowed(person(request), permission)]
    return {"sections": [(label, url, request.path.startswith(url)) for label, url in links]}


@requires(Permission.USE_PAGES)
def home(request: HttpRequest) -> HttpResponse:
    me = person(request)
    items = attention.items(me)
    # Somebody with one job goes straight to it, unless something else needs them.
    if me.roles == [Role.APPROVER] and all(item.url == reverse("inbox") for item in items):
        return redirect("inbox")
    if me.roles == [Role.SUPPORT] and not items:
        return redirect("records")
    context = {"items": items, "rulesets": RuleSet.objects.visible_to(me).order_by("-edited_at")[:8]}
    return render(request, "home.html", context)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    context = {"heading": "There is no such page", "detail": "It does not exist, or it is not yours to see."}
    return render(request, "refused.html", context, status=404)


def failed(request: HttpRequest) -> HttpResponse:
    """It renders without the request, since finding out who is signed in needs the database."""
    error = sys.exception()
    if not (isinstance(error, Exception) and is_outage(error)):
        return server_error(request)
    problem = error_reply(error)
    if "text/html" not in request.headers.get("Accept", ""):
        return http_response(problem)
    detail = "It cannot use its database. Wait a moment and reload this page, which sends what you typed again."
    page = render_to_string("refused.html", {"heading": "Rulewright is briefly unavailable", "detail": detail})
    return HttpResponse(page, status=problem.status, headers=dict(problem.extra_headers))


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    detail = "Nothing was changed. Go back, copy what you typed, reload the page and send it again."
    return render(request, "refused.html", {"heading": "This form has gone stale", "detail": detail}, status=403)
