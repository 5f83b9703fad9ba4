"""Authoring over the API."""

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated

from drf_spectacular.utils import OpenApiParameter, extend_schema
from msgspec import Meta, Struct
from rest_framework import serializers
from rest_framework.request import Request

import dmn
from access.api.openapi import AFTER, schema_of
from access.api.replies import Reply, reply
from access.api.views import ApiView, Strict
from access.authorization import Permission
from access.db.pagination import page
from access.refusals import Stale
from decisions import checks
from decisions.actions import drafts, naming
from decisions.compiled import draft_model
from decisions.models import RuleSet
from dmn.document import Guarantee, Hold
from dmn.limits import MAX_APPROVALS

# Holds, or guarantees, in one request.
MAX_CONDITIONS = 1000
IF_MATCH = OpenApiParameter(
    "If-Match", location="header", description="The draft's ETag as you read it. If it has changed since, you get 412."
)
FILE = {"type": "string", "format": "binary"}


class Summary(Struct):
    slug: str
    name: str
    version: Annotated[int | None, Meta(description="The live version, if there is one.")]
    revision: int
    edited_at: datetime
    retired: bool
    two_people: bool

    @staticmethod
    def fields_of(ruleset: RuleSet) -> tuple[str, str, int | None, int, datetime, bool, bool]:
        version = ruleset.live.number if ruleset.live else None
        retired = ruleset.retired_at is not None
        return ruleset.slug, ruleset.name, version, ruleset.revision, ruleset.edited_at, retired, ruleset.two_people


class SummaryList(Struct):
    items: list[Summary]
    next: str | None


class Draft(Summary):
    """The draft is saved. Problems whose severity is `error` block publishing."""

    problems: list[dmn.Problem]
    assumptions: Annotated[list[str], Meta(description="What was assumed in reading a spreadsheet.")]


class HoldSerializer(Strict):
    when = serializers.CharField(help_text="A FEEL condition on the facts and `result`.")
    reason = serializers.CharField(required=False, allow_blank=True)
    approvals = serializers.IntegerField(required=False, min_value=1, max_value=MAX_APPROVALS)
    expires_in = serializers.CharField(required=False, help_text="An ISO 8601 duration. The default is P1D.")
    queue = serializers.CharField(required=False, allow_blank=True)


class GuaranteeSerializer(Strict):
    name = serializers.CharField(required=False, allow_blank=True)
    when = serializers.CharField()
    then = serializers.CharField()


class NameSerializer(Strict):
    name = serializers.CharField(max_length=naming.MAX_NAME)


@extend_schema(tags=["Rule sets"])
class RuleSetView(ApiView):
    @property
    def revision(self) -> int | None:
        """The revision that If-Match asks for."""
        tag = self.request.headers.get("If-Match", "*").strip().removeprefix("W/").strip('"')
        if tag == "*":
            return None
        if not tag.isdecimal() or len(tag) > 10:
            raise Stale("draft_changed", "If-Match must be the ETag of the draft, as a reply gave it.")
        return int(tag)

    def saved(self, ruleset: RuleSet, status: int = 200, assumptions: Sequence[str] = ()) -> Reply:
        draft = Draft(*Summary.fields_of(ruleset), checks.problems(draft_model(ruleset)), list(assumptions))
        return reply(draft, status, ETag=f'"{ruleset.revision}"')


class ListView(RuleSetView):
    permissions = {"GET": Permission.READ_RULES}

    @extend_schema("list_rulesets", [AFTER], responses={200: schema_of(SummaryList)}, summary="List the rule sets")
    def get(self, request: Request) -> Reply:
        rows = RuleSet.objects.filter(self.caller.scopes.rows("ruleset", "slug"))
        found = page(rows, self.call.query.get("after"), order="slug")
        return reply(SummaryList([Summary(*Summary.fields_of(each)) for each in found.items], found.next))


@extend_schema(parameters=[IF_MATCH], responses={200: schema_of(Summary)})
class DeleteView(RuleSetView):
    permissions = {"DELETE": Permission.EDIT_RULES}

    @extend_schema(
        "delete_ruleset",
        summary="Delete a rule set that was never published",
        description="One that was published can only be retired, and gets 409.",
    )
    def delete(self, request: Request, slug: str) -> Reply:
        ruleset = naming.delete(drafts.find(slug), actor=self.caller, revision=self.revision)
        return reply(Summary(*Summary.fields_of(ruleset)))


@extend_schema(parameters=[IF_MATCH], responses={200: schema_of(Summary)})
class RenameView(RuleSetView):
    permissions = {"POST": Permission.EDIT_RULES}

    @extend_schema(
        "rename_ruleset",
        request=NameSerializer,
        summary="Give a rule set another name",
        description="Its address and its tool's name stay. The name is part of the draft.",
    )
    def post(self, request: Request, slug: str) -> Reply:
        name = self.valid(NameSerializer)["name"]
        ruleset = naming.rename(drafts.find(slug), name, actor=self.caller, revision=self.revision)
        return reply(Summary(*Summary.fields_of(ruleset)), ETag=f'"{ruleset.revision}"')


@extend_schema(parameters=[IF_MATCH], responses={200: schema_of(Draft)})
class HoldsView(RuleSetView):
    permissions = {"PUT": Permission.EDIT_RULES}
    max_items = {"": MAX_CONDITIONS}

    @extend_schema("put_holds", request=HoldSerializer(many=True), summary="Set the draft's holds")
    def put(self, request: Request, slug: str) -> Reply:
        holds = [Hold(**each) for each in self.valid(HoldSerializer, many=True)]
        return self.saved(
            drafts.change_draft(drafts.find(slug), actor=self.caller, revision=self.revision, holds=holds)
        )


@extend_schema(parameters=[IF_MATCH], responses={200: schema_of(Draft)})
class GuaranteesView(RuleSetView):
    permissions = {"PUT": Permission.EDIT_RULES}
    max_items = {"": MAX_CONDITIONS}

    @extend_schema("put_guarantees", request=GuaranteeSerializer(many=True), summary="Set the draft's guarantees")
    def put(self, request: Request, slug: str) -> Reply:
        guarantees = [Guarantee(**each) for each in self.valid(GuaranteeSerializer, many=True)]
        ruleset = drafts.find(slug)
        return self.saved(
            drafts.change_draft(ruleset, actor=self.caller, revision=self.revision, guarantees=guarantees)
        )
