"""Whether a principal may do one thing."""

from __future__ import annotations

from typing import TYPE_CHECKING

from access.authorization.permissions import Permission
from access.authorization.resources import Resource
from access.refusals import Forbidden

if TYPE_CHECKING:
    from access.models import Account


def authorize(principal: Account, permission: Permission, resource: Resource | None = None) -> None:
    """Raises Forbidden without the role, and NotFound for a resource that the principal must not know of.

    Leave the resource out only where there is none: for a list, or for something that spans the installation.
    """
    if not is_allowed(principal, permission):
        needed, has = " or ".join(permission.roles), ", ".join(principal.roles) or "none"
        raise Forbidden("role_needed", f"This needs the role {needed}. {principal} has: {has}.")
    if resource is not None:
        require_visible(principal, resource)


def is_allowed(principal: Account, permission: Permission, resource: Resource | None = None) -> bool:
    """`authorize` as a question."""
    has_role = principal.is_active and not set(principal.roles).isdisjoint(permission.roles)
    return has_role and (resource is None or is_visible(principal, resource))


def is_visible(principal: Account, resource: Resource) -> bool:
    """Whether the principal may know that it exists, whatever it may do with it."""
    name = resource.resource_name
    return name is None or principal.scopes.allow(*name)


def require_visible(principal: Account, resource: Resource) -> None:
    if (name := resource.resource_name) and not principal.scopes.allow(*name):
        raise name.not_found()


def is_limited(principal: Account) -> bool:
    """Whether some of the installation may be hidden from it."""
    return bool(principal.scopes.only)


def manages(principal: Account, account: Account) -> bool:
    """Whether the principal may revoke the account's tokens."""
    return is_allowed(principal, Permission.MANAGE_ACCOUNTS) or principal.pk in (account.pk, account.owner_id)


def may_act_as(principal: Account, account: Account) -> bool:
    """Whether the principal may get a token of the account. Nobody gets another person's: it would carry their vote."""
    is_lent = account.is_demo and is_allowed(principal, Permission.CALL)
    return principal == account or (account.is_agent and (is_lent or manages(principal, account)))
