import gzip
import io
import signal
import sys
from pathlib import Path
from typing import IO, Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError, CommandParser

from audit.snapshots import snapshot
from rulewright import atomic_file, backup


class Command(BaseCommand):
    help = "Write all data and the secret key to one file. The server may keep running."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="a new file, or - for standard output")

    def handle(self, *, file: Path, **_: Any) -> None:
        # Left alone, SIGTERM would end the process with no clearing up.
        signal.signal(signal.SIGTERM, _exit)
        try:
            atomic_file.clear_abandoned(None if str(file) == "-" else file.parent)
            if str(file) == "-":
                _write(sys.stdout.buffer)
                return
            if file.exists():
                raise CommandError(f"{file} exists already. Choose another name.")
            with atomic_file.write_atomically(file) as output:
                _write(output)
        except OSError as error:
            raise CommandError(f"Cannot write {file}: {error.strerror}.") from None
        self.stdout.write(f"Wrote {file}. It holds the secret key and every fact, so keep it safe.")


def _exit(*_: object) -> None:
    # Python drops an exception that is raised inside a finalizer, so the alarm raises it again.
    signal.signal(signal.SIGALRM, _exit)
    signal.alarm(3)
    sys.exit(128 + signal.SIGTERM)


def _write(output: IO[bytes]) -> None:
    with snapshot(), io.BufferedWriter(gzip.GzipFile("", "wb", 3, output)) as packed:
        packed.writelines(backup.dump("default", settings.SECRET_KEY))
    output.flush()
