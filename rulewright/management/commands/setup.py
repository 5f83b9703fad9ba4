from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from rulewright import startup


class Command(BaseCommand):
    help = "Migrate the database, and make an administrator if there is none. `serve` does this by itself."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--demo", action="store_true", help=startup.DEMO_HELP)

    def handle(self, *, demo: bool, **_: Any) -> None:
        self.stdout.write("\n".join(startup.prepare(with_demo=demo)))
