"""The one catalogue of a caller's tools. The OpenAPI document, the providers' definitions and MCP all read it.

Nothing that depends on a rule set is cached, so a publish shows in the next list.
"""

import re
import threading
from collections.abc import Mapping
from difflib import get_close_matches
from functools import cache
from typing import NamedTuple

from cachetools import LRUCache, cached

import decisions.api.operations
import optimizer.api.operations
import toolbox.tools.builtin
from access.api.openapi import Schema
from access.authorization import Permission, authorize, is_allowed
from access.models import Account
from access.refusals import Invalid, NotFound
from decisions.models import RuleSet
from decisions.tool_names import shortened
from toolbox.tools import overflow

# Room for the tools that are always there.
LEAST_LIMIT = 10


class Entry(NamedTuple):
    """A tool is a POST whose whole input is its body."""

    # Below the API's prefix.
    path: str
    # As OpenAPI describes it.
    operation: Schema

    @property
    def name(self) -> str:
        return str(self.operation["operationId"])

    @property
    def summary(self) -> str:
        return str(self.operation["summary"])

    @property
    def description(self) -> str:
        return str(self.operation.get("description") or self.summary)

    @property
    def input_schema(self) -> Schema:
        return _json_schema(self.operation["requestBody"])

    @property
    def reply_schemas(self) -> list[Schema]:
        """Those of the replies that are no problem."""
        return [_json_schema(reply) for status, reply in self.operation["responses"].items() if status.startswith("2")]


def _json_schema(part: Schema) -> Schema:
    schema: Schema = part["content"]["application/json"]["schema"]
    return schema


def _entries(paths: Schema) -> list[Entry]:
    return [Entry(path, methods["post"]) for path, methods in paths.items()]


def decision_tools(caller: Account, **lookup: str) -> list[Entry]:
    """One for each published rule set that the caller may call."""
    if not is_allowed(caller, Permission.CALL):
        return []
    return _entries(decisions.api.operations.describe_routes(caller, as_tools=True, **lookup))


@cached(LRUCache(64), key=lambda caller: caller.scopes, lock=threading.Lock())
def _planning_tools(caller: Account) -> list[Entry]:
    return _entries(optimizer.api.operations.describe_routes(caller, as_tools=True))


@cache
def _constant_tools() -> list[Entry]:
    return _entries(toolbox.tools.builtin.describe_routes())


def tools(caller: Account, most: int | None = None) -> list[Entry]:
    """With more than `most`, the newest rule sets share two tools. The entries are shared: do not change them."""
    if not is_allowed(caller, Permission.CALL):
        return []
    deciding = decision_tools(caller)
    missing = toolbox.tools.builtin.describe_missing([tool.path for tool in deciding])
    others = _entries(missing) + _planning_tools(caller) + _constant_tools()
    if most is None or len(deciding) + len(others) <= most:
        return deciding + others
    # By age, so that a new rule set takes no tool away from an agent.
    rank = dict(RuleSet.objects.values_list("tool", "pk"))
    oldest = set(sorted((tool.name for tool in deciding), key=rank.__getitem__)[: most - len(others) - 2])
    sharing = overflow.describe_routes([tool.path for tool in deciding if tool.name not in oldest])
    return [tool for tool in deciding if tool.name in oldest] + _entries(sharing) + others


def limit_in(query: Mapping[str, str]) -> int | None:
    """The `max_tools` of a request for a list."""
    if (text := query.get("max_tools")) is None:
        return None
    if not re.fullmatch("[0-9]{1,9}", text) or int(text) < LEAST_LIMIT:
        raise Invalid.at("", "bad_limit", f"`max_tools` must be a whole number, {LEAST_LIMIT} or more.")
    return int(text)


def named(caller: Account, name: str) -> Entry:
    """Looks where it is cheap first, so that a call costs no more with many rule sets than with one."""
    authorize(caller, Permission.CALL)
    if name.startswith("decide_") and name.isprintable():
        name = shortened(name)
        likely = decision_tools(caller, tool=name)
    elif name in overflow.NAMES:
        likely = _entries(overflow.describe_routes([]))
    else:
        likely = _planning_tools(caller) if name.startswith("optimize_") else _constant_tools()
    by_name = {tool.name: tool for tool in likely}
    if name not in by_name:
        by_name = {tool.name: tool for tool in tools(caller)}
    if name not in by_name:
        nearest = ", ".join(get_close_matches(name[:100], by_name, 10, 0))
        raise NotFound("no_tool", f"There is no tool `{name[:100]}`. The nearest names are: {nearest}.")
    return by_name[name]
