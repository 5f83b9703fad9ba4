from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from access.accounts import actions
from access.models import Account
from audit.actions import COMMAND_LINE


class Command(BaseCommand):
    help = "Give a person a new random password, and print it."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", help="the account's name")

    def handle(self, *, name: str, **_: Any) -> None:
        account = Account.objects.filter(username=name).first()
        if account is None or account.is_agent:
            raise CommandError(f"No person has the account {name}.")
        password = actions.new_password()
        actions.set_password(account, password, actor=COMMAND_LINE)
        self.stdout.write(password)
