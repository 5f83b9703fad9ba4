"""Authoring over the API."""

from datetime import datetime
from typing import Annotated, Any, Self

from drf_spectacular.utils import OpenApiParameter, extend_schema
from msgspec import Meta, Struct
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.response import Response

from access.authorization import Permission
from access.refusals import Stale
from access.rest.pagination import page_schema
from access.rest.serializers import StrictSerializer
from access.rest.views import ApiViewSet, AuthenticatedRequest
from decisions.actions import lifecycle
from decisions.models import RuleSet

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


class NameSerializer(StrictSerializer):
    name = serializers.CharField(max_length=lifecycle.MAX_NAME)


@extend_schema(tags=["Rule sets"])
class BaseRuleSetViewSet(ApiViewSet):
    """The routes of the rule set that the path names."""

    resource_type = "ruleset"
    queryset = RuleSet.objects.all()
    lookup_field = "slug"
    lookup_value_converter = "slug"

    @property
    def revision(self) -> int | None:
        """The revision that If-Match asks for."""
        tag = self.request.headers.get("If-Match", "*").strip().removeprefix("W/").strip('"')
        if tag == "*":
            return None
        if not tag.isdecimal() or len(tag) > 10:
            raise Stale("draft_changed", "If-Match must be the ETag of the draft, as a reply gave it.")
        return int(tag)


def etag(ruleset: RuleSet) -> str:
    return f'"{ruleset.revision}"'


class RuleSetViewSet(BaseRuleSetViewSet):
    required_permissions = {
        "GET": Permission.READ_RULES,
        "POST": Permission.EDIT_RULES,
        "DELETE": Permission.EDIT_RULES,
    }
    ordering = "slug"

    @extend_schema("list_rulesets", responses={200: page_schema("SummaryList", Summary)})
    def list(self, request: AuthenticatedRequest) -> Response:
        """List the rule sets."""
        return self.get_paginated_response([Summary.of(each) for each in self.paginate_queryset(self.get_queryset())])

    @extend_schema("delete_ruleset", [IF_MATCH], responses={200: Summary})
    def destroy(self, request: AuthenticatedRequest, slug: str) -> Response:
        """Delete a rule set that was never published.

        One that was published can only be retired, and gets 409.
        """
        ruleset = lifecycle.delete(self.get_object(), actor=request.user, revision=self.revision)
        return Response(Summary.of(ruleset))

    @extend_schema("rename_ruleset", [IF_MATCH], responses={200: Summary})
    @action(["post"], detail=True, serializer_class=NameSerializer)
    def rename(self, request: AuthenticatedRequest, slug: str) -> Response:
        """Give a rule set another name.

        Its address and its tool's name stay. The name is part of the draft.
        """
        name = self.validated_data["name"]
        ruleset = lifecycle.rename(self.get_object(), name, actor=request.user, revision=self.revision)
        return Response(Summary.of(ruleset), headers={"ETag": etag(ruleset)})
