"""The rules that fired, as a record holds them, in words. A rule may have fired for several items of a list."""

from collections.abc import Iterable, Mapping
from typing import Any

from access.templatetags.access import words

type Fired = Mapping[str, Any]

_NAMED_ITEMS = 20


def which_items(rule: Fired) -> str:
    """Such as "Lines, items 1 and 3". It is empty for a rule that fired for the call as a whole."""
    if not (items := rule.get("items")):
        return ""
    *named, last = map(str, items[:_NAMED_ITEMS])
    if len(items) > _NAMED_ITEMS:
        named, last = [*named, last], f"{len(items) - _NAMED_ITEMS:,} more"
    return f"{words(rule['list'])}, " + (f"items {', '.join(named)} and {last}" if named else f"item {last}")


def reason_of(rule: Fired) -> str:
    reason = rule["reason"] or f"Rule {rule['id']}"
    return f"{which_items(rule)}: {reason}" if rule.get("items") else reason


def reasons_by_item(rules: Iterable[Fired]) -> list[str]:
    """A line for each item, in the order of its list, and then one for each of the other rules."""
    by_list: dict[str, dict[int, list[str]]] = {}
    others = []
    for rule in rules:
        reason = rule["reason"] or f"The rule {rule['id']} applies."
        for position in rule.get("items", ()):
            by_list.setdefault(rule["list"], {}).setdefault(position, []).append(reason)
        others += [] if rule.get("items") else [reason]
    return [
        f"{words(name)}, item {position}: {' '.join(reasons)}"
        for name, items in by_list.items()
        for position, reasons in sorted(items.items())
    ] + others
