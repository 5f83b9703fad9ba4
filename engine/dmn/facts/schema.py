"""Types as inline JSON Schema 2020-12. There is no `$ref`, since many model providers refuse one."""

from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Any

from dmn import feel
from dmn.compiler.types import (
    Allowed,
    Local,
    OpenContext,
    Required,
    Undeclared,
    base_name,
    constraints,
    description_of,
    enumeration,
    layers,
    requirements,
    undeclared,
)
from dmn.errors import Error
from dmn.facts.readers import field_keys
from dmn.facts.scalars import TEMPORAL, expectation
from dmn.feel import ContextType, ListType, Type, Value
from dmn.feel.numbers import is_whole
from dmn.measures import NO_MEASURES, Measure, Measures, say_limit

type Schema = dict[str, Any]

UNLESS = "Required unless"

_JSON_TYPES = {"number": "number", "integer": "integer", "string": "string", "boolean": "boolean"}
_JSON_TYPES |= {"list": "array", "context": "object"} | dict.fromkeys(TEMPORAL, "string")
# JSON Schema's `time` and `date-time` demand an offset, and its `duration` knows no sign or fraction.
_FORMATS = {"date": "date", "time": "time", "date and time": "date-time"}
_FORMATS |= {name: "duration" for name in TEMPORAL if "duration" in name}
# Types that refer to each other can spell out to a size that doubles with each level.
_MAX_FIELDS = 2_000
_HUGE = Decimal("1e308")


def plain_json(value: Value) -> Any:
    """As `to_json`, with numbers that any JSON encoder takes."""
    data = feel.to_json(value)
    if type(data) is Decimal:
        return int(data) if is_whole(data) and data.adjusted() < 100 else float(max(min(data, _HUGE), -_HUGE))
    if type(data) is list:
        return [plain_json(item) for item in data]
    return {key: plain_json(item) for key, item in data.items()} if type(data) is dict else data


class SchemaWriter:
    """For facts, or for a result. A result keeps its DMN names, and any part of it may be null."""

    def __init__(self, *, result: bool) -> None:
        self.result = result
        self._room = _MAX_FIELDS

    def of(self, kind: Type, measures: Measures = NO_MEASURES, around: Sequence[Type] = ()) -> Schema:
        name, structure = base_name(kind), kind.structure
        schema: Schema = {"type": _JSON_TYPES[name]} if name in _JSON_TYPES else {}
        if name == "date" or (name in _FORMATS and not self.result):
            schema["format"] = _FORMATS[name]
        notes = [description_of(kind)]
        if (needs := undeclared(kind)) and needs.leaf:
            notes[0] = f"{notes[0]} Text here is {expectation(needs.leaf)}.".strip()
        if name in ("number", "integer", "Any"):
            notes[0] = f"{notes[0]} {self._say_measure(measures.own, name)}".strip()
        if (listed := enumeration(kind)) is not None:
            schema["enum"] = [plain_json(value) for value in listed]
        else:
            for allowed in constraints(kind):
                bounds, exact = _bounds(allowed)
                schema = bounds | schema
                notes += [] if exact else [f"Allowed values, in FEEL: {allowed.text}"]
            # Where the keywords do not say it all.
            if not self.result and (notes[1:] or name == "years and months duration"):
                schema |= _example(kind)
        if any(isinstance(layer, Local) for layer in layers(kind)):
            # The format would demand an offset, and such a value could not be compared with the rules' own.
            del schema["format"]
            schema.setdefault("examples", [TEMPORAL[name][1].strip('"')])
            notes.insert(1, f"A local {name} with no time zone, like {TEMPORAL[name][1]}.")
        if structure not in around and self._room > 0:
            if isinstance(structure, ListType):
                schema["items"] = self.of(structure.item, measures, (*around, structure))
            elif isinstance(structure, ContextType) and structure.fields:
                schema |= self._object(structure, measures, (*around, structure))
        if needs and needs.fields and needs not in around and self._room > 0:
            schema |= self._undeclared(needs, (*around, needs))
        if description := " ".join(filter(None, notes)):
            schema["description"] = description
        return _nullable(schema) if self.result else schema

    def _say_measure(self, measure: Measure, type: str) -> str:
        """In words, since validators that calculate with floats find that 19.99 is no `multipleOf` 0.01.

        A result is never rounded, so its schema promises no decimals.
        """
        most = None if self.result or type != "number" else measure.decimals
        if measure.unit:
            return f"In {measure.unit}." if most is None else f"In {measure.unit}, with {say_limit(most)}."
        return "" if most is None else f"With {say_limit(most)}."

    def _object(self, structure: ContextType, measures: Measures, around: Sequence[Type]) -> Schema:
        self._room -= len(structure.fields)
        keys = field_keys(structure)
        fields = {
            name if self.result else keys[name]: self.of(kind, measures.at(name), around)
            for name, kind in structure.fields.items()
        }
        for name, key in keys.items():
            if key != name and not self.result:
                fields[key]["title"] = name
        schema = _properties(fields, {} if self.result else requirements(structure), keys)
        return schema if self.result or isinstance(structure, OpenContext) else schema | {"additionalProperties": False}

    def _undeclared(self, needs: Undeclared, around: Sequence[Type]) -> Schema:
        """With no `type` beside them, these keywords hold for an object, or for each object in an array."""
        self._room -= len(needs.fields)
        fields = {name: self.of(kind, around=around) for name, kind in needs.fields.items()}
        return _properties(fields, needs.required, {name: name for name in fields})


def _properties(fields: dict[str, Schema], required: Required, keys: dict[str, str]) -> Schema:
    """Many model providers refuse `if` and `then`, so a field that is required only at times says so in words."""
    for name, unless in required.items():
        if unless:
            note = f"{UNLESS} `{keys[unless.field]}` is {' or '.join(map(feel.to_text, unless.values))}."
            fields[keys[name]]["description"] = f"{fields[keys[name]].get('description', '')} {note}".strip()
    always = [key for name, key in keys.items() if name in required and not required[name]]
    return {"properties": fields} | ({"required": always} if always else {})


def _bounds(allowed: Allowed) -> tuple[Schema, bool]:
    """The outer bounds of allowed numbers, and whether they say it all."""
    values = allowed.values
    if values is None or values.family != "number" or not values.intervals:
        return {}, False
    first, last = values.intervals[0], values.intervals[-1]
    bounds = {}
    if first.low is not None:
        bounds["minimum" if first.low_closed else "exclusiveMinimum"] = plain_json(first.low)
    if last.high is not None:
        bounds["maximum" if last.high_closed else "exclusiveMaximum"] = plain_json(last.high)
    return bounds, first is last


def _example(kind: Type) -> Schema:
    """An allowed value, if the usual example or one at or beside a bound is one."""
    name = base_name(kind)
    tries = [TEMPORAL[name][0](TEMPORAL[name][1].strip('"'))] if name in TEMPORAL else []
    for allowed in constraints(kind):
        for interval in allowed.values.intervals[:10] if allowed.values else ():
            for bound in (interval.low, interval.high):
                for beside in ("x", "x + 1", "x - 1", 'x + @"P1D"', 'x - @"P1D"', 'x + @"PT1S"', 'x - @"PT1S"'):
                    with suppress(Error):
                        tries.append(feel.evaluate(beside, {"x": bound}))
    fitting = (value for value in tries if value is not None and kind.conforms(value))
    return next(({"examples": [plain_json(value)]} for value in fitting), {})


def _nullable(schema: Schema) -> Schema:
    if "type" in schema:
        schema["type"] = [schema["type"], "null"]
    if "enum" in schema:
        schema["enum"].append(None)
    return schema
