"""Checking the chain, and every row that is sealed into it."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any
from uuid import UUID

from django.apps import apps

from audit import sealing
from audit.fields import as_stored
from audit.models import CHAINED, Entry, Seal, Sealed, chain_hash
from audit.sealing import Leaf
from dmn import jsontext


class Broken(Exception):
    """The first thing found wrong."""


@dataclass(frozen=True)
class Intact:
    entries: int
    head: str
    sealed: int
    unsealed: int


def verify(kept_head: str = "") -> Intact:
    """`kept_head` is a hash noted earlier. A chain that lacks it has been cut short, or written anew."""
    number, previous, head_found = 0, "", not kept_head
    counts: Counter[str] = Counter()
    erased_in = lru_cache(64)(_erased_in)
    for entry in _entries():
        number += 1
        if entry["id"] != number:
            raise Broken(f"Entry {number} is missing: entry {entry['id']} stands in its place.")
        previous = chain_hash(previous, [entry[name] for name in CHAINED])
        if previous != entry["hash"]:
            raise Broken(f"Entry {number} was changed or moved: its hash does not match.")
        head_found |= previous == kept_head
        if entry["action"] == sealing.SEALED:
            counts[entry["subject"]] += _check_seal(entry, erased_in)
    if not head_found:
        raise Broken(f"The log ends at entry {number} and lacks the head that you kept: it was cut or rewritten.")
    for model in sealing.sealed_models():
        _check_no_others(model, counts[model._meta.label_lower], number)
    waiting = sum(sealing.unsealed(model).count() for model in sealing.sealed_models())
    return Intact(number, previous, counts.total(), waiting)


def _entries() -> Iterator[dict[str, Any]]:
    columns = [*CHAINED, "hash"]
    rows = Entry.objects.order_by("id")
    while page := list(as_stored(rows, columns)[:500]):
        yield from (dict(zip(columns, row, strict=True)) for row in page)
        rows = Entry.objects.order_by("id").filter(id__gt=page[-1][0])


def _erased_in(number: int) -> set[str]:
    after = Entry.objects.filter(id=number, action=sealing.ERASED).values_list("after", flat=True).first()
    return set(after["ids"]) if after else set()


def _check_seal(entry: dict[str, Any], erased_in: Callable[[int], set[str]]) -> int:
    number, sealed, model = entry["id"], jsontext.restore(entry["after"]), apps.get_model(entry["subject"])
    packed = bytes(Seal.objects.filter(entry=number).values_list("leaves", flat=True).first() or b"")
    if hashlib.sha256(packed).hexdigest() != sealed["digest"]:
        raise Broken(f"Entry {number}: its seal was changed or removed.")
    then = list(Leaf.unpack(packed))
    rows = model._base_manager.filter(pk__in=[UUID(bytes=leaf.id) for leaf in then])
    now = {leaf.id: leaf for leaf in sealing.leaves(rows, sealed["fixed"], sealed["personal"])}
    blank = {"salt": "", **model.personal}
    erased = dict(rows.exclude(erased_by=None).values_list("pk", "erased_by"))
    blanked = sealing.digest([model._meta.get_field(name).get_prep_value(blank[name]) for name in sealed["personal"]])
    for leaf in then:
        id = UUID(bytes=leaf.id)
        lawfully_erased = id in erased and str(id) in erased_in(erased[id])
        if now.get(leaf.id) != (leaf._replace(personal=blanked) if lawfully_erased else leaf):
            what = "changed" if leaf.id in now else "removed"
            raise Broken(f"Entry {number}: the {model._meta.verbose_name} {id} that it sealed was {what}.")
    return len(then)


def _check_no_others(model: type[Sealed], count: int, last: int) -> None:
    name, marked = model._meta.verbose_name_plural, model._base_manager.exclude(sealed_by=None)
    # Read before the entries: whatever is sealed while we check then has its entry.
    newest = marked.filter(sealed_by__gt=last).values_list("sealed_by", flat=True).order_by("-sealed_by").first()
    if newest and not Entry.objects.filter(id=newest, action=sealing.SEALED).exists():
        raise Broken(f"Entry {newest} is missing, though {name} name it as their seal: the log was cut.")
    if (found := marked.filter(sealed_by__lte=last).count()) != count:
        raise Broken(f"The log seals {count:,} {name}, but {found:,} are marked as sealed.")
