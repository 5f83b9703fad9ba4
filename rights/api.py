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
from approvals.api.schemas import ApprovalLink, advice
from decisions.models import Record
from rights import reviews
from rights.explaining import Explanation, explain


class ReviewSerializer(StrictSerializer):
    observations = serializers.CharField(max_length=reviews.MAX_OBSERVATIONS, default="", allow_blank=True)
    corrected_facts = serializers.DictField(default=dict, help_text="The right value of each fact that was wrong.")


class UnderReview(Struct, tag="held", tag_field="status"):
    """The review waits in the queue."""

    approval: ApprovalLink
    repeat: bool
    message: str


@extend_schema(tags=["Records"])
class ExplanationView(ApiView):
    required_permissions = {"GET": Permission.READ_OWN_CALLS}
    queryset = Record.objects.all()

    @extend_schema("explain_record", responses={200: schema_of(Explanation)})
    def get(self, request: AuthenticatedRequest, id: UUID) -> Response:
        """A decision in plain words."""
        return Response(explain(self.get_object(), request.user))


@extend_schema(tags=["Records"], responses={202: schema_of(UnderReview)})
class ReviewView(ApiView):
    required_permissions = {"POST": Permission.REQUEST_OWN_REVIEW}
    queryset = Record.objects.all()
    serializer_class = ReviewSerializer

    @extend_schema("ask_for_review")
    def post(self, request: AuthenticatedRequest, id: UUID) -> Response:
        """Ask for a person to review a decision."""
        approval, repeat = reviews.ask_for_review(self.get_object(), actor=request.user, **self.validated_data)
        return Response(UnderReview(ApprovalLink.of(approval), repeat, advice(approval, request.user)), 202)


urlpatterns = [
    path("records/<uuid:id>/explanation", ExplanationView.as_view()),
    path("records/<uuid:id>/review", ReviewView.as_view()),
]
