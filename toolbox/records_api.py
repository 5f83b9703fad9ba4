"""Searching and reading records. It lies above `decisions`, because one route finds the guard's verdicts too."""

from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema
from msgspec import Struct
from rest_framework.response import Response

from access.api.openapi import schema_of
from access.authorization import Permission
from access.db.pagination import PAGE_SIZE
from access.refusals import Invalid
from access.rest.serializers import QueryParameter, QuerySerializer
from access.rest.views import ApiViewSet, AuthenticatedRequest
from decisions.api.schemas import RecordState
from decisions.models import Record
from decisions.records.forms import SearchForm
from toolbox.guard.schemas import VerdictState
from toolbox.models import Verdict


class RecordList(Struct):
    """A page may be short, or even empty, and still have a `next`: one request searches only so far."""

    items: list[RecordState]
    next: str | None


class SearchQuery(QuerySerializer):
    """The form of the page that searches records, so that the two cannot differ."""

    def get_fields(self) -> dict[str, Any]:
        return {name: QueryParameter(str(field.help_text)) for name, field in SearchForm.base_fields.items()}

    def validate(self, attrs: dict[str, str]) -> SearchForm:
        form = SearchForm(attrs, self.context["request"].user)
        if not form.is_valid():
            details = [f"`{name}`: {error}" for name, errors in form.errors.items() for error in errors]
            raise Invalid("bad_search", " ".join(details), errors=[{"pointer": "", "detail": each} for each in details])
        return form


@extend_schema(tags=["Records"])
class RecordViewSet(ApiViewSet):
    required_permissions = {"GET": Permission.READ_OWN_CALLS}
    query_serializers = {"list": SearchQuery}
    queryset = Record.objects.all()

    @extend_schema("search_records", responses={200: RecordList})
    def list(self, request: AuthenticatedRequest) -> Response:
        """Search the records.

        Newest first. Agents and approvers find only their own.
        """
        form: SearchForm = self.validated_query
        found = form.search().page(form.cleaned_data["after"], PAGE_SIZE)
        return Response(RecordList([RecordState.of(each.listed()) for each in found.items], found.next))

    @extend_schema("get_record", responses={200: {"anyOf": [schema_of(RecordState), schema_of(VerdictState)]}})
    def retrieve(self, request: AuthenticatedRequest, id: UUID) -> Response:
        """Read the record of a call.

        That of a decision, or of a tool call that went through the guard.
        """
        if verdict := Verdict.objects.visible_to(request.user).filter(pk=id).first():
            self.check_object_permissions(request, verdict)
            return Response(VerdictState.shown_to(request.user, verdict))
        return Response(RecordState.shown_to(request.user, self.get_object()))
