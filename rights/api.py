from uuid import UUID

from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from msgspec import Struct
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.response import Response

from access.authorization import Permission
from access.rest.serializers import StrictSerializer
from access.rest.views import ApiViewSet, AuthenticatedRequest
from approvals.api.schemas import ApprovalLink, advice
from decisions.models import Record
from rights import reviews
from rights.explanations import Explanation, explain


class ReviewSerializer(StrictSerializer):
    observations = serializers.CharField(max_length=reviews.MAX_OBSERVATIONS, default="", allow_blank=True)
    corrected_facts = serializers.DictField(default=dict, help_text="The right value of each fact that was wrong.")


class UnderReview(Struct, tag="held", tag_field="status"):
    """The review waits in the queue."""

    approval: ApprovalLink
    repeat: bool
    message: str


@extend_schema(tags=["Records"])
class RightsViewSet(ApiViewSet):
    required_permissions = {"GET": Permission.READ_OWN_CALLS, "POST": Permission.REQUEST_OWN_REVIEW}
    queryset = Record.objects.all()

    @extend_schema("explain_record", responses={200: Explanation})
    @action(["get"], detail=True)
    def explanation(self, request: AuthenticatedRequest, id: UUID) -> Response:
        """A decision in plain words."""
        return Response(explain(self.get_object(), request.user))

    @extend_schema("ask_for_review", responses={202: UnderReview})
    @action(["post"], detail=True, serializer_class=ReviewSerializer, slow=True)
    def review(self, request: AuthenticatedRequest, id: UUID) -> HttpResponse:
        """Ask for a person to review a decision."""
        open_review = reviews.prepare_review(self.get_object(), actor=request.user, **self.validated_data)

        def write() -> Response:
            approval, repeat = open_review()
            return Response(UnderReview(ApprovalLink.of(approval), repeat, advice(approval, request.user)), 202)

        return self.commit(write)
