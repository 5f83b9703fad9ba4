from uuid import UUID

from django.urls import path
from drf_spectacular.utils import extend_schema
from msgspec import Struct
from rest_framework import serializers
from rest_framework.response import Response

from access.api.openapi import schema_of
from access.authorization import Permission
from access.rest.serializers import StrictSerializer
from access.rest.views import ApiView, AuthenticatedRequest
from rights.erasure import actions
from rights.erasure.summary import Erasure, summary_of


class Erased(Struct):
    records: int


@extend_schema(tags=["Records"], responses={200: schema_of(Erased)})
class EraseView(ApiView):
    required_permissions = {"POST": Permission.ERASE}
    slow = True

    @extend_schema("erase_record")
    def post(self, request: AuthenticatedRequest, id: UUID) -> Response:
        """Erase the facts and the outcome of a call, for good."""
        return Response(Erased(actions.erase(id, actor=request.user)))


def _text(help_text: str) -> serializers.CharField:
    return serializers.CharField(max_length=actions.MAX_TEXT, required=False, help_text=help_text)


class ErasureSerializer(StrictSerializer):
    value = _text("What identifies a person, such as an email address. Every call that has it is erased.")
    fact = _text("The name of the fact, argument or field that has the value. Left out, any will do.")
    call = _text("In place of a value: the id or the reference of one call.")
    dry_run = serializers.BooleanField(default=False, help_text="Only say what would be erased.")


@extend_schema(tags=["Records"], responses={200: schema_of(Erasure)})
class ErasureView(ApiView):
    required_permissions = {"POST": Permission.ERASE}
    serializer_class = ErasureSerializer
    slow = True

    @extend_schema("erase")
    def post(self, request: AuthenticatedRequest) -> Response:
        """Erase everything about one person, or one call, for good."""
        wanted = self.validated_data
        dry_run = wanted.pop("dry_run")
        reach = actions.find(actor=request.user, **wanted)
        summary = summary_of(reach, erased=not dry_run)
        if summary.erased:
            actions.erase_all(reach, actor=request.user)
        return Response(summary)


urlpatterns = [
    path("erasures", ErasureView.as_view()),
    path("records/<uuid:id>/erase", EraseView.as_view()),
]
