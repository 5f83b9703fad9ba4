"""Searching the records over the API."""

from drf_spectacular.utils import OpenApiParameter, extend_schema
from msgspec import Struct
from rest_framework.request import Request

from access.api.openapi import schema_of
from access.api.replies import Reply, reply
from access.api.views import ApiView
from access.authorization import Permission
from access.db.pagination import PAGE_SIZE
from access.refusals import Invalid
from decisions.api.schemas import RecordState
from decisions.records.forms import SearchForm


class RecordList(Struct):
    """A page may be short, or even empty, and still have a `next`: one request searches only so far."""

    items: list[RecordState]
    next: str | None


@extend_schema(tags=["Records"])
class SearchView(ApiView):
    permissions = {"GET": Permission.READ_OWN_CALLS}

    @extend_schema(
        "search_records",
        [OpenApiParameter(name, description=field.help_text) for name, field in SearchForm.base_fields.items()],
        responses={200: schema_of(RecordList)},
        summary="Search the records",
        description="Newest first. Agents and approvers find only their own.",
    )
    def get(self, request: Request) -> Reply:
        form = SearchForm(self.call.query, self.caller)
        if not form.is_valid():
            details = [f"`{name}`: {error}" for name, errors in form.errors.items() for error in errors]
            raise Invalid("bad_search", " ".join(details), errors=[{"pointer": "", "detail": each} for each in details])
        found = form.search().page(form.cleaned_data["after"], PAGE_SIZE)
        return reply(RecordList([RecordState.of(each.listed()) for each in found.items], found.next))
