"""The way back: a call made under a dialect's schema, as the tool's own schema wants it."""

from contextlib import suppress
from typing import Any

from access.api.openapi import Schema
from access.refusals import Invalid
from dmn import Error, jsontext
from toolbox.guard.json_schema import types_of
from toolbox.tools.providers.dialects import is_map


def decode_arguments(value: Any, schema: Schema, at: str = "") -> Any:
    """Reads the JSON text that stands for what a dialect cannot describe. The tool's route checks all else."""
    if isinstance(value, dict) and (properties := schema.get("properties")):
        return {
            name: decode_arguments(item, properties[name], at + jsontext.pointer(name)) if name in properties else item
            for name, item in value.items()
        }
    if isinstance(value, list) and "array" in types_of(schema):
        return [decode_arguments(item, schema.get("items", {}), f"{at}/{index}") for index, item in enumerate(value)]
    if isinstance(value, str) and is_map(schema):
        try:
            return jsontext.read(value.encode()) if value.strip() else None
        except Error as error:
            raise Invalid.at(
                at, "bad_json", f"{at} must be a JSON object, or the text of one. {error.message}"
            ) from None
    if isinstance(value, str) and not types_of(schema) and value.lstrip().startswith(("{", "[")):
        with suppress(Error):
            return jsontext.read(value.encode())
    return value
