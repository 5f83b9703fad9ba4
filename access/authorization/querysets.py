"""Which rows a principal may see."""

from __future__ import annotations

from typing import TYPE_CHECKING, Self

from django.db.models import Model, Q, QuerySet

from access.authorization.checks import is_allowed, is_limited
from access.authorization.permissions import Permission
from access.authorization.resources import ResourceName, ResourceType
from access.refusals import NotFound

if TYPE_CHECKING:
    from access.models import Account


class VisibleQuerySet[M: Model](QuerySet[M]):
    """Every list, count and look-up for a principal starts from `visible_to`."""

    # Set for rows that are resources themselves. A path names those by their slug, and all others by their id.
    resource_type: ResourceType | None = None

    def visible_to(self, principal: Account) -> Self:
        raise NotImplementedError

    def not_found(self, key: object) -> NotFound:
        if self.resource_type:
            return ResourceName(self.resource_type, str(key)).not_found()
        noun = self.model._meta.model_name
        return NotFound(f"no_{noun}", f"There is no such {noun}, or it is not yours to see.")

    def find(self, principal: Account, key: object) -> M:
        """The row with that id or slug. One that is hidden is refused just like one that does not exist."""
        named = Q(slug=key) if self.resource_type else Q(pk=key)
        # PostgreSQL takes no NUL in a query.
        row = self.visible_to(principal).filter(named).first() if str(key).isprintable() else None
        if row is None:
            raise self.not_found(key)
        return row


def scope_filter(principal: Account, type: ResourceType, field: str) -> Q:
    """For a `visible_to`: the rows whose field names a resource of that type which the principal may know of."""
    return Q(**{f"{field}__in": principal.scopes.names(type)}) if is_limited(principal) else Q()


def subject_filter(principal: Account, field: str) -> Q:
    """The same for a field that holds a subject, such as `ruleset:refund`, or is empty."""
    return Q(**{f"{field}__in": ["", *principal.scopes.only]}) if is_limited(principal) else Q()


def holders_of(permission: Permission, accounts: QuerySet[Account]) -> list[Account]:
    has_role = Q(*(("roles__icontains", role) for role in permission.roles), _connector=Q.OR)
    return [account for account in accounts.filter(has_role) if is_allowed(account, permission)]
