import gzip
import io
import os
import sys
import tempfile
from pathlib import Path
from typing import IO, Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError, CommandParser

from rulewright import copying


class Command(BaseCommand):
    help = "Write all data and the secret key to one file. The server may keep running."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="a new file, or - for standard output")

    def handle(self, *, file: Path, **_: Any) -> None:
        try:
            if str(file) == "-":
                _write(sys.stdout.buffer)
                return
            if file.exists():
                raise CommandError(f"{file} exists already. Choose another name.")
            # It gets its name only once it is whole, and only its owner can read it.
            with tempfile.NamedTemporaryFile(dir=file.parent, prefix=f".{file.name}.", delete_on_close=False) as draft:
                _write(draft)
                os.fsync(draft.fileno())
                Path(draft.name).rename(file)
        except OSError as error:
            raise CommandError(f"Cannot write {file}: {error.strerror}.") from None
        self.stdout.write(f"Wrote {file}. It holds the secret key and every fact, so keep it safe.")


def _write(output: IO[bytes]) -> None:
    with copying.snapshot("default"), io.BufferedWriter(gzip.GzipFile("", "wb", 3, output)) as packed:
        packed.writelines(copying.dump("default", settings.SECRET_KEY))
    output.flush()
