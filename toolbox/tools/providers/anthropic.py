"""Anthropic's definitions. Its strict mode has limits on all the strict tools of a request together."""

from collections.abc import Sequence
from copy import deepcopy

from access.api.openapi import Schema
from access.endpoints import Endpoint
from toolbox.guard.json_schema import types_of
from toolbox.tools.providers.dialects import ANTHROPIC, subschemas

MAX_STRICT_TOOLS = 20
MAX_OPTIONAL = 24
MAX_UNIONS = 16


def _optional(schema: Schema) -> list[tuple[Schema, str]]:
    """Each optional parameter, as its object and its name. The outermost come first."""
    parts = [part for part, _ in sorted(subschemas(schema), key=lambda found: found[1])]
    return [(part, key) for part in parts for key in part.get("properties", ()) if key not in part.get("required", ())]


def _fits(written: Sequence[Schema]) -> bool:
    optional = sum(len(_optional(schema)) for schema in written)
    unions = sum("anyOf" in part or len(types_of(part)) > 1 for schema in written for part, _ in subschemas(schema))
    return len(written) <= MAX_STRICT_TOOLS and optional <= MAX_OPTIONAL and unions <= MAX_UNIONS


def _has_default(schema: Schema) -> bool:
    """One that the description states."""
    return schema.get("default") not in (None, "", [], {})


def _with_fewer_optional(schema: Schema) -> Schema:
    """Requires those that are too many. The model writes such a parameter's default, or else null."""
    schema = deepcopy(schema)
    optional = _optional(schema)
    optional.sort(key=lambda found: not _has_default(found[0]["properties"][found[1]]))
    for owner, name in optional[: max(len(optional) - MAX_OPTIONAL, 0)]:
        owner["required"] = [*owner.get("required", ()), name]
        part = owner["properties"][name]
        kinds = [each for each in types_of(part) if each != "null"]
        part["type"] = kinds if kinds and _has_default(part) else [*kinds, "null"]
    return schema


def _definition(tool: Endpoint) -> Schema:
    named = {"name": tool.name, "description": tool.description}
    if _fits([written := ANTHROPIC.write(tool.input_schema)]):
        return named | {"input_schema": written}
    if _fits([tighter := ANTHROPIC.write(_with_fewer_optional(tool.input_schema))]):
        return named | {"input_schema": tighter}
    return named | {"input_schema": written, "strict": False}


def define(tools: Sequence[Endpoint]) -> list[Schema]:
    """Each can be made strict by itself, unless it says `"strict": false`."""
    return [_definition(tool) for tool in tools]


def define_strict(tools: Sequence[Endpoint]) -> list[Schema]:
    """In order, each is strict if the request still has room for it."""
    defined = define(tools)
    chosen: list[Schema] = []
    for each in defined:
        each["strict"] = _fits([*chosen, each["input_schema"]])
        if each["strict"]:
            chosen.append(each["input_schema"])
    return defined
