"""Reading the record of a call."""

from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request

from access.api.openapi import schema_of
from access.api.replies import Reply, reply
from access.api.views import ApiView
from access.authorization import Permission
from decisions.api.schemas import RecordState
from decisions.models import Record
from toolbox.guard.schemas import VerdictState
from toolbox.models import Verdict


class RecordView(ApiView):
    """One route finds a decision's record and a verdict alike."""

    permissions = {"GET": Permission.READ_OWN_CALLS}

    @extend_schema(
        "get_record",
        responses={200: {"anyOf": [schema_of(RecordState), schema_of(VerdictState)]}},
        summary="Read the record of a call",
        description="That of a decision, or of a tool call that went through the guard.",
        tags=["Records"],
    )
    def get(self, request: Request, id: UUID) -> Reply:
        if verdict := Verdict.objects.visible_to(self.caller).filter(pk=id).first():
            return reply(VerdictState.shown_to(self.caller, verdict))
        return reply(RecordState.shown_to(self.caller, Record.objects.find(self.caller, id)))
