"""Paging by the last key seen, which costs the same on every page and never counts the rows."""

from dataclasses import dataclass

from django.core.exceptions import ValidationError
from django.db import connection
from django.db.models import Model, QuerySet

from access.refusals import Invalid

PAGE_SIZE = 50
MAX_DISTINCT = 5000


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


def distinct_values(model: type[Model], column: str) -> list[str]:
    """The first MAX_DISTINCT values of an indexed text column, by one seek each. DISTINCT would read every row."""
    table, column = map(connection.ops.quote_name, (model._meta.db_table, column))
    following = f"SELECT min({column}) FROM {table} WHERE {column} > value"  # noqa: S608
    walk = f"SELECT min({column}) FROM {table} UNION ALL SELECT ({following}) FROM walk WHERE value IS NOT NULL"  # noqa: S608
    with connection.cursor() as cursor:
        cursor.execute(f"WITH RECURSIVE walk(value) AS ({walk}) SELECT value FROM walk LIMIT {MAX_DISTINCT}")  # noqa: S608
        return [value for (value,) in cursor if value is not None]
