"""What must be in place before anything is served."""

import fcntl

from django.conf import settings
from django.core.management import call_command
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor

from audit import states
from rulewright import demo
from rulewright.first_accounts import administrator, sign_in_line

DEMO_HELP = "load the example rule sets, and print an agent's token"


def migrate() -> None:
    with (settings.DATA_DIR / "migrate.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, interactive=False)
        # Migrating does this too, unless it was killed just before.
        states.begin()


def prepare(*, with_demo: bool) -> list[str]:
    """Migrate, make the first accounts, and return what to tell the operator."""
    migrate()
    # As one transaction, so that no account is left behind whose password was never shown.
    with transaction.atomic():
        admin, password = administrator()
        return [sign_in_line("Sign in", admin, password), *(demo.load(admin) if with_demo else [])]
