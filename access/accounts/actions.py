"""Changes to accounts and tokens."""

import secrets
from collections.abc import Mapping, Sequence
from datetime import timedelta

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from access.authorization import manages, may_act_as
from access.models import Account, RefusedSignOn, Token
from access.refusals import Forbidden, Invalid
from audit import states
from audit.actions import SYSTEM, log

MAX_TOKEN_DAYS = 3650

# An account, or one of the names in audit.actions for what nobody signed in does.
type Actor = Account | str


def logged_state(account: Account) -> dict[str, object]:
    return {
        "name": account.username,
        "email": account.email,
        "roles": sorted(account.roles),
        "active": account.is_active,
        "owner": account.owner.username if account.owner else None,
        "identity": account.identity,
        "demo": account.is_demo,
    }


@transaction.atomic
def save_account(account: Account, *, actor: Actor) -> Account:
    """Create the account, or store its changed fields."""
    if not account.password or account.is_agent:
        account.set_unusable_password()
    try:
        account.full_clean()
    except ValidationError as error:
        raise Invalid("bad_account", " ".join(error.messages)) from None
    stored = Account.objects.filter(pk=account.pk).first()
    before = logged_state(stored) if stored else None
    with states.changing(account):
        account.save()
    RefusedSignOn.objects.filter(identity=account.identity).delete()
    if before != (after := logged_state(account)):
        verb = "changed" if stored else "created"
        summary = f"{verb.capitalize()} the account {account}"
        log(f"account.{verb}", f"account:{account}", summary, actor=actor, before=before, after=after)
    return account


@transaction.atomic
def set_password(account: Account, password: str, *, actor: Actor) -> None:
    if account.is_agent:
        raise Invalid("bad_account", "An agent uses tokens, and has no password.")
    account.set_password(password)
    account.save(update_fields=["password"])
    log("account.password_set", f"account:{account}", f"Set the password of {account}", actor=actor)


def new_password() -> str:
    return "-".join(secrets.token_hex(3) for _ in range(4))


def accounts_to_act_as(principal: Account) -> list[Account]:
    """The accounts of which the principal may get a token, by name."""
    return [each for each in Account.objects.filter(is_active=True).order_by("username") if may_act_as(principal, each)]


@transaction.atomic
def issue_token(
    account: Account, *, actor: Actor, label: str = "", lasts: timedelta | None = None, only: Sequence[str] = ()
) -> str:
    """Make a token and return its secret, which is not kept. `only` comes from `scopes.subjects`."""
    if isinstance(actor, Account) and not may_act_as(actor, account):
        raise Forbidden("not_yours", "You can make tokens only for yourself and for your agents.")
    secret = f"rw_{secrets.token_urlsafe(32)}"
    token = Token.objects.create(
        account=account,
        label=label,
        digest=Token.digest_of(secret),
        start=secret[:9],
        only=list(only),
        expires_at=timezone.now() + lasts if lasts else None,
    )
    states.added(token)
    after = {"label": label, "expires_at": token.expires_at, "only": token.only}
    log("token.issued", f"account:{account}", f"Made the token {token} for {account}", actor=actor, after=after)
    return secret


@transaction.atomic
def revoke_token(token: Token, *, actor: Actor) -> None:
    if isinstance(actor, Account) and not manages(actor, token.account):
        raise Forbidden("not_yours", "You can revoke only your own tokens and your agents'.")
    with states.changing(token):
        revoked = Token.objects.filter(pk=token.pk, revoked_at=None).update(revoked_at=timezone.now())
    if revoked:
        log("token.revoked", f"account:{token.account}", f"Revoked the token {token} of {token.account}", actor=actor)


@transaction.atomic
def log_sign_in(user: Account, **_: object) -> None:
    log("account.signed_in", f"account:{user}", "Signed in", actor=user)


@transaction.atomic
def log_sign_out(user: Account | None, **_: object) -> None:
    if user:
        log("account.signed_out", f"account:{user}", "Signed out", actor=user)


@transaction.atomic
def log_failed_sign_in(credentials: Mapping[str, str], **_: object) -> None:
    # An unknown name is left out: it is often a password, typed into the wrong field.
    if account := Account.objects.filter(username=credentials.get("username", "")).first():
        log("account.sign_in_failed", f"account:{account}", f"Somebody failed to sign in as {account}", actor=SYSTEM)
