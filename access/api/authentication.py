"""Who is calling, whether they may, and whether they call too often."""

import threading
import time

from django.conf import settings

from access.authorization import Permission, authorize
from access.db.prepared import PreparedQuery
from access.models import Account, Token
from access.refusals import TooMany, Unauthenticated

BURST_SECONDS = 10

_token = PreparedQuery(lambda digest: Token.objects.select_related("account").filter(digest=digest))
_lock = threading.Lock()
# For each token, when the calls that it has made will have been paid for at the allowed rate.
_paid_until: dict[int, float] = {}


class Authenticator:
    """Admits calls that have already arrived. It asks for each token once, so never keep one for later calls."""

    def __init__(self) -> None:
        self._tokens: dict[str, Token] = {}

    def admit(self, authorization: str, permission: Permission) -> Account:
        if authorization not in self._tokens:
            self._tokens[authorization] = authenticate(authorization)
        token = self._tokens[authorization]
        count_call(token)
        authorize(token.account, permission)
        return token.account


def identify(authorization: str) -> Account:
    """Who is calling, without counting a call. For a route that hands the call on to another, which will count it."""
    return authenticate(authorization).account


def authenticate(authorization: str) -> Token:
    """The token that an Authorization header holds. Its `account` is the caller."""
    scheme, _, secret = authorization.partition(" ")
    if scheme.lower() != "bearer" or not secret.strip():
        raise Unauthenticated("no_token", "Send a token in the header `Authorization: Bearer TOKEN`.")
    token = _token(Token.digest_of(secret.strip()))
    if token is None or not token.is_usable:
        raise Unauthenticated("bad_token", "This token is unknown, revoked or expired.")
    # Each token has an account object of its own.
    token.account.scopes = token.scopes
    return token


def count_call(token: Token) -> None:
    """Count one call against the token's rate limit, or raise TooMany."""
    if not (rate := settings.RATE_LIMIT):
        return
    now = time.monotonic()
    with _lock:
        until = max(_paid_until.get(token.pk, now), now) + 1 / rate
        if until - now > BURST_SECONDS:
            raise TooMany("rate_limit", f"A token may make {rate:,} calls a second. Slow down.", retry_after=1)
        _paid_until[token.pk] = until
