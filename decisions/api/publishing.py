"""Changing what is live, over the API."""

from datetime import datetime
from typing import Annotated
from uuid import UUID

from drf_spectacular.utils import extend_schema
from msgspec import Meta, Struct
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.response import Response

import dmn
from access.authorization import Permission
from access.rest.serializers import StrictSerializer
from access.rest.views import AuthenticatedRequest
from decisions.actions import four_eyes, publishing, submissions
from decisions.api.rulesets import IF_MATCH, BaseRuleSetViewSet, Summary
from decisions.api.submissions import (
    Breaking,
    ConfirmSerializer,
    MomentField,
    NoteSerializer,
    SubmitSerializer,
    Submitted,
    submitted,
)
from decisions.models import Version
from decisions.publish_report import PublishReport


class Published(Struct):
    ruleset: str
    version: int
    published_at: datetime
    breaking_changes: Breaking
    warnings: list[dmn.Problem]
    repeat: Annotated[bool, Meta(description="This content was live already, so no version was made.")]


class Retired(Summary):
    cancelled_schedule: Annotated[UUID | None, Meta(description="The submission that was set to go live later.")]


class TwoPeople(Struct):
    required: bool
    lift_asked_by: Annotated[str | None, Meta(description="Who waits for another publisher to send `false` too.")]


class PublishSerializer(SubmitSerializer, ConfirmSerializer):
    at = MomentField(required=False, help_text="When to publish. Left out, it is now.")


class RollbackSerializer(NoteSerializer, ConfirmSerializer):
    version = serializers.IntegerField(min_value=1, help_text="The version whose content is published again.")


class TwoPeopleSerializer(StrictSerializer):
    required = serializers.BooleanField()  # type: ignore[assignment]


_NOW_OR_LATER = {201: Published, 202: Submitted}


def _published(version: Version, repeat: bool = False) -> Response:
    ruleset = version.ruleset
    report = PublishReport.of_version(version, version if repeat else ruleset.version_before(version.number))
    body = Published(ruleset.slug, version.number, version.published_at, report.breaking, report.warnings, repeat)
    return Response(body, 201)


class PublishViewSet(BaseRuleSetViewSet):
    required_permissions = {"POST": Permission.PUBLISH_RULES, "PUT": Permission.SUBMIT_RULES}

    @extend_schema("publish", [IF_MATCH], responses=_NOW_OR_LATER)
    @action(["post"], detail=True, serializer_class=PublishSerializer, slow=True)
    def publish(self, request: AuthenticatedRequest, slug: str) -> Response:
        """Publish the draft.

        With `at`, the draft is frozen now and published then, and the reply is 202.
        """
        options = self.validated_data | {"actor": request.user, "revision": self.revision}
        if "at" in options:
            return Response(submitted(submissions.schedule(self.get_object(), **options)), 202)
        return _published(*publishing.publish(self.get_object(), **options))

    @extend_schema("roll_back", responses=_NOW_OR_LATER)
    @action(["post"], detail=True, serializer_class=RollbackSerializer, slow=True)
    def rollback(self, request: AuthenticatedRequest, slug: str) -> Response:
        """Publish an old version again.

        Where two people are required, this only submits it, and the reply is 202.
        """
        options = self.validated_data
        ruleset, number = self.get_object(), options.pop("version")
        if ruleset.two_people:
            submission = submissions.propose_rollback(ruleset, number, actor=request.user, note=options.get("note", ""))
            return Response(submitted(submission), 202)
        return _published(publishing.roll_back(ruleset, number, actor=request.user, **options))

    @extend_schema("retire", responses={200: Retired})
    @action(["post"], detail=True, serializer_class=NoteSerializer)
    def retire(self, request: AuthenticatedRequest, slug: str) -> Response:
        """Stop answering calls."""
        cancelled = publishing.retire(self.get_object(), actor=request.user, **self.validated_data)
        return Response(Retired.of(self.get_object(), cancelled.pk if cancelled else None))

    @extend_schema("put_two_people", responses={200: TwoPeople, 202: TwoPeople})
    @action(["put"], detail=True, url_path="two-people", serializer_class=TwoPeopleSerializer)
    def two_people(self, request: AuthenticatedRequest, slug: str) -> Response:
        """Require two people to publish.

        Lifting it takes two as well: the first to send `false` gets 202.
        """
        required = self.validated_data["required"]
        ruleset = four_eyes.set_two_people(self.get_object(), required, actor=request.user)
        asker = ruleset.lift_asked_by
        return Response(TwoPeople(ruleset.two_people, str(asker) if asker else None), 202 if asker else 200)
