from contextlib import closing
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError
from django.db import OperationalError, connection, connections

from audit.models import Entry
from decisions.models import Record
from rulewright import backup, environment

SOURCE = "embedded"


class Command(BaseCommand):
    help = "Move the data folder's SQLite database into the empty PostgreSQL database that DATABASE_URL names."
    requires_system_checks = []

    def handle(self, **_: Any) -> None:
        file = settings.DATA_DIR / environment.DATABASE_FILE
        if connection.vendor != "postgresql":
            raise CommandError("Set DATABASE_URL to the PostgreSQL database that is to take the data.")
        if not file.exists():
            raise CommandError(f"There is no {file}. Check RULEWRIGHT_DATA.")
        # The lock is granted only if no other process has the file open, and then it keeps them all out.
        options = {"timeout": 1, "init_command": "PRAGMA locking_mode=EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT"}
        config = {"ENGINE": "django.db.backends.sqlite3", "NAME": file, "OPTIONS": options}
        connections.settings[SOURCE] = connections.configure_settings({"default": config})["default"]
        with closing(connections[SOURCE]) as source:
            try:
                source.ensure_connection()
            except OperationalError as error:
                raise CommandError(f"Cannot have {file} alone ({error}). Stop the server first.") from None
            if _was_copied():
                done = "An earlier run had copied every row"
            else:
                lines = backup.dump(SOURCE, settings.SECRET_KEY)
                done = f"Moved {backup.load(backup.read_head(lines), lines):,} rows"
        # A server that was started on it by mistake would hand out its approvals a second time.
        kept = file.rename(file.with_name("moved-to-postgresql.sqlite3"))
        self.stdout.write(f"{done}. Keep DATABASE_URL set from now on. The old database is {kept}.")


def _was_copied() -> bool:
    """Whether a run was killed after its commit. Every change and every call leaves an entry or a record."""
    if any(Entry._meta.db_table not in connections[each].introspection.table_names() for each in ("default", SOURCE)):
        return False
    entry = Entry.objects.using(SOURCE).order_by("-id").values("id", "hash").first()
    record = Record.objects.using(SOURCE).order_by("-id").values("id").first()
    return bool(
        entry and Entry.objects.filter(**entry).exists() and (not record or Record.objects.filter(**record).exists())
    )
