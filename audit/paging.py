"""Reading a whole table in bounded memory."""

from collections.abc import Iterator
from itertools import chain

from django.db.models import Model, QuerySet


def pages[M: Model](rows: QuerySet[M], size: int = 200, *, descending: bool = False) -> Iterator[list[M]]:
    """The rows in the order of their keys, some at a time, with no query left open in between."""
    rows, beyond = (rows.order_by("-pk"), "pk__lt") if descending else (rows.order_by("pk"), "pk__gt")
    page = list(rows[:size])
    while page:
        yield page
        page = list(rows.filter(**{beyond: page[-1].pk})[:size]) if len(page) == size else []


def scan[M: Model](rows: QuerySet[M], size: int = 200, *, descending: bool = False) -> Iterator[M]:
    """The same, one row at a time."""
    return chain.from_iterable(pages(rows, size, descending=descending))
