import re
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from audit import sealing, verification
from audit.actions import head


class Command(BaseCommand):
    help = "Check the audit log, or print its head to keep elsewhere."

    def add_arguments(self, parser: CommandParser) -> None:
        steps = parser.add_subparsers(dest="step", required=True)
        verify = steps.add_parser("verify", help="exit 0 if the log is intact; else 1, naming the first bad entry")
        verify.add_argument("--head", default="", metavar="HASH", help="a head kept earlier, which finds a cut tail")
        steps.add_parser("head", help="seal what waits, and print the hash of the last entry")

    def handle(self, *, step: str, **options: Any) -> None:
        if step == "head":
            sealing.seal_all()
            self.stdout.write(head()[1])
            return
        kept = options["head"].strip().lower()
        if kept and not re.fullmatch(r"[0-9a-f]{64}", kept):
            raise CommandError("--head takes the whole hash: 64 hexadecimal digits. Nothing was checked.", returncode=2)
        try:
            found = verification.verify(kept)
        except verification.Broken as broken:
            self.stdout.write(f"The log is not intact. {broken}")
            raise SystemExit(1) from None
        self.stdout.write(
            f"The log is intact: {found.entries:,} entries, {found.sealed:,} sealed records, "
            f"{found.unsealed:,} not yet sealed.\nHead: {found.head}"
        )
