"""A list as `{"items", "next"}`, where `next` is the `after` of the following page."""

from typing import Annotated, Any

from msgspec import Meta, defstruct
from rest_framework.pagination import BasePagination
from rest_framework.request import Request
from rest_framework.response import Response

from access.api.openapi import Schema, schema_of
from access.db.pagination import page


class KeysetPagination(BasePagination):
    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> list[Any]:
        self.page = page(queryset, view.validated_query.get("after"), order=view.ordering)
        return self.page.items

    def get_paginated_response(self, data: Any) -> Response:
        return Response({"items": data, "next": self.page.next})


def page_schema(title: str, item: Any) -> Schema:
    cursor: Any = Annotated[str | None, Meta(description="Pass it as `after` for the next page.")]
    return schema_of(defstruct(title, [("items", list[item]), ("next", cursor)]))
