"""What `audit verify` checks of accounts and tokens."""

from collections import Counter
from collections.abc import Iterator

from access.accounts.actions import logged_state
from access.models import Account, Token
from audit.models import Entry
from audit.paging import pages, scan
from audit.states import Tracked, miscount


def _accounts_against_log() -> Iterator[str]:
    """An account of which the log never speaks may have been made in a shell, and is taken as it is."""
    saves = Entry.objects.filter(action__in=["account.created", "account.changed"]).order_by("id")
    for some in pages(saves.only("subject")):
        names = {entry.subject.removeprefix("account:") for entry in some}
        for name in names.difference(Account.objects.filter(username__in=names).values_list("username", flat=True)):
            yield f"The log tells of the account {name}, which was not there."
    for account in scan(Account.objects.select_related("owner")):
        last = saves.filter(subject=f"account:{account}").last()
        found = {key: value for key, value in logged_state(account).items() if key not in ("name", "email")}
        if last and last.after | found != last.after:
            yield f"The log and the account {account} differed in its roles or its settings."


def _tokens_against_log() -> Iterator[str]:
    yield from miscount(Token.objects.all(), "token.issued")
    yield from miscount(Token.objects.exclude(revoked_at=None), "token.revoked")
    for account in scan(Account.objects.all()):
        issued = Entry.objects.filter(subject=f"account:{account}", action="token.issued")
        logged = Counter((summary, *after["only"]) for summary, after in issued.values_list("summary", "after"))
        if logged != Counter((f"Made the token {each} for {account}", *each.only) for each in account.tokens.all()):
            yield f"The log and the account {account} differed in its tokens."


# The password is left out, since Django hashes it anew at a sign-in whenever its settings have changed.
ACCOUNTS = Tracked(
    Account,
    ["username", "email", "roles", "is_active", "owner", "identity", "is_demo"],
    discrepancies=_accounts_against_log,
)
TOKENS = Tracked(Token, ["account", "digest", "only", "expires_at", "revoked_at"], discrepancies=_tokens_against_log)
