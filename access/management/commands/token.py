from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import transaction

from access import actions
from access.models import Account
from access.refusals import Refusal
from access.roles import Role
from audit.actions import COMMAND_LINE


class Command(BaseCommand):
    help = "Print a new API token. The account is created if it is new."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", help="the account's name")
        parser.add_argument("--role", action="append", default=[], choices=Role.values, help="a role; may be repeated")
        parser.add_argument("--owner", help="the person who runs this agent, and so can never approve its requests")

    def handle(self, *, name: str, role: list[str], owner: str | None, **_: Any) -> None:
        try:
            with transaction.atomic():
                secret = actions.issue_token(self._account(name, sorted(set(role)), owner), actor=COMMAND_LINE)
        except Refusal as refusal:
            raise CommandError(refusal.detail) from None
        self.stdout.write(secret)

    def _account(self, name: str, roles: list[str], owner: str | None) -> Account:
        account = Account.objects.filter(username=name).first() or Account(username=name, roles=roles)
        if not account.roles:
            raise CommandError(f"{name} is a new account, so it needs a --role.")
        if not account.is_active:
            raise CommandError(f"The account {name} is switched off.")
        # A token has all the roles of its account, so it must not be mistaken for a narrower or a wider one.
        if roles and roles != sorted(account.roles):
            raise CommandError(
                f"{name} already has the roles {', '.join(account.roles)}. "
                "Leave out --role, choose another name, or change its roles under Settings."
            )
        if owner:
            account.owner = Account.objects.filter(username=owner).first()
            if account.owner is None:
                raise CommandError(f"There is no account {owner}.")
        return actions.save_account(account, actor=COMMAND_LINE)
