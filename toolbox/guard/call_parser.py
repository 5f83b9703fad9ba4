"""Finding the one call in what a model emitted. Nothing is repaired or guessed."""

import json
import re
from collections.abc import Iterator
from typing import Any

from dmn import Error, jsontext

# In a denial, these words come before any value of an argument. Lists cut the text there.
BUT_GOT = ", but got "
_SHAPE = 'Send one call as JSON: {"tool": "its_name", "args": {...}}.'
_NAMES = ("tool", "name", "tool_name")
_ARGUMENTS = ("args", "arguments", "input", "parameters", "tool_input")
# The members in which providers wrap a call or a list of them, and a whole reply.
_WRAPPERS = ["function", "function_call", "functionCall", "toolUse", "tool_call", "tool_calls"]
_WRAPPERS += ["content", "parts", "message", "output", "choices", "candidates"]
_LABELS = {"type", "id", "call_id", "toolUseId", "index", "status"}

_THOUGHTS = re.compile(r"\s*<(think|thinking)>.*?</\1>", re.DOTALL)
# What is meant as an object or a list of them, well formed or not. `{name}` in a sentence is neither.
_START = re.compile(r"""(?:\[\s*+)?\{\s*+(?:["'\\/\u201c\u201d]|\w++\s*+:|\Z)""")
_CONTINUES = re.compile(r"""\s*+(?:\}|,\s*+"[^"]*+"\s*+:)""")
_extent = json.JSONDecoder(parse_int=str, parse_float=str)


class Denial(Exception):
    """The call is denied. The text tells the model what to mend."""


def quoted(value: object) -> str:
    text = jsontext.write(value).decode()
    return text if len(text) <= 80 else text[:80] + "…"


def read(emitted: object) -> tuple[str, dict[str, Any]]:
    """The tool's name, and the arguments."""
    # The documented form needs no search.
    if type(emitted) is dict and emitted.keys() == {"tool", "args"} and type(emitted["tool"]) is str:
        return emitted["tool"], _arguments(emitted["args"])
    calls = list(_calls(list(_in_text(emitted)) if isinstance(emitted, str) else emitted))
    if not calls:
        raise Denial(f"There is no tool call in this: it has no JSON object that names a tool. {_SHAPE}")
    if len(calls) > 1:
        raise Denial(f"This holds {len(calls)} tool calls. Send one at a time.")
    call = calls[0]
    names, given = [call[key] for key in _NAMES if key in call], [call[key] for key in _ARGUMENTS if key in call]
    if not isinstance(names[0], str) or any(name != names[0] for name in names):
        raise Denial(f"The call must name one tool, as text. {_SHAPE}")
    if len(given) > 1:
        raise Denial(f"The call gives its arguments more than once. {_SHAPE}")
    if not given and (stray := [key for key in call if key not in {*_NAMES, *_LABELS}]):
        raise Denial(f"The call has {quoted(stray[0])} but no `args`. {_SHAPE}")
    return names[0], _arguments(given[0] if given else None)


def _arguments(given: object) -> dict[str, Any]:
    if isinstance(given, str):
        given = _decoded(given, "The arguments cannot be read.") if given.strip() else None
    if given is not None and not isinstance(given, dict):
        raise Denial(f"The arguments must be one JSON object{BUT_GOT}{quoted(given)}. {_SHAPE}")
    return given or {}


def _calls(value: object) -> Iterator[dict[str, Any]]:
    if isinstance(value, list):
        for item in value:
            yield from _calls(item)
    elif isinstance(value, dict):
        wrapped = [call for key in _WRAPPERS if key in value for call in _calls(value[key])]
        yield from wrapped
        # Beside a wrapped call, a bare `name` is the speaker's.
        if any(key in value for key in _NAMES) and (not wrapped or any(key in value for key in ("tool", *_ARGUMENTS))):
            yield value


def _in_text(text: str) -> Iterator[Any]:
    """Each JSON value among the prose and the fences. One broken value spoils all, since it may be the real call."""
    thoughts = _THOUGHTS.match(text)
    position = thoughts.end() if thoughts else 0
    while start := _START.search(text, position):
        try:
            _, position = _extent.raw_decode(text, start.start())
        except json.JSONDecodeError as error:
            cut_off = error.msg.startswith("Unterminated") or not text[error.pos :].strip("` \r\n")
            cause = "it is cut off" if cut_off else f"{error.msg} (line {error.lineno}, column {error.colno})"
            raise Denial(f"The call is not valid JSON: {cause}. {_SHAPE}") from None
        except RecursionError:
            raise Denial(f"The JSON is nested more than {jsontext.MAX_NESTING} levels deep.") from None
        if _CONTINUES.match(text, position):
            raise Denial(f"The call is not valid JSON: it goes on after its closing brace. {_SHAPE}")
        yield _decoded(text[start.start() : position], "The call cannot be read.")


def _decoded(text: str, lead: str) -> Any:
    try:
        return jsontext.read(text.encode())
    except Error as error:
        raise Denial(f"{lead} {error.message}") from None
