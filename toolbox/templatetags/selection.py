from django import template

register = template.Library()


@register.filter
def percent(share: float | None) -> str:
    """Rounding never turns nearly all into all."""
    if share is None:
        return "no such requests"
    return "over 99%" if 0.995 <= share < 1 else f"{share:.0%}"
