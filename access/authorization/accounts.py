"""Who may act as an account, and which accounts hold a permission."""

from __future__ import annotations

from typing import TYPE_CHECKING

from django.db.models import Q, QuerySet

from access.authorization.checks import is_allowed
from access.authorization.permissions import Permission

if TYPE_CHECKING:
    from access.models import Account


def manages(principal: Account, account: Account) -> bool:
    """Whether the principal may revoke the account's tokens."""
    return is_allowed(principal, Permission.MANAGE_ACCOUNTS) or principal.pk in (account.pk, account.owner_id)


def may_act_as(principal: Account, account: Account) -> bool:
    """Whether the principal may get a token of the account. Nobody gets another person's: it would carry their vote."""
    is_lent = account.is_demo and is_allowed(principal, Permission.CALL)
    return principal == account or (account.is_agent and (is_lent or manages(principal, account)))


def holders_of(permission: Permission, accounts: QuerySet[Account]) -> list[Account]:
    has_role = Q(*(("roles__icontains", role) for role in permission.roles), _connector=Q.OR)
    return [account for account in accounts.filter(has_role) if is_allowed(account, permission)]
