"""A signed webhook."""

from django.utils import timezone
from standardwebhooks import Webhook

from approvals.outbox import transport
from approvals.outbox.models import Delivery, Endpoint, SendResult
from dmn import jsontext


def send(endpoint: Endpoint, delivery: Delivery) -> SendResult:
    """As Standard Webhooks says: the id and the body stay the same on every attempt, and the time is the attempt's."""
    body = jsontext.write({"type": delivery.event, "timestamp": delivery.created_at, "data": delivery.data})
    id, now = f"msg_{delivery.pk.hex}", timezone.now()
    headers = {
        "webhook-id": id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": " ".join(Webhook(secret).sign(id, now, body) for secret in endpoint.secrets),
    }
    return transport.post(endpoint.url, body, headers)
