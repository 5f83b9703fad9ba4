"""Who is calling: the bearer token."""

from access.db.batch_cache import once_per_batch
from access.db.prepared import PreparedQuery
from access.models import Token
from access.refusals import Unauthenticated

_token = PreparedQuery(lambda digest: Token.objects.select_related("account").filter(digest=digest))


@once_per_batch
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
