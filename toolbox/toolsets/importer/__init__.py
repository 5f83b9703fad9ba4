"""Reading tools from an OpenAPI document or a list of tools. What a file claims about risk is never read."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from access.refusals import TooLarge
from dmn import jsontext
from toolbox.guard import anchors
from toolbox.guard.json_schema import BadSchema
from toolbox.models import ASK_HUMAN, Tool
from toolbox.toolsets.changes.checks import MAX_BYTES, MAX_TEXT, MAX_TOOLS, faults
from toolbox.toolsets.importer import documents, operations
from toolbox.toolsets.importer.documents import unreadable

_SCHEMA_KEYS = ("inputSchema", "input_schema", "parameters")


@dataclass
class ImportResult:
    tools: dict[str, Tool] = field(default_factory=dict)
    # What could not become a tool, each with its cause.
    skipped: list[str] = field(default_factory=list)
    # Where in the file each tool stands.
    sources: dict[str, str] = field(default_factory=dict)
    size: int = 0

    @contextmanager
    def skip_on_error(self, what: str) -> Iterator[None]:
        try:
            yield
        except BadSchema as bad:
            self.skipped.append(f"{what[:200]}: {bad.detail}")
        except RecursionError:
            self.skipped.append(f"{what[:200]}: Its `$ref`s are chained too deeply.")
        _check_size(len(self.tools) + len(self.skipped), self.size)

    def add(self, what: str, tool: Tool) -> None:
        self.size += len(jsontext.write(tool.parameters))
        tool.description = tool.description[:MAX_TEXT]
        if not tool.name:
            raise BadSchema("", "It has no name.")
        if tool.name in self.tools or tool.name == ASK_HUMAN:
            raise BadSchema("", f"Another tool is already called `{tool.name}`.")
        tool.imported = {"name": tool.name, "description": tool.description, "parameters": tool.parameters}
        self.tools[tool.name], self.sources[tool.name] = tool, what

    def drop_faulty(self) -> None:
        """This is slow, so it waits until the whole file is known to be within the limits."""
        for name, tool in list(self.tools.items()):
            if fault := next(faults(tool), None):
                self.skipped.append(f"{self.sources[name][:200]}: {fault[1]} (At {fault[0][1:]}.)")
                del self.tools[name]


def _check_size(tools: int, size: int = 0) -> None:
    if tools > MAX_TOOLS or size > MAX_BYTES:
        raise unreadable(f"The file gives more than {MAX_TOOLS:,} tools, or {MAX_BYTES:,} bytes of schemas.")


def read(data: bytes) -> ImportResult:
    if len(data) > MAX_BYTES:
        raise TooLarge("too_large", f"A file of tools can have {MAX_BYTES:,} bytes.")
    document, found = documents.read(data), ImportResult()
    if isinstance(document, dict) and document.keys() & {"openapi", "swagger"}:
        _read_operations(document, found)
    else:
        _read_list(document, found)
    found.drop_faulty()
    if not found.tools:
        raise unreadable(" ".join(["The file holds no tool that can be imported.", *found.skipped[:5]]))
    return found


def _read_operations(document: dict[str, Any], found: ImportResult) -> None:
    listed = []
    for path, item in operations.paths(document):
        with found.skip_on_error(path):
            listed += [(path, item, method) for method in operations.methods(document, item)]
    _check_size(len(listed))
    anchors.resolve(document)
    for path, item, method in listed:
        what = f"{method.upper()} {path}"
        with found.skip_on_error(what):
            found.add(what, operations.Operation(document, path, item, method).tool(found.tools))


def _read_list(document: Any, found: ImportResult) -> None:
    """The tools of MCP's `tools/list`: its whole reply, its result, or the bare list."""
    for key in ("result", "tools"):
        if isinstance(document, dict):
            document = document.get(key, document)
    if not isinstance(document, list):
        raise unreadable("This is neither an OpenAPI document, which has `openapi`, nor a list of `tools`.")
    _check_size(len(document))
    for number, tool in enumerate(map(_listed, document), 1):
        what = f"tool {number} ({tool.name or 'no name'})"
        with found.skip_on_error(what):
            found.add(what, tool)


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
