"""What an administrator does to endpoints and deliveries. No entry in the log holds an address or a secret."""

import base64
import secrets
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from access.authorization import Permission, authorize
from access.models import Account
from access.refusals import Conflict, NotFound
from approvals.outbox.models import TEST, Delivery, Endpoint
from audit.actions import SYSTEM, log

MAX_ENDPOINTS = 100
SECRETS_OVERLAP = timedelta(days=1)
_CHOSEN = ["name", "style", "events", "queues", "is_active"]


def _state(endpoint: Endpoint) -> dict[str, object]:
    return {name: getattr(endpoint, name) for name in [*_CHOSEN, "host"]}


def _new_secret() -> str:
    return f"whsec_{base64.b64encode(secrets.token_bytes(32)).decode()}"


def _locked(endpoint: Endpoint) -> Endpoint:
    if stored := Endpoint.objects.select_for_update().filter(pk=endpoint.pk).first():
        return stored
    raise NotFound("no_endpoint", "This endpoint has been deleted.")


@transaction.atomic
def save_endpoint(endpoint: Endpoint, *, actor: Account) -> Endpoint:
    authorize(actor, Permission.MANAGE_SETTINGS)
    before, after = None, _state(endpoint)
    if endpoint.pk:
        stored = _locked(endpoint)
        before, after["address_changed"] = _state(stored), stored.url != endpoint.url
        endpoint.rests_until = timezone.now() if after["address_changed"] else stored.rests_until
        endpoint.save(update_fields=[*_CHOSEN, "url", "rests_until"])
    elif Endpoint.objects.count() >= MAX_ENDPOINTS:
        raise Conflict("too_many_endpoints", f"There can be {MAX_ENDPOINTS} endpoints. Delete one first.")
    else:
        endpoint.secret = _new_secret()
        endpoint.save()
    log("endpoint.saved", endpoint.subject, f"Saved the endpoint {endpoint}", actor=actor, before=before, after=after)
    return endpoint


@transaction.atomic
def replace_secret(endpoint: Endpoint, *, actor: Account) -> Endpoint:
    """For a day, messages are signed with both secrets, which gives the receiver time to change over."""
    authorize(actor, Permission.MANAGE_SETTINGS)
    endpoint = _locked(endpoint)
    endpoint.former_secret, endpoint.former_secret_until = endpoint.secret, timezone.now() + SECRETS_OVERLAP
    endpoint.secret = _new_secret()
    endpoint.save()
    log("endpoint.secret_replaced", endpoint.subject, f"Replaced the secret of {endpoint}", actor=actor)
    return endpoint


@transaction.atomic
def delete_endpoint(endpoint: Endpoint, *, actor: Account) -> None:
    authorize(actor, Permission.MANAGE_SETTINGS)
    endpoint = _locked(endpoint)
    log("endpoint.deleted", endpoint.subject, f"Deleted the endpoint {endpoint}", actor=actor, before=_state(endpoint))
    endpoint.delete()


@transaction.atomic
def switch_off_gone(endpoint: Endpoint) -> None:
    """Unless it has been given another address since the attempt began."""
    if Endpoint.objects.filter(pk=endpoint.pk, url=endpoint.url, is_active=True).update(is_active=False):
        summary = f"Switched off the endpoint {endpoint}, which answered 410 Gone"
        before, after = {"is_active": True}, {"is_active": False}
        log("endpoint.switched_off", endpoint.subject, summary, actor=SYSTEM, before=before, after=after)


def _prepare_sending(endpoint: Endpoint | None) -> str:
    """Make sure that a message asked for by hand can leave now. Returns the subject for the log."""
    if endpoint is None:
        if not settings.MAILERS:
            raise Conflict("no_mail", "Mail is not set up. The operator sets RULEWRIGHT_MAIL_URL.")
        return "mail"
    if not Endpoint.objects.filter(pk=endpoint.pk, is_active=True).update(rests_until=timezone.now()):
        raise Conflict("switched_off", f"{endpoint} is switched off. Switch it on first.")
    return endpoint.subject


@transaction.atomic
def send_test(endpoint: Endpoint | None, *, actor: Account) -> Delivery:
    """To an endpoint, or else by mail to the actor."""
    authorize(actor, Permission.MANAGE_SETTINGS)
    subject = _prepare_sending(endpoint)
    if endpoint is None and not actor.email:
        raise Conflict("no_email", "Your account has no email address. Give it one under Settings.")
    log("delivery.tested", subject, f"Sent a test to {endpoint or actor}", actor=actor)
    data = {"title": "Rulewright can reach you", "url": f"{settings.SITE_URL}/"}
    return Delivery.objects.create(endpoint=endpoint, person=None if endpoint else actor, event=TEST, data=data)


@transaction.atomic
def send_again(delivery: Delivery, *, actor: Account) -> None:
    """Under the same id, and with a fresh series of attempts."""
    authorize(actor, Permission.MANAGE_SETTINGS)
    subject = _prepare_sending(delivery.endpoint)
    idle = Delivery.objects.all().unclaimed().filter(pk=delivery.pk)
    if not idle.release(status=Delivery.Status.PENDING, attempts=0, answer=""):
        raise Conflict("being_sent", "This is being sent right now.")
    summary = f"Sent a message again to {delivery.endpoint or delivery.person}"
    log("delivery.repeated", subject, summary, actor=actor, after={"delivery": delivery.pk})
