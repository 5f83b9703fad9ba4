"""The list of entries, one entry, and the export."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

from django.core.paginator import Paginator
from django.db.models.functions import Length
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render

from access.audit_log.search import SearchForm, visible_to
from access.authorization import Permission
from access.db.pagination import PAGE_SIZE, page
from access.models import Account
from access.pages.decorators import person, requires
from access.pages.downloads import csv_download
from audit.actions import head
from audit.models import CHAINED, Entry
from audit.paging import scan
from audit.sealing import SEALED

_SAVED = "draft.saved"
# For one page: the entries looked at, and those shown.
MAX_SCANNED = 20_000
MAX_SHOWN = 1000
# The list shows what an entry holds up to this many characters. Its own page shows all.
MAX_INLINE = 5000
CHANGES_ON_A_PAGE = 500


@dataclass
class EntryView:
    entry: Entry

    @property
    def is_loaded(self) -> bool:
        return not self.entry.get_deferred_fields()

    @property
    def is_save(self) -> bool:
        return self.entry.action == _SAVED

    @property
    def changes(self) -> list[tuple[str, str, str]]:
        """Each place, with what it was and what it became."""
        before, after = self.entry.before["changes"], self.entry.after["changes"]
        return [(place, before[place], text) for place, text in after.items()]


class Listing(NamedTuple):
    """A row is one entry, or the saves that one person made in a row, since the editor saves at every pause."""

    items: list[list[EntryView]]
    next: int | None
    # The last entry looked at, if the search stopped before the page was full.
    stopped_at: Entry | None = None


def _listing(form: SearchForm, viewer: Account, after: str | None) -> Listing:
    rows = form.candidates(viewer).defer("before", "after")
    if not form.cleaned_data["action"]:
        # Under steady traffic, seals would crowd out all else.
        rows = rows.exclude(action=SEALED)
    items: list[list[EntryView]] = []
    latest: dict[str, list[EntryView]] = {}
    shown = 0
    # Most readers need no more than the first page.
    first = page(rows, after)
    others = scan(rows.filter(id__lt=first.next), 500, descending=True) if first.next else ()
    for scanned, entry in enumerate(chain(first.items, others)):
        if scanned == MAX_SCANNED:
            return Listing(items, entry.id + 1, entry)
        if not form.matches(entry):
            continue
        run = latest.get(entry.subject)
        goes_on = run and run[0].is_save and (entry.action, entry.actor) == (_SAVED, run[0].entry.actor)
        if shown == MAX_SHOWN or (len(items) == PAGE_SIZE and not goes_on):
            return Listing(items, entry.id + 1)
        if not goes_on:
            items.append([])
            latest[entry.subject] = items[-1]
        latest[entry.subject].append(EntryView(entry))
        shown += 1
    return Listing(items, None)


def _load_small(listing: Listing) -> None:
    shown = {each.entry.id: each for row in listing.items for each in row}
    rows = Entry.objects.filter(id__in=shown).alias(size=Length("before") + Length("after"))
    for entry in rows.filter(size__lte=MAX_INLINE):
        shown[entry.id].entry = entry


@requires(Permission.READ_AUDIT_LOG)
def entries(request: HttpRequest) -> HttpResponse:
    form = SearchForm(request.GET)
    listing = _listing(form, person(request), request.GET.get("after")) if form.is_valid() else Listing([], None)
    _load_small(listing)
    return render(request, "access/log.html", {"form": form, "page": listing, "head": head()})


@requires(Permission.READ_AUDIT_LOG)
def entry(request: HttpRequest, id: int) -> HttpResponse:
    shown = EntryView(get_object_or_404(visible_to(person(request)), id=id))
    changes = Paginator(shown.changes if shown.is_save else [], CHANGES_ON_A_PAGE).get_page(request.GET.get("page"))
    return render(request, "access/entry.html", {"shown": shown, "changes": changes})


def _rows(form: SearchForm, viewer: Account) -> Iterator[list[Any]]:
    columns = [*CHAINED, "hash"]
    yield columns
    for each in filter(form.matches, scan(form.candidates(viewer), 1000)):
        yield [getattr(each, name) for name in columns]


@requires(Permission.READ_AUDIT_LOG)
def export(request: HttpRequest) -> HttpResponseBase:
    form = SearchForm(request.GET)
    return csv_download("audit-log.csv", _rows(form, person(request))) if form.is_valid() else entries(request)
