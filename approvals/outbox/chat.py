"""A chat message, in the form that each service takes. Users' text in it stays text."""

import html
import re
from collections.abc import Callable, Sequence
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

Style = Endpoint.Style
# Writes a line from its text, and the address and the label of its link.
type Writer = Callable[[str, str, str], str]


def send(endpoint: Endpoint, deliveries: Sequence[Delivery]) -> SendResult:
    """One message for all of them."""
    url, service = endpoint.url, endpoint.service
    body: dict[str, object]
    if service == Style.TEAMS:
        body = _card(_lines(deliveries, _markdown))
    elif service == Style.DISCORD:
        text = "\n".join(_lines(deliveries, _markdown))
        body = {"content": text, "allowed_mentions": {"parse": []}, "flags": _SUPPRESS_EMBEDS}
        # Otherwise Discord answers before it knows whether it can keep the message.
        url = str(httpx.URL(url).copy_set_param("wait", "true"))
    else:
        # Google Chat refuses any field that it does not know.
        body = {"text": "\n".join(_lines(deliveries, _google if service == Style.GOOGLE else _slack))}
    result = transport.post(url, jsontext.write(body), {})
    if service == Style.TEAMS and result.status == Delivery.Status.SENT:
        result = replace(result, answer=f"{result.answer}. The workflow's run history shows whether it was posted.")
    return replace(result, pause=max(result.pause, PAUSE))


def _lines(deliveries: Sequence[Delivery], write: Writer) -> list[str]:
    """A line for as many as fit, and a count of the rest."""
    lines = [write(_headline(each), each.data["url"], "Open") for each in deliveries[:MAX_LINES]]
    while True:
        more = len(deliveries) - len(lines)
        whole = [*lines, write(f"And {more:,} more.", f"{settings.SITE_URL}/", "Open Rulewright")] if more else lines
        if not lines or len("\n".join(whole).encode("utf-16-le")) <= 2 * MAX_LENGTH:
            return whole
        lines.pop()


def _headline(delivery: Delivery) -> str:
    data = delivery.data
    asker = f", asked by {data['requester']}" if "requester" in data else ""
    return f"{delivery}: {escape_markup(data['title'][:MAX_TITLE] + asker)}"


def _slack(text: str, url: str, label: str) -> str:
    return f"{html.escape(text, quote=False)} <{url}|{label}>"


def _google(text: str, url: str, label: str) -> str:
    return f"{_without_tags(text)} <{url}|{label}>"


def _markdown(text: str, url: str, label: str) -> str:
    return f"{_without_tags(text)} [{label}]({url})"


def _card(lines: Sequence[str]) -> dict[str, object]:
    """A Teams workflow accepts any body with 202, and then posts only an Adaptive Card."""
    card = {
        "$schema": "http://adaptivecards.io/schemas/adaptive-card.json",
        "type": "AdaptiveCard",
        "version": "1.2",
        "body": [{"type": "TextBlock", "text": line, "wrap": True} for line in lines],
    }
    return {
        "type": "message",
        "attachments": [{"contentType": "application/vnd.microsoft.card.adaptive", "content": card}],
    }


def _without_tags(text: str) -> str:
    """Mentions are written in angle brackets, and only Slack's format has a way to escape those."""
    return text.replace("<", "\N{FULLWIDTH LESS-THAN SIGN}").replace(">", "\N{FULLWIDTH GREATER-THAN SIGN}")


_LOOKALIKES = {"*": "\N{ASTERISK OPERATOR}", "_": "\N{FULLWIDTH LOW LINE}", "`": "\N{MODIFIER LETTER GRAVE ACCENT}"}


def escape_markup(text: str) -> str:
    """Users' text on one line, unable to mention anybody, to link or to format.

    A zero-width space stops what chat servers recognise unasked: @names, #channels, bare addresses, Markdown links and
    a card's {{functions}}. It does not stop emphasis or code, so a mark that could open those gives way to a lookalike.
    """
    text = re.sub(r"`|\*(?=\S)|(?<![^\W_])_(?=\S)", lambda mark: _LOOKALIKES[mark[0]], " ".join(text.split()))
    return re.sub(r"([@#~:./\]{|])(?=\S)", "\\1\N{ZERO WIDTH SPACE}", text)
