"""Whether one schema lets nothing pass that another denies. Where that is not plain to see, the answer is no."""

from typing import Any

from access.api.openapi import Schema
from dmn import jsontext
from toolbox.guard import json_schema
from toolbox.guard.json_schema import LIMITS, LOWER_BOUNDS, UPPER_BOUNDS
from toolbox.guard.validation import is_multiple
from toolbox.toolsets.changes.differences import equal

# Where an object has only these, the guard denies exactly the members that it does not list.
_PLAIN = {"properties", "required", "additionalProperties", "items", "default", *LIMITS}
# A narrower schema in one of these makes the whole narrower. In `not`, `if` or `oneOf` it may make it wider.
_NARROWING = {"properties", "items", "prefixItems", "allOf", "$ref"}


def is_subschema(new: Schema, old: Schema) -> bool:
    try:
        comparison = _Comparison(json_schema.prepare(new), json_schema.prepare(old))
        return comparison.within(comparison.new_root, comparison.old_root, exact=False, alone=True)
    except RecursionError:
        return False


def is_as_strict(keyword: str, new: Any, old: Any) -> bool:
    """Whether the new setting of a keyword in LIMITS is at least as strict."""
    if keyword in LOWER_BOUNDS | UPPER_BOUNDS:
        return bool(new >= old if keyword in LOWER_BOUNDS else new <= old)
    match keyword:
        case "type":
            now, before = (set(json_schema.types_of({keyword: each})) for each in (new, old))
            return now <= before | ({"integer"} if "number" in before else set())
        case "enum":
            return set(map(jsontext.canonical, new)) <= set(map(jsontext.canonical, old))
        case "multipleOf":
            return is_multiple(new, old)
    return equal(new, old)


def _binding(schema: Any) -> Schema:
    """Without the notes, but for the default, which rules see. A schema that is `false` is one that nothing fits."""
    if not isinstance(schema, dict):
        return {} if schema else {"enum": []}
    return {key: value for key, value in schema.items() if key in json_schema.BINDING or key == "default"}


class _Comparison:
    def __init__(self, new_root: Schema, old_root: Schema) -> None:
        self.new_root, self.old_root = new_root, old_root
        self.begun: set[object] = set()

    def within(self, new: Any, old: Any, *, exact: bool, alone: bool) -> bool:
        """With `exact`, they must mean the same. `alone` says that no other part describes the same value."""
        pair = (id(new), id(old), exact, alone)
        # One failure ends the whole comparison, so a pair that was met before has passed or is under way.
        if pair in self.begun:
            return True
        self.begun.add(pair)
        new, old = _binding(new), _binding(old)
        keywords = new.keys() | old.keys()
        plain = keywords <= _PLAIN and new.get("additionalProperties", False) is False
        alone = alone and not exact and (plain or keywords == {"$ref"})
        return all(self.keyword(each, new, old, exact=exact, alone=alone) for each in keywords)

    def keyword(self, keyword: str, new: Schema, old: Schema, *, exact: bool, alone: bool) -> bool:
        now: Any = new.get(keyword)
        before: Any = old.get(keyword)
        if not exact and keyword in LIMITS:
            return keyword in new and (keyword not in old or is_as_strict(keyword, now, before))
        if not exact and keyword == "required":
            # To require a member is also to list it.
            return set(before or ()) <= set(now or ()) <= {*(before or ()), *old.get("properties", ())}
        if alone and keyword == "additionalProperties":
            return now is False or (before is False and bool(new.get("properties")))
        if keyword not in new or keyword not in old:
            return False
        if keyword == "$ref":
            parts = {"": json_schema.target(self.new_root, new)}, {"": json_schema.target(self.old_root, old)}
        else:
            parts = json_schema.inner({keyword: now}), json_schema.inner({keyword: before})
        if not any(parts):
            return equal(now, before)
        if alone and keyword == "properties":
            # An inner object that lists no member takes any.
            dropped = before.keys() - now.keys()
            closed = not dropped or (old.get("additionalProperties", False) is False and bool(now))
            fits = closed and now.keys() <= before.keys() and dropped.isdisjoint(new.get("required", ()))
        else:
            fits = parts[0].keys() == parts[1].keys()
        exact = exact or keyword not in _NARROWING
        return fits and all(self.within(part, parts[1][at], exact=exact, alone=alone) for at, part in parts[0].items())
