"""The one catalogue of a caller's tools. The OpenAPI document, the providers' definitions and MCP all read it.

Nothing that depends on a rule set is cached, so a publish shows in the next list.
"""

import re
from collections.abc import Mapping
from difflib import get_close_matches

from access.authorization import is_allowed
from access.endpoints import Endpoint
from access.models import Account
from access.refusals import Invalid, NotFound
from decisions.api.endpoints import DECIDE
from decisions.api.variants import for_each_ruleset, published
from decisions.tool_names import shortened
from toolbox.endpoints import ENDPOINTS
from toolbox.tools import overflow
from toolbox.tools.builtin import MISSING_FACTS, with_choices

# Room for the tools that are always there.
LEAST_LIMIT = 10

# What is listed after the rule sets' own tools. `missing_facts` serves those, so it comes first.
_OTHERS = sorted(
    (each for each in ENDPOINTS if each.tool and each not in (DECIDE, *overflow.ENDPOINTS)),
    key=lambda each: each is not MISSING_FACTS,
)


def _expanded(endpoints: list[Endpoint], caller: Account) -> list[Endpoint]:
    allowed = (each for each in endpoints if is_allowed(caller, each.permission))
    return [tool for each in allowed for tool in each.variants(caller, as_tool=True)]


def decision_tools(caller: Account) -> list[Endpoint]:
    """One for each published rule set that the caller may call."""
    return _expanded([DECIDE], caller)


def tools(caller: Account, limit: int | None = None) -> list[Endpoint]:
    """With more than `limit`, the newest rule sets share two tools."""
    deciding, others = decision_tools(caller), _expanded(_OTHERS, caller)
    if limit is None or len(deciding) + len(others) <= limit:
        return deciding + others
    # By age, so that a new rule set takes no tool away from an agent.
    room = limit - len(others) - len(overflow.ENDPOINTS)
    oldest = set(published(caller).order_by("pk").values_list("tool", flat=True)[:room])
    newest = [tool.params["slug"] for tool in deciding if tool.name not in oldest]
    shared = [with_choices(each, newest) for each in overflow.ENDPOINTS]
    return [tool for tool in deciding if tool.name in oldest] + shared + others


def limit_in(query: Mapping[str, str]) -> int | None:
    """The `max_tools` of a request for a list."""
    if (text := query.get("max_tools")) is None:
        return None
    if not re.fullmatch("[0-9]{1,9}", text) or int(text) < LEAST_LIMIT:
        raise Invalid.at("", "bad_limit", f"`max_tools` must be a whole number, {LEAST_LIMIT} or more.")
    return int(text)


def find(caller: Account, name: str) -> Endpoint:
    """Expands only what may bear the name, so that a call costs no more with many rule sets than with one."""
    if name.startswith("decide_") and name.isprintable():
        name = shortened(name)
        candidates = for_each_ruleset(DECIDE, caller, True, tool=name)
    else:
        alike = [each for each in _OTHERS if name.startswith(each.name.partition("{")[0])]
        candidates = _expanded(alike, caller) + overflow.ENDPOINTS
    for tool in candidates:
        if tool.name == name:
            return tool
    nearest = ", ".join(get_close_matches(name[:100], [tool.name for tool in tools(caller)], 10, 0))
    raise NotFound("no_tool", f"There is no tool `{name[:100]}`. The nearest names are: {nearest}.")
