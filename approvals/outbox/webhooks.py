"""What the two styles of endpoint are sent."""

import html
import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from django.conf import settings
from django.utils import timezone
from standardwebhooks import Webhook

from approvals.outbox import posting
from approvals.outbox.models import Delivery, Endpoint
from approvals.outbox.outcome import Outcome
from dmn import jsontext

CHAT_LINES = 10
# Slack takes one message a second.
CHAT_PAUSE = timedelta(seconds=1)


def send_signed(endpoint: Endpoint, delivery: Delivery) -> Outcome:
    """As Standard Webhooks says: the id and the body stay the same on every attempt, and the time is the attempt's."""
    body = jsontext.write({"type": delivery.event, "timestamp": delivery.created_at, "data": delivery.data})
    id, now = f"msg_{delivery.pk.hex}", timezone.now()
    headers = {
        "webhook-id": id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": " ".join(Webhook(secret).sign(id, now, body) for secret in endpoint.secrets),
    }
    return posting.post(endpoint.url, body, headers)


def send_chat(endpoint: Endpoint, deliveries: Sequence[Delivery]) -> Outcome:
    """One message for all of them."""
    lines = [_line(delivery) for delivery in deliveries[:CHAT_LINES]]
    if more := len(deliveries[CHAT_LINES:]):
        lines.append(f"And {more:,} more. <{settings.SITE_URL}/|Open Rulewright>")
    outcome = posting.post(endpoint.url, jsontext.write({"text": "\n".join(lines), "unfurl_links": False}), {})
    return replace(outcome, pause=max(outcome.pause, CHAT_PAUSE))


def _line(delivery: Delivery) -> str:
    data = delivery.data
    asker = f", asked by {data['requester']}" if "requester" in data else ""
    return f"{delivery}: {inert(data['title'] + asker)} <{data['url']}|Open>"


def inert(text: str) -> str:
    """Users' text on one line, unable to mention anybody or to link.

    Escaping stops Slack's own markup. A zero-width space stops what chat servers recognise unasked: @names, #channels,
    bare addresses and Markdown links.
    """
    broken = re.sub(r"([@#~:./\]])(?=\S)", "\\1\N{ZERO WIDTH SPACE}", " ".join(text.split()))
    return html.escape(broken, quote=False)
