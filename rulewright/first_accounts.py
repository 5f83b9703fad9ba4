"""The accounts that start-up makes, and how their passwords are shown."""

from itertools import count

from access.accounts import actions
from access.models import Account
from access.roles import PEOPLE, Role
from audit.actions import SYSTEM


def free_name(wanted: str) -> str:
    names = (f"{wanted}{number}" if number > 1 else wanted for number in count(1))
    return next(name for name in names if not Account.objects.filter(username__iexact=name).exists())


def create_person(name: str, roles: list[Role]) -> tuple[Account, str]:
    """A new account, and its random password."""
    account, password = Account(username=free_name(name), roles=[role.value for role in roles]), actions.new_password()
    account.set_password(password)
    return actions.save_account(account, actor=SYSTEM), password


def administrator() -> tuple[Account, str | None]:
    """An administrator who can sign in. The password is known only if the account had to be made just now."""
    for account in Account.objects.order_by("pk"):
        if account.is_staff and account.has_usable_password():
            return account, None
    return create_person("admin", list(PEOPLE))


def sign_in_line(label: str, account: Account, password: str | None) -> str:
    if password:
        return f"{label + ':':17}{account} / {password}"
    return f"{label + ':':17}{account} (for a new password: rulewright password {account})"
