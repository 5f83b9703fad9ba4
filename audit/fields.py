"""Column types that all apps share."""

import os
import time
from collections import deque
from collections.abc import Sequence
from typing import Any
from uuid import UUID

from django.db import models
from django.db.models.functions import Cast

from dmn import jsontext

_drawn: deque[bytes] = deque()
os.register_at_fork(after_in_child=_drawn.clear)


def noise() -> bytes:
    """16 secure random bytes. They are drawn in bulk, since each draw lets another thread take the interpreter."""
    while True:
        try:
            return _drawn.pop()
        except IndexError:
            block = os.urandom(4096)
            _drawn.extend([block[at : at + 16] for at in range(0, len(block), 16)])


def new_id() -> UUID:
    """A version 7 UUID. It starts with the time, so new rows land at the end of an index and sort by age."""
    milliseconds, rest = divmod(time.time_ns(), 1_000_000)
    fraction = rest * 4096 // 1_000_000
    return UUID(int=milliseconds << 80 | 0x7 << 76 | fraction << 64 | 0b10 << 62 | int.from_bytes(noise()) >> 66)


class ExactJSONField(models.Field[Any, Any]):
    """JSON kept as text. Django's own field rounds decimals to floats, and PostgreSQL's type reorders keys."""

    def get_internal_type(self) -> str:
        return "TextField"

    def get_prep_value(self, value: Any) -> str:
        return jsontext.write(value).decode()

    def from_db_value(self, value: str | None, *_: object) -> Any:
        return None if value is None else jsontext.restore(value)

    def get_default(self) -> Any:
        return super().get_default() if self.has_default() else None


def as_stored(rows: models.QuerySet[Any], columns: Sequence[str]) -> models.QuerySet[Any, tuple[Any, ...]]:
    """These columns of the rows, with JSON left as its text: that is quicker, and damaged text can still be read."""
    json = {field.name for field in rows.model._meta.fields if isinstance(field, ExactJSONField)}
    return rows.values_list(*(Cast(name, models.TextField()) if name in json else name for name in columns))
