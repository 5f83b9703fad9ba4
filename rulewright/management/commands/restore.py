import gzip
import os
import sys
import zlib
from pathlib import Path
from typing import Any

import msgspec
from django.conf import settings
from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db.models import QuerySet
from django.utils import timezone

from approvals.actions import transitions
from approvals.models import OPEN, Approval, Status
from audit.actions import COMMAND_LINE
from rulewright import backup, environment


class Command(BaseCommand):
    help = "Fill an empty database from a backup, and put its secret key in the data folder."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="a backup, or - for standard input")
        parser.add_argument(
            "--cancel-requests",
            action="store_true",
            help="cancel every open request, since it may have been collected or rejected after the backup",
        )

    def handle(self, *, file: Path, cancel_requests: bool, **_: Any) -> None:
        def finish() -> None:
            if cancel_requests:
                for id in list(_open_requests().values_list("pk", flat=True)):
                    transitions.move(transitions.locked(id), Status.CANCELLED, actor=COMMAND_LINE)
            if not os.environ.get("RULEWRIGHT_SECRET_KEY"):
                environment.replace_secret_key(settings.DATA_DIR, settings.SECRET_KEY)

        try:
            with gzip.open(sys.stdin.buffer if str(file) == "-" else file) as lines:
                head = backup.read_head(lines)
                # Migrations may use the key. It is stored before the commit, so that no kill parts it from its data.
                settings.SECRET_KEY = os.environ.get("RULEWRIGHT_SECRET_KEY") or head.secret_key
                count = backup.load(head, lines, before_commit=finish)
        except (gzip.BadGzipFile, EOFError, zlib.error, msgspec.DecodeError):
            raise CommandError(f"{file} is no backup, or it is damaged or cut short. Nothing was changed.") from None
        except OSError as error:
            raise CommandError(f"Cannot read {file}: {error.strerror}.") from None
        self.stdout.write(f"Restored {count:,} rows. Check them with: rulewright audit verify")
        if still_open := _open_requests().count():
            self.stdout.write(
                f"Open requests: {still_open:,}. If the old server ran on after the backup, one that it handed out "
                "can be collected again. In that case, restore anew with --cancel-requests."
            )
        if head.secret_key != settings.SECRET_KEY:
            self.stdout.write(
                "RULEWRIGHT_SECRET_KEY differs from the backup's key. Everybody must sign in again, "
                "and a retry of an erased request counts as a new one."
            )


def _open_requests() -> QuerySet[Approval]:
    return Approval.objects.filter(status__in=OPEN, expires_at__gt=timezone.now())
