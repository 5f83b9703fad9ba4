"""Reading the record of a call, be it a decision's or the guard's."""

from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework.response import Response

from access.api.openapi import schema_of
from access.authorization import Permission
from access.rest.views import ApiViewSet, AuthenticatedRequest
from decisions.api.schemas import RecordState
from decisions.models import Record
from toolbox.guard.schemas import VerdictState
from toolbox.models import Verdict


@extend_schema(tags=["Records"])
class RecordViewSet(ApiViewSet):
    required_permissions = {"GET": Permission.READ_OWN_CALLS}
    queryset = Record.objects.all()

    @extend_schema("get_record", responses={200: {"anyOf": [schema_of(RecordState), schema_of(VerdictState)]}})
    def retrieve(self, request: AuthenticatedRequest, id: UUID) -> Response:
        """Read the record of a call.

        That of a decision, or of a tool call that went through the guard.
        """
        if verdict := Verdict.objects.visible_to(request.user).filter(pk=id).first():
            self.check_object_permissions(request, verdict)
            return Response(VerdictState.shown_to(request.user, verdict))
        return Response(RecordState.shown_to(request.user, self.get_object()))
