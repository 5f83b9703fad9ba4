from uuid import UUID

from drf_spectacular.utils import extend_schema
from msgspec import Struct
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.response import Response

from access.authorization import Permission
from access.rest.serializers import StrictSerializer
from access.rest.views import ApiViewSet, AuthenticatedRequest
from rights.erasure import actions
from rights.erasure.summary import Erasure, summary_of


class Erased(Struct):
    records: int


def _text(help_text: str) -> serializers.CharField:
    return serializers.CharField(max_length=actions.MAX_TEXT, required=False, help_text=help_text)


class ErasureSerializer(StrictSerializer):
    value = _text("What identifies a person, such as an email address. Every call that has it is erased.")
    fact = _text("The name of the fact, argument or field that has the value. Left out, any will do.")
    call = _text("In place of a value: the id or the reference of one call.")
    dry_run = serializers.BooleanField(default=False, help_text="Only say what would be erased.")


@extend_schema(tags=["Records"])
class ErasureViewSet(ApiViewSet):
    required_permissions = {"POST": Permission.ERASE}
    slow = True

    @extend_schema("erase", responses={200: Erasure})
    @action(["post"], detail=False, serializer_class=ErasureSerializer)
    def erasures(self, request: AuthenticatedRequest) -> Response:
        """Erase everything about one person, or one call, for good."""
        wanted = self.validated_data
        dry_run = wanted.pop("dry_run")
        matches = actions.find(actor=request.user, **wanted)
        summary = summary_of(matches, erased=not dry_run)
        if summary.erased:
            actions.erase_all(matches, actor=request.user)
        return Response(summary)

    @extend_schema("erase_record", responses={200: Erased})
    @action(["post"], detail=False, url_path="records/<uuid:id>/erase")
    def erase_record(self, request: AuthenticatedRequest, id: UUID) -> Response:
        """Erase the facts and the outcome of a call, for good."""
        return Response(Erased(actions.erase(id, actor=request.user)))
