"""Authoring over the API."""

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Any, Self

from drf_spectacular.utils import OpenApiParameter, extend_schema
from msgspec import Meta, Struct
from rest_framework import serializers
from rest_framework.response import Response

import dmn
from access.api.openapi import schema_of
from access.authorization import Permission
from access.refusals import Refusal, Stale
from access.rest.pagination import page_schema
from access.rest.serializers import PageQuery, StrictSerializer
from access.rest.views import ApiView, AuthenticatedRequest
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


class Summary(Struct):
    slug: str
    name: str
    version: Annotated[int | None, Meta(description="The live version, if there is one.")]
    revision: int
    edited_at: datetime
    retired: bool
    two_people: bool

    @classmethod
    def of(cls, ruleset: RuleSet, *more: Any) -> Self:
        """`more` fills the fields of a subclass."""
        version, retired = ruleset.live.number if ruleset.live else None, ruleset.retired_at is not None
        return cls(
            ruleset.slug, ruleset.name, version, ruleset.revision, ruleset.edited_at, retired, ruleset.two_people, *more
        )


class Draft(Summary):
    """The draft is saved. Problems whose severity is `error` block publishing."""

    problems: list[dmn.Problem]
    assumptions: Annotated[list[str], Meta(description="What was assumed in reading a spreadsheet.")]


class HoldSerializer(StrictSerializer):
    when = serializers.CharField(help_text="A FEEL condition on the facts and `result`.")
    reason = serializers.CharField(required=False, allow_blank=True)
    approvals = serializers.IntegerField(required=False, min_value=1, max_value=MAX_APPROVALS)
    expires_in = serializers.CharField(required=False, help_text="An ISO 8601 duration. The default is P1D.")
    queue = serializers.CharField(required=False, allow_blank=True)


class GuaranteeSerializer(StrictSerializer):
    name = serializers.CharField(required=False, allow_blank=True)
    when = serializers.CharField()
    then = serializers.CharField()


class NameSerializer(StrictSerializer):
    name = serializers.CharField(max_length=naming.MAX_NAME)


@extend_schema(tags=["Rule sets"])
class RuleSetView(ApiView):
    """The base of the views below /rulesets/{slug}."""

    resource_type = "ruleset"
    queryset = RuleSet.objects.all()
    lookup_field = "slug"

    @property
    def revision(self) -> int | None:
        """The revision that If-Match asks for."""
        tag = self.request.headers.get("If-Match", "*").strip().removeprefix("W/").strip('"')
        if tag == "*":
            return None
        if not tag.isdecimal() or len(tag) > 10:
            raise Stale("draft_changed", "If-Match must be the ETag of the draft, as a reply gave it.")
        return int(tag)

    def draft_response(self, ruleset: RuleSet, status: int = 200, assumptions: Sequence[str] = ()) -> Response:
        draft = Draft.of(ruleset, checks.problems(draft_model(ruleset)), list(assumptions))
        return Response(draft, status, headers={"ETag": etag(ruleset)})


def etag(ruleset: RuleSet) -> str:
    return f'"{ruleset.revision}"'


@extend_schema(tags=["Rule sets"])
class RuleSetListView(ApiView):
    required_permissions = {"GET": Permission.READ_RULES}
    query_serializers = {"GET": PageQuery}
    queryset = RuleSet.objects.all()
    ordering = "slug"

    @extend_schema("list_rulesets", responses={200: page_schema("SummaryList", Summary)})
    def get(self, request: AuthenticatedRequest) -> Response:
        """List the rule sets."""
        return self.get_paginated_response([Summary.of(each) for each in self.paginate_queryset(self.get_queryset())])


class DeleteView(RuleSetView):
    required_permissions = {"DELETE": Permission.EDIT_RULES}

    @extend_schema("delete_ruleset", [IF_MATCH], responses={200: schema_of(Summary)})
    def delete(self, request: AuthenticatedRequest, slug: str) -> Response:
        """Delete a rule set that was never published.

        One that was published can only be retired, and gets 409.
        """
        ruleset = naming.delete(self.get_object(), actor=request.user, revision=self.revision)
        return Response(Summary.of(ruleset))


class RenameView(RuleSetView):
    required_permissions = {"POST": Permission.EDIT_RULES}
    serializer_class = NameSerializer

    @extend_schema("rename_ruleset", [IF_MATCH], responses={200: schema_of(Summary)})
    def post(self, request: AuthenticatedRequest, slug: str) -> Response:
        """Give a rule set another name.

        Its address and its tool's name stay. The name is part of the draft.
        """
        name = self.validated_data["name"]
        ruleset = naming.rename(self.get_object(), name, actor=request.user, revision=self.revision)
        return Response(Summary.of(ruleset), headers={"ETag": etag(ruleset)})


class ConditionsView(RuleSetView):
    """Replaces one of the draft's lists."""

    required_permissions = {"PUT": Permission.EDIT_RULES}
    max_items = {"": MAX_CONDITIONS}

    def get_serializer(self, *args: Any, **kwargs: Any) -> Any:
        if "data" in kwargs and not self.request.body.strip():
            # DRF would take an empty form for an empty list, and so remove every item.
            raise Refusal("bad_json", "The body is empty. Send a JSON object.")
        return super().get_serializer(*args, many=True, **kwargs)

    def change_draft(self, **changes: Any) -> Response:
        ruleset = drafts.change_draft(self.get_object(), actor=self.request.user, revision=self.revision, **changes)
        return self.draft_response(ruleset)


class HoldsView(ConditionsView):
    serializer_class = HoldSerializer

    @extend_schema("put_holds", [IF_MATCH], responses={200: schema_of(Draft)})
    def put(self, request: AuthenticatedRequest, slug: str) -> Response:
        """Set the draft's holds."""
        return self.change_draft(holds=[Hold(**each) for each in self.validated_data])


class GuaranteesView(ConditionsView):
    serializer_class = GuaranteeSerializer

    @extend_schema("put_guarantees", [IF_MATCH], responses={200: schema_of(Draft)})
    def put(self, request: AuthenticatedRequest, slug: str) -> Response:
        """Set the draft's guarantees."""
        return self.change_draft(guarantees=[Guarantee(**each) for each in self.validated_data])
