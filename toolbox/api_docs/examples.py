"""An example for each JSON request of the OpenAPI document. Swagger UI's own would fill every field with nonsense."""

from typing import Any

from access.api.openapi import Schema
from access.api.samples import sample
from access.endpoints import Endpoint

_JSON = "application/json"
_PARAMETERS = {"type": "object", "properties": {"order_id": {"type": "string"}}, "required": ["order_id"]}
_TOOL = {"name": "order_status", "description": "Look up where an order is."}
_REQUEST = {"request": "Where is my parcel?"}
_NO_FIT = {"request": "What will the weather be?", "tool": None}
_QUESTION = {"reason": "May I promise delivery by Friday?"}
# By operation, where the required members alone are refused, or teach nothing.
_BODIES: dict[str, Any] = {
    "put_holds": [{"when": "true", "reason": "A person checks every outcome."}],
    "put_guarantees": [{"name": "There is always an answer", "when": "true", "then": "result != null"}],
    "send_back": {"comment": "The limit should stay at 500."},
    "amend": {"changes": {"amount": 150}, "comment": "Only a part of it is due."},
    "reject": {"comment": "The receipt is missing."},
    "put_toolset": {"tools": [_TOOL | {"parameters": _PARAMETERS}]},
    "import_tools": {"tools": [_TOOL | {"inputSchema": _PARAMETERS}]},
    "select_tools": _REQUEST,
    "select_decisions": _REQUEST,
    "correct_selection": _NO_FIT,
    "report_on_selection": {"requests": [_NO_FIT]},
    "erase": {"fact": "email", "value": "name@example.com", "dry_run": True},
    "ask_human": _QUESTION,
    "call_tool": _QUESTION,
}


def with_examples(document: Schema, decide: Endpoint | None) -> Schema:
    """`decide` is that of one of the caller's rule sets. Operations are shared, so those that change are copied."""
    bodies = dict(_BODIES)
    # Only calls get a name for their path: with one, a single click could overwrite a draft or a toolset.
    names = {"call_tool": "ask_human"}
    if decide and decide.body:
        slug, facts = decide.params["slug"], decide.body.example
        bodies |= {"decide_many": {"items": [facts]}, "decide": {"ruleset": slug, "facts": facts}}
        names |= {"decide_many": slug, "ask_missing": slug}

    def filled(operation: Schema) -> Schema:
        id, request = operation["operationId"], operation.get("requestBody", {})
        content = request.get("content", {})
        if _JSON not in content or content[_JSON].keys() & {"example", "examples"}:
            return operation
        body = bodies[id] if id in bodies else sample(content[_JSON]["schema"], root=document)
        changed = {"requestBody": request | {"content": content | {_JSON: content[_JSON] | {"example": body}}}}
        if id in names:
            named = {"example": names[id]}
            changed["parameters"] = [each | named if each["in"] == "path" else each for each in operation["parameters"]]
        return operation | changed

    paths = {path: {name: filled(each) for name, each in item.items()} for path, item in document["paths"].items()}
    return document | {"paths": paths}
