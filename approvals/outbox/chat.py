"""A chat message, in the form that each service takes. Users' text in it stays text."""

import html
import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

import httpx
from django.conf import settings

from approvals.outbox import transport
from approvals.outbox.models import Delivery, Endpoint, SendResult
from dmn import jsontext

MAX_LINES = 10
MAX_TITLE = 200
# Discord's limit, the lowest of all, in UTF-16 units.
MAX_LENGTH = 2000
# Slack and Google Chat take one message a second.
PAUSE = timedelta(seconds=1)
_SUPPRESS_EMBEDS = 4
_LOOKALIKES = {"*": "\N{ASTERISK OPERATOR}", "_": "\N{FULLWIDTH LOW LINE}", "`": "\N{MODIFIER LETTER GRAVE ACCENT}"}

Style = Endpoint.Style


def send(endpoint: Endpoint, deliveries: Sequence[Delivery]) -> SendResult:
    """One message for all of them."""
    url, service = endpoint.url, endpoint.service
    lines = _lines(deliveries, service)
    if service == Style.TEAMS:
        body = _card(lines)
    elif service == Style.DISCORD:
        body = {"content": "\n".join(lines), "allowed_mentions": {"parse": []}, "flags": _SUPPRESS_EMBEDS}
        # Otherwise Discord answers before it knows whether it can keep the message.
        url = str(httpx.URL(url).copy_set_param("wait", "true"))
    else:
        # Google Chat refuses any field that it does not know.
        body = {"text": "\n".join(lines)}
    result = transport.post(url, jsontext.write(body), {})
    if service == Style.TEAMS and result.status == Delivery.Status.SENT:
        result = replace(result, answer=f"{result.answer}. The workflow's run history shows whether it was posted.")
    return replace(result, pause=max(result.pause, PAUSE))


def _lines(deliveries: Sequence[Delivery], service: Style) -> list[str]:
    """A line for as many as fit, and a count of the rest."""
    lines = [_line(service, _headline(each), each.data["url"], "Open") for each in deliveries[:MAX_LINES]]
    while True:
        more = len(deliveries) - len(lines)
        rest = _line(service, f"And {more:,} more.", f"{settings.SITE_URL}/", "Open Rulewright")
        whole = [*lines, rest] if more else lines
        if not lines or len("\n".join(whole).encode("utf-16-le")) <= 2 * MAX_LENGTH:
            return whole
        lines.pop()


def _headline(delivery: Delivery) -> str:
    data = delivery.data
    asker = f", asked by {data['requester']}" if "requester" in data else ""
    return f"{delivery}: {escape_markup(data['title'][:MAX_TITLE] + asker)}"


def _line(service: Style, text: str, url: str, label: str) -> str:
    """Mentions are written in angle brackets, and only Slack's format has a way to escape those."""
    if service == Style.SLACK:
        return f"{html.escape(text, quote=False)} <{url}|{label}>"
    text = text.replace("<", "\N{FULLWIDTH LESS-THAN SIGN}").replace(">", "\N{FULLWIDTH GREATER-THAN SIGN}")
    return f"{text} <{url}|{label}>" if service == Style.GOOGLE else f"{text} [{label}]({url})"


def _card(lines: Sequence[str]) -> dict[str, object]:
    """A Teams workflow accepts any body with 202, and then posts only an Adaptive Card."""
    card = {
        "$schema": "http://adaptivecards.io/schemas/adaptive-card.json",
        "type": "AdaptiveCard",
        "version": "1.2",
        "body": [{"type": "TextBlock", "text": line, "wrap": True} for line in lines],
    }
    attachment = {"contentType": "application/vnd.microsoft.card.adaptive", "content": card}
    return {"type": "message", "attachments": [attachment]}


def escape_markup(text: str) -> str:
    """Users' text on one line, unable to mention anybody, to link or to format.

    A zero-width space stops what chat servers recognise unasked: @names, #channels, bare addresses, Markdown links and
    a card's {{functions}}. It does not stop emphasis or code, so a mark that could open those gives way to a lookalike.
    """
    text = re.sub(r"`|\*(?=\S)|(?<![^\W_])_(?=\S)", lambda mark: _LOOKALIKES[mark[0]], " ".join(text.split()))
    return re.sub(r"([@#~:./\]{|])(?=\S)", "\\1\N{ZERO WIDTH SPACE}", text)
