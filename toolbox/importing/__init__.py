"""Reading tools from an OpenAPI document or a list of tools. What a file claims about risk is never read."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from access.refusals import TooLarge
from dmn import jsontext
from toolbox.actions.toolsets import MAX_BYTES, MAX_TEXT, MAX_TOOLS, faults
from toolbox.guard.schemas import BadSchema
from toolbox.importing import documents, operations
from toolbox.importing.documents import unreadable
from toolbox.models import ASK_HUMAN, Tool

_SCHEMA_KEYS = ("inputSchema", "input_schema", "parameters")


@dataclass
class Found:
    tools: dict[str, Tool] = field(default_factory=dict)
    # What could not become a tool, each with its cause.
    skipped: list[str] = field(default_factory=list)
    size: int = 0

    @contextmanager
    def trying(self, what: str) -> Iterator[None]:
        try:
            yield
        except BadSchema as bad:
            self.skipped.append(f"{what[:200]}: {bad.detail}")
        if len(self.tools) + len(self.skipped) > MAX_TOOLS or self.size > MAX_BYTES:
            raise unreadable(f"The file gives more than {MAX_TOOLS:,} tools, or {MAX_BYTES:,} bytes of schemas.")

    def add(self, tool: Tool) -> None:
        self.size += len(jsontext.write(tool.parameters))
        tool.description = tool.description[:MAX_TEXT]
        if tool.name in self.tools or tool.name == ASK_HUMAN:
            raise BadSchema("", f"Another tool is already called `{tool.name}`.")
        for at, detail in faults(tool):
            raise BadSchema(at, f"{detail} (At {at[1:]}.)")
        self.tools[tool.name] = tool


def read(data: bytes) -> Found:
    if len(data) > MAX_BYTES:
        raise TooLarge("too_large", f"A file of tools can have {MAX_BYTES:,} bytes.")
    document, found = documents.read(data), Found()
    if isinstance(document, dict) and document.keys() & {"openapi", "swagger"}:
        _read_operations(document, found)
    else:
        for number, entry in enumerate(_entries(document), 1):
            tool = _listed(entry)
            with found.trying(f"tool {number} ({tool.name or 'no name'})"):
                found.add(tool)
    if not found.tools:
        raise unreadable(" ".join(["The file holds no tool that can be imported.", *found.skipped[:5]]))
    return found


def _read_operations(document: dict[str, Any], found: Found) -> None:
    for path, item in operations.paths(document):
        methods = []
        with found.trying(path):
            methods = operations.methods(document, item)
        for method in methods:
            with found.trying(f"{method.upper()} {path}"):
                found.add(operations.Operation(document, path, item, method).tool())


def _entries(document: Any) -> list[Any]:
    """The tools of MCP's `tools/list`: its whole reply, its result, or the bare list."""
    for key in ("result", "tools"):
        if isinstance(document, dict):
            document = document.get(key, document)
    if not isinstance(document, list):
        raise unreadable("This is neither an OpenAPI document, which has `openapi`, nor a list of `tools`.")
    return document


def _listed(entry: Any) -> Tool:
    if isinstance(entry, dict):
        entry = entry.get("function", entry)
    if not isinstance(entry, dict) or not isinstance(entry.get("name"), str):
        return Tool()
    examples = entry.get("examples")
    return Tool(
        name=entry["name"].strip(),
        description=str(entry.get("description") or entry.get("title") or "").strip(),
        parameters=next((entry[key] for key in _SCHEMA_KEYS if entry.get(key) is not None), {}),
        examples=[each for each in examples if isinstance(each, str)] if isinstance(examples, list) else [],
    )
