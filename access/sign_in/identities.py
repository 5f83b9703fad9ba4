"""Whose account a single sign-on opens. Signing in never makes an account: an administrator does."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from access.accounts.actions import save_account
from access.authorization import Permission, authorize
from access.models import Account, RefusedSignOn
from access.refusals import Forbidden, Invalid
from access.sign_in.oidc import Profile, ProviderUser

# Of refused sign-ons, which anybody known to the provider can cause.
MAX_REFUSED = 200
REFUSED_KEPT = timedelta(days=30)


def account_of(user: ProviderUser) -> Account:
    linked = {each.identity: each for each in Account.objects.filter(identity__in=user.identities)}
    account = next((linked[each] for each in user.identities if each in linked), None)
    if account := account or _link_or_note(user.identity, user.profile):
        if account.is_active and not account.is_agent:
            return account
        why = "an agent" if account.is_agent else "switched off"
        raise Forbidden("no_account", f"You have no account here that can sign in: {account} is {why}.")
    detail = "You have no account here yet. An administrator sees this sign-on, and can link it to an account."
    raise Forbidden("no_account", f"{detail} Tell them your identity: {user.identity}")


@transaction.atomic
def _link_or_note(identity: str, profile: Profile) -> Account | None:
    """The first sign-on finds an account by a verified email. Otherwise it is noted for the administrators."""
    if len(identity) > Account.MAX_IDENTITY:
        raise Forbidden("no_account", f"Your identity is longer than {Account.MAX_IDENTITY} characters.")
    if profile.is_verified and profile.email:
        found = Account.objects.filter(email__iexact=profile.email, is_active=True).select_for_update(no_key=True)
        # Only ASCII letters count in either case. Unicode's rules would take some other domains for this one.
        people = [each for each in found if each.email.encode().lower() == profile.email.encode().lower()]
        if len(people := [each for each in people if not each.is_agent and not each.identity]) == 1:
            people[0].identity = identity
            return save_account(people[0], actor=people[0])
    said = {"name": profile.name[:300], "email": profile.email[:254], "is_verified": profile.is_verified}
    RefusedSignOn.objects.update_or_create(identity=identity, defaults={**said, "at": timezone.now()})
    surplus = RefusedSignOn.objects.order_by("-at").values_list("pk", flat=True)[MAX_REFUSED:]
    RefusedSignOn.objects.filter(pk__in=list(surplus)).delete()
    return None


@transaction.atomic
def link(sign_on: RefusedSignOn, name: str, *, actor: Account) -> Account:
    """From now on this identity opens the account, in place of any other."""
    authorize(actor, Permission.MANAGE_ACCOUNTS)
    accounts = Account.objects.select_for_update(no_key=True).filter(is_active=True)
    account = accounts.filter(username=name).first() if name.isprintable() else None
    if account is None or account.is_agent:
        raise Invalid("bad_account", "Choose the account of a person, one that is switched on.")
    account.identity = sign_on.identity
    return save_account(account, actor=actor)
