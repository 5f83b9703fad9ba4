"""The one place that says who may: `authorize` for an act, and each queryset's `visible_to` for a list."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple, Protocol

from access.authorization.permissions import ROLES_WITH, Permission
from access.authorization.scopes import ResourceType
from access.refusals import Forbidden

if TYPE_CHECKING:
    from access.models import Account

__all__ = ["Permission", "Resource", "ResourceName", "authorize", "is_allowed"]


class Resource(Protocol):
    """What a permission is used on. A row belongs to its rule set, its toolset or its kind of problem."""

    @property
    def resource_name(self) -> ResourceName: ...


class ResourceName(NamedTuple):
    """A resource by its name alone, as a path gives it. It need not exist."""

    type: ResourceType
    name: str

    @property
    def resource_name(self) -> ResourceName:
        return self


def is_allowed(principal: Account, permission: Permission, resource: Resource | None = None) -> bool:
    has_role = principal.is_active and any(role in principal.roles for role in ROLES_WITH[permission])
    return has_role and (resource is None or principal.scopes.allow(*resource.resource_name))


def authorize(principal: Account, permission: Permission, resource: Resource | None = None) -> None:
    """Raises Forbidden without the role, and NotFound for a resource that the principal must not know of."""
    if not is_allowed(principal, permission):
        needed, has = " or ".join(ROLES_WITH[permission]), ", ".join(principal.roles) or "none"
        raise Forbidden("role_needed", f"This needs the role {needed}. {principal} has: {has}.")
    if resource is not None:
        principal.scopes.check(*resource.resource_name)
