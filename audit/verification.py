"""Checking the chain, and every row that is sealed into it."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import lru_cache
from typing import Any
from uuid import UUID

from django.apps import apps
from django.core.exceptions import ObjectDoesNotExist
from django.db.models import Model

from audit import sealing, states
from audit.fields import as_stored
from audit.ledger import Expected, Ledger
from audit.models import CHAINED, Entry, Seal, Sealed, chain_hash
from audit.paging import pages
from audit.sealing import Leaf
from audit.snapshots import snapshot
from audit.states import Tracked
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
    with closing(Ledger()) as ledger:
        reading = _Reading(ledger, kept_head)
        reading.catch_up()
        if not reading.head_found:
            raise Broken(
                f"The log ends at entry {reading.number} and lacks the head that you kept: it was cut or rewritten."
            )
        for tracked in states.registered():
            with _readable(tracked.model):
                _check_rows(tracked, reading)
    for model in sealing.sealed_models():
        _check_no_others(model, reading.counts[model._meta.label_lower], reading.number)
    waiting = sum(sealing.unsealed(model).count() for model in sealing.sealed_models())
    return Intact(reading.number, reading.hash, reading.counts.total(), waiting)


class _Reading:
    """One pass over the chain, which can go on when the chain has grown."""

    def __init__(self, ledger: Ledger, kept_head: str) -> None:
        self.ledger, self.number, self.hash = ledger, 0, ""
        self._kept_head, self.head_found = kept_head, not kept_head
        self.counts: Counter[str] = Counter()
        self._erased_in = lru_cache(64)(_erased_in)

    def catch_up(self) -> None:
        columns = [*CHAINED, "hash"]
        rows = Entry.objects.order_by("id")
        while page := list(as_stored(rows.filter(id__gt=self.number) if self.number else rows, columns)[:500]):
            for row in page:
                self._read(dict(zip(columns, row, strict=True)))

    def _read(self, entry: dict[str, Any]) -> None:
        self.number += 1
        if entry["id"] != self.number:
            raise Broken(f"Entry {self.number} is missing: entry {entry['id']} stands in its place.")
        self.hash = chain_hash(self.hash, [entry[name] for name in CHAINED])
        if self.hash != entry["hash"]:
            raise Broken(f"Entry {self.number} was changed or moved: its hash does not match.")
        self.head_found |= self.hash == self._kept_head
        if entry["action"] != sealing.SEALED:
            return
        sealed, model = jsontext.restore(entry["after"]), apps.get_model(entry["subject"])
        if "states" in sealed:
            self._follow(model, sealed)
        else:
            with snapshot(), _readable(model):
                self.counts[entry["subject"]] += _check_seal(self.number, sealed, model, self._erased_in)

    def _follow(self, model: type[Model], sealed: dict[str, Any]) -> None:
        if discrepancy := sealed.get("discrepancy"):
            raise Broken(f"Entry {self.number}: something was changed before it was first sealed. {discrepancy}")
        label = model._meta.label_lower
        for key, (before, after) in sealed["states"].items():
            _compare(model, key, self.ledger.get(label, key), before, f" before entry {self.number}")
            self.ledger.put(label, key, after, self.number)


def _check_rows(tracked: Tracked, reading: _Reading) -> None:
    """Each page is read at one moment with the log, so that the server can go on working."""
    ledger, label = reading.ledger, tracked.label

    def check(keys: list[Any]) -> None:
        with snapshot():
            reading.catch_up()
            found = tracked.digests(keys)
            for key in map(str, keys):
                _compare(tracked.model, key, ledger.get(label, key), found.get(key))
                ledger.tick(label, key)

    for page in pages(tracked.rows.only("pk"), tracked.page):
        check([row.pk for row in page])
    # These were removed, or else made after their page was read.
    while keys := ledger.unticked(label, tracked.page):
        check(keys)
        if len(keys) < tracked.page:
            return


def _compare(model: type[Model], key: str, expected: Expected | None, digest: str | None, when: str = "") -> None:
    if digest == (expected and expected.digest):
        return
    row = model._base_manager.filter(pk=key).first() if key.isdecimal() else None
    name = f"the {model._meta.verbose_name} {key}" + (f" ({row})" if row else "")
    if expected is None:
        raise Broken(f"No entry seals {name}: it was added{when}.")
    raise Broken(f"Entry {expected.entry}: {name} that it sealed was {'changed' if digest else 'removed'}{when}.")


@contextmanager
def _readable(model: type[Model]) -> Iterator[None]:
    """SQLite stores whatever it is given, such as a word in the place of a time."""
    try:
        yield
    except (ValueError, TypeError, OverflowError, AttributeError, ObjectDoesNotExist):
        raise Broken(f"One of the {model._meta.verbose_name_plural} was changed, and cannot be read.") from None


def _erased_in(number: int) -> set[str]:
    after = Entry.objects.filter(id=number, action=sealing.ERASED).values_list("after", flat=True).first()
    return set(after["ids"]) if after else set()


def _check_seal(number: int, sealed: dict[str, Any], model: Any, erased_in: Callable[[int], set[str]]) -> int:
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
        # The mark alone hides a row, so it needs its entry even where nothing was blanked.
        falsely_marked = id in erased and str(id) not in erased_in(erased[id])
        if falsely_marked or now.get(leaf.id) != (leaf._replace(personal=blanked) if id in erased else leaf):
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
