"""The one place that says who may: `authorize` for an act, and each queryset's `visible_to` for a list or a look-up.

A principal is the account that asks, with the scopes of the token that it came with. It may do something if one of
its roles has the permission, and the resource lies within its scopes.
"""

from access.authorization.checks import (
    authorize,
    is_allowed,
    is_limited,
    is_visible,
    manages,
    may_act_as,
    require_visible,
)
from access.authorization.permissions import Permission
from access.authorization.querysets import VisibleQuerySet, holders_of, scope_filter, subject_filter
from access.authorization.resources import Resource, ResourceName, ResourceType

__all__ = [
    "Permission",
    "Resource",
    "ResourceName",
    "ResourceType",
    "VisibleQuerySet",
    "authorize",
    "holders_of",
    "is_allowed",
    "is_limited",
    "is_visible",
    "manages",
    "may_act_as",
    "require_visible",
    "scope_filter",
    "subject_filter",
]
