from __future__ import annotations

import hashlib
from functools import cached_property
from typing import ClassVar, Self

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.core.exceptions import ValidationError
from django.db import models
from django.db.models.functions import Lower
from django.utils import timezone

from access.authorization import Permission, VisibleQuerySet, is_allowed
from access.authorization.scopes import Scopes
from access.roles import Role, validate_roles


class Account(AbstractBaseUser):
    """A person or an agent. Accounts are switched off, never deleted, so that records keep their callers."""

    MAX_IDENTITY = 500

    username = models.CharField("name", max_length=150, unique=True, validators=[UnicodeUsernameValidator()])
    email = models.EmailField(blank=True)
    roles = models.JSONField(default=list, validators=[validate_roles])
    is_active = models.BooleanField("active", default=True)
    owner = models.ForeignKey(
        "self",
        models.PROTECT,
        null=True,
        blank=True,
        related_name="agents",
        help_text="The person who runs this agent. They manage its tokens, and can never approve its requests.",
    )
    identity = models.CharField(
        max_length=MAX_IDENTITY,
        blank=True,
        help_text="For single sign-on: the issuer, a space, and the subject or Entra ID's object id. "
        "Left empty, it is set at the first sign-on with this account's verified email.",
    )
    is_demo = models.BooleanField(
        "demo agent",
        default=False,
        help_text="The API page calls as this agent for everyone, so that one person can both ask and approve.",
    )

    # Those of the token with which the account is calling. Authentication sets them.
    scopes = Scopes()

    objects: ClassVar[BaseUserManager[Self]] = BaseUserManager()

    USERNAME_FIELD = "username"

    class Meta:
        constraints = [
            models.UniqueConstraint(
                Lower("username"), name="one_account_per_name", violation_error_message="This name is taken."
            ),
            models.UniqueConstraint(
                fields=["identity"], condition=~models.Q(identity=""), name="one_account_per_identity"
            ),
        ]

    def clean(self) -> None:
        super().clean()
        if (self.owner or self.is_demo) and not self.is_agent:
            raise ValidationError("Only an agent can have an owner or be the demo agent.")
        if self.owner and self.owner.is_agent:
            raise ValidationError("An agent's owner must be a person.")

    @property
    def is_agent(self) -> bool:
        return Role.AGENT in self.roles

    # Django's admin asks these three.

    @property
    def is_staff(self) -> bool:
        return is_allowed(self, Permission.MANAGE_ACCOUNTS)

    def has_perm(self, perm: str, obj: object = None) -> bool:
        return self.is_staff

    def has_module_perms(self, app_label: str) -> bool:
        return self.is_staff


class RefusedSignOn(models.Model):
    """Somebody whom the provider signed in, and who has no account here. It is kept for an administrator to link."""

    identity = models.CharField(max_length=Account.MAX_IDENTITY, unique=True)
    name = models.CharField(max_length=300)
    email = models.CharField(max_length=254)
    is_verified = models.BooleanField()
    at = models.DateTimeField()

    def __str__(self) -> str:
        return self.identity


class TokenQuerySet(VisibleQuerySet["Token"]):
    def visible_to(self, principal: Account) -> TokenQuerySet:
        rows, own = self.select_related("account"), models.Q(account=principal) | models.Q(account__owner=principal)
        return rows if is_allowed(principal, Permission.MANAGE_ACCOUNTS) else rows.filter(own)

    def usable(self) -> TokenQuerySet:
        return self.filter(revoked_at=None, account__is_active=True).exclude(expires_at__lte=timezone.now())


class Token(models.Model):
    """A bearer token. Only its hash is kept, and its first letters to know it by."""

    account = models.ForeignKey(Account, models.PROTECT, related_name="tokens")
    label = models.CharField(max_length=100, blank=True)
    digest = models.CharField(max_length=64, unique=True)
    start = models.CharField(max_length=10)
    # See Scopes.
    only = models.JSONField(default=list)
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField(null=True, blank=True)
    revoked_at = models.DateTimeField(null=True, blank=True)

    objects = TokenQuerySet.as_manager()

    def __str__(self) -> str:
        return f"{self.start}…"

    @cached_property
    def scopes(self) -> Scopes:
        return Scopes(frozenset(self.only))

    @property
    def is_usable(self) -> bool:
        """`Token.objects.usable()`, for one."""
        return (
            not self.revoked_at
            and self.account.is_active
            and not (self.expires_at and self.expires_at <= timezone.now())
        )

    @staticmethod
    def digest_of(secret: str) -> str:
        # A token is 256 random bits, so a slow password hash would add nothing.
        return hashlib.sha256(secret.encode()).hexdigest()


class IdempotencyRecord(models.Model):
    """The first reply to a request that carried an Idempotency-Key. With no status, it is still being answered.

    A form that shows a secret leaves one too, with no reply in it.
    """

    scope = models.CharField(max_length=64, primary_key=True)
    fingerprint = models.CharField(max_length=64)
    status = models.PositiveSmallIntegerField(null=True)
    body = models.TextField(default="")
    expires_at = models.DateTimeField(db_index=True)

    class Meta:
        db_table = "access_receipt"

    def __str__(self) -> str:
        return self.scope


class SignInTry(models.Model):
    """A try of a password that is being checked, or that was wrong."""

    name = models.CharField(max_length=64, db_index=True)
    address = models.CharField(max_length=45, db_index=True)
    at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return self.address
