"""The facts and outputs that published versions have."""

from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import QuerySet

from audit.paging import scan
from decisions.models import Version
from decisions.records.values import SearchTerm, fold_name, steps
from dmn.types import Schema


def signatures(versions: QuerySet[Version]) -> Iterator[dict[str, Any]]:
    """The newest first."""
    return (each.signature for each in scan(versions.only("ruleset", "signature"), 100, descending=True))


def check_fact(versions: QuerySet[Version], name: str, typed: str) -> None:
    """Some version must have this fact, with a type that the typed value can be of."""
    path, wanted, expected = steps(name), SearchTerm.read(typed), ""
    others: set[str] = set()
    for signature in signatures(versions):
        if (schema := _at(signature["facts"], path, others)) is not None:
            if not typed or not (instead := wanted.expected_by(schema)):
                return
            expected = expected or instead
    if expected:
        raise ValidationError({"value": f"“{typed}” cannot be a value of {name}. Write {expected}."})
    near = get_close_matches(name[:100], others, 3)
    hint = f" Did you mean {' or '.join(near)}?" if near else ""
    raise ValidationError({"fact": f"No published version has a fact “{name}”.{hint}"})


def _at(schema: Schema, path: list[str], others: set[str], above: str = "") -> Schema | None:
    """The schema at this path. Where the path leaves the schema, the names that are there go into `others`."""
    while "items" in schema:
        schema = schema["items"]
    if not path:
        return schema
    fields: dict[str, Schema] = schema.get("properties", {})
    for key, field in fields.items():
        if fold_name(key) == path[0]:
            return _at(field, path[1:], others, f"{above}{key}.")
    if schema.get("type", "object") == "object" and schema.get("additionalProperties", True):
        return {}
    others.update(above + key for key in fields)
    return None
