"""Authoring over the API."""

from datetime import datetime
from typing import Annotated, Any

from django.http import HttpResponse
from drf_spectacular.utils import OpenApiParameter, extend_schema
from msgspec import Meta, Struct
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request

import dmn
from access.api.replies import Reply, reply
from access.api.schemas import AFTER, schema_of
from access.api.views import ApiView, Strict
from access.paging import page
from access.refusals import Invalid, NotFound, Stale, WrongMediaType
from access.roles import RULE_READERS, Role
from decisions import checks, files
from decisions.actions import drafts, publishing
from decisions.compiled import draft_model
from decisions.models import RuleSet
from dmn.document import Guarantee, Hold
from dmn.limits import MAX_APPROVALS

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

    @staticmethod
    def fields_of(ruleset: RuleSet) -> tuple[str, str, int | None, int, datetime]:
        version = ruleset.live.number if ruleset.live else None
        return ruleset.slug, ruleset.name, version, ruleset.revision, ruleset.edited_at


class SummaryList(Struct):
    items: list[Summary]
    next: str | None


class Draft(Summary):
    """The draft is saved. Problems whose severity is `error` block publishing."""

    problems: list[dmn.Problem]


class Published(Struct):
    ruleset: str
    version: int
    published_at: datetime
    warnings: list[dmn.Problem]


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


class PublishSerializer(Strict):
    note = serializers.CharField(required=False, allow_blank=True, max_length=publishing.MAX_NOTE)
    confirm_holds = serializers.BooleanField(
        required=False, help_text="Needed to remove or change a hold or guarantee."
    )
    decision = serializers.CharField(required=False, help_text="The entry decision, where there are several.")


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

    def saved(self, ruleset: RuleSet, status: int = 200) -> Reply:
        draft = Draft(*Summary.fields_of(ruleset), checks.problems(draft_model(ruleset)))
        return reply(draft, status, ETag=f'"{ruleset.revision}"')


class ListView(RuleSetView):
    roles = {"GET": RULE_READERS}

    @extend_schema("list_rulesets", [AFTER], responses={200: schema_of(SummaryList)}, summary="List the rule sets")
    def get(self, request: Request) -> Reply:
        found = page(RuleSet.objects.all(), self.call.query.get("after"), order="slug")
        return reply(SummaryList([Summary(*Summary.fields_of(each)) for each in found.items], found.next))


class DraftView(RuleSetView):
    roles = {"GET": RULE_READERS, "PUT": [Role.AUTHOR]}
    parser_classes = [MultiPartParser]
    max_body = files.MAX_UPLOAD

    @extend_schema("get_draft", responses={(200, "application/xml"): FILE}, summary="Download the draft")
    def get(self, request: Request, slug: str) -> HttpResponse:
        ruleset = RuleSet.objects.defer(None).get(pk=drafts.find(slug).pk)
        response = files.download(ruleset.draft, slug)
        response["ETag"] = f'"{ruleset.revision}"'
        return response

    @extend_schema(
        "put_draft",
        [IF_MATCH],
        request={
            "application/xml": FILE,
            "multipart/form-data": {"type": "object", "properties": {"file": FILE}, "required": ["file"]},
        },
        responses={200: schema_of(Draft), 201: schema_of(Draft)},
        summary="Upload a file as the draft",
        description="Creates the rule set if it is new. Further `file` parts are the models that the first imports.",
    )
    def put(self, request: Request, slug: str) -> Reply:
        definitions = self._definitions(request)
        try:
            ruleset = drafts.find(slug)
        except NotFound:
            if "If-Match" in request.headers:
                raise Stale("draft_changed", f"There is no rule set `{slug}` for If-Match to match.") from None
            return self.saved(drafts.create(slug, definitions, actor=self.caller), 201)
        return self.saved(drafts.upload(ruleset, definitions, actor=self.caller, revision=self.revision))

    def _definitions(self, request: Request) -> dmn.Definitions:
        media_type = request.content_type.partition(";")[0].strip().lower()
        if media_type.endswith(("/xml", "+xml")):
            return drafts.read_file(self.call.body, "model.dmn")
        if media_type != "multipart/form-data":
            raise WrongMediaType(
                "media_type", "Send a DMN file as application/xml, or a file as the multipart field `file`."
            )
        if not (uploads := request.FILES.getlist("file")):
            raise Invalid.at("/file", "no_file", "The form has no part `file`.")
        return files.read_uploads(uploads)


@extend_schema(parameters=[IF_MATCH], responses={200: schema_of(Draft)})
class HoldsView(RuleSetView):
    roles = {"PUT": [Role.AUTHOR]}

    @extend_schema("put_holds", request=HoldSerializer(many=True), summary="Set the draft's holds")
    def put(self, request: Request, slug: str) -> Reply:
        holds = [Hold(**each) for each in self.valid(HoldSerializer, many=True)]
        return self.saved(
            drafts.change_draft(drafts.find(slug), actor=self.caller, revision=self.revision, holds=holds)
        )


@extend_schema(parameters=[IF_MATCH], responses={200: schema_of(Draft)})
class GuaranteesView(RuleSetView):
    roles = {"PUT": [Role.AUTHOR]}

    @extend_schema("put_guarantees", request=GuaranteeSerializer(many=True), summary="Set the draft's guarantees")
    def put(self, request: Request, slug: str) -> Reply:
        guarantees = [Guarantee(**each) for each in self.valid(GuaranteeSerializer, many=True)]
        ruleset = drafts.find(slug)
        return self.saved(
            drafts.change_draft(ruleset, actor=self.caller, revision=self.revision, guarantees=guarantees)
        )


class PublishView(RuleSetView):
    roles = {"POST": [Role.PUBLISHER]}
    slow = True

    @extend_schema(
        "publish",
        [IF_MATCH],
        request=PublishSerializer,
        responses={201: schema_of(Published)},
        summary="Publish the draft",
    )
    def post(self, request: Request, slug: str) -> Reply:
        options: dict[str, Any] = self.valid(PublishSerializer)
        version = publishing.publish(drafts.find(slug), actor=self.caller, revision=self.revision, **options)
        warnings = checks.problems(draft_model(version.ruleset))
        return reply(Published(slug, version.number, version.published_at, warnings), 201)
