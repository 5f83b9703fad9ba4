"""OpenAPI pieces. A reply's Struct is its one definition: it is both what is sent and what is described."""

from typing import Any

import msgspec

from access.api.requests import MAX_NAME, MAX_TOOL_WAIT, MAX_WAIT

type Schema = dict[str, Any]

PROBLEM: Schema = {
    "description": "A problem that names its cause.",
    "content": {"application/problem+json": {"schema": {"$ref": "#/components/schemas/Problem"}}},
}


def schema_of(shape: Any) -> Schema:
    """The JSON Schema of a type, with no `$ref`."""
    schema = msgspec.json.schema(shape)
    definitions = schema.pop("$defs", {})

    def inline(part: Any) -> Any:
        if isinstance(part, list):
            return [inline(item) for item in part]
        if not isinstance(part, dict):
            return part
        if (places := part.get("prefixItems")) and all(place == places[0] for place in places):
            # Many tools that read OpenAPI do not know `prefixItems`.
            part = {key: value for key, value in part.items() if key != "prefixItems"} | {"items": places[0]}
        if part.get("type") == "object" and not part.keys() & {"properties", "additionalProperties"}:
            # Generators of types would take it for an object with no members.
            part = part | {"additionalProperties": True}
        target = definitions[part["$ref"].rpartition("/")[2]] if "$ref" in part else {}
        return {key: inline(value) for key, value in (target | part).items() if key not in ("$ref", "discriminator")}

    result: Schema = inline(schema)
    return result


def with_properties(schema: Schema, /, **properties: Schema) -> Schema:
    return schema | {"properties": schema["properties"] | properties}


def nullable(schema: Schema) -> Schema:
    return {"anyOf": [schema, {"type": "null"}]}


def json_content(description: str, schema: Schema) -> Schema:
    return {"description": description, "content": {"application/json": {"schema": schema}}}


def parameter(name: str, place: str, description: str, **schema: object) -> Schema:
    return {"name": name, "in": place, "required": place == "path", "description": description, "schema": schema}


IDEMPOTENCY_KEY = parameter(
    "Idempotency-Key",
    "header",
    "Any unique text. A retry with the same key gets the first reply, and nothing is done twice.",
    type="string",
    maxLength=MAX_NAME,
)
REFERENCE = parameter(
    "reference",
    "query",
    "Your own name for the business request, such as a ticket. Asking again under it gives the same approval.",
    type="string",
    maxLength=MAX_NAME,
)
# A tool has no query, so it takes the reference in its body.
TOOL_REFERENCE = REFERENCE["schema"] | {"description": REFERENCE["description"]}
SLUG = parameter("slug", "path", "Its name, as in its address.", type="string")
WAIT = parameter(
    "wait", "query", f"Seconds to wait for the outcome; at most {MAX_WAIT} count.", type="number", minimum=0
)
# A tool's `wait`, which is in its body. A longer one is taken too, and gets the limit.
TOOL_WAIT = {"minimum": 0, "maximum": MAX_TOOL_WAIT}
