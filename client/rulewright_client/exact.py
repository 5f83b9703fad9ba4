"""JSON in which a decimal stays a decimal. The standard library reads them, but cannot write them."""

import json
from collections.abc import Mapping
from datetime import date, time
from decimal import Decimal
from enum import Enum
from typing import Any
from uuid import UUID


def read(text: str | bytes) -> Any:
    return json.loads(text, parse_float=Decimal)


def write(value: object) -> str:
    if isinstance(value, Enum):
        return write(value.value)
    if isinstance(value, Decimal):
        if not value.is_finite():
            raise ValueError(f"{value} cannot be sent: JSON has only finite numbers.")
        return str(value)
    if isinstance(value, Mapping):
        if not all(isinstance(key, str) for key in value):
            raise TypeError("A mapping can be sent only if its keys are text.")
        return "{" + ",".join(f"{write(key)}:{write(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ",".join(map(write, value)) + "]"
    if isinstance(value, date | time):
        return write(value.isoformat())
    return json.dumps(str(value) if isinstance(value, UUID) else value, allow_nan=False)


def restore(value: Any, like: object) -> Any:
    """A value from the server, in the Python types of the one that was sent in its place."""
    if isinstance(value, dict) and isinstance(like, Mapping):
        return {key: restore(each, like.get(key)) for key, each in value.items()}
    if isinstance(value, list) and isinstance(like, list | tuple):
        items = [restore(each, like[min(at, len(like) - 1)] if like else None) for at, each in enumerate(value)]
        return tuple(items) if isinstance(like, tuple) else items
    if isinstance(like, Enum) and value is not None:
        return type(like)(restore(value, like.value))
    if isinstance(value, str) and isinstance(like, date | time):
        return type(like).fromisoformat(value.replace("Z", "+00:00"))  # Python 3.10 reads no Z.
    if isinstance(value, str) and isinstance(like, UUID):
        return UUID(value)
    if type(value) in (int, Decimal) and isinstance(like, float | Decimal):
        return float(value) if isinstance(like, float) else Decimal(value)
    return value
