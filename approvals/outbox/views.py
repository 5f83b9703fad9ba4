"""The administrator's pages: the endpoints, and a delivery log for each and for mail."""

from copy import copy
from uuid import UUID

from django.conf import settings
from django.contrib import messages
from django.db.models import Count, OuterRef, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from access.authorization import Permission, holders_of
from access.db.pagination import page
from access.models import Account
from access.pages.decorators import person, requires
from access.pages.show_once import shows_secret_once
from approvals.outbox import actions
from approvals.outbox.forms import EndpointForm
from approvals.outbox.models import Delivery, Endpoint

_MISSED = "If you did not copy the secret, edit the endpoint and replace it."


def _show_secret(request: HttpRequest, endpoint: Endpoint) -> HttpResponse:
    return render(request, "approvals/outbox/secret.html", {"endpoint": endpoint})


@requires(Permission.MANAGE_SETTINGS)
def index(request: HttpRequest) -> HttpResponse:
    theirs = Delivery.objects.filter(endpoint=OuterRef("pk"))

    def count(status: str) -> Subquery:
        return Subquery(theirs.filter(status=status).values("endpoint").annotate(count=Count("*")).values("count"))

    context = {
        "endpoints": Endpoint.objects.visible_to(person(request)).annotate(
            waiting=count(Delivery.Status.PENDING), failed=count(Delivery.Status.FAILED)
        ),
        "sender": settings.MAILERS and settings.DEFAULT_FROM_EMAIL,
        "unreachable": holders_of(Permission.APPROVE, Account.objects.filter(email="")),
    }
    return render(request, "approvals/outbox/index.html", context)


def _save(request: HttpRequest, stored: Endpoint | None) -> HttpResponse:
    # A copy, since the form writes even faulty values into it.
    form = EndpointForm(request.POST or None, person(request), instance=copy(stored))
    if not form.is_valid():
        return render(request, "approvals/outbox/edit.html", {"form": form, "endpoint": stored})
    endpoint = actions.save_endpoint(form.instance, actor=person(request))
    if stored is None and endpoint.is_signed:
        return _show_secret(request, endpoint)
    messages.success(request, f"{endpoint} is saved.")
    return redirect(endpoint)


@requires(Permission.MANAGE_SETTINGS)
@shows_secret_once(_MISSED, back="notifications")
def add(request: HttpRequest) -> HttpResponse:
    return _save(request, None)


# Drawn anew after Back, so that its form to replace the secret is a new one.
@never_cache
@requires(Permission.MANAGE_SETTINGS, Endpoint.objects.find)
def edit(request: HttpRequest, endpoint: Endpoint) -> HttpResponse:
    return _save(request, endpoint)


@requires(Permission.MANAGE_SETTINGS, Endpoint.objects.find)
def deliveries(request: HttpRequest, endpoint: Endpoint | None = None) -> HttpResponse:
    rows = Delivery.objects.filter(endpoint=endpoint).select_related("person")
    if (status := request.GET.get("status", "")) in Delivery.Status.values:
        rows = rows.filter(status=status)
    shown = page(rows, request.GET.get("after"))
    busy = any(each.lease or not each.attempts for each in shown.items)
    context = {"endpoint": endpoint, "page": shown, "statuses": Delivery.Status.choices, "busy": busy}
    return render(request, "approvals/outbox/log.html", context)


@require_POST
@requires(Permission.MANAGE_SETTINGS, Endpoint.objects.find)
def send_test(request: HttpRequest, endpoint: Endpoint | None = None) -> HttpResponse:
    delivery = actions.send_test(endpoint, actor=person(request))
    return redirect(delivery.endpoint or "mail-log")


@require_POST
@requires(Permission.MANAGE_SETTINGS)
def send_again(request: HttpRequest, id: UUID) -> HttpResponse:
    delivery = get_object_or_404(Delivery, pk=id)
    actions.send_again(delivery, actor=person(request))
    return redirect(delivery.endpoint or "mail-log")


@require_POST
@requires(Permission.MANAGE_SETTINGS, Endpoint.objects.find)
@shows_secret_once(_MISSED, back="notifications")
def replace_secret(request: HttpRequest, endpoint: Endpoint) -> HttpResponse:
    return _show_secret(request, actions.replace_secret(endpoint, actor=person(request)))


@require_POST
@requires(Permission.MANAGE_SETTINGS, Endpoint.objects.find)
def delete(request: HttpRequest, endpoint: Endpoint) -> HttpResponse:
    actions.delete_endpoint(endpoint, actor=person(request))
    messages.success(request, f"{endpoint} is deleted.")
    return redirect("notifications")


urlpatterns = [
    path("", index, name="notifications"),
    path("mail/", deliveries, name="mail-log"),
    path("mail/test", send_test, name="test-mail"),
    path("new/", add, name="new-endpoint"),
    path("<int:id>/", deliveries, name="endpoint"),
    path("<int:id>/edit/", edit, name="edit-endpoint"),
    path("<int:id>/test", send_test, name="test-endpoint"),
    path("<int:id>/secret", replace_secret, name="replace-secret"),
    path("<int:id>/delete", delete, name="delete-endpoint"),
    path("deliveries/<uuid:id>/again", send_again, name="send-again"),
]
