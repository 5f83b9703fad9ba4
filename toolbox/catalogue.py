"""The one catalogue of a caller's tools. The OpenAPI document, the providers' definitions and MCP all read it.

Nothing that depends on a rule set is cached, so a publish shows in the next list.
"""

from typing import NamedTuple

import decisions.api.operations
import toolbox.front
from access.api.schemas import Schema
from access.models import Account
from access.roles import CALLERS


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
    if not caller.may(*CALLERS):
        return []
    return _entries(decisions.api.operations.describe_routes(caller, as_tools=True, **lookup))


def tools(caller: Account) -> list[Entry]:
    if not caller.may(*CALLERS):
        return []
    return decision_tools(caller) + _entries(toolbox.front.describe_routes())
