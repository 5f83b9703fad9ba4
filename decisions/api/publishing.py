"""Changing what is live, over the API."""

from datetime import datetime
from typing import Annotated, Any
from uuid import UUID

from drf_spectacular.utils import extend_schema
from msgspec import Meta, Struct
from rest_framework import serializers
from rest_framework.request import Request

import dmn
from access.api.openapi import schema_of
from access.api.replies import Reply, reply
from access.api.views import Strict
from access.authorization import Permission
from decisions.actions import drafts, four_eyes, publishing, reviewing
from decisions.api.rulesets import IF_MATCH, RuleSetView, Summary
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
from decisions.publish_report import Briefing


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


class TwoPeopleSerializer(Strict):
    required = serializers.BooleanField()  # type: ignore[assignment]


_NOW_OR_LATER = {201: schema_of(Published), 202: schema_of(Submitted)}


def _published(version: Version, repeat: bool = False) -> Reply:
    ruleset = version.ruleset
    briefing = Briefing.of_version(version, version if repeat else ruleset.version_before(version.number))
    body = Published(ruleset.slug, version.number, version.published_at, briefing.breaking, briefing.warnings, repeat)
    return reply(body, 201)


class PublishView(RuleSetView):
    permissions = {"POST": Permission.PUBLISH_RULES}
    slow = True

    @extend_schema(
        "publish",
        [IF_MATCH],
        request=PublishSerializer,
        responses=_NOW_OR_LATER,
        summary="Publish the draft",
        description="With `at`, the draft is frozen now and published then, and the reply is 202.",
    )
    def post(self, request: Request, slug: str) -> Reply:
        options: dict[str, Any] = self.valid(PublishSerializer) | {"actor": self.caller, "revision": self.revision}
        if "at" in options:
            return reply(submitted(reviewing.schedule(drafts.find(slug), **options)), 202)
        return _published(*publishing.publish(drafts.find(slug), **options))


class RollbackView(RuleSetView):
    permissions = {"POST": Permission.PUBLISH_RULES}
    slow = True

    @extend_schema(
        "roll_back",
        request=RollbackSerializer,
        responses=_NOW_OR_LATER,
        summary="Publish an old version again",
        description="Where two people are required, this only submits it, and the reply is 202.",
    )
    def post(self, request: Request, slug: str) -> Reply:
        options: dict[str, Any] = self.valid(RollbackSerializer)
        ruleset, number = drafts.find(slug), options.pop("version")
        if ruleset.two_people:
            submission = reviewing.propose_rollback(ruleset, number, actor=self.caller, note=options.get("note", ""))
            return reply(submitted(submission), 202)
        return _published(publishing.roll_back(ruleset, number, actor=self.caller, **options))


class RetireView(RuleSetView):
    permissions = {"POST": Permission.PUBLISH_RULES}

    @extend_schema(
        "retire", request=NoteSerializer, responses={200: schema_of(Retired)}, summary="Stop answering calls"
    )
    def post(self, request: Request, slug: str) -> Reply:
        cancelled = publishing.retire(drafts.find(slug), actor=self.caller, **self.valid(NoteSerializer))
        return reply(Retired(*Summary.fields_of(drafts.find(slug)), cancelled.pk if cancelled else None))


class TwoPeopleView(RuleSetView):
    permissions = {"PUT": Permission.SUBMIT_RULES}

    @extend_schema(
        "put_two_people",
        request=TwoPeopleSerializer,
        responses={200: schema_of(TwoPeople), 202: schema_of(TwoPeople)},
        summary="Require two people to publish",
        description="Lifting it takes two as well: the first to send `false` gets 202.",
    )
    def put(self, request: Request, slug: str) -> Reply:
        required = self.valid(TwoPeopleSerializer)["required"]
        ruleset = four_eyes.set_two_people(drafts.find(slug), required, actor=self.caller)
        asker = ruleset.lift_asked_by
        return reply(TwoPeople(ruleset.two_people, str(asker) if asker else None), 202 if asker else 200)
