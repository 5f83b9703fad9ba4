"""The limits on a request, and the reading of its query and body. Free of Django."""

from codecs import BOM_UTF8
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from itertools import islice
from typing import Any

import msgspec

from access.refusals import Invalid, Refusal, TooLarge
from dmn import Error, feel, jsontext

PREFIX = "/api/v1"
MAX_BODY = 1024 * 1024
MAX_WAIT = 60
# MCP clients give up on a call after 60 seconds.
MAX_TOOL_WAIT = 50
DEFAULT_TOOL_WAIT = 20
MAX_NAME = 255
MAX_FAULTS = 100
_MAX_UNKNOWN_PARAMETERS = 10

_members = msgspec.json.Decoder(dict[str, msgspec.Raw])
_items = msgspec.json.Decoder(list[msgspec.Raw])


def read_query(given: Iterable[tuple[str, str]], known: Sequence[str]) -> dict[str, str]:
    """A route takes only the parameters that it declares: a misspelt filter or `reference` must not pass unseen."""
    query: dict[str, str] = {}
    unknown: dict[str, str] = {}
    repeated: dict[str, str] = {}
    for name, value in given:
        if name in query:
            repeated[name] = f"`{name}` is given more than once. Send it once."
        elif name in known:
            query[name] = value
        elif len(unknown) < _MAX_UNKNOWN_PARAMETERS:
            unknown[name] = f"`{name[:100]}` is no query parameter here. {feel.near_name_hint(name, known)}".rstrip()
    if not (details := [*unknown.values(), *repeated.values()]):
        return query
    errors = [{"pointer": "", "detail": each} for each in details]
    if not unknown:
        raise Invalid("repeated_parameter", " ".join(details), errors=errors)
    takes = ", ".join(f"`{each}`" for each in known) or "none"
    raise Invalid("unknown_parameter", f"{' '.join(details)} This route takes {takes}.", errors=errors)


def parse_json(body: bytes) -> Any:
    """A body, whatever its Content-Type says: a bare `curl -d` calls JSON a form."""
    if not body.strip():
        raise Refusal("bad_json", "The body is empty. Send a JSON object.")
    try:
        return jsontext.read(body)
    except jsontext.BadValue as error:
        raise Invalid.at(error.pointer, error.code, error.message) from None
    except Error as error:
        raise Refusal(error.code, error.message) from None


def validate[S: msgspec.Struct](given: object, shape: type[S]) -> S:
    """An endpoint's body, or a refusal that lists every fault. Models send null for what they omit, and 20.0 for 20."""
    if not isinstance(given, dict):
        raise Invalid.at("", "bad_values", "Send the arguments as one JSON object.")
    names = shape.__struct_fields__
    values = {name: _whole(given[name]) for name in names if given.get(name) is not None}
    unknown = [name for name in islice(given, MAX_FAULTS) if name not in names]
    if not unknown:
        with suppress(msgspec.ValidationError):
            return msgspec.convert(values, shape)
    # msgspec stops at the first fault, so each field is tried by itself.
    faults = dict.fromkeys(unknown, f"There is no such argument. The arguments are {', '.join(names)}.")
    for field in msgspec.structs.fields(shape):
        if field.name in values:
            try:
                msgspec.convert(values[field.name], field.type)
            except msgspec.ValidationError as error:
                faults[field.name] = f"{error}."
        elif field.required:
            faults[field.name] = "It is required."
    errors = [{"pointer": jsontext.pointer(name), "detail": f"`{name[:100]}`: {why}"} for name, why in faults.items()]
    raise Invalid("bad_values", " ".join(each["detail"] for each in errors[:10]), errors=errors)


def _whole(value: object) -> object:
    return int(value) if isinstance(value, Decimal) and value.adjusted() < 18 and value == int(value) else value


def checked_name(what: str, name: str) -> str:
    if len(name) > MAX_NAME or not name.isprintable():
        raise Invalid.at("", "bad_name", f"{what} must be at most {MAX_NAME} printable characters.")
    return name


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise TooLarge("too_large", f"The body is too large: this route takes at most {limit:,} bytes.")


def too_long(name: str, most: int) -> str:
    return f"The list is too long. Send at most {most:,} {name or 'items'}."


def check_lists(body: bytes, limits: Mapping[str, int], code: str) -> None:
    """Refuse a list that is too long, at a small part of the cost of decoding the body. Other faults are not seen.

    `limits` gives the most items by a member's name, or by "" for the body itself.
    """
    body = body.removeprefix(BOM_UTF8).lstrip()
    if "" not in limits and body.startswith(b"["):
        raise Invalid.at("", "bad_values", f"Send a JSON object, with the list in `{next(iter(limits))}`.")
    with suppress(ValueError, RecursionError):
        members = {"": msgspec.Raw(body)} if "" in limits else _members.decode(body)
        if len(members) > MAX_FAULTS:
            raise Invalid.at("", "bad_values", f"The body has {len(members):,} fields, far more than this route knows.")
        for name in limits.keys() & members.keys():
            if len(_items.decode(members[name])) > limits[name]:
                raise Invalid.at(name and f"/{name}", code, too_long(name, limits[name]))
