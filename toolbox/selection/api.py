"""Selecting, correcting and reporting through the API."""

from typing import Annotated

from django.urls import path
from drf_spectacular.utils import extend_schema, extend_schema_view
from msgspec import Meta, Struct
from rest_framework import serializers
from rest_framework.request import Request

from access.api.openapi import schema_of
from access.api.replies import Reply, reply
from access.api.views import ApiView, Strict
from access.authorization import Permission
from toolbox.guard.evaluation import MAX_MESSAGE
from toolbox.models import ASK_HUMAN, BUILT_IN
from toolbox.selection import actions, reporting
from toolbox.selection.report import Labelled, Report
from toolbox.selection.sources import Source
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


class RequestSerializer(Strict):
    request = serializers.CharField(max_length=MAX_MESSAGE, help_text="The user's words.")


class TopSerializer(Strict):
    k = serializers.IntegerField(
        min_value=1, max_value=MAX_TOOLS, default=actions.DEFAULT_K, help_text="The most candidates to give."
    )


class SelectSerializer(RequestSerializer, TopSerializer):
    pass


class ToolNameField(serializers.CharField):
    """Strict would refuse null in a plain text field."""


class LabelledSerializer(RequestSerializer):
    tool = ToolNameField(max_length=100, allow_null=True, help_text="The right tool; null or `ask_human` if none fits.")


class ReportSerializer(TopSerializer):
    requests = serializers.ListField(child=LabelledSerializer(), min_length=1, max_length=reporting.MAX_REQUESTS)


@extend_schema(tags=["Toolsets"])
class SelectView(ApiView):
    permissions = {"POST": Permission.CALL}
    slow = True

    @extend_schema(
        "select_tools",
        request=SelectSerializer,
        responses={200: schema_of(Selection)},
        summary="Select the few tools that fit a request",
        description="It gives 503 with Retry-After while the model or the toolset is being prepared.",
    )
    def post(self, request: Request, slug: str = BUILT_IN) -> Reply:
        source, body = Source.named(slug, self.caller), self.valid(SelectSerializer)
        ranking = actions.select(source, body["request"], body["k"], actor=self.caller)
        candidates = [Candidate(name, round(share, 6)) for name, share in ranking.candidates]
        return reply(Selection(ranking.choice or ASK_HUMAN, round(ranking.confidence, 6), candidates))


@extend_schema_view(post=extend_schema("select_decisions", summary="Select among your own decisions"))
class BuiltInView(SelectView):
    """It has no slug for a token's limits to refuse. They decide which tools it holds."""


@extend_schema(tags=["Toolsets"])
class CorrectView(ApiView):
    permissions = {"POST": Permission.EDIT_TOOLSETS}

    @extend_schema(
        "correct_selection",
        request=LabelledSerializer,
        responses={200: schema_of(Taught)},
        summary="Teach selection the right tool for a request",
    )
    def post(self, request: Request, slug: str) -> Reply:
        source, body = Source.named(slug, self.caller), self.valid(LabelledSerializer)
        tool = body["tool"] or ASK_HUMAN
        actions.teach(source, body["request"], tool, actor=self.caller)
        return reply(Taught(tool))


@extend_schema(tags=["Toolsets"])
class ReportView(ApiView):
    permissions = {"POST": Permission.TEST_SELECTION}
    slow = True

    @extend_schema(
        "report_on_selection",
        request=ReportSerializer,
        responses={200: schema_of(Report)},
        summary="Measure selection on labelled requests",
    )
    def post(self, request: Request, slug: str) -> Reply:
        source, body = Source.named(slug, self.caller), self.valid(ReportSerializer)
        return reply(reporting.run(source, [Labelled(**each) for each in body["requests"]], body["k"]))


urlpatterns = [
    path(f"toolsets/{BUILT_IN}/select", BuiltInView.as_view()),
    path("toolsets/<slug:slug>/select", SelectView.as_view()),
    path("toolsets/<slug:slug>/corrections", CorrectView.as_view()),
    path("toolsets/<slug:slug>/report", ReportView.as_view()),
]
