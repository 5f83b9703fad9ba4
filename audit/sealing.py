"""Sealing rows into the chain, and erasing their personal columns without breaking it."""

import hashlib
import math
import time
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple
from uuid import UUID

from django.apps import apps
from django.db import transaction
from django.db.models import QuerySet
from django.db.models.expressions import RawSQL

from audit.actions import SYSTEM, log
from audit.fields import as_stored
from audit.models import Seal, Sealed
from dmn import jsontext

SEALED, ERASED = "audit.sealed", "audit.erased"
BATCH = 2000
# For a worker, and for a server that stops: however long the backlog, neither may hold up the stop.
TURN_SECONDS = 5
_PART = 16


class Leaf(NamedTuple):
    """A row's id, and the digests of its fixed and of its personal columns."""

    id: bytes
    fixed: bytes
    personal: bytes

    @staticmethod
    def unpack(packed: bytes) -> "Iterator[Leaf]":
        for at in range(0, len(packed), 3 * _PART):
            yield Leaf(*(packed[start : start + _PART] for start in range(at, at + 3 * _PART, _PART)))


def sealed_models() -> list[type[Sealed]]:
    return [model for model in apps.get_models() if issubclass(model, Sealed)]


def digest(values: Sequence[object]) -> bytes:
    return hashlib.sha256(jsontext.write(values)).digest()[:_PART]


def leaves(rows: QuerySet[Any], fixed: Sequence[str], personal: Sequence[str]) -> list[Leaf]:
    cut = 1 + len(fixed)
    return [
        Leaf(row[0].bytes, digest(row[:cut]), digest(row[cut:])) for row in as_stored(rows, ["pk", *fixed, *personal])
    ]


def unsealed[S: Sealed](model: type[S]) -> QuerySet[S]:
    return model._base_manager.filter(sealed_by=None).order_by("pk")


def seal(model: type[Sealed], rows: QuerySet[Sealed]) -> int:
    """Seal a batch of these unsealed rows, and return how many that was."""
    personal = ["salt", *model.personal]
    left_out = {"id", "sealed_by", "erased_by", *personal}
    fixed = [field.name for field in model._meta.fields if field.name not in left_out]
    # The hashing is done before the transaction, which on SQLite holds up every call.
    batch = leaves(rows[:BATCH], fixed, personal)
    if not batch:
        return 0
    packed = b"".join(part for leaf in batch for part in leaf)
    # The columns are named, so that a later release may add others.
    after = {"count": len(batch), "digest": hashlib.sha256(packed).hexdigest(), "fixed": fixed, "personal": personal}
    # Turning thousands of ids into SQL is slow, so that too is done before the transaction.
    ids = model._base_manager.filter(pk__in=[UUID(bytes=leaf.id) for leaf in batch]).order_by().values("pk")
    claim = unsealed(model).filter(pk__in=RawSQL(*ids.query.sql_with_params()))  # noqa: S611
    with transaction.atomic():
        summary = f"Sealed {len(batch):,} of the {model._meta.verbose_name_plural}"
        entry = log(SEALED, model._meta.label_lower, summary, actor=SYSTEM, after=after)
        Seal.objects.create(entry=entry, leaves=packed)
        claimed = claim.update(sealed_by=entry.id)
        if claimed != len(batch):
            # Another process has sealed some of them meanwhile.
            transaction.set_rollback(True)
            return 0
    return claimed


def seal_all(seconds: float = math.inf) -> None:
    """After `seconds`, each model gets only one more batch."""
    until = time.monotonic() + seconds
    for model in sealed_models():
        while seal(model, unsealed(model)) == BATCH and time.monotonic() < until:
            pass


@transaction.atomic
def erase(rows: QuerySet[Any], *, actor: object, why: str) -> int:
    """Blank the personal columns of a batch of these rows, and return how many that was. `why` stays in the log."""
    model = rows.model
    ids = list(rows.filter(erased_by=None).values_list("pk", flat=True)[:BATCH])
    if not ids:
        return 0
    summary = f"Erased the facts of {len(ids):,} of the {model._meta.verbose_name_plural}"
    entry = log(ERASED, model._meta.label_lower, summary, actor=actor, after={"why": why, "ids": ids})
    # Sealed first, or a sealer that has already read them would seal values that are gone.
    seal(model, unsealed(model).filter(pk__in=ids))
    model._base_manager.filter(pk__in=ids).update(salt="", erased_by=entry.id, **model.personal)
    return len(ids)
