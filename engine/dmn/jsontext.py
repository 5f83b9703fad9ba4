"""JSON text whose numbers stay exact decimals, in both directions."""

import hashlib
import json
import re
from codecs import BOM_UTF8
from decimal import Decimal, InvalidOperation
from itertools import chain
from typing import Any, NoReturn

import msgspec

from dmn.errors import Error

__all__ = ["MAX_NESTING", "BadValue", "canonical", "digest", "is_same", "pointer", "read", "restore", "steps", "write"]

MAX_NESTING = 64

_ESCAPE = re.compile(r"\\u(?:0000|d[89a-f])", re.IGNORECASE)
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


class BadValue(Error):
    """Well-formed JSON with a value that cannot be taken. `pointer` locates it, as RFC 6901 says."""

    def __init__(self, pointer: str, message: str) -> None:
        super().__init__("bad_value", message)
        self.pointer = pointer


class _Flawed(Exception):
    """Ends the fast reading, which cannot tell where it is."""


class _Pairs(list[tuple[str, Any]]):
    """An object as it was written, repeated keys included."""


def _flawed(_: str) -> NoReturn:
    raise _Flawed


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    value = dict(pairs)
    if len(value) != len(pairs):
        raise _Flawed
    return value


_strict = json.JSONDecoder(parse_float=Decimal, parse_constant=_flawed, object_pairs_hook=_object)
_literal = json.JSONDecoder(parse_float=Decimal, parse_constant=float, object_pairs_hook=_Pairs)
_trusting = msgspec.json.Decoder(float_hook=Decimal)
_encoder = msgspec.json.Encoder(decimal_format="number")
_sorting = msgspec.json.Encoder(decimal_format=lambda number: msgspec.Raw(_shortest(number)), order="sorted")


def read(data: bytes) -> Any:
    """Decode a caller's JSON. Whatever another reader might take differently is refused, with its cause."""
    try:
        text = data.removeprefix(BOM_UTF8).decode()
        try:
            value = _strict.decode(text)
            if not _ESCAPE.search(text) and not (text.count("[") + text.count("{") > MAX_NESTING and _too_deep(value)):
                return value
        except _Flawed:
            pass  # the second reading says where
        _inspect(_literal.decode(text), "", 0)
        return _strict.decode(text)
    except UnicodeDecodeError as error:
        raise Error("bad_json", f"The JSON is not UTF-8 text: see byte {error.start}.") from None
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, column {error.colno}"
        raise Error("bad_json", f"This is not valid JSON: {error.msg} ({where}).") from None
    except RecursionError:
        raise BadValue("", f"The JSON is nested more than {MAX_NESTING} levels deep.") from None
    except (ValueError, InvalidOperation):
        raise BadValue("", "The JSON holds a number that is too large.") from None


def _too_deep(value: Any) -> bool:
    level: list[Any] = [[value]]
    for _ in range(MAX_NESTING + 1):
        items = chain.from_iterable(each.values() if type(each) is dict else each for each in level)
        level = [item for item in items if type(item) in (dict, list)]
    return bool(level)


def _inspect(value: Any, at: str, depth: int) -> None:
    if isinstance(value, float):
        raise BadValue(at, f"{json.dumps(value)} is not a JSON number. Send a finite number.")
    if isinstance(value, str) and _UNSTORABLE.search(value):
        raise BadValue(at, "Text cannot hold a NUL character or half of a surrogate pair.")
    if not isinstance(value, list):
        return
    if depth >= MAX_NESTING:
        raise BadValue(at, f"The JSON is nested more than {MAX_NESTING} levels deep.")
    seen: set[str | int] = set()
    for key, item in value if isinstance(value, _Pairs) else enumerate(value):
        _inspect(key, at, depth)
        if key in seen:
            raise BadValue(at + pointer(key), f"Duplicate key: `{key}` is given twice. Send it once.")
        seen.add(key)
        if isinstance(item, float | str | list):
            _inspect(item, at + pointer(key), depth + 1)


def pointer(key: str | int) -> str:
    """One step of an RFC 6901 pointer."""
    return "/" + str(key).replace("~", "~0").replace("/", "~1")


def steps(pointer: str) -> list[str]:
    """The keys that an RFC 6901 pointer leads through. A `#` before it, as in a `$ref`, is passed over."""
    return [step.replace("~1", "/").replace("~0", "~") for step in pointer.split("/")[1:]]


def restore(text: str | bytes) -> Any:
    """Decode what `write` wrote."""
    return _trusting.decode(text)


def write(value: object) -> bytes:
    return _encoder.encode(value)


def canonical(value: object) -> bytes:
    """The same bytes for equal values, whatever the order of their keys or the spelling of their numbers."""
    return _sorting.encode(value)


def is_same(one: object, other: object) -> bool:
    """As JSON, where `true` is not 1, but 1.0 is."""
    return canonical(one) == canonical(other)


def digest(value: object) -> str:
    """The same for equal values, as `canonical` is."""
    return hashlib.sha256(canonical(value)).hexdigest()


def _shortest(number: Decimal) -> str:
    sign, digits, exponent = number.as_tuple()
    assert isinstance(exponent, int)  # noqa: S101
    written = "".join(map(str, digits))
    kept = written.rstrip("0")
    exponent += len(written) - len(kept)
    if not kept:
        return "0"
    # A whole number must read as the int that it equals.
    tail = "0" * exponent if 0 <= exponent <= 100 else f"e{exponent}"
    return "-" * sign + kept + tail
