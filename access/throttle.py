"""Slowing down the guessing of passwords. It counts in the database, so that all processes count together."""

from datetime import timedelta

from django.db.models import Count, Q
from django.utils import timezone
from django.utils.crypto import salted_hmac

from access.models import SignInTry
from access.refusals import TooMany

WINDOW = timedelta(minutes=15)
# One address cannot lock a person out elsewhere, yet many addresses together get few more guesses.
FOR_BOTH, FOR_A_NAME, FOR_AN_ADDRESS = 10, 100, 300


def _digest(name: str) -> str:
    # What was typed as a name is often a password.
    return salted_hmac(__name__, name.strip().casefold(), algorithm="sha256").hexdigest()


def count_try(name: str, address: str) -> None:
    """Count a try before its password is checked, so that many at once cannot slip through. Raises past the limit."""
    this = SignInTry.objects.create(name=_digest(name), address=address[:45])
    same_name, same_address = Q(name=this.name), Q(address=this.address)
    counts = SignInTry.objects.filter(same_name | same_address, at__gt=timezone.now() - WINDOW).aggregate(
        both=Count("pk", filter=same_name & same_address),
        names=Count("pk", filter=same_name),
        addresses=Count("pk", filter=same_address),
    )
    if counts["both"] > FOR_BOTH or counts["names"] > FOR_A_NAME or counts["addresses"] > FOR_AN_ADDRESS:
        this.delete()
        detail = f"There were too many wrong tries. Wait {WINDOW.seconds // 60} minutes, and try again."
        raise TooMany("too_many_tries", detail, retry_after=WINDOW.seconds)


def forgive(name: str, address: str) -> None:
    SignInTry.objects.filter(name=_digest(name), address=address[:45]).delete()
