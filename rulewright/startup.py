"""What must be in place before anything is served."""

import fcntl
from itertools import count

from django.conf import settings
from django.core.management import call_command
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor

from access.accounts import actions
from access.models import Account
from access.roles import PEOPLE, Role
from audit import states
from audit.actions import SYSTEM


def migrate() -> None:
    with (settings.DATA_DIR / "migrate.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, interactive=False)
        # Migrating does this too, unless it was killed just before.
        states.begin()


def free_name(wanted: str) -> str:
    names = (f"{wanted}{number}" if number > 1 else wanted for number in count(1))
    return next(name for name in names if not Account.objects.filter(username__iexact=name).exists())


def create_person(name: str, roles: list[Role]) -> tuple[Account, str]:
    """A new account, and its random password."""
    account, password = Account(username=free_name(name), roles=[role.value for role in roles]), actions.new_password()
    account.set_password(password)
    return actions.save_account(account, actor=SYSTEM), password


@transaction.atomic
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


def prepare(*, with_demo: bool) -> list[str]:
    """Migrate, make the first accounts, and return what to tell the operator."""
    from rulewright import demo

    migrate()
    # As one transaction, so that no account is left behind whose password was never shown.
    with transaction.atomic():
        admin, password = administrator()
        return [sign_in_line("Sign in", admin, password), *(demo.load(admin) if with_demo else [])]
