"""Arguments against their schema: their one normal form, or every fault in words that a model can act on."""

from collections.abc import Iterable, Iterator
from decimal import Decimal
from itertools import islice
from typing import Any

from jsonschema import ValidationError

from access.api.openapi import Schema
from access.text import Path, leaves
from dmn import jsontext
from toolbox.guard import fast_path, json_schema
from toolbox.guard.call_parser import BUT_GOT, Denial, quoted
from toolbox.guard.json_schema import MAX_FAULTS
from toolbox.guard.validation import TooMuchWork, Validator, spelt_whole

_OPENERS = ("additionalProperties", "unevaluatedProperties")
_TYPES = {
    "string": "text",
    "number": "a number",
    "integer": "a whole number",
    "boolean": "true or false",
    "array": "a list",
    "object": "an object",
    "null": "null",
}
_FORMATS = {"date": "2027-01-31", "date-time": "2027-01-31T14:30:00Z", "time": "14:30:00Z"}
_DEMANDS = {
    "const": "be {}",
    "enum": "be one of {}",
    "minimum": "be at least {}",
    "maximum": "be at most {}",
    "exclusiveMinimum": "be more than {}",
    "exclusiveMaximum": "be less than {}",
    "multipleOf": "be a multiple of {}",
    "minLength": "have at least {} characters",
    "maxLength": "have at most {} characters",
    "minItems": "have at least {} items",
    "maxItems": "have at most {} items",
    "minProperties": "have at least {} members",
    "maxProperties": "have at most {} members",
    "uniqueItems": "hold no item twice",
    "not": "not fit the schema {}",
    "oneOf": "fit exactly one of the schemas {}",
    "anyOf": "fit one of the schemas {}",
}


def label(path: Iterable[str | int]) -> str:
    """A place in the arguments, such as `items[0].price`."""
    text = "".join(f"[{step}]" if isinstance(step, int) else f".{step[:80]}" for step in path).removeprefix(".")
    return f"`{text}`" if text else "The arguments"


def read(parameters: Schema, args: dict[str, Any]) -> dict[str, Any]:
    """The arguments in normal form. Nothing is added and no value changes; only `1e3`, or `3.0` for an integer, is
    spelt as the whole number that it is."""
    if (accepted := fast_path.accepted(parameters, args)) is not None:
        return accepted
    for path, value in leaves(args):
        if json_schema.oversized(value):
            raise Denial(f"{label(path)} has more than {json_schema.MAX_DIGITS} digits.")
    validator = Validator(json_schema.prepare(parameters))
    faults: list[str] = []
    try:
        for error in islice(validator.errors(args, validator.root), 10 * MAX_FAULTS):
            faults += _worded(error)
        normal: dict[str, Any] = _normal(validator, args, [validator.root], (), faults)
    except (TooMuchWork, RecursionError):
        faults.append("The arguments could not be checked: that takes too much work. Send shorter or simpler ones.")
    if faults:
        raise Denial(" ".join(islice(dict.fromkeys(faults), MAX_FAULTS)))
    return normal


def _normal(validator: Validator, value: Any, own: list[Any], path: Path, faults: list[str]) -> Any:
    """This also finds the members of which the schema is silent. JSON Schema would let them pass."""
    if not isinstance(value, dict | list | Decimal):
        return value
    parts = [part for schema in own for part in validator.applying(value, schema)]
    if isinstance(value, Decimal):
        return spelt_whole(value, is_integer=any("integer" in part.get("type", ()) for part in parts))
    listed = [name for part in parts for key in ("properties", "required") for name in part.get(key, ())]
    validator.spend(len(parts) * len(value) + len(listed))
    if isinstance(value, list):
        return [
            _normal(validator, item, [_of_item(part, index) for part in parts], (*path, index), faults)
            for index, item in enumerate(value)
        ]
    names = dict.fromkeys(listed)
    others = [part[key] for part in parts for key in _OPENERS if part.get(key, False) is not False]
    # An inner object that lists no members is a free-form one.
    closed = not others and (not path or any(part.get("properties") or "patternProperties" in part for part in parts))
    normal = {}
    for name, item in value.items():
        inner = [each for part in parts for each in validator.declared(name, part)]
        if closed and not inner and name not in names:
            faults.append(_unknown((*path, name)))
            faults.append(f"{label(path)} can have only: {', '.join(islice(names, 50)) or 'nothing'}.")
        normal[name] = _normal(validator, item, inner or others, (*path, name), faults)
    return normal


def _of_item(schema: Schema, index: int) -> Any:
    first = schema.get("prefixItems", ())
    return first[index] if index < len(first) else schema.get("items", schema.get("unevaluatedItems"))


def _unknown(path: Path) -> str:
    return f"{label(path)} is not an argument of this tool. Leave it out."


def _worded(error: ValidationError) -> Iterator[str]:
    path, keyword = tuple(error.absolute_path), str(error.validator)
    setting: Any = error.validator_value
    value: Any = error.instance
    if keyword == "required":
        yield from (f"{label((*path, name))} is missing." for name in setting if name not in value)
    elif keyword == "dependentRequired":
        yield f"{label(path)}: {error.message}."
    elif keyword in _OPENERS:
        yield _unknown(path)
    elif closest := _only_choice(error):
        yield from (fault for each in closest for fault in _worded(each))
    else:
        yield f"{label(path)} must {_demand(keyword, setting)}{BUT_GOT}{quoted(value)}."


def _only_choice(error: ValidationError) -> list[ValidationError]:
    """Of the alternatives that all failed, the faults of the only one that is of the value's type."""
    choices: dict[object, list[ValidationError]] = {}
    for each in error.context:
        choices.setdefault(each.relative_schema_path[0] if each.relative_schema_path else None, []).append(each)
    near = [faults for faults in choices.values() if not any(f.validator == "type" and not f.path for f in faults)]
    return near[0] if len(near) == 1 else []


def _demand(keyword: str, setting: Any) -> str:
    match keyword:
        case "type":
            return "be " + " or ".join(_TYPES[each] for each in json_schema.types_of({keyword: setting}))
        case "pattern":
            return f"match the pattern `{setting}`"
        case "format":
            return f"be a valid {setting}" + (f", like {_FORMATS[setting]}" if setting in _FORMATS else "")
        case "None":
            return "leave out what the schema forbids"
    return _DEMANDS.get(keyword, f"satisfy `{keyword}`: {{}}").format(jsontext.write(setting).decode()[:500])
