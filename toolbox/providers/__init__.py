"""The catalogue as each model provider's `tools`, ready to be put into a request."""

from collections.abc import Callable, Sequence

from access.api.schemas import Schema
from toolbox.catalogue import Entry
from toolbox.providers import dialects


def _openai_function(tool: Entry) -> Schema:
    parameters = dialects.OPENAI.write(tool.input_schema)
    strict = dialects.within_openai_sizes(parameters)
    return {"name": tool.name, "description": tool.description, "parameters": parameters, "strict": strict}


def _openai(tools: Sequence[Entry]) -> list[Schema]:
    return [{"type": "function", "function": _openai_function(tool)} for tool in tools]


def _openai_responses(tools: Sequence[Entry]) -> list[Schema]:
    return [{"type": "function", **_openai_function(tool)} for tool in tools]


def _anthropic(tools: Sequence[Entry]) -> list[Schema]:
    """Each schema suits strict mode. The caller turns that on, because a request may have only so many strict tools."""
    return [
        {
            "name": tool.name,
            "description": tool.description,
            "input_schema": dialects.ANTHROPIC.write(tool.input_schema),
        }
        for tool in tools
    ]


def _gemini_function(tool: Entry) -> Schema:
    function: Schema = {"name": tool.name, "description": tool.description}
    # It refuses an object with no properties.
    if tool.input_schema["properties"]:
        function["parameters"] = dialects.GEMINI.write(tool.input_schema)
    return function


def _gemini(tools: Sequence[Entry]) -> list[Schema]:
    return [{"functionDeclarations": [_gemini_function(tool) for tool in tools]}] if tools else []


def _bedrock(tools: Sequence[Entry]) -> list[Schema]:
    return [
        {"toolSpec": {"name": tool.name, "description": tool.description, "inputSchema": {"json": tool.input_schema}}}
        for tool in tools
    ]


PROVIDERS: dict[str, Callable[[Sequence[Entry]], list[Schema]]] = {
    "openai": _openai,
    "openai-responses": _openai_responses,
    "anthropic": _anthropic,
    "gemini": _gemini,
    "bedrock": _bedrock,
}
