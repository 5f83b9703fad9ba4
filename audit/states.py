"""Sealing rows that change, such as approvals and accounts, so that a change which no action made is found.

An action wraps its writes in `changing`. That adds an entry with two digests of the row: as the action found it, and as
it left it. Each digest must meet the next, and the last must be the row's own. So a change from outside leaves a gap
that no later action closes.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from itertools import batched
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import Model, Q, QuerySet

from audit.actions import SYSTEM, lock_chain, log
from audit.fields import as_stored
from audit.models import Entry
from audit.paging import pages
from audit.sealing import BATCH, SEALED
from dmn import jsontext

# By a row's key as text, its digest before and after a change. None stands for no row.
type Changes = dict[str, tuple[str | None, str | None]]


class Part(NamedTuple):
    """Rows of another table that belong to a row, by their column `link`. They change only while that row is locked."""

    model: type[Model]
    link: str
    columns: Sequence[str]
    only: Q = Q()


@dataclass(frozen=True)
class Tracked:
    """The columns of a model that decide an answer or a payment.

    Digests that are in the log never change, so nor can these columns. If one holds personal data, another must hold a
    salt that is erased with it.
    """

    model: type[Model]
    columns: Sequence[str]
    parts: Sequence[Part] = ()
    only: Q = Q()  # noqa: RUF009
    # How many rows fit in memory at once.
    page: int = 200
    # For rows that are older than their first seal: in what they differ from the entries that tell of them.
    discrepancies: Callable[[], Iterable[str]] = tuple

    @property
    def label(self) -> str:
        """The subject of its entries."""
        return self.model._meta.label_lower

    @property
    def rows(self) -> QuerySet[Any]:
        return self.model._base_manager.filter(self.only).order_by("pk")

    def digests(self, keys: Collection[Any], *, lock: bool = False) -> dict[str, str]:
        """Of those rows that exist, as the database has them."""
        rows = self.rows.filter(pk__in=keys)
        rows = rows.select_for_update(no_key=True) if lock else rows
        states = {row[0]: [row] for row in as_stored(rows, ["pk", *self.columns])}
        for part in self.parts if states else ():
            found = defaultdict[object, list[object]](list)
            members = part.model._base_manager.filter(part.only, **{f"{part.link}__in": states}).order_by("pk")
            for key, *values in as_stored(members, [part.link, *part.columns]):
                found[key].append(values)
            for key, state in states.items():
                state.append(tuple(found[key]))
        return {str(key): jsontext.digest(state)[:32] for key, state in states.items()}


_tracked: dict[type[Model], Tracked] = {}
_changing: ContextVar[frozenset[tuple[type[Model], object]]] = ContextVar("changing", default=frozenset())


def register(tracked: Tracked) -> None:
    _tracked[tracked.model] = tracked


def registered() -> list[Tracked]:
    return list(_tracked.values())


@contextmanager
def changing(*rows: Model) -> Iterator[None]:
    """Around every write to these rows of one model, or to their parts, in the action's transaction. It locks them.

    A row may be new, or be deleted meanwhile. Blocks can be nested: the outermost speaks for a row.
    """
    finish = watch(*rows)
    token = _changing.set(_changing.get() | {(type(row), row.pk) for row in rows if row.pk is not None})
    try:
        yield
    finally:
        _changing.reset(token)
    finish()


def watch(*rows: Model) -> Callable[[], None]:
    """`changing` in two halves, for signals. Call what it returns once the change is made."""
    if not (own := [row for row in rows if (type(row), row.pk) not in _changing.get()]):
        return lambda: None
    tracked, stored = _tracked[type(own[0])], [row.pk for row in own if not row._state.adding]
    before = _digests(tracked, stored, lock=True)

    def finish() -> None:
        after = _digests(tracked, {*stored, *(row.pk for row in own)} - {None})
        _seal(tracked, {key: (before.get(key), after.get(key)) for key in before | after})

    return finish


def added(*rows: Model) -> None:
    """In place of `changing`, for rows of one model that this transaction has just made."""
    tracked = _tracked[type(rows[0])]
    _seal(tracked, {key: (None, digest) for key, digest in tracked.digests([row.pk for row in rows]).items()})


def _digests(tracked: Tracked, keys: Collection[Any], *, lock: bool = False) -> dict[str, str]:
    in_order = batched(sorted(keys), tracked.page)
    return {key: digest for page in in_order for key, digest in tracked.digests(page, lock=lock).items()}


def _seal(tracked: Tracked, changes: Changes) -> None:
    meta = tracked.model._meta
    for some in batched((pair for pair in changes.items() if pair[1][0] != pair[1][1]), BATCH):
        several, one = f"{len(some):,} of the {meta.verbose_name_plural}", f"the {meta.verbose_name} {some[0][0]}"
        log(SEALED, tracked.label, f"Sealed {several if some[1:] else one}", actor=SYSTEM, after={"states": dict(some)})


def begin() -> None:
    """Seal the rows of each model that the log does not yet speak of, as they are. Call it after migrating."""
    for tracked in registered():
        earlier = Entry.objects.filter(subject=tracked.label, action=SEALED)
        if earlier.exists():
            continue
        with transaction.atomic():
            lock_chain()
            if not earlier.exists():
                _begin(tracked)


def _begin(tracked: Tracked) -> None:
    # Kept in the log, since a later action may overwrite what was wrong.
    after: dict[str, object] = {"states": {}, "discrepancy": next(iter(tracked.discrepancies()), None)}
    summary = f"Began to seal the {tracked.model._meta.verbose_name_plural}"
    log(SEALED, tracked.label, summary, actor=SYSTEM, after=after)
    for page in pages(tracked.rows.only("pk"), tracked.page):
        added(*page)


def miscount(rows: QuerySet[Any], action: str) -> Iterator[str]:
    """A discrepancy, unless there is one row for each entry of this action."""
    if (found := rows.count()) != (logged := Entry.objects.filter(action=action).count()):
        yield f"The log tells of {logged:,} {rows.model._meta.verbose_name_plural}, but there were {found:,}."
