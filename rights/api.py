from uuid import UUID

from django.urls import path
from drf_spectacular.utils import extend_schema
from msgspec import Struct
from rest_framework import serializers
from rest_framework.request import Request

from access.api.openapi import schema_of
from access.api.replies import Reply, reply
from access.api.views import ApiView, Strict
from access.authorization import Permission
from approvals.api.schemas import ApprovalLink, advice
from decisions.models import Record
from rights import reviews
from rights.explaining import Explanation, explain


class ReviewSerializer(Strict):
    observations = serializers.CharField(max_length=reviews.MAX_OBSERVATIONS, default="", allow_blank=True)
    corrected_facts = serializers.DictField(default=dict, help_text="The right value of each fact that was wrong.")


class UnderReview(Struct, tag="held", tag_field="status"):
    """The review waits in the queue."""

    approval: ApprovalLink
    repeat: bool
    message: str


@extend_schema(tags=["Records"])
class ExplanationView(ApiView):
    permissions = {"GET": Permission.READ_OWN_CALLS}

    @extend_schema("explain_record", responses={200: schema_of(Explanation)}, summary="A decision in plain words")
    def get(self, request: Request, id: UUID) -> Reply:
        return reply(explain(Record.objects.find(self.caller, id), self.caller))


@extend_schema(tags=["Records"], request=ReviewSerializer, responses={202: schema_of(UnderReview)})
class ReviewView(ApiView):
    permissions = {"POST": Permission.REQUEST_OWN_REVIEW}

    @extend_schema("ask_for_review", summary="Ask for a person to review a decision")
    def post(self, request: Request, id: UUID) -> Reply:
        record = Record.objects.find(self.caller, id)
        approval, repeat = reviews.ask_for_review(record, actor=self.caller, **self.valid(ReviewSerializer))
        return reply(UnderReview(ApprovalLink.of(approval), repeat, advice(approval, self.caller)), 202)


urlpatterns = [
    path("records/<uuid:id>/explanation", ExplanationView.as_view()),
    path("records/<uuid:id>/review", ReviewView.as_view()),
]
