"""What stays of a reference once it is erased. A migration imports this module, so it must not move."""

from django.utils.crypto import salted_hmac


def reference_digest(requester_id: int, reference: str) -> str:
    """It knows a retry. It is keyed with the secret key, so whoever has only the database cannot test a guess."""
    return salted_hmac("approvals.reference", f"{requester_id}:{reference}", algorithm="sha256").hexdigest()
