import gzip
import os
import sys
import zlib
from pathlib import Path
from typing import Any

import msgspec
from django.conf import settings
from django.core.management.base import BaseCommand, CommandError, CommandParser

from rulewright import copying


class Command(BaseCommand):
    help = "Fill an empty database from a backup, and put its secret key in the data folder."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="a backup, or - for standard input")

    def handle(self, *, file: Path, **_: Any) -> None:
        try:
            with gzip.open(sys.stdin.buffer if str(file) == "-" else file) as lines:
                head, count = copying.load(lines)
        except (gzip.BadGzipFile, EOFError, zlib.error, msgspec.DecodeError):
            raise CommandError(f"{file} is no backup, or it is damaged or cut short. Nothing was changed.") from None
        except OSError as error:
            raise CommandError(f"Cannot read {file}: {error.strerror}.") from None
        self.stdout.write(f"Restored {count:,} rows. Check them with: rulewright audit verify")
        if not os.environ.get("RULEWRIGHT_SECRET_KEY"):
            # Start-up has made this file, for its owner alone.
            (settings.DATA_DIR / "secret-key").write_text(f"{head.secret_key}\n")
        elif head.secret_key != settings.SECRET_KEY:
            self.stdout.write("RULEWRIGHT_SECRET_KEY differs from the backup's key, so everybody must sign in again.")
