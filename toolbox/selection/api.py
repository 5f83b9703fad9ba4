"""Selecting, correcting and reporting through the API."""

from typing import Annotated

from drf_spectacular.utils import extend_schema
from msgspec import Meta, Struct
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.response import Response

from access.authorization import Permission
from access.rest.serializers import StrictSerializer
from access.rest.views import AuthenticatedRequest
from toolbox.guard.evaluation import MAX_MESSAGE
from toolbox.models import ASK_HUMAN, BUILT_IN
from toolbox.selection import actions
from toolbox.selection.report import Labelled, Report
from toolbox.selection.sources import Source
from toolbox.toolsets.api import BaseToolsetViewSet
from toolbox.toolsets.changes.checks import MAX_TOOLS


class Candidate(Struct):
    name: str
    probability: Annotated[float, Meta(description="That this is the right tool, given that one is.")]


class Selection(Struct):
    """The tools that fit a request."""

    choice: Annotated[str, Meta(description="A tool's name, or `ask_human` if none fits.")]
    confidence: Annotated[float, Meta(description="How likely it is that the choice is right.")]
    candidates: Annotated[list[Candidate], Meta(description="Real tools, best first.")]


class Taught(Struct):
    """It counts from the next call."""

    tool: str


class RequestSerializer(StrictSerializer):
    request = serializers.CharField(max_length=MAX_MESSAGE, help_text="The user's words.")


class TopSerializer(StrictSerializer):
    k = serializers.IntegerField(
        min_value=1, max_value=MAX_TOOLS, default=actions.DEFAULT_K, help_text="The most candidates to give."
    )


class SelectSerializer(RequestSerializer, TopSerializer):
    pass


class ToolNameField(serializers.CharField):
    """StrictSerializer would refuse null in a plain text field."""


class LabelledSerializer(RequestSerializer):
    tool = ToolNameField(max_length=100, allow_null=True, help_text="The right tool; null or `ask_human` if none fits.")


class ReportSerializer(TopSerializer):
    requests = serializers.ListField(child=LabelledSerializer(), min_length=1, max_length=actions.MAX_REPORT_REQUESTS)


class SelectViewSet(BaseToolsetViewSet):
    required_permissions = {"POST": Permission.CALL}
    serializer_class = SelectSerializer
    slow = True

    @extend_schema("select_tools", responses={200: Selection})
    @action(["post"], detail=True)
    def select(self, request: AuthenticatedRequest, slug: str) -> Response:
        """Select the few tools that fit a request.

        It gives 503 with Retry-After while the model or the toolset is being prepared.
        """
        source, body = Source.find(request.user, slug), self.validated_data
        ranking = actions.select(source, body["request"], body["k"], actor=request.user)
        candidates = [Candidate(name, round(share, 6)) for name, share in ranking.candidates]
        return Response(Selection(ranking.choice or ASK_HUMAN, round(ranking.confidence, 6), candidates))

    @extend_schema("select_decisions", responses={200: Selection})
    @action(["post"], detail=False, url_path=f"{BUILT_IN}/select")
    def select_decisions(self, request: AuthenticatedRequest) -> Response:
        """Select among your own decisions.

        It gives 503 with Retry-After while the model or the toolset is being prepared.
        """
        # This path has no slug for a token's limits to refuse. They decide which tools the toolset holds.
        return self.select(request, BUILT_IN)


class CorrectionViewSet(BaseToolsetViewSet):
    required_permissions = {"POST": Permission.EDIT_TOOLSETS}

    @extend_schema("correct_selection", responses={200: Taught})
    @action(["post"], detail=True, serializer_class=LabelledSerializer)
    def corrections(self, request: AuthenticatedRequest, slug: str) -> Response:
        """Teach selection the right tool for a request."""
        source, body = Source.find(request.user, slug), self.validated_data
        tool = body["tool"] or ASK_HUMAN
        actions.teach(source, body["request"], tool, actor=request.user)
        return Response(Taught(tool))


class SelectionReportViewSet(BaseToolsetViewSet):
    required_permissions = {"POST": Permission.TEST_SELECTION}

    @extend_schema("report_on_selection", responses={200: Report})
    @action(["post"], detail=True, serializer_class=ReportSerializer, slow=True)
    def report(self, request: AuthenticatedRequest, slug: str) -> Response:
        """Measure selection on labelled requests."""
        source, body = Source.find(request.user, slug), self.validated_data
        return Response(actions.report(source, [Labelled(**each) for each in body["requests"]], body["k"]))
