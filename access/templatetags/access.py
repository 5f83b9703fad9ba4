"""Tags and filters for every page."""

from datetime import datetime
from decimal import Decimal

from django import template
from django.http import HttpRequest
from django.template.context import RequestContext
from django.template.defaultfilters import pluralize
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from access.authorization import Permission, is_allowed
from access.models import Account
from dmn import jsontext
from dmn.measures import Quantity

register = template.Library()


@register.filter
def may(request: HttpRequest, permission: str) -> bool:
    """`request|may:"edit_rules"` asks whether the reader may do that with the page's resource."""
    user, resource = request.user, getattr(request, "resource", None)
    return isinstance(user, Account) and is_allowed(user, Permission[permission.upper()], resource)


@register.simple_tag(takes_context=True)
def tab(context: RequestContext, label: str, name: str, *args: object) -> SafeString:
    url = reverse(name, args=args)
    current = "page" if context.request.path == url else ""
    return format_html('<a href="{}"{}>{}</a>', url, current and format_html(' aria-current="{}"', current), label)


@register.simple_block_tag
def list_table(content: SafeString, *columns: str, actions: bool = False) -> SafeString:
    """The table around some rows. A column is "Heading" or "Heading|css-class", and `actions` adds one for buttons."""
    headings = [column.partition("|") for column in columns]
    return render_to_string("list_table.html", {"rows": content, "headings": headings, "actions": actions})


@register.filter
def moment(value: datetime) -> SafeString:
    """A time, which the browser rewrites in the reader's own zone."""
    text = f"{timezone.localtime(value):%Y-%m-%d %H:%M %Z}"
    return format_html('<time datetime="{}">{}</time>', value.isoformat(), text)


@register.filter
def span(value: datetime) -> str:
    """How far a moment is from now, in one rounded unit, such as "3 hours"."""
    seconds = abs((timezone.now() - value).total_seconds())
    for unit, size, least in (("day", 86400, 2), ("hour", 3600, 2), ("minute", 60, 1)):
        if seconds >= least * size:
            count = round(seconds / size)
            return f"{count} {unit}{pluralize(count)}"
    return "under a minute"


@register.filter
def words(key: str) -> str:
    """`purchase_date` as "Purchase date"."""
    text = key.replace("_", " ")
    return text[:1].upper() + text[1:]


@register.filter
def brief(value: object) -> str:
    """A JSON value on one line, in plain words."""
    match value:
        case None:
            return "none"
        case bool():
            return "yes" if value else "no"
        case Quantity():
            return str(value)
        case Decimal() if abs(value.adjusted()) < 34:
            return f"{value:,f}" if value.adjusted() > 3 else f"{value:f}"
        case int():
            return brief(Decimal(value))
        case list():
            return "; ".join(map(brief, value)) or "none"
        case dict():
            return " · ".join(f"{words(key)}: {brief(item)}" for key, item in value.items())
    return str(value)


@register.filter
def shown(value: object) -> SafeString:
    """A JSON value in full, as nested lists of names and values."""
    if isinstance(value, dict) and value:
        pairs = ((words(key), shown(item)) for key, item in value.items())
        return format_html('<dl class="pairs">{}</dl>', format_html_join("", "<dt>{}</dt><dd>{}</dd>", pairs))
    if isinstance(value, list) and value:
        items = ([shown(item)] for item in value)
        return format_html('<ul class="plain">{}</ul>', format_html_join("", "<li>{}</li>", items))
    return format_html('<bdi class="lines">{}</bdi>', brief(value))


@register.filter
def as_json(value: object) -> str:
    return jsontext.write(value).decode()
