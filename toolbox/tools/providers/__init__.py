"""The catalogue as each model provider's `tools`, ready to be put into a request."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from access.api.openapi import Schema
from access.endpoints import Endpoint
from toolbox.tools.providers import anthropic, dialects

type Define = Callable[[Sequence[Endpoint]], list[Schema]]


def _openai_function(tool: Endpoint) -> Schema:
    parameters = dialects.OPENAI.write(tool.input_schema)
    strict = dialects.within_openai_sizes(parameters)
    return {"name": tool.name, "description": tool.description, "parameters": parameters, "strict": strict}


def _openai(tools: Sequence[Endpoint]) -> list[Schema]:
    return [{"type": "function", "function": _openai_function(tool)} for tool in tools]


def _openai_responses(tools: Sequence[Endpoint]) -> list[Schema]:
    return [{"type": "function", **_openai_function(tool)} for tool in tools]


def _gemini_function(tool: Endpoint) -> Schema:
    function: Schema = {"name": tool.name, "description": tool.description}
    # It refuses an object with no properties.
    if tool.input_schema["properties"]:
        function["parameters"] = dialects.GEMINI.write(tool.input_schema)
    return function


def _gemini(tools: Sequence[Endpoint]) -> list[Schema]:
    return [{"functionDeclarations": [_gemini_function(tool) for tool in tools]}] if tools else []


def _bedrock(tools: Sequence[Endpoint]) -> list[Schema]:
    return [
        {"toolSpec": {"name": tool.name, "description": tool.description, "inputSchema": {"json": tool.input_schema}}}
        for tool in tools
    ]


class Provider(NamedTuple):
    define: Define
    # In one request.
    max_tools: int | None = None
    # Where strict mode is the caller's choice.
    define_strict: Define | None = None


PROVIDERS = {
    "openai": Provider(_openai, 128),
    "openai-responses": Provider(_openai_responses, 128),
    "anthropic": Provider(anthropic.define, define_strict=anthropic.define_strict),
    "gemini": Provider(_gemini, 512),
    "bedrock": Provider(_bedrock),
}
