"""Slowing down the guessing of passwords. It counts in the database, so that all processes count together.

A browser that has signed in under a name before is counted apart from all strangers, so their guesses cannot lock it
out, even where a proxy gives everybody one address.
"""

import secrets
from datetime import timedelta
from ipaddress import IPv6Address, ip_address, ip_network

from django.conf import settings
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponseBase
from django.utils import timezone
from django.utils.crypto import salted_hmac

from access.models import SignInTry
from access.refusals import TooMany

WINDOW = timedelta(minutes=15)
# One address cannot lock a person out elsewhere, yet many addresses together get few more guesses.
FOR_BOTH, FOR_A_NAME, FOR_AN_ADDRESS = 10, 100, 300
KNOWN_FOR = timedelta(days=365)


def _digest(name: str, purpose: str = "") -> str:
    # What was typed as a name is often a password.
    return salted_hmac(__name__ + purpose, name.strip().casefold(), algorithm="sha256").hexdigest()


def _address(request: HttpRequest) -> str:
    text: str = request.META.get("REMOTE_ADDR", "")
    try:
        address = ip_address(text)
    except ValueError:
        # A proxy has passed on something that is no address.
        return ""
    if isinstance(address, IPv6Address):
        # One subscriber has a whole /64.
        return str(address.ipv4_mapped or ip_network((int(address), 64), strict=False))
    return str(address)


class SignInAttempt:
    """One try of a password."""

    def __init__(self, request: HttpRequest, name: str) -> None:
        self._request, self._salt = request, _digest(name, ".cookie")
        self._cookie = f"rulewright_browser_{self._salt[:8]}"
        self._browser = request.get_signed_cookie(self._cookie, "", salt=self._salt, max_age=KNOWN_FOR)
        self._name = _digest(name, ".known" if self._browser else "")
        self._address = self._browser or _address(request)

    def count(self) -> None:
        """Before the password is checked, so that many at once cannot slip through. Raises past the limit."""
        this = SignInTry.objects.create(name=self._name, address=self._address)
        same_name, same_address = Q(name=this.name), Q(address=this.address)
        counts = SignInTry.objects.filter(same_name | same_address, at__gt=timezone.now() - WINDOW).aggregate(
            both=Count("pk", filter=same_name & same_address),
            names=Count("pk", filter=same_name),
            addresses=Count("pk", filter=same_address),
        )
        if counts["both"] > FOR_BOTH or counts["names"] > FOR_A_NAME or counts["addresses"] > FOR_AN_ADDRESS:
            this.delete()
            wait = f"Wait {WINDOW.seconds // 60} minutes, or use a browser in which you have signed in before."
            raise TooMany("too_many_tries", f"There were too many wrong tries. {wait}", retry_after=WINDOW.seconds)

    def succeed(self, response: HttpResponseBase) -> None:
        """Forgive the wrong tries, and mark the browser as known."""
        SignInTry.objects.filter(name=self._name, address=self._address).delete()
        response.set_signed_cookie(
            self._cookie,
            self._browser or secrets.token_hex(16),
            salt=self._salt,
            max_age=KNOWN_FOR,
            path=self._request.path,
            secure=settings.SESSION_COOKIE_SECURE,
            httponly=True,
            samesite="Lax",
        )
