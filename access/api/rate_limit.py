"""How often a token may call. Each process counts by itself."""

import threading
import time

from django.conf import settings

from access.models import Token
from access.refusals import TooMany

BURST_SECONDS = 10

_lock = threading.Lock()
# For each token, when the calls that it has made will have been paid for at the allowed rate.
_paid_until: dict[int, float] = {}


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
