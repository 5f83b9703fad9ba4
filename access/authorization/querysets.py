"""Which rows a principal may see."""

from __future__ import annotations

from typing import TYPE_CHECKING, Self

from django.db.models import Model, Q, QuerySet

from access.authorization.checks import is_limited
from access.authorization.resources import ResourceType
from access.refusals import NotFound

if TYPE_CHECKING:
    from access.models import Account


class VisibleQuerySet[M: Model](QuerySet[M]):
    """Every list, count and look-up for a principal starts from `visible_to`."""

    # The field that names a row in a path.
    lookup_field = "pk"

    def visible_to(self, principal: Account) -> Self:
        raise NotImplementedError

    def not_found(self, key: object) -> NotFound:
        noun = self.model._meta.model_name
        return NotFound(f"no_{noun}", f"There is no such {noun}, or it is not yours to see.")

    def find(self, principal: Account, key: object) -> M:
        """The row with that id or slug. One that is hidden is refused just like one that does not exist."""
        # PostgreSQL takes no NUL in a query.
        row = self.visible_to(principal).filter(**{self.lookup_field: key}).first() if str(key).isprintable() else None
        if row is None:
            raise self.not_found(key)
        return row


def scope_filter(principal: Account, type: ResourceType, field: str) -> Q:
    """For a `visible_to`: the rows whose field names a resource of that type which the principal may know of."""
    return Q(**{f"{field}__in": principal.scopes.names(type)}) if is_limited(principal) else Q()


def subject_filter(principal: Account, field: str) -> Q:
    """The same for a field that holds a subject, such as `ruleset:refund`, or is empty."""
    return Q(**{f"{field}__in": ["", *principal.scopes.only]}) if is_limited(principal) else Q()
