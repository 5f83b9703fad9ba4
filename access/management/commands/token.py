from datetime import timedelta
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import transaction

from access.accounts import actions
from access.authorization import scopes
from access.authorization.resources import RESOURCE_TYPES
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
        parser.add_argument("--days", type=float, help="make the token expire after this many days")
        for type, noun in RESOURCE_TYPES.items():
            help = f"limit the token to this {noun}, and to whatever else is named; may be repeated"
            parser.add_argument(f"--{type}", action="append", default=[], help=help)

    def handle(self, *, name: str, role: list[str], owner: str | None, days: float | None, **options: Any) -> None:
        if days is not None and not 1e-6 <= days <= actions.MAX_TOKEN_DAYS:
            raise CommandError(f"--days must be above 0, and at most {actions.MAX_TOKEN_DAYS}.")
        try:
            only = scopes.subjects(options)
            with transaction.atomic():
                account = self._account(name, sorted(set(role)), owner)
                secret = actions.issue_token(account, actor=COMMAND_LINE, only=only, lasts=timedelta(days or 0))
        except Refusal as refusal:
            raise CommandError(refusal.detail) from None
        for type, known in scopes.known().items():
            for unknown in sorted(set(options[type]).difference(known)):
                self.stderr.write(f"There is no {RESOURCE_TYPES[type]} {unknown} yet. Check the spelling.")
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
