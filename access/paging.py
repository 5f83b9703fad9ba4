"""Paging by the last key seen, which costs the same on every page and never counts the rows."""

from dataclasses import dataclass

from django.core.exceptions import ValidationError
from django.db.models import Model, QuerySet

from access.refusals import Invalid

PAGE_SIZE = 50


@dataclass(frozen=True)
class Page[M: Model]:
    items: list[M]
    # The `after` of the next page, if there is one.
    next: str | None


def page[M: Model](rows: QuerySet[M], after: str | None, *, order: str = "-id", size: int = PAGE_SIZE) -> Page[M]:
    """`order` names a column that is unique among the rows."""
    column = order.removeprefix("-")
    if after:
        try:
            start = rows.model._meta.get_field(column).clean(after, None)  # type: ignore[union-attr]
        except ValidationError:
            raise Invalid.at("", "bad_cursor", "`after` must be the `next` of the page before.") from None
        rows = rows.filter(**{f"{column}__{'gt' if order == column else 'lt'}": start})
    items = list(rows.order_by(order)[: size + 1])
    return Page(items[:size], str(getattr(items[size - 1], column)) if len(items) > size else None)
